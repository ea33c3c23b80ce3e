package reconcile

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// Candidates that change the shape of a literal: an entry removed, added, or all replaced.

// enclosingLevels is how far above a gone value's literal its entry is looked for.
const enclosingLevels = 2

// removals returns ways to take the child at step out of parent.
func (g *generator) removals(parent value.Value, step value.Step, gone value.Value) []candidate {
	var found []candidate
	add := func(c *container, i int) {
		if c == nil || i < 0 || len(c.items[i].MaskedWithin()) > 0 {
			return
		}
		if removal := c.remove(i); !slices.ContainsFunc(found, func(o candidate) bool { return o[0].anchor == removal[0].anchor }) {
			found = append(found, removal)
		}
	}
	if i := parent.Object().Find(step.Key); i >= 0 && !step.Element && parent.Fields()[i].KeySpan != nil && g.direct(gone) {
		add(g.enclosing(*parent.Fields()[i].KeySpan))
	}
	lists := g.literalsOf(parent)
	for _, at := range lists {
		if c := g.containerAt(at); step.Element && c != nil && c.list && len(c.items) == len(parent.Items()) {
			add(c, step.Index)
		}
	}
	// The entry may have been mapped from another list, or passed as an argument.
	sites := g.literalsOf(gone)
	for _, leaf := range gone.Leaves() {
		sites = append(sites, g.literalsOf(leaf)...)
	}
	for range enclosingLevels {
		for i, at := range sites {
			c, index := g.enclosing(at)
			if add(c, index); c != nil {
				sites[i] = c.span
			}
		}
	}
	for _, at := range lists {
		for i, c := 0, g.containerAt(at); step.Element && c != nil && c.list && i < len(c.items); i++ {
			add(c, i)
		}
	}
	if len(found) == 0 {
		return g.object("it is gone from the live resource, and no one entry of a literal declares it")
	}
	return found
}

// successor returns the live element that a gone one has become, if only its numeric key
// has changed. A plan shows such a change, of a port's number say, as one absent and one unclaimed element.
func successor(e *plan.Entry, gone *plan.Field) (found value.Value) {
	last := len(gone.Path) - 1
	if gone.Kind != plan.Absent || last < 0 || !gone.Path[last].Element {
		return found
	}
	for _, f := range e.Fields {
		if f.Kind != plan.Unclaimed || f.Secret || len(f.Path) != last+1 || !slices.Equal(f.Path[:last], gone.Path[:last]) {
			continue
		}
		differing := slices.DeleteFunc(slices.Clone(gone.Declared.Fields()), func(d value.Field) bool { return covers(f.Live.Get(d.Key), d.Value) })
		// Two named entries that happen to hold the same are not one entry.
		if len(differing) == 1 && differing[0].Value.Kind() == value.KindNumber && f.Live.Get(differing[0].Key).Defined() {
			if found.Defined() {
				return value.Value{}
			}
			found = f.Live
		}
	}
	return found
}

// literalsOf returns the literals that v is made from, outside every composite.
func (g *generator) literalsOf(v value.Value) (spans []source.Span) {
	var walk func(o *value.Origin, outside bool)
	walk = func(o *value.Origin, outside bool) {
		o.Walk(func(n *value.Origin) bool {
			switch {
			case len(spans) >= maxCandidates || n.How == value.Defaulted || n.How == value.External:
				return false
			case n.How == value.Literal && outside && !n.Span.File.Builtin:
				spans = append(spans, n.Span)
			case !outside && n.IsParameter() && n.Call.Parent == nil:
				walk(n.From, true)
				return false
			}
			return true
		})
	}
	walk(v.Origin, g.direct(v))
	return spans
}

// piecewise edits the entries in which two containers differ, and keeps the rest as written.
func (g *generator) piecewise(declared, live value.Value) []candidate {
	var all candidate
	complete := true
	take := func(found []candidate) {
		if complete = complete && len(found) > 0; complete {
			all = append(all, found[0]...)
		}
	}
	differ := func(step value.Step, old, now value.Value) {
		if !now.Defined() {
			take(g.removals(declared, step, old))
		} else if !covers(now, old) {
			take(g.change(old, now))
		}
	}
	for _, f := range declared.Fields() {
		differ(value.Step{Key: f.Key}, f.Value, live.Get(f.Key))
	}
	old, now := declared.Items(), live.Items()
	for i, j := 0, 0; i < len(old) || j < len(now); {
		keptLater := i < len(old) && slices.ContainsFunc(now[j:], func(v value.Value) bool { return covers(v, old[i]) })
		wantedLater := j < len(now) && slices.ContainsFunc(old[i:], func(v value.Value) bool { return covers(now[j], v) })
		switch {
		case i < len(old) && j < len(now) && (covers(now[j], old[i]) || keptLater == wantedLater):
			differ(value.Step{Index: i, Element: true}, old[i], now[j])
			i, j = i+1, j+1
		case j == len(now) || wantedLater:
			differ(value.Step{Index: i, Element: true}, old[i], value.Value{})
			i++
		default:
			take(g.addElement(declared, i, j, now[j]))
			j++
		}
	}
	if !complete || len(all) == 0 {
		return nil
	}
	return []candidate{all}
}

// covers reports whether live has all that declared says. It may have more fields: defaults.
func covers(live, declared value.Value) bool {
	switch declared.Kind() {
	case value.KindObject:
		return live.Kind() == value.KindObject && !slices.ContainsFunc(declared.Fields(), func(f value.Field) bool { return !covers(live.Get(f.Key), f.Value) })
	case value.KindArray:
		return live.Kind() == value.KindArray && slices.EqualFunc(live.Items(), declared.Items(), covers)
	}
	return value.Equal(live, declared)
}

// wholesale replaces a container that is written out in one place, or passes one that was defaulted.
func (g *generator) wholesale(declared, live value.Value) []candidate {
	if at := declared.Origin.Bare(); at != nil && at.How == value.Literal && !at.Span.File.Builtin {
		c := g.containerAt(at.Span)
		if c == nil || c.hasComment() {
			return nil
		}
		for _, leaf := range declared.Leaves() {
			if o := leaf.Origin.Bare(); o == nil || o.How != value.Literal || !at.Span.Contains(o.Span) {
				return nil
			}
		}
	}
	return g.follow(declared, live, g.direct(declared))
}

// addElement puts v before element i of list. order tells apart several that are added there.
func (g *generator) addElement(list value.Value, i, order int, v value.Value) []candidate {
	for _, at := range g.literalsOf(list) {
		if c := g.containerAt(at); c != nil && c.list && (len(c.items) == len(list.Items()) || i == len(list.Items())) {
			if i == len(list.Items()) {
				i = len(c.items)
			}
			return []candidate{c.insert(i, value.Path{{Index: order, Element: true}}, v)}
		}
	}
	return nil
}

// addArgument writes a parameter that the call leaves out.
func (g *generator) addArgument(gap *value.Origin, v value.Value) []candidate {
	if !gap.Span.Own() || len(gap.Path) == 0 || slices.ContainsFunc(gap.Path, func(s value.Step) bool { return s.Element }) {
		return nil
	}
	c := g.containerAt(gap.Span)
	if c == nil || c.list {
		return g.object("the composite's argument at %s is not an object literal that a parameter can be added to", gap.Span)
	}
	return []candidate{c.insert(len(c.items), gap.Path, v)}
}
