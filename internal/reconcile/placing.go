package reconcile

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Candidates for a value that source does not have yet.

// An addition is a value to put below a declared one.
type addition struct {
	parent value.Path // through the resource's body
	rest   value.Path // from there to the value
	value  value.Value
	tail   int // the declared elements that must come after it
}

// place returns ways to make an addition, the most natural first.
func (t *tracer) place(a addition) []edit.Patch {
	body := t.bodyOf(t.row)
	parent := body.At(a.parent)
	found := t.intoLiterals(parent, a)
	if t.row.result == nil {
		// Only TypeScript computes one value from another.
		traced := t.flow().bodies[t.row.Entry.Name].At(a.parent)
		found = slices.Concat(t.behindOwnElements(traced, a), t.intoGap(traced, a), t.likeSibling(parent, a), found, t.intoInputs(traced, a), t.intoOverlays(traced, a))
	}
	// A map that only cantor has filled, as labels may be, is not written anywhere yet.
	for up := len(a.parent) - 1; up >= 0 && !a.parent[up].Element && !isWritten(body.At(a.parent[:up+1])); up-- {
		above := addition{parent: a.parent[:up], rest: slices.Concat(a.parent[up:], a.rest), value: a.value}
		if isWritten(body.At(above.parent)) {
			found = append(t.place(above), found...)
		}
	}
	return t.sparingDefaults(found)
}

// isWritten reports whether the container v stands for one in source.
func isWritten(v value.Value) bool {
	isScalarsOwn := func(f value.Field) bool { return f.Value.Origin == v.Origin && f.Value.Scalar() }
	return !isAddedByCantor(v) && !slices.ContainsFunc(v.Fields(), isScalarsOwn)
}

// distinct leaves out the patches that an earlier one repeats.
func distinct(patches []edit.Patch) (kept []edit.Patch) {
	for _, p := range patches {
		if len(p) > 0 && !slices.ContainsFunc(kept, p.Same) {
			kept = append(kept, p)
		}
	}
	return kept
}

// intoLiterals adds to a literal that the parent is made from.
func (t *tracer) intoLiterals(parent value.Value, a addition) (found []edit.Patch) {
	for _, at := range t.literalsOf(parent) {
		c := t.editors.ContainerAt(at)
		switch {
		case c != nil && c.List != a.rest[0].Element, c == nil && !t.editors.IsYAML(at):
		case c != nil && c.List && len(c.Items) >= a.tail:
			found = append(found, t.offer(t.editors.Insert(c, len(c.Items)-a.tail, a.rest, a.value))...)
		default:
			found = append(found, t.offer(t.editors.Set(at, a.rest, a.value))...)
		}
	}
	return found
}

// behindOwnElements appends to a literal such as [...settings.env, { name: "STAGE" }], if order matters.
// In what it spreads, the element would come earlier than it does live.
func (t *tracer) behindOwnElements(parent value.Value, a addition) []edit.Patch {
	maker := t.flow().maker[parent.Origin.Bare()]
	isLast := t.row.Field.Ordered && len(a.rest) == 1 && a.rest[0].Element && a.tail == 0
	if !isLast || maker == nil || maker.Within != nil || !endsInOwnElement(maker.Expr) {
		return nil
	}
	return t.offer(t.editors.Set(maker.Expr.Pos(), a.rest, a.value))
}

// endsInOwnElement reports whether x is a list that spreads another, and has an element of its own last.
func endsInOwnElement(x syntax.Expr) bool {
	isSpread := func(element syntax.Expr) bool {
		_, spreads := element.(*syntax.Spread)
		return spreads
	}
	list, isList := x.(*syntax.ArrayLit)
	return isList && slices.ContainsFunc(list.Elems, isSpread) && !isSpread(list.Elems[len(list.Elems)-1])
}

// fill writes v at a path below a slot.
func (t *tracer) fill(s slot, path value.Path, v value.Value) []edit.Patch {
	path = slices.Concat(s.keys, path)
	if c := t.editors.ContainerAt(s.at); c == nil || len(path) == 0 || c.List != path[0].Element {
		return nil
	}
	patch, err := t.editors.Set(s.at, path, v)
	if err != nil {
		return nil // a slot is only a guess, so this is no reason to give
	}
	t.row.notePassage(patch, s.parameter)
	return []edit.Patch{patch}
}

