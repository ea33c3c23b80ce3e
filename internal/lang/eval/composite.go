package eval

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Composite is the result of calling a composite: named instances and nested composites.
type Composite struct {
	Call *value.Call
	// Shared holds the props that propagate gave to every member, earliest first.
	Shared  []value.Value
	members *value.Object // nil until the body has run; see backlog.go
}

// Members returns the members in order. Each is an *entity.Instance or a *Composite.
func (c *Composite) Members() []value.Field { return c.members.Fields() }

// Describe names c in messages.
func (c *Composite) Describe() string { return "an instance of the composite " + c.Call.Composite }

func (c *Composite) member(in *Interp, _ value.Value, key string, _ source.Span) value.Value {
	members := in.membersOf(c)
	if key == "members" && members.Find(key) < 0 {
		return value.Value{Data: members}
	}
	return members.Get(key)
}

// A compositeFunc is what Composite and withDefaults return.
type compositeFunc struct {
	name string
	call func(in *Interp, args []value.Value, at source.Span) value.Value
}

func (f *compositeFunc) Describe() string { return "the composite " + f.name }

func (f *compositeFunc) member(_ *Interp, _ value.Value, key string, _ source.Span) value.Value {
	if key == "compositeName" || key == "name" {
		return value.String(f.name)
	}
	return value.Value{}
}

// defineComposite is Composite(factory, name). The embedded library passes a
// third argument, which maps the name of each prop to whether it is required,
// and may pass a fourth, which names the parameters that come before the props.
func defineComposite(c *call) any {
	factory := c.arg(0)
	name := c.arg(1).Str()
	if !Callable(factory) {
		panic(c.typeError(c.span, "Composite takes a function, not %s", describe(factory)))
	}
	if name == "" {
		name = "anonymous"
	}
	known := c.arg(2).Object()
	leading := c.arg(3).Strings()
	if isFromLibrary(factory) {
		c.factories[factory.Data.(*closure).Span] = factory
	}
	return &compositeFunc{name, func(in *Interp, args []value.Value, at source.Span) value.Value {
		given := &call{args: args}
		props := given.arg(len(leading))
		before := make([]value.Field, len(leading))
		for i, parameter := range leading {
			before[i] = value.F(parameter, given.arg(i))
			if given.arg(i).Nullish() || given.arg(i).Object() != nil {
				panic(in.typeError(at, "%s needs %q before its props", name, parameter).
					hint("write " + name + "(" + strings.Join(leading, ", ") + ", { … })"))
			}
		}
		if known != nil {
			if !props.Defined() {
				props = in.computed(&value.Object{}, at)
			}
			in.checkProps(name, known, props, at)
		}
		call := &value.Call{Composite: name, Span: at, Parent: in.composite}
		e := &expansion{factory: factory, args: markArguments(call, before, props), result: &Composite{Call: call}}
		if !in.putOff(e) {
			e.result.members = in.runComposite(e, factory)
		}
		return in.literal(e.result, at)
	}}
}

// isFromLibrary reports whether a function is written at the top level of a file of the embedded library, so that its span names it.
func isFromLibrary(function value.Value) bool {
	f, ok := function.Data.(*closure)
	return ok && f.File.Builtin && f.scope.parent == nil
}

func (in *Interp) checkProps(name string, known *value.Object, props value.Value, at source.Span) {
	var problems source.Diagnostics
	for _, f := range props.Fields() {
		isPassedByLibrary := f.KeySpan != nil && f.KeySpan.File.Builtin
		if known.Find(f.Key) >= 0 || !f.Value.Defined() || isPassedByLibrary {
			continue
		}
		// TypeScript lets an object made elsewhere hold more than is asked for, so there only a likely slip is an error.
		where := f.Span().Or(at)
		meant := source.Nearest(f.Key, known.Keys())
		misspelt := meant != "" && !props.Get(meant).Defined()
		isSlip := misspelt || at.Contains(where)
		if isSlip && !in.host.Lenient {
			problems = append(problems, in.locate(source.Errorf(where, "%s has no prop %q", name, f.Key).
				WithHint(source.DidYouMean(f.Key, known.Keys()))))
		} else if !slices.ContainsFunc(in.Warnings, func(d *source.Diagnostic) bool { return d.Span == where }) {
			in.Warnings.Warningf(where, "%s has no prop %q, and ignores it", name, f.Key).WithNote(at, "it is passed here")
		}
	}
	for _, f := range known.Fields() {
		if f.Value.True() && !props.Get(f.Key).Defined() {
			problems = append(problems, in.locate(source.Errorf(at, "%s needs the prop %q", name, f.Key)))
		}
	}
	if len(problems) > 0 {
		panic(fatal{problems})
	}
}

// An expansion is one call of a composite.
type expansion struct {
	factory value.Value
	args    []value.Value
	result  *Composite

	// For a call that is put off:
	callers []source.Span
	done    outcome
}

// markArguments returns the arguments of a call, marked as its parameters.
func markArguments(call *value.Call, before []value.Field, props value.Value) []value.Value {
	from := props.Origin
	if from == nil {
		from = value.Wrap(value.Missing, call.Span, value.Detail{})
	}
	props.Origin = value.Wrap(value.Parameter, from.Span, value.Detail{From: from, Call: call})
	args := make([]value.Value, 0, len(before)+1)
	for _, f := range before {
		args = append(args, props.Origin.Through(value.Step{Key: f.Key}, f.Value))
	}
	return append(args, props)
}

