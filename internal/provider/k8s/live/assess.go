package live

import (
	"context"
	"slices"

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
	// needsPatch means that an apply alone would not make the change. See patching.go.
	needsPatch bool
}

// assess compares t with its live object, and fills in e.
func (s *session) assess(ctx context.Context, t *target, e *plan.Entry) *verdict {
	j := &verdict{Entry: e}
	if !t.live.Defined() {
		t.planCreate(e)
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
	e.Watched = j.view.deployer != nil
	s.meetPredecessor(j.view)
	e.Fields = j.view.compare()
	s.Baseline.Accept(e)
	j.view.keepsRollout = slices.ContainsFunc(e.Fields, acceptsRolloutType)
	e.Settle()
	if e.Action != plan.Noop {
		j.conflicts = j.view.likelyConflicts(e.Fields)
		// The server cannot be asked about a version that it is yet to serve.
		if e.Blocked == "" && t.read == t.write && (s.Thorough || !t.isBulkEdit(e.Fields)) {
			s.consult(ctx, j)
		}
	}
	if e.Action != plan.Replace && e.Blocked == "" {
		s.settleRemovals(ctx, j)
	}
	s.judgeCauses(ctx, j)
	j.view.differences = newPathSet(filter(e.Fields, func(f plan.Field) bool { return f.Kind != plan.Unclaimed }))
	if e.Action == plan.Update && e.Blocked == "" {
		s.replaceIfNewRun(ctx, j)
	}
	if e.Action == plan.Replace {
		j.conflicts = nil
	}
	for _, c := range j.conflicts {
		if !slices.Contains(e.Conflicts, c.Manager) {
			e.Conflicts = append(e.Conflicts, c.Manager)
		}
	}
	if e.Action == plan.Update {
		s.weighUpdate(ctx, j)
	}
	j.stale = e.Action == plan.Noop && j.view.isStale(e.Fields)
	e.Refresh = j.stale
	return j
}

// isBulkEdit reports whether very many keys of a ConfigMap or a Secret differ, and nothing else. A dry run
// has nothing to add to that, and takes the server a time that grows with the square of the keys.
func (t *target) isBulkEdit(fields []plan.Field) bool {
	const many = 500
	isData := func(f plan.Field) bool { return f.Path[0].Key == "data" || f.Path[0].Key == "binaryData" }
	holdsData := t.key.GroupKind == object.ConfigMap || t.key.GroupKind == object.Secret
	return holdsData && len(fields) > many && !t.live.Get("immutable").True() && len(filter(fields, isData)) == len(fields)
}

// settleRemovals adds what the apply is to remove although server-side apply by itself would not.
func (s *session) settleRemovals(ctx context.Context, j *verdict) {
	if j.view.deployer == nil {
		j.displaceLeftBehind()
	}
	if j.view.changesVersion() {
		s.findLeftovers(ctx, j)
	}
	if s.TakeOver {
		j.planTakeover()
	}
	if s.RemoveUnclaimed {
		j.removeUnclaimed()
	}
}

func (t *target) planCreate(e *plan.Entry) {
	e.Action = plan.Create
	e.Ownership = plan.UnknownOwner
	for i, hold := range t.holds {
		e.Fields = append(e.Fields, plan.Field{
			Path: hold.Path, Kind: plan.Held, Hold: &t.holds[i],
			Declared: value.Value{Origin: hold.Origin},
			Secret:   t.key.GroupKind == object.Secret && object.IsSecretPath(hold.Path),
		})
	}
}

// isStale reports whether our bookkeeping on an object whose values all match needs writing.
func (v *view) isStale(fields []plan.Field) bool {
	mine := slices.IndexFunc(v.managers, func(m manager) bool { return m.role == ours })
	digestIsOld := v.digest != "" && !v.current
	if mine < 0 || digestIsOld || v.handOver().Defined() {
		return true
	}
	// Whoever wrote an accepted field, or a held one inside an atomic list, took it from us, as intended.
	yielded := slices.ContainsFunc(fields, func(f plan.Field) bool {
		return f.Kind == plan.Accepted || (f.Kind == plan.Held && v.locate(f.Path).inside)
	})
	return !yielded && !coversObject(v.managers[mine].fields, v.desired, v.shape)
}

// consult asks the server what an apply would do, and corrects j by the answer.
func (s *session) consult(ctx context.Context, j *verdict) {
	v := *j.view
	body := v.body(j.Fields, false)
	var err error
	if v.emptiesObject(j.Fields) {
		j.needsPatch = true
		j.rehearsed = true
		if _, err = s.patch(ctx, &v, j.Fields, true); err != nil {
			s.heedRefusal(v.target, j.Entry, err)
		}
		return
	}
	if v.predicted, err = s.predict(ctx, &v, body); err != nil {
		if err = s.resolveClash(ctx, j, body, err); err == nil {
			return
		}
		if !s.planReplacing(ctx, j, narrowSpec(immutableFields(err), err, j.Fields)) {
			s.heedRefusal(v.target, j.Entry, err)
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
		isAccepted := slices.ContainsFunc(accepted, func(a plan.Field) bool { return a.Path.String() == f.Path.String() })
		return isAccepted || v.isReorderedAgain(f)
	})
	j.Fields = append(j.Fields, accepted...)
	s.Baseline.Accept(j.Entry)
	j.conflicts = v.conflicts(body, nil)
	j.view.outcome = v.predicted
	j.Settle()
	if j.Action != plan.Update {
		return
	}
	if paths := v.sideEffects(j.Fields); len(paths) > 0 {
		j.Notes = append(j.Notes, "the server or a webhook also sets "+phrase.Few(paths))
	}
}

// isReorderedAgain reports whether f is an order that an apply would not change, because a webhook sorts the list.
func (v *view) isReorderedAgain(f plan.Field) bool {
	if !f.Reordered {
		return false
	}
	p := v.locate(f.Path)
	key := listRule(p.shape).Key
	orderIn := func(list value.Value) (keys []string) {
		for _, item := range list.Items() {
			if slices.Contains(f.Declared.Strings(), key(item)) {
				keys = append(keys, key(item))
			}
		}
		return keys
	}
	return key != nil && slices.Equal(orderIn(p.predicted), orderIn(p.live))
}

// predict returns the object that applying body would leave, conflicts aside.
func (s *session) predict(ctx context.Context, v *view, body value.Value) (value.Value, error) {
	// A dry run cannot drop the rollingUpdate that is in the way of a new type, so it is spared both.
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

// sideEffects returns the paths that an apply would set although no listed difference explains it.
func (v *view) sideEffects(fields []plan.Field) (paths []string) {
	rules := plan.Rules{
		Declared: func(n plan.Node) plan.Verdict {
			return verdictIf(len(n.Path) > 0 && v.isBookkeeping(n.Path), plan.Same)
		},
		LiveOnly: func(plan.Node) plan.Verdict { return plan.Same },
		List:     func(n plan.Node) plan.ListRule { return listRule(n.Type) },
	}
	listed := newPathSet(fields)
	for _, effect := range rules.Compare(v.predicted, v.live, v.shape, nil) {
		if !listed.overlaps(effect.Path) {
			paths = append(paths, effect.Path.String())
		}
	}
	return paths
}

// A pathSet answers in constant time whether a path is at, above or below one of some fields.
type pathSet struct{ at, above map[string]bool }

func newPathSet(fields []plan.Field) pathSet {
	set := pathSet{at: map[string]bool{}, above: map[string]bool{}}
	for _, f := range fields {
		set.at[f.Path.String()] = true
		for i := 1; i < len(f.Path); i++ {
			set.above[f.Path[:i].String()] = true
		}
	}
	return set
}

func (set pathSet) overlaps(path value.Path) bool {
	for i := range path {
		if set.at[path[:i+1].String()] {
			return true
		}
	}
	return set.above[path.String()]
}