// intoGap gives the value that the parent already asks for, as in tolerations: settings.tolerations.
func (t *tracer) intoGap(parent value.Value, a addition) []edit.Patch {
	maker := t.flow().maker[parent.Origin.Bare()]
	if maker == nil || a.rest[0].Element {
		return nil
	}
	for _, operand := range maker.Children {
		if _, key, _ := propertyOf(operand); key == a.rest[0].Key {
			if found := t.intoOmitted(operand, a.rest[1:], a.value); found != nil {
				return found
			}
		}
	}
	if s, ok := slotOf(maker.Value.Get(a.rest[0].Key), maker.Within); ok && len(s.keys) > 0 {
		return t.fill(s, a.rest[1:], a.value)
	}
	return nil
}

// intoInputs adds to what the parent's own expression reads: a spread, a list that is mapped, an optional parameter.
func (t *tracer) intoInputs(parent value.Value, a addition) (found []edit.Patch) {
	maker := t.flow().maker[parent.Origin.Bare()]
	if maker == nil {
		return nil
	}
	inputs := []*eval.Evaluation{{Value: parent, Within: t.row.Entry.Call}}
	for _, operand := range operandsFor(maker, a.rest[0]) {
		inputs = appendReadings(inputs, operand)
	}
	var slots []slot
	for _, input := range inputs {
		s, ok := slotOf(input.Value, input.Within)
		isKnown := func(other slot) bool { return other.at == s.at && slices.Equal(other.keys, s.keys) }
		if ok && !slices.ContainsFunc(slots, isKnown) {
			slots = append(slots, s)
		}
	}
	for _, shape := range a.shapes() {
		for _, s := range slots {
			found = append(found, t.fill(s, shape.rest, shape.value)...)
		}
		for _, input := range inputs {
			found = append(found, t.intoOmitted(input, shape.rest, shape.value)...)
		}
	}
	return found
}

// operandsFor returns the parts of an expression that could give it a new child at step.
func operandsFor(e *eval.Evaluation, step value.Step) (operands []*eval.Evaluation) {
	switch x := e.Expr.(type) {
	case *syntax.ObjectLit:
		for _, p := range x.Props {
			if p.Kind == syntax.SpreadProp || p.Key == step.Key {
				operands = append(operands, e.Child(p.Value))
			}
		}
	case *syntax.ArrayLit:
		for _, element := range x.Elems {
			if spread, ok := element.(*syntax.Spread); ok {
				operands = append(operands, e.Child(spread.X))
			}
		}
	default:
		operands = slices.Clone(e.Children)
	}
	slices.Reverse(operands) // what is new usually comes last
	return operands
}

// maxReadings bounds the search below one expression.
const maxReadings = 200

// appendReadings adds the references in the text of e, and not those in the functions that it calls.
func appendReadings(found []*eval.Evaluation, e *eval.Evaluation) []*eval.Evaluation {
	if e == nil || len(found) > maxReadings {
		return found
	}
	if isReference(e.Expr) && !isOnlyReadFrom(e) {
		found = append(found, e)
	}
	for _, child := range e.Children {
		if e.Expr.Pos().Contains(child.Expr.Pos()) {
			found = appendReadings(found, child)
		}
	}
	return found
}

// shapes returns the forms in which an input might hold the addition.
func (a addition) shapes() (shapes []addition) {
	for i := range a.rest {
		shapes = append(shapes, addition{rest: a.rest[i:], value: a.value})
		if a.rest[i].Element {
			break
		}
	}
	last := a.rest[len(a.rest)-1]
	if !last.Element {
		shapes = append(shapes, addition{value: a.value})
	}
	// Variables and tags are lists of pairs to the target, and most people write them as a map.
	if pair := a.value.Fields(); last.Element && len(pair) == 2 && pair[0].Value.Kind() == value.KindString {
		shapes = append(shapes, addition{rest: value.Keys(pair[0].Value.Str()), value: pair[1].Value})
	}
	return shapes
}

// intoOverlays adds to what is merged over the parent, as the defaults of a built-in composite are.
func (t *tracer) intoOverlays(parent value.Value, a addition) (found []edit.Patch) {
	for _, u := range t.flow().usesOf(parent.Origin.Bare()) {
		if hasElements(u.path) {
			continue // a merge cannot reach into an element
		}
		_, overlays := spreadInto(u.Evaluation)
		for _, overlay := range append(overlays, laterArguments(u.Evaluation)...) {
			if s, ok := slotOf(overlay.Value, overlay.Within); ok {
				found = append(found, t.fill(s, slices.Concat(u.path, a.rest), a.value)...)
			}
		}
	}
	return found
}

