package reconcile

import (
	"slices"
	"strconv"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Candidates that change the shape of a literal: an entry removed, added, or all replaced.

// enclosingLevels is how far above a gone value's literal its entry is looked for.
const enclosingLevels = 2

// maxLiterals bounds the search for those that a value is made from.
const maxLiterals = 8

// removals returns ways to take the child at step out of parent.
func (t *tracer) removals(parent value.Value, step value.Step, gone value.Value) []edit.Patch {
	var found []edit.Patch
	remove := func(c *edit.Container, i int) {
		if c == nil || i < 0 {
			return
		}
		removal, err := t.editors.Remove(c, i)
		isKnown := func(other edit.Patch) bool { return other[0].Anchor == removal[0].Anchor }
		if err == nil && !slices.ContainsFunc(found, isKnown) {
			found = append(found, removal)
		}
	}

	// Most often the entry is written just where the build has it.
	var lists []*edit.Container
	if step.Element {
		lists = t.listsOf(parent)
	} else if key := keySpan(parent, step.Key); !key.IsZero() && t.direct(gone) {
		remove(t.editors.Enclosing(key))
	}
	for _, list := range lists {
		if len(list.Items) == len(parent.Items()) {
			remove(list, step.Index)
		}
	}

	// It may have been mapped from another list, or passed as an argument.
	sites := t.literalsOf(gone)
	for _, leaf := range gone.Leaves() {
		sites = append(sites, t.literalsOf(leaf)...)
	}
	for range enclosingLevels {
		for i, at := range sites {
			if c, index := t.editors.Enclosing(at); c != nil {
				remove(c, index)
				sites[i] = c.Span
			}
		}
	}

	// Failing that, any element may be the one.
	for _, list := range lists {
		for i := range list.Items {
			remove(list, i)
		}
	}
	if len(found) == 0 {
		return t.object("it is gone from the live resource, and no one entry of a literal declares it")
	}
	return found
}

func keySpan(object value.Value, key string) source.Span {
	i := object.Object().Find(key)
	if i < 0 || object.Fields()[i].KeySpan == nil {
		return source.Span{}
	}
	return *object.Fields()[i].KeySpan
}

// literalsOf returns the literals that v is made from, outside every composite.
func (t *tracer) literalsOf(v value.Value) (spans []source.Span) {
	var walk func(o *value.Origin, outside bool)
	walk = func(o *value.Origin, outside bool) {
		o.Walk(func(n *value.Origin) bool {
			switch {
			case len(spans) >= maxLiterals, n.How == value.Defaulted, n.How == value.External:
				return false
			case n.How == value.Literal && outside && n.Span.Own():
				spans = append(spans, n.Span)
			case !outside && n.IsParameter() && n.Call.Parent == nil:
				walk(n.From, true)
				return false
			}
			return true
		})
	}
	walk(v.Origin.Resolved(), t.direct(v))
	return spans
}

// listsOf returns the lists among the literals that v is made from.
func (t *tracer) listsOf(v value.Value) (lists []*edit.Container) {
	for _, at := range t.literalsOf(v) {
		if c := t.editors.ContainerAt(at); c != nil && c.List {
			lists = append(lists, c)
		}
	}
	return lists
}

// piecewise edits the entries in which two containers differ, and keeps the rest as written.
func (t *tracer) piecewise(at value.Path, declared, live value.Value) []edit.Patch {
	var pieces [][]edit.Patch // the candidates for each entry that differs
	differ := func(step value.Step, old, now value.Value) {
		if !now.Defined() {
			pieces = append(pieces, t.removals(declared, step, old))
		} else if !covers(now, old) {
			pieces = append(pieces, t.change(append(slices.Clip(at), step), old, now))
		}
	}
	for _, f := range declared.Fields() {
		differ(value.Step{Key: f.Key}, f.Value, live.Get(f.Key))
	}
	for _, pair := range align(declared.Items(), live.Items()) {
		if pair.old.Defined() {
			differ(value.Step{Index: pair.position, Element: true}, pair.old, pair.now)
		} else {
			// The name tells apart several elements that are added at one place.
			step := edit.Append(strconv.Itoa(len(pieces)))
			pieces = append(pieces, t.place(addition{parent: at, rest: value.Path{step}, value: pair.now, tail: len(declared.Items()) - pair.position}))
		}
	}
	return inStep(pieces)
}

// inStep joins the first candidate of every piece, then the second, and so on. A piece that runs out keeps its last.
func inStep(pieces [][]edit.Patch) (joined []edit.Patch) {
	longest := 0
	for _, found := range pieces {
		if len(found) == 0 {
			return nil
		}
		longest = max(longest, len(found))
	}
	for i := range longest {
		var all edit.Patch
		for _, found := range pieces {
			all = append(all, found[min(i, len(found)-1)]...)
		}
		joined = append(joined, all)
	}
	return joined
}

// A pair is a declared element and the live one that stands for it. Either may be undefined.
type pair struct {
	position int // in the declared list
	old, now value.Value
}

// align pairs the elements of two lists in order.
func align(old, now []value.Value) (pairs []pair) {
	position := 0
	for len(old) > 0 && len(now) > 0 {
		keptLater := slices.ContainsFunc(now, func(v value.Value) bool { return covers(v, old[0]) })
		wantedLater := slices.ContainsFunc(old, func(v value.Value) bool { return covers(now[0], v) })
		// Unless just one of the two turns up further on, the one has become the other.
		correspond := covers(now[0], old[0]) || keptLater == wantedLater
		next := pair{position: position}
		if correspond || wantedLater {
			next.old = old[0]
			old = old[1:]
			position++
		}
		if correspond || keptLater {
			next.now = now[0]
			now = now[1:]
		}
		pairs = append(pairs, next)
	}
	for i, gone := range old {
		pairs = append(pairs, pair{position: position + i, old: gone})
	}
	for _, added := range now {
		pairs = append(pairs, pair{position: position, now: added})
	}
	return pairs
}

// covers reports whether live has all that declared says. It may have more fields: defaults.
func covers(live, declared value.Value) bool {
	switch declared.Kind() {
	case value.KindObject:
		isLacking := func(f value.Field) bool { return !covers(live.Get(f.Key), f.Value) }
		return live.Kind() == value.KindObject && !slices.ContainsFunc(declared.Fields(), isLacking)
	case value.KindArray:
		return live.Kind() == value.KindArray && slices.EqualFunc(live.Items(), declared.Items(), covers)
	}
	return value.Equal(live, declared)
}

// wholesale replaces a container that is written out in one place, or passes one that was defaulted.
func (t *tracer) wholesale(declared, live value.Value) []edit.Patch {
	whole := declared.Origin.Resolved().Bare()
	isUsersLiteral := whole != nil && whole.How == value.Literal && whole.Span.Own()
	if isUsersLiteral && !t.holdsOnlyData(whole.Span, declared) {
		return nil
	}
	return t.follow(declared, live, t.direct(declared))
}

// holdsOnlyData reports whether replacing the container v, written at a span, loses no comment and no reference.
func (t *tracer) holdsOnlyData(at source.Span, v value.Value) bool {
	if c := t.editors.ContainerAt(at); c == nil || c.HasComment {
		return false
	}
	for _, leaf := range v.Leaves() {
		if o := leaf.Origin.Bare(); o == nil || o.How != value.Literal || !at.Contains(o.Span) {
			return false
		}
	}
	return true
}
