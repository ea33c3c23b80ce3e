package live

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// immutableWordings are the ways in which the API server says that a field cannot change.
// Any other refusal must never lead to a deletion.
var immutableWordings = []string{
	"is immutable", "may not change", "may not be changed", "cannot change roleRef",
	"updates to statefulset spec for fields other than", "are forbidden.", "pod updates may not change fields",
}

// immutableFields returns the fields of a refusal, if the server's only objection is that they cannot change.
func immutableFields(err error) (fields []string) {
	refusal := cluster.Status(err)
	if refusal.Reason != "Invalid" {
		return nil
	}
	for _, cause := range refusal.Causes {
		// Values may hold any text. One is quoted before the verdict, or a diff of them follows it.
		verdict, _, _ := strings.Cut(cause.Message, "\n")
		if cause.Reason == "FieldValueInvalid" {
			verdict = verdict[strings.LastIndex(verdict, ": ")+1:]
		}
		if !slices.ContainsFunc(immutableWordings, func(wording string) bool { return strings.Contains(verdict, wording) }) {
			return nil
		}
		fields = append(fields, cause.Field)
	}
	return fields
}

// narrowSpec names the culprits where the server refuses a spec as a whole, and lists the parts that may change.
func narrowSpec(immutable []string, err error, fields []plan.Field) []string {
	if !slices.Equal(immutable, []string{"spec"}) {
		return immutable
	}
	exceptions, _, _ := strings.Cut(cluster.Status(err).Causes[0].Message, "\n")
	var culprits []string
	for _, f := range fields {
		if changesSpec(f) && !strings.Contains(exceptions, f.Path[1].Key) {
			culprits = append(culprits, f.Path[:2].String())
		}
	}
	if culprits == nil {
		return immutable
	}
	return culprits
}

func changesSpec(f plan.Field) bool {
	return f.Kind.Updates() && len(f.Path) > 1 && f.Path[0].Key == "spec"
}

// planReplacing makes j a replacement if any of its changes is to an immutable field, and reports whether it did.
func (s *session) planReplacing(ctx context.Context, j *verdict, immutable []string) bool {
	if !markReplacing(j.Fields, immutable) {
		return false
	}
	j.Settle()
	j.Takes = j.view.onlyCopies(j.Fields)
	j.DataLoss = storesData(j.view.key.GroupKind, j.view.live) || len(j.Takes) > 0
	j.Blocked = s.objectToReplacing(ctx, j.view, immutable)
	return true
}

// markReplacing marks the changes at or around the fields that the server calls immutable, and reports whether there are any.
func markReplacing(fields []plan.Field, immutable []string) (found bool) {
	for i := range fields {
		path := fields[i].Path.Positional()
		isImmutable := slices.ContainsFunc(immutable, func(name string) bool {
			// The server blames clusterIPs for clusterIP, and data for binaryData.
			name = strings.Replace(name, "clusterIPs[0]", "clusterIP", 1)
			return value.Overlap(path, name) || (name == "data" && value.Within(path, "binaryData"))
		})
		if isImmutable && fields[i].Kind.Updates() {
			fields[i].Replaces = true
			found = true
		}
	}
	return found
}

// onlyCopies names the values that exist nowhere but on the live object. A replacement carries held ones
// over, but only in memory, where a crash would lose them; what somebody added as data it loses outright.
func (v *view) onlyCopies(fields []plan.Field) (names []string) {
	holdsData := v.key.GroupKind == object.Secret || v.key.GroupKind == object.ConfigMap
	for _, f := range fields {
		switch {
		case !f.Live.Defined():
		case f.Kind == plan.Held && isScale(f.Path): // its autoscaler sets it again
		case f.Kind == plan.Held && !value.Equal(f.Live, f.Hold.Initial):
			names = append(names, "the only copy of "+f.Path.String()+", if it is cut short")
		case f.Kind == plan.Unclaimed && holdsData && f.Path[0].Key != "metadata":
			names = append(names, "the only copy of "+f.Path.String())
		}
	}
	return names
}

// objectToReplacing says why the object must not be deleted and created again, or returns "".
func (s *session) objectToReplacing(ctx context.Context, v *view, immutable []string) string {
	problem := phrase.Few(slices.Compact(immutable)) + " is immutable, "
	if v.runsOnce {
		problem = "its spec has changed, so it is to run again, "
	}
	switch {
	case stageOf(v.key.GroupKind) == stageContainers:
		return problem + "and a " + v.key.Kind + " is never replaced"
	case object.Marked(v.live, object.ProtectMarker):
		return problem + "and the object is protected by " + object.ProtectMarker
	case !v.runsOnce && !object.Marked(v.desired, object.ReplaceMarker):
		return problem + "so the object must be deleted and created again; to allow that, give it the annotation " + object.ReplaceMarker + `: "true"`
	case !s.proves(v.live, v.owner):
		return problem + "and the object is not provably ours, so it is never deleted"
	}
	body, _ := v.firstBody(v)
	if err := s.client.CheckCreate(ctx, v.write, body, s.manager); err != nil && s.cure(v.target, err) == nil {
		return fmt.Sprintf("%sand its replacement would be refused: %s", problem, s.explain(v.key.GroupKind, err))
	}
	return ""
}
