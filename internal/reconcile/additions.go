package reconcile

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// isAddition reports whether somebody set a field that source does not declare.
func isAddition(f *plan.Field) bool {
	differs := f.Kind == plan.Unclaimed || f.Kind == plan.Changed
	return differs && !f.Declared.Defined()
}

// declares reports whether f is an addition that is to be written to source.
func (s *solver) declares(e *plan.Entry, f *plan.Field, options Options) bool {
	if !isAddition(f) || predecessor(e, f) != nil {
		return false
	}
	// A new entry of a map that is written whole is drift, which an apply would take out.
	isDrift := f.Kind == plan.Changed && s.before.resources[e.Name].Native
	return options.Unclaimed || isDrift
}

// nearestDeclared returns the last node of body on the way to path, and the steps from there.
func nearestDeclared(body value.Value, path value.Path) (parent value.Value, rest value.Path) {
	for len(path) > 0 && body.At(path[:1]).Defined() {
		body = body.At(path[:1])
		path = path[1:]
	}
	return body, path
}

// survivingTail moves a new element past the gone ones that it would come before: nothing can be written next to what is removed.
func survivingTail(e *plan.Entry, f *plan.Field, body value.Value) int {
	tail := f.Tail
	for ; tail > 0; tail-- {
		list := f.Path[:len(f.Path)-1]
		next := list.Index(len(body.At(list).Items()) - tail)
		if !slices.ContainsFunc(e.Fields, func(other plan.Field) bool { return other.Kind == plan.Absent && other.Path.SamePlace(next) }) {
			break
		}
	}
	return tail
}

// additions returns ways to declare the row's field.
func (t *tracer) additions() []edit.Patch {
	f := t.row.Field
	_, rest := nearestDeclared(t.bodyOf(t.row), f.Path)
	if len(rest) == 0 {
		return nil
	}
	a := addition{parent: f.Path[:len(f.Path)-len(rest)], rest: rest, value: f.Live}
	if len(rest) == 1 {
		a.tail = f.Tail
	}
	if found := t.place(a); len(found) > 0 {
		return found
	}
	return t.object("its parent is not written as a literal that it can be added to")
}

// successor returns the live element that a gone one has become, and the key in which they differ, if that is
// only a number. A plan shows such a change, of a port's number say, as one absent and one unclaimed element.
func successor(e *plan.Entry, gone *plan.Field) (found *plan.Field, key string) {
	last := len(gone.Path) - 1
	if gone.Kind != plan.Absent || last < 0 || !gone.Path[last].Element {
		return nil, ""
	}
	for i := range e.Fields {
		f := &e.Fields[i]
		inSameList := len(f.Path) == last+1 && slices.Equal(f.Path[:last], gone.Path[:last])
		if f.Kind != plan.Unclaimed || f.Secret || !inSameList {
			continue
		}
		number, ok := soleDifference(gone.Declared, f.Live)
		if !ok {
			continue
		}
		if found != nil {
			return nil, "" // either could be it
		}
		found = f
		key = number
	}
	return found, key
}

// soleDifference returns the key of the one number in which two elements differ.
// A name does not count: two named entries that happen to hold the same are not one entry.
func soleDifference(declared, live value.Value) (key string, ok bool) {
	differing := slices.DeleteFunc(slices.Clone(declared.Fields()), func(f value.Field) bool { return covers(live.Get(f.Key), f.Value) })
	if len(differing) != 1 {
		return "", false
	}
	f := differing[0]
	return f.Key, f.Value.Kind() == value.KindNumber && live.Get(f.Key).Defined()
}

// predecessor returns the gone element whose [successor] f is, or nil.
func predecessor(e *plan.Entry, f *plan.Field) *plan.Field {
	for i := range e.Fields {
		if next, _ := successor(e, &e.Fields[i]); next == f {
			return &e.Fields[i]
		}
	}
	return nil
}

// noteSuccessors stops asking the user to declare an element that the edit of its key already does.
func (s *solver) noteSuccessors() {
	for _, edited := range s.rows {
		next, _ := successor(edited.Entry, edited.Field)
		if !edited.proven || next == nil {
			continue
		}
		for _, r := range s.rows {
			if r.Field == next && r.Resolution == FallBack {
				r.Description = "the edit of " + edited.Name() + " declares it"
			}
		}
	}
}
