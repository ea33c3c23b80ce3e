package live

import (
	"context"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// This file is the one guard over what the cluster deletes because of our write: what the garbage
// collector takes after a prune or a replacement, what a namespace or CRD holds, and the claims of
// a scale-down (storage.go finds those). Whatever the way, each such object is weighed alike.

// A fallout is the cost of one write.
type fallout struct {
	// forbids says why the write must not happen, or is empty.
	forbids string
	// stores name what holds data, and so needs the user's consent.
	stores []string
}

// weigh judges the objects that would go with a write. verb says how it bears on them.
func (s *session) weigh(objects []value.Value, verb string, doomed map[string]bool) (cost fallout) {
	for _, o := range objects {
		key := object.KeyOf(o)
		if why := s.whyItStays(o, doomed); why != "" && cost.forbids == "" {
			cost.forbids = fmt.Sprintf("%s the %s %s, which would be deleted with it", verb, why, key)
		}
		if storesData(key.GroupKind, o) && !isScratch(o) {
			cost.stores = append(cost.stores, key.String())
		}
	}
	slices.Sort(cost.stores)
	return cost
}

// whyItStays returns the adjective that keeps o from going with another object, or "".
func (s *session) whyItStays(o value.Value, doomed map[string]bool) string {
	// A controller copies markers to what it makes, so they count only on what somebody has applied.
	marks := object.Marks(o)
	isApplied := appliedBy(o, object.Manager(marks.Stack))
	isChild := isControlled(o) && !isApplied
	key := object.KeyOf(o)
	switch {
	case doomed[uidOf(o)], object.IsBookkeeping(o):
		return ""
	case s.byKey[key] != nil && !s.Destroy:
		return "declared"
	case protection(o) != "" && (!isChild || storesData(key.GroupKind, o)):
		return "protected"
	case isApplied && marks.Owner != s.Owner:
		return "foreign"
	case isControlled(o):
		return ""
	case isApplied:
		return "kept" // it is ours, and its own deletion is withheld
	case HasAuthor(o), !o.Get("metadata", "managedFields").Defined(): // without those, anybody may have made it
		return "foreign"
	}
	return ""
}

func (cost fallout) noteOn(e *plan.Entry) {
	if e.Blocked == "" {
		e.Blocked = cost.forbids
	}
	for _, store := range cost.stores {
		e.DataLoss = true
		if !slices.Contains(e.Takes, store) {
			e.Takes = append(e.Takes, store)
		}
	}
}

// guard notes on each deletion and replacement what it takes with it, and blocks those that take too much.
func (s *session) guard(ctx context.Context) {
	deletions := s.prunings()
	for _, t := range s.targets {
		if t.entry.Action == plan.Replace {
			deletions = append(deletions, &deletion{entry: t.entry, resource: t.write, key: t.key, live: t.live})
		}
	}
	open := func() []*deletion { return filter(deletions, func(d *deletion) bool { return d.entry.Blocked == "" }) }
	around := s.takeCensus(ctx, open())
	// Whatever is blocked stays, and may in turn block its owner or its namespace.
	for before := -1; before != len(open()); {
		pending := open()
		before = len(pending)
		doomed := map[string]bool{}
		doomedWithoutPrune := map[string]bool{}
		for _, d := range pending {
			doomed[uidOf(d.live)] = true
			doomedWithoutPrune[uidOf(d.live)] = d.entry.Action == plan.Replace
		}
		for _, d := range pending {
			if d.entry.Action == plan.Replace && s.Applying && !s.Prune {
				s.falloutOf(d, around, doomedWithoutPrune).noteOn(d.entry)
			} else {
				s.falloutOf(d, around, doomed).noteOn(d.entry)
			}
		}
	}
}

// falloutOf returns the cost of one deletion among the doomed ones.
func (s *session) falloutOf(d *deletion, around *census, doomed map[string]bool) fallout {
	if d.isContainer() {
		if obstacle := s.obstacle(d, around, doomed); obstacle != "" {
			return fallout{forbids: obstacle}
		}
	}
	if failed := around.failedKinds(d); len(failed) > 0 {
		return fallout{forbids: "may own objects that must stay: could not read " + phrase.Few(failed)}
	}
	return s.weigh(s.lineage.dependents(uidOf(d.live), doomed), "owns", doomed)
}

// newFallout says what a deletion would now cost beyond what its entry shows, or returns "".
func (s *session) newFallout(d *deletion, around *census, doomed map[string]bool) string {
	cost := s.falloutOf(d, around, doomed)
	for _, store := range cost.stores {
		if cost.forbids == "" && !slices.Contains(d.entry.Takes, store) {
			return "it would take " + store + " with it"
		}
	}
	return cost.forbids
}

// permanentNamespaces are those whose deletion the API server refuses.
var permanentNamespaces = []string{"default", "kube-system", "kube-public"}

// obstacle says why a namespace or CRD must stay although the doomed objects go, or returns "".
func (s *session) obstacle(d *deletion, around *census, doomed map[string]bool) string {
	if d.key.GroupKind == object.Namespace && slices.Contains(permanentNamespaces, d.key.Name) {
		return "the cluster does not let this namespace be deleted"
	}
	var declared, protected, strangers []string
	for _, t := range s.targets {
		if !s.Destroy && d.holds(t.write, t.key.Namespace) {
			declared = append(declared, t.key.String())
		}
	}
	if len(declared) > 0 {
		return holding(declared, "declared")
	}
	objects, unread := around.contents(d)
	for _, o := range objects {
		switch key := object.KeyOf(o); {
		case protection(o) != "" && !object.Terminating(o):
			protected = append(protected, key.String())
		case comesWithNamespace(key), object.IsBookkeeping(o):
		case !s.lineage.goes(uidOf(o), doomed):
			strangers = append(strangers, key.String())
		}
	}
	switch {
	case len(protected) > 0:
		return holding(protected, "protected")
	case len(strangers) > 0:
		return holding(strangers, "foreign")
	case len(unread) > 0:
		return "may hold foreign objects: could not read " + phrase.Few(unread)
	}
	return ""
}

func holding(names []string, adjective string) string {
	return fmt.Sprintf("holds %s: %s", phrase.Count(len(names), adjective+" object"), phrase.Few(names))
}
