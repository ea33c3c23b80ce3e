package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// Each entry of the config's stacks is a root with targets of its own. Several may lead to one
// cluster or resource group. They bear the same markers there, so each finds the others' resources.

// place returns what two targets have in common if they lead to the same system.
func (t *target) place() string { return t.Lexicon + " " + cmp.Or(t.Place, t.Name) }

// A whereabouts is what the entries of one resource have in common, whichever targets have found it.
type whereabouts struct{ place, id string }

func (t *target) whereaboutsOf(e *plan.Entry) whereabouts {
	if e.Universal { // as when a template for one resource group reaches into another
		return whereabouts{id: e.Identity().ID}
	}
	return whereabouts{t.place(), e.ID}
}

func (t *target) declares() bool { return len(t.request.Output.Resources) > 0 }

// label names t before it has been read.
func (t *target) label() string {
	if t.unit == "" {
		return "the " + t.Lexicon + " target"
	}
	return "stack " + t.unit
}

// dropRedundantTargets drops each target that declares nothing and would only read what another stack's does.
func (s *Session) dropRedundantTargets() {
	isRead := map[string]bool{} // by lexicon, the environment's own target
	isBound := func(t *target) bool { return t.build.Binds(t.build.Lexicon(t.Lexicon)) }
	for _, t := range s.targets() {
		isRead[t.Lexicon] = isRead[t.Lexicon] || t.declares()
	}
	for _, root := range s.Roots {
		root.targets = slices.DeleteFunc(root.targets, func(t *target) bool {
			if t.unit == "" || t.declares() || isBound(t) {
				return false
			}
			isRedundant := isRead[t.Lexicon]
			isRead[t.Lexicon] = true
			return isRedundant
		})
	}
}

// dropIdleTargets drops each target of a stack that has nothing of its lexicon, in source or live.
func (s *Session) dropIdleTargets() {
	inUse := map[string]bool{}
	for _, t := range s.targets() {
		inUse[t.Lexicon] = inUse[t.Lexicon] || t.declares()
	}
	for _, root := range s.Roots {
		root.targets = slices.DeleteFunc(root.targets, func(t *target) bool {
			isUnbound := t.Unreachable && !slices.ContainsFunc(t.entries, func(e *plan.Entry) bool { return e.Unobserved != plan.NoBinding })
			isEmpty := isUnbound || len(t.entries) == 0
			return t.unit != "" && !t.declares() && inUse[t.Lexicon] && isEmpty && t.Whole
		})
	}
}

// sharePlaces leaves one entry for each resource of a place that several stacks lead to.
func (s *Session) sharePlaces() error {
	if len(s.Roots) == 1 {
		return nil
	}
	reached := slices.DeleteFunc(slices.Clone(s.order), func(t *target) bool { return t.Unreachable })
	byPlace := map[string]*target{}
	for _, t := range reached {
		if first := byPlace[t.place()]; first != nil && first.Whole {
			return fmt.Errorf("%s and %s both lead to %s", first.label(), t.label(), first.Name)
		}
		byPlace[t.place()] = t
	}
	if err := s.share(reached); err != nil {
		return err
	}
	s.spareOtherStacks()
	return nil
}

// share gives what no stack declares to the last that found it, so that a prune follows all writes.
// A destroy gives it everything: it deletes in an order of its own, such as a namespace after its contents.
func (s *Session) share(sharers []*target) error {
	type holder struct {
		*target
		*plan.Entry
	}
	holders := map[whereabouts]holder{}
	for _, t := range sharers {
		for _, e := range t.entries {
			first, isTaken := holders[t.whereaboutsOf(e)]
			isDeclared := isTaken && first.Declared && s.request.Purpose != ToDestroy
			// One stack may only refer to what another declares.
			bothRead := isDeclared && first.Action != plan.Unobserved && e.Action != plan.Unobserved
			if bothRead && e.Declared && first.target != t {
				return fmt.Errorf("%s and %s both declare %s", first.label(), t.label(), e.ID)
			}
			if !isDeclared || (e.Declared && first.Action == plan.Unobserved) {
				holders[t.whereaboutsOf(e)] = holder{t, e}
			}
		}
	}
	for _, t := range sharers {
		t.entries = slices.DeleteFunc(t.entries, func(e *plan.Entry) bool {
			staysAnyway := e.Declared && s.request.Purpose != ToDestroy
			return holders[t.whereaboutsOf(e)].target != t && !staysAnyway
		})
	}
	return nil
}

// spareOtherStacks blocks the deletion of what may be declared where this plan cannot see it.
func (s *Session) spareOtherStacks() {
	for _, t := range s.targets() {
		deletions := slices.DeleteFunc(slices.Clone(t.entries), func(e *plan.Entry) bool { return e.Action != plan.Delete })
		if t.Whole || len(deletions) == 0 || s.request.Purpose == ToDestroy {
			continue
		}
		why := ""
		if file := t.build.Unstacked(t.Lexicon); file != "" {
			why = file + " lies in none of the config's stacks, and may declare it"
		}
		for _, other := range s.targets() {
			isUnread := other.Unreachable || slices.ContainsFunc(other.entries, func(e *plan.Entry) bool { return e.Declared && e.Blind() })
			if other != t && other.Lexicon == t.Lexicon && other.declares() && isUnread {
				why = other.label() + " could not be read, and may declare it"
			}
			if other != t && other.place() == t.place() && len(other.build.Resources()) == 0 {
				why = other.label() + " builds nothing, which may be a mistake"
			}
		}
		for _, e := range deletions {
			e.Blocked = cmp.Or(e.Blocked, why)
		}
	}
}

// findMerged blocks the whole plan if the first release has deployed its stacks as one.
func (s *Session) findMerged(ctx context.Context) {
	b := s.Build()
	if b.Unit == "" {
		return
	}
	for _, lex := range b.Lexicons {
		var parts []*lexicon.Request
		for _, t := range s.targets() {
			if t.Lexicon == lex.Name() && t.declares() {
				parts = append(parts, &t.request)
			}
		}
		finder, ok := lex.(lexicon.MergeFinder)
		if !ok || len(parts) == 0 {
			continue
		}
		whole := *b.Context
		whole.Config = b.Config.Value
		whole.Unit = ""
		advice, err := finder.FindMerged(ctx, &whole, parts)
		if err != nil {
			s.engine.warn("%v", err)
		}
		if advice != "" {
			s.merged = errors.New(advice)
		}
	}
}

func (s *Session) blockIfMerged() {
	if s.merged == nil {
		return
	}
	for _, t := range s.targets() {
		for _, e := range t.entries {
			if e.Writes(true) {
				e.Blocked = "the stacks are deployed as one, so nothing is changed"
			}
		}
	}
}
