package eval

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A closure is a function that source wrote.
type closure struct {
	*syntax.Function
	name   string
	scope  *scope
	home   *class // the class that declares it, if any
	made   *class // the class of what new makes of it, once that is needed
	method bool
}

func (f *closure) constructs() bool { return !f.Arrow && !f.method }

// arity counts the parameters before the first that has a default.
func (f *closure) arity() int {
	for i, p := range f.Params {
		if _, optional := p.(*syntax.DefaultPattern); optional {
			return i
		}
	}
	return len(f.Params)
}

func (f *closure) member(in *Interp, _ value.Value, key string, _ source.Span) value.Value {
	switch {
	case key == "name":
		return value.String(f.name)
	case key == "length":
		return value.Number(f.arity())
	case key == "prototype" && f.constructs():
		return in.classPrototype(in.classOfFunction(f))
	}
	return value.Value{}
}

func isConstructor(v value.Value) bool {
	switch f := v.Data.(type) {
	case *closure:
		return f.constructs()
	case *builtin:
		return f.new != nil
	}
	return Callable(v)
}

func (*closure) Describe() string { return "a function" }

func isClosure(v value.Value) bool {
	_, ok := v.Data.(*closure)
	return ok
}

// A builtin is a function of the language's own library.
type builtin struct {
	name    string
	call    func(*call) any
	new     func(*call) any        // nil if it is no constructor
	is      func(value.Value) bool // for instanceof
	statics *value.Object
	// partial says that Node's has many more members, so that none may be taken for absent.
	partial bool
	// inherits is set on the prototype of a family.
	inherits *family
}

func (b *builtin) Describe() string {
	if b.call == nil && b.new == nil {
		return b.name
	}
	return "a function"
}

func (b *builtin) member(in *Interp, self value.Value, key string, at source.Span) value.Value {
	found := b.statics.Get(key)
	switch {
	case found.Data == any(notImplemented):
	case found.Defined():
		return found
	case key == "name" && Callable(self):
		return value.String(b.name)
	case !b.isPartial(in):
		return found
	default:
		if inherited, ok := in.standard(self, key, at); ok {
			return inherited
		}
	}
	panic(in.lacks(at, "%s.%s", b.name, key))
}

// isPartial also holds for most prototypes, which in Node have accessors such as size.
func (b *builtin) isPartial(in *Interp) bool {
	hasAccessors := b.inherits != nil && b.inherits != in.families.object
	return b.partial || hasAccessors
}

// A call is what a builtin receives. A builtin returns a [value.Value], or a
// bare datum, which gets an origin computed from the receiver and the arguments.
type call struct {
	*Interp
	this value.Value
	args []value.Value
	span source.Span
}

func (c *call) arg(i int) value.Value {
	if i < len(c.args) {
		return c.args[i]
	}
	return value.Value{}
}

func (c *call) from(i int) []value.Value { return c.args[min(i, len(c.args)):] }
func (c *call) str(i int) string         { return c.text(c.arg(i)) }
func (c *call) num(i int) float64        { return c.number(c.arg(i)) }

// int returns argument i as an integer, or fallback if it is undefined.
func (c *call) int(i, fallback int) int {
	if !c.arg(i).Defined() {
		return fallback
	}
	return c.integer(c.arg(i))
}

// position returns argument i as an index into size elements, counted from the end if negative.
func (c *call) position(i, size, fallback int) int {
	at := c.int(i, fallback)
	if at < 0 {
		at += size
	}
	return max(0, min(at, size))
}

// callback returns argument i, which must be a function.
func (c *call) callback(i int) value.Value {
	if !Callable(c.arg(i)) {
		panic(c.typeError(c.span, "%s is not a function", describe(c.arg(i))))
	}
	return c.arg(i)
}

// invoke calls a function that was passed to the builtin.
func (c *call) invoke(fn value.Value, args ...value.Value) value.Value {
	return c.apply(fn, value.Value{}, args, c.span)
}

// result gives what a builtin returned the form of a value.
func (c *call) result(r any) value.Value {
	switch d := r.(type) {
	case nil:
		return value.Value{}
	case value.Value:
		if d.Origin != nil || !d.Defined() {
			return d
		}
		r = d.Data
	case int:
		r = float64(d)
	case string:
		c.reserveText(len(d))
	case []value.Value:
		c.reserveItems(len(d), len(d))
		r = &value.Array{Items: d}
	}
	if _, library := c.this.Data.(*builtin); library || !c.this.Defined() {
		return c.computed(r, c.span, c.args...)
	}
	return c.computed(r, c.span, append([]value.Value{c.withChanges(c.this)}, c.args...)...)
}

// Callable reports whether v is a function.
func Callable(v value.Value) bool {
	switch d := v.Data.(type) {
	case *closure, *entity.Func, *entity.Class, *class, *compositeFunc:
		return true
	case *builtin:
		return d.call != nil || d.new != nil
	}
	return false
}

func (in *Interp) enter(at source.Span) {
	in.at = at
	in.spend(4)
	if len(in.callers) >= MaxCallDepth {
		panic(in.exhaust(endlessCalls, "calls nest deeper than the limit of %d", MaxCallDepth))
	}
	in.callers = append(in.callers, at)
}

