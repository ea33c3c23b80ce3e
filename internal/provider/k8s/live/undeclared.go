package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A candidate is a live object that is to be deleted, or would be if it were provably ours.
type candidate struct {
	entry    *plan.Entry
	resource *cluster.Resource
	key      object.Key
	live     value.Value
}

func uidOf(o value.Value) string { return object.Meta(o, "uid") }

func isControlled(o value.Value) bool {
	return slices.ContainsFunc(o.Get("metadata", "ownerReferences").Items(), func(ref value.Value) bool { return ref.Get("controller").True() })
}

// proves reports whether o is provably owner's. Labels alone prove nothing, since operators copy them to their children.
func (s *session) proves(o value.Value, owner plan.Owner) bool {
	return owner.Stack != "" && s.doubt(o, owner) == ""
}

// doubt says where the proof that o is owner's falls short, or returns "".
func (s *session) doubt(o value.Value, owner plan.Owner) string {
	switch marks := object.Marks(o); {
	case !marks.Managed:
		return "it has no ownership marker"
	case marks.Stack != owner.Stack:
		return "its stack label is " + cmp.Or(marks.Stack, "missing")
	case marks.Env != owner.Env:
		return "its environment label is " + cmp.Or(marks.Env, "missing")
	case isControlled(o):
		return "a controller owns it"
	case !appliedBy(o, s.manager):
		return "it was never applied by " + s.manager
	}
	return ""
}

// judgeUndeclared finds the candidates among the marked objects and, in a destroy, among the declared ones.
func (s *session) judgeUndeclared(ctx context.Context, listings []*listing) {
	s.incomplete = s.searchFailure(listings)
	known := map[string]bool{}
	var all []value.Value
	for _, t := range s.targets {
		if t.live.Defined() {
			all = append(all, t.live)
		}
	}
	for _, l := range listings {
		all = append(all, l.objects...)
	}
	for _, o := range all {
		known[uidOf(o)] = true
	}
	s.lineage.learn(all)

	// One object may be served in several groups and versions, so only its UID tells that it is declared.
	seen := map[string]bool{}
	unread := map[string][]*target{}
	for _, t := range s.targets {
		if seen[uidOf(t.live)] = true; s.Destroy && t.live.Defined() {
			s.consider(t.read, t.live, t)
		}
		if t.entry.Action == plan.Unobserved {
			unread[t.key.Name] = append(unread[t.key.Name], t)
		}
	}
	for _, l := range listings {
		for _, o := range l.objects {
			uid, key := uidOf(o), l.resource.Key(o)
			if !seen[uid] && !s.mayBeDeclared(key, unread[key.Name]) && !s.isOffspring(o, known) {
				s.consider(l.resource, o, nil)
			}
			seen[uid] = true
		}
	}
	slices.SortFunc(s.candidates, func(a, b *candidate) int { return cmp.Compare(a.entry.ID, b.entry.ID) })
	s.guard(ctx, all)
}

// mayBeDeclared reports whether key is declared, or may be one of its unread namesakes in another group.
func (s *session) mayBeDeclared(key object.Key, namesakes []*target) bool {
	if t := s.byKey[key]; t != nil {
		return !s.Destroy || t.entry.Action == plan.Unobserved
	}
	return slices.ContainsFunc(namesakes, func(t *target) bool {
		return t.key.Kind == key.Kind && (t.key.Namespace == key.Namespace || t.write == nil)
	})
}

// isOffspring reports whether a controller made o, from a known object or without saying from what.
func (s *session) isOffspring(o value.Value, known map[string]bool) bool {
	if appliedBy(o, s.manager) && !isControlled(o) {
		return false
	}
	if owners := s.lineage.owners[uidOf(o)]; len(owners) > 0 {
		return slices.ContainsFunc(owners, func(uid string) bool { return known[uid] })
	}
	return writtenOnlyByControlPlane(o)
}

