package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// An earlier deployer has three holds on an object: its fields, its marks, and for Helm the record of
// the release. A takeover ends all three. Its fields become ours, as those of an earlier stack do, and
// so its marks go like any field that source does not declare. The record goes last.

// creators are the managers as which kubectl writes a whole object without keeping a record of it.
var creators = []string{"kubectl-create", "kubectl-replace", "before-first-apply"}

// meetPredecessor notes who deployed the object before us and, in a takeover, makes its fields ours.
func (s *session) meetPredecessor(v *view) {
	if s.Owner.Stack == "" || v.Handling.Stage == entity.Compared {
		return
	}
	v.predecessor = deployer.Of(v.live)
	for i := range v.managers {
		m := &v.managers[i]
		if m.role == ours || object.IsToolManager(m.name) {
			continue
		}
		isCreator := slices.Contains(creators, m.name)
		hasDeployed := v.predecessor != nil && v.predecessor.Wrote(m.entry)
		switch {
		case s.TakeOver && (hasDeployed || isCreator):
			m.role = inherited
			m.byHand = false
			m.isTakenOver = true
		case hasDeployed && v.predecessor.Tool != deployer.Kubectl:
			m.isDeployer = true
		}
	}
}

// predecessorMarks returns the marks that tie the object to an earlier deployer, and that source does not declare.
func (v *view) predecessorMarks() (paths []value.Path) {
	for _, key := range []string{"labels", "annotations"} {
		for _, f := range v.live.Get("metadata", key).Fields() {
			path := value.Keys("metadata", key, f.Key)
			if v.predecessor != nil && v.predecessor.Stamps(v.key.GroupKind, path) && !v.desired.At(path).Defined() {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// planTakeover adds to j what a takeover does beside changing values.
func (j *verdict) planTakeover() {
	v := j.view
	var managers []string
	for _, m := range v.managers {
		if m.isTakenOver && !slices.Contains(managers, m.name) {
			managers = append(managers, m.name)
		}
	}
	marks := v.predecessorMarks()
	if len(managers)+len(marks) == 0 {
		return
	}
	for _, path := range marks {
		j.Fields = slices.DeleteFunc(j.Fields, func(f plan.Field) bool { return slices.Equal(f.Path, path) })
		p := v.locate(path)
		j.Fields = append(j.Fields, plan.Field{Path: path, Kind: plan.Removed, Cause: plan.CauseSource, Live: p.live, Owner: ownerOf(p.claims)})
		v.displaced = append(v.displaced, path)
	}
	tool := deployer.Kubectl
	if v.predecessor != nil {
		tool = v.predecessor.Tool
	}
	note := fmt.Sprintf("taken over from %s", tool)
	if len(managers) > 0 {
		note += ": the fields of " + strings.Join(managers, ", ") + " become ours"
	}
	if object.Annotation(v.live, object.LastAppliedAnnotation) != "" {
		note += ", and " + object.LastAppliedAnnotation + " goes"
		v.displaced = append(v.displaced, value.Keys("metadata", "annotations", object.LastAppliedAnnotation))
	}
	j.Notes = append(j.Notes, note)
	if j.Action == plan.Noop {
		j.Action = plan.Update
	}
}

// warnOfPredecessors says who else may still write or delete declared objects.
func (s *session) warnOfPredecessors(ctx context.Context) {
	controllers := map[deployer.Controller]bool{}
	names := map[deployer.Tool][]string{}
	for _, t := range s.targets {
		if t.verdict == nil || t.verdict.view == nil || t.verdict.view.predecessor == nil {
			continue
		}
		d := t.verdict.view.predecessor
		if c, ok := d.ControllerOf(t.live); ok {
			controllers[c] = true
		}
		if d.Tool != deployer.Kubectl && len(t.verdict.view.predecessorMarks()) > 0 {
			names[d.Tool] = append(names[d.Tool], t.key.String())
		}
	}
	if !s.TakeOver {
		for _, tool := range slices.Sorted(maps.Keys(names)) {
			s.warn(fmt.Sprintf("%s has deployed %s, and can still delete that: --take-over ends its hold", tool, phrase.Few(names[tool])))
		}
		return
	}
	for _, c := range slices.SortedFunc(maps.Keys(controllers), func(a, b deployer.Controller) int { return cmp.Compare(a.ID(), b.ID()) }) {
		if warning := c.Warning(ctx, s.client, s.api); warning != "" {
			s.warn(warning)
		}
	}
}

// A relic is the record of a Helm release, all of whose objects are being taken over.
type relic struct {
	revisions []*deletion // oldest first
	members   []*target
}

// findRelics plans the deletion of each release's record that a takeover makes needless. It looks in every
// namespace of the build, and not by marks alone, since an apply that was cut short may have removed those.
func (s *session) findRelics(ctx context.Context) {
	namespaces := map[string]bool{}
	for _, t := range s.targets {
		if t.live.Defined() && t.Handling.Stage != entity.Compared {
			namespaces[t.key.Namespace] = true
			namespaces[object.Annotation(t.live, deployer.ReleaseNamespaceAnnotation)] = true
			namespaces[object.Label(t.live, "helm.toolkit.fluxcd.io/namespace")] = true
		}
	}
	delete(namespaces, "")
	for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
		histories, err := deployer.Histories(ctx, s.client, namespace, "")
		if err != nil {
			s.warn(fmt.Sprintf("Helm's records in namespace %s could not be read, so any that are there stay: %v", namespace, err))
		}
		for _, h := range histories {
			if why := s.considerRelic(ctx, namespace, h); why != "" {
				s.warn(fmt.Sprintf("the record of the Helm release %s/%s stays, so helm uninstall would still delete its objects: %s", namespace, h.Name, why))
			}
		}
	}
}

// considerRelic says why the record of a release that shares objects with the build has to stay, or returns "".
func (s *session) considerRelic(ctx context.Context, namespace string, h *deployer.History) string {
	objects, err := h.Objects(ctx, s.client)
	if err != nil {
		return err.Error()
	}
	r := &relic{}
	var others []value.Value
	for _, o := range objects {
		if t := s.byKey[s.placeIn(namespace, o)]; t != nil && t.entry.Action != plan.Unobserved {
			r.members = append(r.members, t)
		} else {
			others = append(others, o)
		}
	}
	if len(r.members) == 0 {
		return ""
	}
	var undeclared []string
	for _, o := range others {
		key := s.placeIn(namespace, o)
		if kind := s.api.Preferred(key.GroupKind); kind != nil {
			if found, err := s.client.Get(ctx, kind, key.Namespace, key.Name); found.Defined() || err != nil {
				undeclared = append(undeclared, key.String())
			}
		}
	}
	switch {
	case len(undeclared) > 0:
		return "source does not declare " + phrase.Few(undeclared)
	case h.IsBusy():
		return "Helm is changing it"
	}
	for _, o := range h.Revisions {
		d := &deletion{resource: h.Storage, key: h.Storage.Key(o), live: o}
		d.entry = newEntry(d.key)
		describe(d.entry, o)
		d.entry.Action = plan.Delete
		d.entry.Ownership = plan.Foreign
		d.entry.Superseded = true
		d.entry.Blocked = protection(o)
		d.entry.Notes = []string{"a record of the Helm release " + h.Name + ", all of which is taken over"}
		r.revisions = append(r.revisions, d)
	}
	s.relics = append(s.relics, r)
	return ""
}

// placeIn returns the key of an object of a release that was installed in namespace.
func (s *session) placeIn(namespace string, o value.Value) object.Key {
	key := object.KeyOf(o)
	key.Namespace = cmp.Or(key.Namespace, namespace)
	if kind := s.api.Preferred(key.GroupKind); kind != nil && !kind.Namespaced {
		key.Namespace = ""
	}
	return key
}

// deleteRelics deletes the record of each release whose objects have all become ours. The newest
// revision goes last, so that what an interrupt leaves is still found for what it is.
func (a *applier) deleteRelics(ctx context.Context) {
	for _, r := range a.relics {
		stays := ""
		for _, t := range r.members {
			if outcome := a.outcome(t.entry); !outcome.OK() || outcome.Reason == plan.Filtered {
				stays = t.key.String() + " was not taken over"
			}
		}
		for _, d := range r.revisions {
			outcome, withheld := a.Withholds(d.entry)
			switch {
			case withheld:
			case stays != "":
				outcome = d.entry.Skipped(plan.DependencyFailed, stays)
			default:
				outcome = a.deleteRelic(ctx, d)
			}
			if !outcome.OK() {
				stays = cmp.Or(stays, d.key.String()+" was not deleted")
			}
			a.report(d.entry, outcome)
		}
	}
}

func (a *applier) deleteRelic(ctx context.Context, d *deletion) plan.Outcome {
	switch err := a.client.Delete(ctx, d.resource, d.live, a.DryRun); {
	case err == nil:
		return d.entry.Done(plan.Deleted)
	case cluster.IsNotFound(err):
		return d.entry.Done(plan.AlreadyGone)
	case cluster.IsStale(err):
		return d.entry.Skipped(plan.NotPrunable, movedLead+"Helm has written it")
	default:
		return a.failure(d.entry, d.key, err)
	}
}