// likeSibling writes the addition where its neighbours come from, in their form. For a list
// that is mapped from a map of variables, or from a list of hosts, that is a new entry there.
func (t *tracer) likeSibling(parent value.Value, a addition) (found []edit.Patch) {
	if len(a.rest) != 1 {
		return nil
	}
	siblings := slices.Clone(parent.Fields())
	for _, item := range parent.Items() {
		siblings = append(siblings, value.Field{Value: item})
	}
	own := parent.Origin.Bare()
	for _, sibling := range slices.Backward(siblings[max(0, len(siblings)-maxSiblings):]) {
		model := t.modelOf(sibling, a)
		for _, at := range model.literals {
			for range enclosingLevels {
				c, i := t.editors.Enclosing(at)
				// The parent's own literal takes the addition as it is.
				if c == nil || (own != nil && c.Span.Contains(own.Span)) {
					break
				}
				found = append(found, t.imitate(model, c, i, a)...)
				at = c.Span
			}
		}
	}
	return distinct(found)
}

// maxSiblings is how many of the last ones serve as a model.
const maxSiblings = 3

// A model says how the source of a sibling would read, if it were to give the addition.
type model struct {
	literals []source.Span
	values   map[source.Span]value.Value
	keys     map[string]string // from a text of the sibling to the addition's
	origins  map[source.Span]*value.Origin
}

func (t *tracer) modelOf(sibling value.Field, a addition) model {
	m := model{values: map[source.Span]value.Value{}, keys: map[string]string{}, origins: map[source.Span]*value.Origin{}}
	if !a.rest[0].Element {
		m.keys[sibling.Key] = a.rest[0].Key
	}
	// What stands in the way of editing a sibling says nothing about the addition.
	scratch := &tracer{solver: t.solver, row: &Row{Entry: t.row.Entry}}
	for path, leaf := range sibling.Value.Leaves() {
		want := a.value.At(path)
		if !want.Scalar() || want.Nullish() {
			continue
		}
		if _, isKnown := m.keys[leaf.Str()]; !isKnown && leaf.Str() != want.Str() {
			m.keys[leaf.Str()] = want.Str()
		}
		for _, patch := range scratch.change(nil, leaf, want) {
			for _, change := range patch.Changes() {
				if len(change.Path) == 0 && !m.values[change.At].Defined() {
					m.literals = append(m.literals, change.At)
					m.values[change.At] = change.Value
					m.origins[change.At] = leaf.Origin
				}
			}
		}
	}
	return m
}

// imitate adds to c an entry like its item i.
func (t *tracer) imitate(m model, c *edit.Container, i int, a addition) []edit.Patch {
	v := t.fillIn(m, c.Items[i].Value)
	step := edit.Append(a.rest[0].Key + v.JSON())
	if !c.List {
		step = value.Step{Key: m.keys[c.Items[i].Key]}
	}
	isTaken := slices.ContainsFunc(c.Items, func(item edit.Item) bool { return item.Key == step.Key })
	if !v.Defined() || step.Key == "" || isTaken {
		return nil
	}
	patch, err := t.editors.Insert(c, max(0, len(c.Items)-a.tail), value.Path{step}, v)
	if err != nil {
		return nil
	}
	if i := slices.IndexFunc(m.literals, c.Items[i].Span.Contains); i >= 0 {
		t.row.notePassage(patch, m.origins[m.literals[i]])
	}
	return []edit.Patch{patch}
}

// fillIn returns the value that is written at a span, with the model's values and without all else.
func (t *tracer) fillIn(m model, at source.Span) value.Value {
	c := t.editors.ContainerAt(at)
	if c == nil {
		return m.values[at]
	}
	var items []value.Value
	var fields []value.Field
	for _, item := range c.Items {
		if v := t.fillIn(m, item.Value); v.Defined() {
			items = append(items, v)
			fields = append(fields, value.F(item.Key, v))
		}
	}
	switch {
	case len(items) == 0:
		return value.Value{}
	case c.List:
		return value.List(items...)
	}
	return value.Record(fields...)
}