func writtenOnlyByControlPlane(o value.Value) bool {
	entries := o.Get("metadata", "managedFields").Items()
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry value.Value) bool {
		name := entry.Get("manager").Str()
		return name != "kube-controller-manager" && name != "kube-scheduler" && name != "k3s"
	})
}

func (s *session) consider(r *cluster.Resource, o value.Value, declared *target) {
	c := &candidate{resource: r, key: r.Key(o), live: o}
	action, listed := s.Owner.Undeclared(object.Marks(o), s.proves(o, s.Owner))
	if !listed && declared == nil {
		return
	}
	if object.Terminating(o) {
		if action == plan.Delete {
			s.warn(fmt.Sprintf("%s is still being deleted", c.key))
		}
		return
	}
	if c.entry = newEntry(c.key); declared != nil {
		c.entry = declared.entry
	}
	describe(c.entry, o)
	c.entry.Action, c.entry.Ownership = plan.Delete, plan.Owned
	if action != plan.Delete {
		c.entry.Action, c.entry.Ownership = plan.Adopt, plan.UnknownOwner
		c.entry.Notes = []string{"never deleted: " + s.doubt(o, s.Owner)}
	}
	if !listed {
		c.entry.Ownership = plan.Foreign
	}
	s.candidates = append(s.candidates, c)
}

// guard notes which deletions lose data, and blocks those that must not happen.
func (s *session) guard(ctx context.Context, known []value.Value) {
	deletions := filter(s.candidates, func(c *candidate) bool { return c.entry.Action == plan.Delete })
	cluster.Each(deletions, func(_ int, c *candidate) {
		c.entry.DataLoss = storesData(c.key.GroupKind, c.live)
		if c.key.GroupKind == statefulSet && !c.live.Get("spec").Defined() {
			whole, err := s.client.Get(ctx, c.resource, c.key.Namespace, c.key.Name)
			c.entry.DataLoss = err != nil || storesData(statefulSet, whole)
		}
		c.entry.Blocked = protection(c.live)
	})
	s.spareDependents(deletions, known)
	doomed := map[string]bool{}
	for _, c := range deletions {
		doomed[uidOf(c.live)] = c.entry.Blocked == "" && !c.isContainer()
	}
	cluster.Each(filter(deletions, (*candidate).isContainer), func(_ int, c *candidate) {
		if c.entry.Blocked == "" {
			c.entry.Blocked = s.obstacle(ctx, c, doomed)
		}
	})
}

// spareDependents blocks the deletions after which the garbage collector would
// remove an object that is declared, protected, or applied by another stack or environment.
func (s *session) spareDependents(deletions []*candidate, known []value.Value) {
	doomed, byUID := map[string]bool{}, map[string]*candidate{}
	for _, c := range deletions {
		doomed[uidOf(c.live)], byUID[uidOf(c.live)] = c.entry.Blocked == "", c
	}
	for _, o := range known {
		uid := uidOf(o)
		if len(deletions) == 0 || doomed[uid] || object.Terminating(o) || len(s.lineage.owners[uid]) == 0 {
			continue
		}
		// A controller copies markers to what it makes, so they count only on what a stack has applied.
		marks, key, adjective := object.Marks(o), object.KeyOf(o), ""
		applied := appliedBy(o, object.Manager(marks.Stack))
		switch {
		case s.byKey[key] != nil && !s.Destroy:
			adjective = "declared"
		case protection(o) != "" && (applied || !isControlled(o)):
			adjective = "protected"
		case applied && marks.Owner != s.Owner:
			adjective = "foreign"
		}
		if adjective == "" || !s.lineage.goes(uid, doomed) {
			continue
		}
		for _, owner := range s.lineage.ancestors(uid) {
			if doomed[owner] {
				doomed[owner], byUID[owner].entry.Blocked = false, fmt.Sprintf("owns the %s %s, which would be deleted with it", adjective, key)
			}
		}
	}
}

func protection(o value.Value) string {
	if object.Marked(o, object.ProtectMarker) {
		return "protected by " + object.ProtectMarker
	}
	return ""
}
