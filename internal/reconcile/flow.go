package reconcile

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/project"
)

// A flow is the way that each value took through source. It comes from a second, traced
// build, and its values are that build's. Its spans hold for the first too.
type flow struct {
	bodies map[string]value.Value // by entity
	// maker is the first evaluation that gave a value of a bare origin.
	maker   map[*value.Origin]*eval.Evaluation
	written map[source.Span][]*value.Origin
	// giving and inside are by a value's identity.
	giving map[any][]*eval.Evaluation
	inside map[any][]link
	order  map[*eval.Evaluation]int
	values map[*value.Origin][]value.Value
}

// A link leads from a container to one of its children.
type link struct {
	container value.Value
	step      value.Step
}

// identity is the same for a value wherever it is handed on.
func identity(v value.Value) any {
	if v.Container() {
		return v.Data
	}
	return v.Origin.Bare()
}

// flowOf returns an empty flow if the build cannot be repeated.
func flowOf(ctx context.Context, b *project.Build) *flow {
	f := &flow{
		bodies: map[string]value.Value{}, maker: map[*value.Origin]*eval.Evaluation{}, written: map[source.Span][]*value.Origin{},
		giving: map[any][]*eval.Evaluation{}, inside: map[any][]link{}, order: map[*eval.Evaluation]int{}, values: map[*value.Origin][]value.Value{},
	}
	traced, trace, err := b.Retrace(ctx)
	if err != nil {
		return f
	}
	for _, r := range traced.Resources() {
		f.bodies[r.Name] = r.Body
	}
	seen := map[any]bool{}
	for i, e := range trace.Evaluations {
		bare := e.Value.Origin.Bare()
		if bare == nil {
			continue
		}
		if f.maker[bare] == nil {
			f.maker[bare] = e
		}
		f.order[e] = i
		f.giving[identity(e.Value)] = append(f.giving[identity(e.Value)], e)
		f.learn(e.Value, seen)
	}
	return f
}

func (f *flow) learn(v value.Value, seen map[any]bool) {
	bare := v.Origin.Bare()
	if seen[identity(v)] {
		return
	}
	seen[identity(v)] = true
	if bare != nil && v.Defined() {
		if f.values[bare] == nil {
			f.written[bare.Span] = append(f.written[bare.Span], bare)
		}
		f.values[bare] = append(f.values[bare], v)
	}
	note := func(step value.Step, child value.Value) {
		if child.Container() || child.Origin != nil {
			f.inside[identity(child)] = append(f.inside[identity(child)], link{v, step})
			f.learn(child, seen)
		}
	}
	for i, item := range v.Items() {
		note(value.Step{Index: i, Element: true}, item)
	}
	for _, field := range v.Fields() {
		note(value.Step{Key: field.Key}, field.Value)
	}
}

// A use is an expression whose value holds some other, at a path.
type use struct {
	*eval.Evaluation
	path value.Path
	held value.Value
}

// usesOf returns the uses of the values that have some bare origins, the earliest first.
func (f *flow) usesOf(origins ...*value.Origin) (uses []use) {
	seen := map[any]bool{}
	var climb func(v, held value.Value, path value.Path)
	climb = func(v, held value.Value, path value.Path) {
		if seen[identity(v)] {
			return
		}
		seen[identity(v)] = true
		for _, e := range f.giving[identity(v)] {
			uses = append(uses, use{e, path, held})
		}
		for _, l := range f.inside[identity(v)] {
			climb(l.container, held, append(value.Path{l.step}, path...))
		}
	}
	for _, o := range origins {
		for _, v := range f.values[o] {
			climb(v, v, nil)
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return f.order[a.Evaluation] - f.order[b.Evaluation] })
	return uses
}

// spreadInto returns the object literal that e is spread into, and the operands of the spreads that follow it there.
func spreadInto(e *eval.Evaluation) (object *syntax.ObjectLit, later []*eval.Evaluation) {
	object, member, later := memberOf(e)
	if member.Kind != syntax.SpreadProp {
		return nil, nil
	}
	return object, later
}

