package live

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// A verdict is what to do about a target, given one reading of it.
type verdict struct {
	*plan.Entry
	view *view // nil if the object does not exist
	// stale means that although no value changes, the digest or our field ownership is out of date.
	stale     bool
	conflicts []cluster.Conflict // with managers that are not ours
	// rehearsed means that the server has accepted the update, in a form that [session.predict] cannot send.
	rehearsed bool
}

// assess compares t with its live object, and fills in e.
func (s *session) assess(ctx context.Context, t *target, e *plan.Entry) *verdict {
	j := &verdict{Entry: e}
	if !t.live.Defined() {
		e.Action, e.Ownership = plan.Create, plan.UnknownOwner
		for i, hold := range t.holds {
			secret := t.key.GroupKind == object.Secret && object.IsSecretPath(hold.Path)
			e.Fields = append(e.Fields, plan.Field{Path: hold.Path, Kind: plan.Held, Hold: &t.holds[i], Declared: value.Value{Origin: hold.Origin}, Secret: secret})
		}
		return j
	}
	describe(e, t.live)
	marks := object.Marks(t.live)
	if s.OwnedOnly && !marks.Managed {
		e.Unread(plan.Filtered, "it has no ownership marker")
		return j
	}
	t.owner.Claim(e, marks)
	if s.Owner.Stack == "" && e.Blocked == "" && appliedBy(t.live, s.manager) {
		e.Ownership = plan.Owned // with markers off, our field manager is all there is to go by
	}
	if e.Blocked == "" && object.Terminating(t.live) {
		e.Blocked = "is being deleted; apply again once it is gone"
	}
	j.view = s.view(t)
	s.watchDeployer(ctx, j.view)
	e.Fields = j.view.compare()
	s.Baseline.Accept(e)
	j.view.keepsRollout = slices.ContainsFunc(e.Fields, func(f plan.Field) bool {
		return f.Kind == plan.Accepted && len(f.Path) == 3 && f.Path[2].Key == "type" && strings.HasSuffix(f.Path[1].Key, "trategy")
	})
	if e.Settle(); e.Action != plan.Noop {
		j.conflicts = j.view.likelyConflicts(e.Fields)
		if e.Blocked == "" && t.read == t.write {
			s.consult(ctx, j)
		}
	}
	if e.Action == plan.Replace {
		j.conflicts = nil
	}
	for _, c := range j.conflicts {
		if !slices.Contains(e.Conflicts, c.Manager) {
			e.Conflicts = append(e.Conflicts, c.Manager)
		}
	}
	j.stale = e.Action == plan.Noop && j.view.isStale(e.Fields)
	return j
}

// noteMissingNamespaces warns of creates that would fail because nothing makes their namespace.
func (s *session) noteMissingNamespaces(ctx context.Context) {
	namespaces := s.api.Preferred(object.Namespace)
	cluster.Each(groupBy(s.targets, func(t *target) string { return t.key.Namespace }), func(_ int, targets []*target) {
		name := targets[0].key.Namespace
		if name == "" || namespaces == nil || s.byKey[object.Key{GroupKind: object.Namespace, Name: name}] != nil ||
			slices.ContainsFunc(targets, func(t *target) bool { return t.live.Defined() }) {
			return
		}
		if found, err := s.client.Get(ctx, namespaces, "", name); err != nil || found.Defined() {
			return
		}
		for _, t := range filter(targets, func(t *target) bool { return t.entry.Action == plan.Create }) {
			t.entry.Notes = append(t.entry.Notes, "will fail: namespace "+name+" neither exists nor is declared")
		}
	})
}

func (v *view) isStale(fields []plan.Field) bool {
	mine := slices.IndexFunc(v.managers, func(m manager) bool { return m.role == ours })
	if mine < 0 || v.digest != "" && !v.current || v.handOver().Defined() {
		return true
	}
	// Whoever wrote an accepted field, or a held one inside an atomic list, took it from us, as intended.
	yielded := slices.ContainsFunc(fields, func(f plan.Field) bool {
		return f.Kind == plan.Accepted || f.Kind == plan.Held && v.locate(f.Path).inside
	})
	return !yielded && !coversObject(v.managers[mine].fields, v.desired, v.shape)
}

// consult asks the server what an apply would do, and corrects j by the answer.
func (s *session) consult(ctx context.Context, j *verdict) {
	v := *j.view
	body := v.body(j.Fields, false)
	var err error
	if v.predicted, err = s.predict(ctx, &v, body); err != nil {
		if err = s.resolveClash(ctx, j, body, err); err != nil {
			s.heedRefusal(ctx, j, err)
		}
		return
	}
	if v.staysHeadless(j.Fields) {
		s.planReplacing(ctx, j, []string{"spec.clusterIP"})
		return
	}
	// The dry run was sent the accepted values, so it takes them for no difference.
	accepted := filter(j.Fields, func(f plan.Field) bool { return f.Kind == plan.Accepted })
	j.Fields = slices.DeleteFunc(v.compare(), func(f plan.Field) bool {
		return slices.ContainsFunc(accepted, func(a plan.Field) bool { return a.Path.String() == f.Path.String() })
	})
	j.Fields = append(j.Fields, accepted...)
	s.Baseline.Accept(j.Entry)
	j.conflicts = v.conflicts(body, nil)
	if j.Settle(); j.Action == plan.Update {
		if paths := v.sideEffects(j.Fields); len(paths) > 0 {
			j.Notes = append(j.Notes, "the server or a webhook also sets "+phrase.Few(paths))
		}
	}
}

