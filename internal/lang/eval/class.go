package eval

import (
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A class is one that source wrote, or one of JavaScript's error classes.
type class struct {
	name        string
	parent      value.Value // a *class or an *entity.Class
	constructor *closure
	fields      []classField
	methods     value.Object
	statics     value.Object
	scope       *scope
	// init is the constructor of a built-in class.
	init func(this value.Value, args []value.Value)
}

type classField struct {
	key  string
	init syntax.Expr
	span source.Span
}

func (c *class) Describe() string { return "the class " + c.name }

func (c *class) base() *class {
	parent, _ := c.parent.Data.(*class)
	return parent
}

func (c *class) method(key string) value.Value {
	for ; c != nil; c = c.base() {
		if m := c.methods.Get(key); m.Defined() {
			return m
		}
	}
	return value.Value{}
}

func (c *class) member(in *Interp, self value.Value, key string, at source.Span) value.Value {
	for owner := c; owner != nil; owner = owner.base() {
		if m := owner.statics.Get(key); m.Defined() {
			return in.read(m, self, at)
		}
	}
	if key == "name" {
		return value.String(c.name)
	}
	return value.Value{}
}

func (in *Interp) defineClass(decl *syntax.Class, s *scope) value.Value {
	if decl.Unsupported != nil {
		panic(in.unsupported(decl.Unsupported))
	}
	in.spend(16 + 4*len(decl.Members))
	c := &class{scope: &scope{parent: s}}
	self := in.literal(c, decl.Span)
	if decl.Extends != nil {
		c.parent = in.eval(decl.Extends, s)
		if _, lexicon := c.parent.Data.(*entity.Class); !lexicon && c.base() == nil {
			panic(in.typeError(decl.Extends.Pos(), "a class cannot extend %s", describe(c.parent)))
		}
	}
	if decl.Name != nil {
		c.name = decl.Name.Name
		c.scope.define(c.name, self, true)
	}
	var statics []classField
	for i := range decl.Members {
		m := &decl.Members[i]
		key := in.keyOf(&m.Property, c.scope)
		table := &c.methods
		if m.Static {
			table = &c.statics
		}
		fn, _ := m.Value.(*syntax.Function)
		method := &closure{Function: fn, scope: c.scope, home: c}
		switch {
		case m.Kind == syntax.Constructor:
			c.constructor = method
		case m.Kind == syntax.Method:
			table.Set(key, in.literal(method, m.Span))
		case m.Kind == syntax.Getter || m.Kind == syntax.Setter:
			table.Set(key, withAccessor(table.Get(key), m.Kind, in.literal(method, m.Span)))
		case m.Kind == syntax.StaticBlock:
			statics = append(statics, classField{"", m.Value, m.Span})
		case m.Static:
			statics = append(statics, classField{key, m.Value, m.KeySpan})
		default:
			c.fields = append(c.fields, classField{key, m.Value, m.KeySpan})
		}
	}
	in.initFields(c, statics, self)
	return self
}

func (in *Interp) initFields(c *class, fields []classField, this value.Value) {
	s := &scope{parent: c.scope, method: &activation{this: this, home: c}}
	for _, f := range fields {
		var v value.Value
		if f.init != nil {
			v = in.eval(f.init, s)
		}
		if f.key == "" && isClosure(v) {
			in.apply(v, this, nil, f.span)
		} else if f.init != nil || !in.has(this, f.key, f.span) {
			in.set(this, f.key, v, f.span)
		}
	}
}

// constructClass runs the constructor of c for an instance of made, which is c or extends it.
func (in *Interp) constructClass(c, made *class, args []value.Value, at source.Span) value.Value {
	in.enter(at)
	a := &activation{home: c, made: made, args: args}
	if !c.parent.Defined() {
		a.this = in.computed(&value.Object{}, at)
		in.extra(a.this.Data).class = made
		in.initFields(c, c.fields, a.this)
	}
	switch {
	case c.constructor != nil:
		s := in.activate(c.constructor, a, args)
		a.parameters = s
		if a.this.Defined() {
			in.initParameterProps(a)
		}
		if result := in.runBody(c.constructor, s); result.Kind() > value.KindString {
			a.this = result
		}
		if !a.this.Defined() {
			panic(in.raise("ReferenceError", at, "the constructor of %s never calls super", c.name))
		}
	case c.parent.Defined():
		in.superCall(a, args, at)
	case c.init != nil:
		c.init(a.this, args)
	}
	in.leave()
	return a.this
}

func (in *Interp) initParameterProps(a *activation) {
	if a.parameters == nil {
		return
	}
	for _, id := range a.home.constructor.ParamProps {
		in.set(a.this, id.Name, in.ident(id, a.parameters), id.Span)
	}
}

func (in *Interp) superCall(a *activation, args []value.Value, at source.Span) value.Value {
	if a.made == nil || !a.home.parent.Defined() {
		panic(in.refuse(at, "", "super can be called only in the constructor of a class that extends another"))
	}
	if base := a.home.base(); base != nil {
		a.this = in.constructClass(base, a.made, args, at)
	} else {
		a.this = in.construct(a.home.parent, args, at)
		in.extra(a.this.Data).class = a.made
	}
	in.initParameterProps(a)
	in.initFields(a.home, a.home.fields, a.this)
	return a.this
}

func (in *Interp) superMember(e *syntax.Member, s *scope) value.Value {
	a := s.activation()
	if a.home == nil {
		panic(in.refuse(e.Span, "", "super can be used only in a class"))
	}
	if _, static := a.this.Data.(*class); static {
		return in.get(a.home.parent, e.Name, e.Span)
	}
	return in.read(a.home.base().method(e.Name), a.this, e.Span)
}

func (in *Interp) isInstance(v value.Value, of *class) bool {
	if v.Kind() <= value.KindString || in.extras[v.Data] == nil {
		return false
	}
	for c := in.extras[v.Data].class; c != nil; c = c.base() {
		if c == of {
			return true
		}
	}
	return false
}

func (in *Interp) instanceOf(v, of value.Value, at source.Span) bool {
	switch c := of.Data.(type) {
	case *class:
		return in.isInstance(v, c)
	case *entity.Class:
		instance, ok := v.Data.(*entity.Instance)
		return ok && instance.Class.Type == c.Type
	case *builtin:
		return c.is != nil && c.is(v)
	}
	if !Callable(of) {
		panic(in.typeError(at, "the right side of instanceof is %s, not a class", describe(of)))
	}
	return false
}

// errorClass returns Error, or one of its kinds such as TypeError.
func (in *Interp) errorClass(name string) *class {
	if c := in.errors[name]; c != nil {
		return c
	}
	c := &class{name: name}
	c.methods.Set("name", value.String(name))
	c.init = func(this value.Value, args []value.Value) {
		given := &call{Interp: in, args: args}
		hidden := &in.extra(this.Data).hidden
		hidden.Set("message", in.computed("", in.at))
		if given.arg(0).Defined() {
			hidden.Set("message", in.part(given.arg(0)))
		}
		hidden.Set("cause", given.arg(1).Get("cause"))
	}
	if name != "Error" {
		c.parent = value.Value{Data: in.errorClass("Error")}
	}
	in.errors[name] = c
	return c
}

func (in *Interp) newError(kind, message string, at source.Span) value.Value {
	origin := in.origin(value.Calculated(at))
	e := value.Record().From(origin)
	x := in.extra(e.Data)
	x.class = in.errorClass(kind)
	x.hidden.Set("message", value.String(message).From(origin))
	return e
}
