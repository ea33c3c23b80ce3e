// Package plan is the one comparison of declared with live, and what comes of it.
//
// [Rules] compare two trees and give [Field]s. A provider gathers those into an
// [Entry] for each resource, asking [Owner] whose it is, and the engine gathers
// entries into a [Plan]. A plan is plain data: it can be stored, read back,
// compared and hashed, and an apply takes it as its input. [Consent] decides which
// entries an apply must leave alone, [Terms] whether it may still go ahead once the
// live system has moved, and a [Result] says what became of each entry.
//
// The package does no I/O and names no provider.
package plan

import (
	"cmp"
	"slices"
)

// A Plan is the comparison of a whole build with its targets.
type Plan struct {
	Env     string   `json:"env,omitempty"`
	Targets []Target `json:"targets"`
	Entries []*Entry `json:"entries"`
}

// A Target is one place to deploy to: a cluster, a stack in a region, a resource group.
type Target struct {
	// Name tells it from every other, and is fit to show. It is empty if the config binds none.
	Name    string `json:"name"`
	Lexicon string `json:"lexicon"`
	// Place is what Name leads to, where other credentials give the same target another name.
	Place string `json:"place,omitempty"`
	// Unreachable means that nothing could be read from it.
	Unreachable bool `json:"unreachable,omitempty"`
	// Whole means that it takes all of an apply or none, and works out the changes by itself.
	Whole bool `json:"whole,omitempty"`
	// Revision is what the last apply that wrote there has recorded.
	Revision Revision `json:"revision,omitzero"`
}

// A Revision is the state of source from which an apply was made.
type Revision struct {
	Commit string `json:"commit"`
	// Dirty means that the work tree differed from the commit.
	Dirty bool `json:"dirty,omitempty"`
}

// Target returns the target of one of the plan's entries.
func (p *Plan) Target(e *Entry) Target {
	for _, t := range p.Targets {
		if t.Name == e.Target {
			return t
		}
	}
	return Target{Name: e.Target, Lexicon: e.Lexicon}
}

// TargetNames returns the names of the targets that have one.
func (p *Plan) TargetNames() []string {
	var names []string
	for _, t := range p.Targets {
		if t.Name != "" && !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}

// Places returns what identifies each target, whatever credentials reach it.
func (p *Plan) Places() []string {
	places := make([]string, len(p.Targets))
	for i, t := range p.Targets {
		places[i] = cmp.Or(t.Place, t.Name)
	}
	return places
}

// Unreachable reports whether some target could not be read at all.
func (p *Plan) Unreachable() bool {
	return slices.ContainsFunc(p.Targets, func(t Target) bool { return t.Unreachable })
}

// Changes reports whether any entry [Entry.Changes].
func (p *Plan) Changes(strict bool) bool {
	return slices.ContainsFunc(p.Entries, func(e *Entry) bool { return e.Changes(strict) })
}

// Blind reports whether anything could not be read.
func (p *Plan) Blind() bool {
	return p.Unreachable() || slices.ContainsFunc(p.Entries, (*Entry).Blind)
}

// Count returns the number of entries with an action.
func (p *Plan) Count(action Action) int {
	n := 0
	for _, e := range p.Entries {
		if e.Action == action {
			n++
		}
	}
	return n
}

// Sort puts the entries in the order of their names.
func (p *Plan) Sort() {
	slices.SortStableFunc(p.Entries, func(a, b *Entry) int { return cmp.Compare(a.Name, b.Name) })
}

// Join returns the plans of separately built roots as one. Roots may share a target.
func Join(plans ...*Plan) *Plan {
	if len(plans) == 1 {
		return plans[0]
	}
	joined := &Plan{Env: plans[0].Env}
	for _, p := range plans {
		joined.Entries = append(joined.Entries, p.Entries...)
		for _, t := range p.Targets {
			if !slices.Contains(joined.Targets, t) {
				joined.Targets = append(joined.Targets, t)
			}
		}
	}
	joined.Sort()
	return joined
}