// propertyOf is [spreadInto] for the value of a key.
func propertyOf(e *eval.Evaluation) (object *syntax.ObjectLit, key string, later []*eval.Evaluation) {
	object, member, later := memberOf(e)
	if member.Kind == syntax.SpreadProp || member.Computed != nil {
		return nil, "", nil
	}
	return object, member.Key, later
}

func memberOf(e *eval.Evaluation) (object *syntax.ObjectLit, member syntax.Property, later []*eval.Evaluation) {
	if e.Parent == nil {
		return nil, member, nil
	}
	object, _ = e.Parent.Expr.(*syntax.ObjectLit)
	if object == nil {
		return nil, member, nil
	}
	i := slices.IndexFunc(object.Props, func(p syntax.Property) bool { return p.Value == e.Expr })
	if i < 0 {
		return nil, member, nil
	}
	for _, p := range object.Props[i+1:] {
		if operand := e.Parent.Child(p.Value); p.Kind == syntax.SpreadProp && operand != nil {
			later = append(later, operand)
		}
	}
	return object, object.Props[i], later
}

// laterArguments returns those that follow e in a call. A function that merges lays them over e.
func laterArguments(e *eval.Evaluation) (later []*eval.Evaluation) {
	if e.Parent == nil {
		return nil
	}
	call, isCall := e.Parent.Expr.(*syntax.Call)
	if !isCall || !slices.Contains(call.Args, e.Expr) {
		return nil
	}
	for _, arg := range call.Args[slices.Index(call.Args, e.Expr)+1:] {
		if operand := e.Parent.Child(arg); operand != nil {
			later = append(later, operand)
		}
	}
	return later
}

// isOnlyReadFrom reports whether e is there to have a part read from it, as base is in base.replicas.
func isOnlyReadFrom(e *eval.Evaluation) bool {
	if e.Parent == nil {
		return false
	}
	switch parent := e.Parent.Expr.(type) {
	case *syntax.Member:
		return parent.X == e.Expr && !eval.Callable(e.Parent.Value)
	case *syntax.Index:
		return true
	}
	return false
}

// isReference reports whether x names a value that is written elsewhere, and can be followed by a dot.
func isReference(x syntax.Expr) bool {
	switch x.(type) {
	case *syntax.Ident, *syntax.Member, *syntax.Index, *syntax.Call:
		return true
	}
	return false
}

// A slot is a place in the user's own files where a value could be written: a container, or some keys that it lacks.
type slot struct {
	at   source.Span
	keys value.Path
	// parameter is its origin, if it is in the argument of a composite.
	parameter *value.Origin
}

// slotOf returns where a value that is missing, or is a container, would be written. No slot lies inside a composite.
func slotOf(v value.Value, within *value.Call) (s slot, ok bool) {
	if v.Defined() && !v.Container() {
		return s, false
	}
	for o := v.Origin; o != nil; {
		switch o.How {
		case value.Parameter:
			if o.Call.Parent == nil && s.parameter == nil {
				s.parameter = o
			}
			o = o.From
		case value.Shared, value.Chosen:
			o = o.From
		case value.Defaulted:
			o = o.Inputs[0].Origin
		case value.Computed:
			// The rest of a destructured object has whatever that is given.
			if len(o.Inputs) != 1 || v.Object() == nil || o.Inputs[0].Object() == nil {
				return s, false
			}
			o = o.Inputs[0].Origin
		case value.Missing, value.Literal:
			s.at = o.Span
			if o.How == value.Missing {
				s.keys = o.Path
			}
			return s, o.Span.Own() && !hasElements(s.keys) && (within == nil || s.parameter != nil)
		default:
			return s, false
		}
	}
	return s, false
}

func hasElements(path value.Path) bool {
	return slices.ContainsFunc(path, func(s value.Step) bool { return s.Element })
}