// runComposite returns the members of the result of e. factory is this interpreter's copy of the composite's function.
func (in *Interp) runComposite(e *expansion, factory value.Value) *value.Object {
	call := e.result.Call
	name := call.Composite
	at := call.Span
	in.composite = call
	result := in.apply(factory, value.Value{}, e.args, at)
	in.composite = call.Parent
	in.reads.Forget()

	if _, nested := result.Data.(*Composite); !nested && result.Object() == nil {
		panic(in.typeError(at, "composite %s must return an object of resources, not %s", name, describe(result)))
	}
	members := in.fields(result)
	for _, m := range members {
		switch m.Value.Data.(type) {
		case *entity.Instance, *Composite:
		default:
			panic(in.typeError(m.Span().Or(at), "member %q of composite %s is %s, not a resource", m.Key, name, describe(m.Value)).
				hint("leave an optional member out with a spread: ...(wanted ? { " + m.Key + " } : {})"))
		}
	}
	return value.NewObject(members)
}

func withDefaults(c *call) any {
	inner, ok := c.arg(0).Data.(*compositeFunc)
	if !ok {
		panic(c.typeError(c.span, "withDefaults takes a composite, not %s", describe(c.arg(0))))
	}
	given := c.arg(1)
	return &compositeFunc{inner.name, func(in *Interp, args []value.Value, at source.Span) value.Value {
		props := (&call{args: args}).arg(0)
		if !props.Defined() {
			props = in.computed(&value.Object{}, at)
		}
		defaults := given
		if Callable(defaults) {
			defaults = in.apply(defaults, value.Value{}, []value.Value{props}, at)
		}
		// A default stands in for a prop that this call could have given.
		merged := &value.Object{}
		for _, f := range in.fields(defaults) {
			gap := value.Value{Origin: props.Origin.Lacking(value.Step{Key: f.Key}, nil)}
			f.Value.Origin = value.Wrap(value.Defaulted, at, value.Detail{From: f.Value.Origin, Inputs: []value.Value{gap}})
			merged.Put(f)
		}
		in.spread(merged, props)
		written := props.Origin
		for written.IsParameter() {
			written = written.From
		}
		return in.apply(value.Value{Data: inner}, value.Value{}, []value.Value{{Data: merged, Origin: written}}, at)
	}}
}

func propagate(c *call) any {
	instance, ok := c.arg(0).Data.(*Composite)
	if !ok || c.arg(1).Object() == nil {
		panic(c.typeError(c.span, "propagate takes an instance of a composite and an object of props"))
	}
	shared := c.arg(1)
	if c.composite == nil {
		shared.Origin = value.Share(shared.Origin)
	}
	instance.Shared = append(instance.Shared, shared)
	return c.arg(0)
}

// Share returns props with the fallbacks that propagate gave: a prop that is
// missing is taken from shared, and two arrays join, shared first.
func (in *Interp) Share(props, shared value.Value) (result value.Value, err error) {
	err = in.guard(func() {
		merged := &value.Object{}
		in.spread(merged, shared)
		for _, f := range in.fields(props) {
			if old := merged.Get(f.Key); old.Kind() == value.KindArray && f.Value.Kind() == value.KindArray {
				f.Value = in.concat(old, f.Value)
			}
			if f.Value.Defined() {
				merged.Put(f)
			}
		}
		result = in.computed(merged, props.Span(), props)
	})
	return result, err
}

func (in *Interp) concat(a, b value.Value) value.Value {
	in.reserveItems(len(a.Items())+len(b.Items()), 0)
	return in.computed(&value.Array{Items: slices.Concat(in.iterate(a, in.at), in.iterate(b, in.at))}, b.Span(), a, b)
}

func mergeDefaults(c *call) any {
	base := c.arg(0)
	// The library merges each of its members, mostly with nothing, and has no further use for what it merged.
	isLibrarysOwn := c.span.File.Builtin && base.Object() != nil && base.Origin != nil && base.Origin.How == value.Literal
	if isLibrarysOwn && !c.arg(1).Defined() && c.host.Trace == nil {
		return base
	}
	return c.mergeDefaults(base, c.arg(1))
}

func (in *Interp) mergeDefaults(base, over value.Value) value.Value {
	in.descend()
	merged := value.MakeObject(len(base.Fields()))
	in.spread(merged, base)
	for _, f := range in.fields(over) {
		switch old := merged.Get(f.Key); {
		case !f.Value.Defined():
			continue
		case old.Kind() == value.KindArray && f.Value.Kind() == value.KindArray:
			f.Value = in.concat(old, f.Value)
		case mergeable(old) && mergeable(f.Value):
			f.Value = in.mergeDefaults(old, f.Value)
		}
		merged.Put(f)
	}
	in.ascend()
	// The fields already carry their parameter marks, so the copy must not add them again.
	return value.Value{Data: merged, Origin: base.Origin.Bare()}
}

// mergeable includes a property instance, which merges as an object without its props.
func mergeable(v value.Value) bool {
	instance, ok := v.Data.(*entity.Instance)
	return v.Object() != nil || ok && instance.Class.Role == entity.Property
}