// predict returns the object that applying body would leave, conflicts aside.
func (s *session) predict(ctx context.Context, v *view, body value.Value) (value.Value, error) {
	rollout := v.outdatedRollout()
	if rollout != nil {
		body = body.Clone()
		body.Put(rollout.Key("type"), v.live.At(rollout.Key("type")))
	}
	predicted, err := s.client.Apply(ctx, v.write, body, cluster.WriteOptions{Manager: s.manager, Force: true, DryRun: true})
	if err == nil && rollout != nil {
		predicted.Put(rollout, v.desired.At(rollout))
	}
	s.recordSecrets(predicted)
	return predicted, err
}

// heedRefusal notes why a dry run failed. The local comparison stands, and the
// apply is still tried: an earlier stage may bring what the server now misses.
func (s *session) heedRefusal(ctx context.Context, j *verdict, err error) {
	v := j.view
	switch code := cluster.Status(err).Code; {
	case s.planReplacing(ctx, j, narrowSpec(immutableFields(err), err, j.Fields)):
	case code == http.StatusForbidden && strings.Contains(err.Error(), " cannot "):
		s.warn("these credentials may not ask for a dry run, so changes by webhooks and immutable fields do not show in the plan")
	case code == 0 || code == http.StatusTooManyRequests || code > http.StatusInternalServerError:
		j.Notes = append(j.Notes, "not checked by a dry run: "+s.explain(v.key.GroupKind, err))
	default:
		j.Notes = append(j.Notes, "the server rejects this in a dry run: "+s.explain(v.key.GroupKind, err))
	}
}

// planReplacing makes j a replacement if any of its changes is to an immutable field, and reports whether it did.
func (s *session) planReplacing(ctx context.Context, j *verdict, immutable []string) bool {
	if !markReplacing(j.Fields, immutable) {
		return false
	}
	j.Settle()
	j.DataLoss = storesData(j.view.key.GroupKind, j.view.live)
	j.Blocked = s.objectToReplacing(ctx, j.view, immutable)
	return true
}

// markReplacing marks the changes at or around the fields that the server calls immutable, and reports whether there are any.
func markReplacing(fields []plan.Field, immutable []string) (found bool) {
	for i := range fields {
		path := fields[i].Path.Positional()
		if fields[i].Kind.Updates() && slices.ContainsFunc(immutable, func(name string) bool {
			name = strings.Replace(name, "clusterIPs[0]", "clusterIP", 1)
			return value.Overlap(path, name) || name == "data" && value.Within(path, "binaryData")
		}) {
			fields[i].Replaces, found = true, true
		}
	}
	return found
}

// objectToReplacing says why the object must not be deleted and created again, or returns "".
func (s *session) objectToReplacing(ctx context.Context, v *view, immutable []string) string {
	problem := phrase.Few(slices.Compact(immutable)) + " is immutable, "
	switch {
	case v.key.GroupKind == object.Namespace || v.key.GroupKind == object.CRD:
		return problem + "and a " + v.key.Kind + " is never replaced"
	case object.Marked(v.live, object.ProtectMarker):
		return problem + "and the object is protected by " + object.ProtectMarker
	case !object.Marked(v.desired, object.ReplaceMarker):
		return problem + "so the object must be deleted and created again; to allow that, give it the annotation " + object.ReplaceMarker + `: "true"`
	case !s.proves(v.live, v.owner):
		return problem + "and the object is not provably ours, so it is never deleted"
	}
	body, _ := v.firstBody(v)
	if err := s.client.CheckCreate(ctx, v.write, body, s.manager); err != nil {
		return fmt.Sprintf("%sand its replacement would be refused: %s", problem, s.explain(v.key.GroupKind, err))
	}
	return ""
}

// sideEffects returns the paths that an apply would set although no listed difference explains it.
func (v *view) sideEffects(fields []plan.Field) (paths []string) {
	rules := plan.Rules{
		Declared: func(n plan.Node) plan.Verdict {
			return verdictIf(len(n.Path) > 0 && v.isBookkeeping(n.Path), plan.Same)
		},
		LiveOnly: func(plan.Node) plan.Verdict { return plan.Same },
		List:     func(n plan.Node) plan.ListRule { return listRule(n.Type) },
	}
	for _, effect := range rules.Compare(v.predicted, v.live, v.shape, nil) {
		path := effect.Path.String()
		if !slices.ContainsFunc(fields, func(f plan.Field) bool { return value.Overlap(path, f.Path.String()) }) {
			paths = append(paths, path)
		}
	}
	return paths
}
