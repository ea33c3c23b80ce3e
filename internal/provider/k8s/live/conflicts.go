package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// unrecordedManager is who the server says owns an object that has no managedFields.
const unrecordedManager = "before-first-apply"

// conflicts returns the fields of other managers that applying body really
// changes. The server also counts those that only differ before it has filled
// in defaults and normalized quantities. What it has reported is taken to be
// written as a whole, even where our schema says otherwise.
func (v *view) conflicts(body value.Value, reported []cluster.Conflict) (conflicts []cluster.Conflict) {
	if len(v.managers) == 0 {
		return v.likelyConflicts(v.compare())
	}
	for _, m := range v.managers {
		if object.IsToolManager(m.name) || m.isTakenOver || m.fields.Empty() {
			continue
		}
		overwritten(m.fields, body, v.live, v.predicted, v.shape, nil, func(path value.Path, whole bool) {
			if isOurBookkeeping(path.Last()) {
				return
			}
			if whole || slices.ContainsFunc(reported, func(c cluster.Conflict) bool {
				return c.Manager == m.name && strings.HasSuffix(c.Field, path.Last())
			}) {
				conflicts = append(conflicts, cluster.Conflict{Manager: m.name, Field: path.String()})
			}
		})
	}
	return conflicts
}

// likelyConflicts stands in for [view.conflicts] where there is no prediction.
func (v *view) likelyConflicts(fields []plan.Field) (conflicts []cluster.Conflict) {
	for _, f := range fields {
		setsValue := f.Kind == plan.Changed || f.Kind == plan.Absent
		if !setsValue || f.Reordered {
			continue
		}
		if len(v.managers) == 0 && f.Kind == plan.Changed {
			conflicts = append(conflicts, cluster.Conflict{Manager: unrecordedManager, Field: f.Path.String()})
		}
		for _, c := range v.locate(f.Path).claims {
			if !object.IsToolManager(c.name) && !c.isTakenOver {
				conflicts = append(conflicts, cluster.Conflict{Manager: c.name, Field: f.Path.String()})
			}
		}
	}
	return conflicts
}

// needsConsent reports whether a contested field is somebody else's. The digest
// never is, although a rollback makes kubectl its owner.
func needsConsent(c cluster.Conflict) bool {
	return !object.IsToolManager(c.Manager) && !isOurBookkeeping(strings.TrimPrefix(c.Field, "metadata.annotations."))
}

func isOurBookkeeping(annotation string) bool {
	return slices.Contains(ourAnnotations, annotation)
}

// knowsAll reports whether the managers in conflicts are among those that were
// read, with fields of the version that was read.
func (v *view) knowsAll(conflicts []cluster.Conflict) bool {
	for _, c := range conflicts {
		entries := filter(v.managers, func(m manager) bool { return m.name == c.Manager })
		if len(entries) == 0 || slices.ContainsFunc(entries, func(m manager) bool { return m.entry.Get("apiVersion").Str() != v.write.APIVersion }) {
			return false
		}
	}
	return true
}

func conflictError(e *plan.Entry, conflicts []cluster.Conflict) error {
	var parts []string
	for _, group := range groupBy(conflicts, func(c cluster.Conflict) string { return c.Manager }) {
		var fields []string
		for _, c := range group {
			fields = append(fields, c.Field)
		}
		parts = append(parts, fmt.Sprintf("%q owns %s", group[0].Manager, strings.Join(slices.Compact(fields), ", ")))
	}
	keep := "heldElsewhere"
	if e.Reconcilable {
		keep = "cantor reconcile or heldElsewhere"
	}
	return refusal("field conflict: " + strings.Join(parts, "; ") + "; keep the live values with " + keep + ", or overwrite them with --force-conflicts")
}