func (in *Interp) leave() {
	last := len(in.callers) - 1
	in.at = in.callers[last]
	in.callers = in.callers[:last]
}

func (in *Interp) apply(fn, this value.Value, args []value.Value, at source.Span) value.Value {
	in.enter(at)
	mark := len(in.held)
	var result value.Value
	switch f := fn.Data.(type) {
	case *closure:
		result = in.callClosure(f, this, args)
	case *builtin:
		if f.call == nil {
			panic(in.typeError(at, "%s cannot be called without new", f.name))
		}
		c := &call{in, this, args, at}
		result = c.result(f.call(c))
	case *entity.Func:
		result = in.callGo(f.Call, args, at)
	case *compositeFunc:
		result = f.call(in, args, at)
	case *class:
		if f.init == nil {
			panic(in.typeError(at, "class %s cannot be called without new", f.name))
		}
		result = in.construct(fn, args, at)
	case *entity.Class:
		if f.Call == nil {
			panic(in.typeError(at, "class %s cannot be called without new", f.Name).hint("write new " + f.Name + "(…)"))
		}
		result = in.callGo(f.Call, args, at)
	default:
		panic(in.typeError(at, "%s is not a function", describe(fn)))
	}
	in.hold(mark, result)
	in.leave()
	return result
}

// callGo calls a function that a lexicon provides.
func (in *Interp) callGo(f func(entity.Args) (value.Value, error), args []value.Value, at source.Span) value.Value {
	for _, arg := range args {
		if err := entity.AttributeError(arg); err != nil {
			panic(in.failure(err, at))
		}
	}
	v, err := f(in.arguments(args, at))
	if err != nil {
		panic(in.failure(err, at))
	}
	return (&call{Interp: in, args: args, span: at}).result(v)
}

// bindParameters makes the empty s the scope of a call, and returns it.
func (in *Interp) bindParameters(f *closure, s *scope, args []value.Value) *scope {
	if f.Unsupported != nil {
		panic(in.unsupported(f.Unsupported))
	}
	s.parent = f.scope
	in.holdScope(s) // until the call ends
	if f.hasDefaults() {
		for _, p := range f.Params {
			eachName(p, s.reserve)
		}
	}
	for i, p := range f.Params {
		var arg value.Value
		if i < len(args) {
			arg = args[i]
		}
		in.bind(p, arg, s, declaringLet)
	}
	if f.Rest != nil {
		rest := slices.Clone(args[min(len(f.Params), len(args)):])
		in.spend(len(rest))
		in.bind(f.Rest, in.computed(&value.Array{Items: rest}, in.at), s, declaringLet)
	}
	return s
}

func (f *closure) hasDefaults() bool { return f.arity() < len(f.Params) }

func (in *Interp) runBody(f *closure, s *scope) value.Value {
	if f.Body == nil {
		return in.eval(f.Result, s)
	}
	if f.Hoisted == nil {
		f.Hoisted = varNames([]string{}, f.Body)
	}
	names := f.Hoisted
	if len(names) > 0 && f.hasDefaults() {
		// A function in a default does not see the variables of the body.
		parameters := s
		s = &scope{parent: parameters}
		s.hoist(names)
		for _, name := range names {
			if p := parameters.own(name); p != nil {
				s.own(name).value = p.value
			}
		}
	}
	s.hoist(names)
	_, result := in.run(f.Body.Body, s)
	return result
}

func (in *Interp) construct(callee value.Value, args []value.Value, at source.Span) value.Value {
	in.at = at
	switch f := callee.Data.(type) {
	case *entity.Class:
		return in.instantiate(f, args, at)
	case *class:
		return in.constructClass(f, f, args, at)
	case *builtin:
		if f.new != nil {
			c := &call{Interp: in, args: args, span: at}
			return c.result(f.new(c))
		}
	case *compositeFunc:
		return in.apply(callee, value.Value{}, args, at)
	case *closure:
		if f.constructs() {
			this := in.computed(&value.Object{}, at)
			in.extra(this.Data).class = in.classOfFunction(f)
			if result := in.apply(callee, this, args, at); result.Kind() > value.KindString {
				return result
			}
			return this
		}
	}
	panic(in.typeError(at, "%s is not a class", describe(callee)))
}

func functionMethods() map[string]func(*call) any {
	return map[string]func(*call) any{
		"call": func(c *call) any { return c.apply(c.this, c.arg(0), c.from(1), c.span) },
		"apply": func(c *call) any {
			var args []value.Value
			if list := c.arg(1); !list.Nullish() {
				if list.Scalar() {
					panic(c.typeError(c.span, "apply takes a list of arguments, not %s", describe(list)))
				}
				args = c.on(list).values()
			}
			return c.apply(c.this, c.arg(0), args, c.span)
		},
		"bind": func(bound *call) any {
			return &builtin{
				name: "bound " + bound.get(bound.this, "name", bound.span).Str(),
				call: func(c *call) any {
					return c.apply(bound.this, bound.arg(0), slices.Concat(bound.from(1), c.args), c.span)
				},
				new: func(c *call) any { return c.construct(bound.this, slices.Concat(bound.from(1), c.args), c.span) },
			}
		},
	}
}
