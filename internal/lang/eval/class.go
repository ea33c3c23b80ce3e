package eval

import (
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A class is one that source wrote, one of JavaScript's error classes, or stands for a function used with new.
type class struct {
	name        string
	parent      value.Value // a *class or an *entity.Class
	constructor *closure
	fields      []classField
	private     []*privateName // the private methods and accessors of an instance
	methods     value.Object
	statics     value.Object // its methods; static fields are in its extra
	scope       *scope
	// init is the constructor of a built-in class.
	init func(this value.Value, args []value.Value)

	function  *closure      // what it stands for, if anything
	prototype *value.Object // made when source first asks
	extended  bool          // source has assigned to its prototype
}

type classField struct {
	key     string
	private *privateName
	init    syntax.Expr
	span    source.Span
	block   bool // init is the function of a static block
}

// value returns c as source knows it.
func (c *class) value() any {
	if c.function != nil {
		return c.function
	}
	return c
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
	isOwn := c.statics.Find(key) >= 0
	switch {
	case isOwn:
	case key == "name":
		return value.String(c.name)
	case key == "prototype":
		return in.classPrototype(c)
	case key == "length" && c.constructor != nil:
		return value.Number(c.constructor.arity())
	case key == "length" && c.init == nil:
		return value.Number(0)
	}
	m, _ := in.static(c, key)
	if m.Data == any(notImplemented) {
		panic(in.lacks(at, "%s.%s", c.name, key))
	}
	return in.read(m, self, at)
}

// static finds a static member of c or of a class that it extends.
func (in *Interp) static(c *class, key string) (value.Value, bool) {
	for ; c != nil; c = c.base() {
		if field, ok := in.inherited(value.Value{Data: c}, key); ok {
			return field, true
		}
		if c.statics.Find(key) >= 0 {
			return c.statics.Get(key), true
		}
	}
	return value.Value{}, false
}

// defineClass evaluates a class. name is what it is called if it has no name of its own.
func (in *Interp) defineClass(decl *syntax.Class, name string, s *scope) value.Value {
	if decl.Unsupported != nil {
		panic(in.unsupported(decl.Unsupported))
	}
	in.spend(16 + 4*len(decl.Members))
	c := &class{name: name, scope: &scope{parent: s.keep()}}
	self := in.literal(c, decl.Span)
	if decl.Name != nil {
		c.name = decl.Name.Name
		c.scope.reserve(decl.Name)
	}
	if decl.Extends != nil {
		c.parent = in.eval(decl.Extends, c.scope)
		in.checkParent(c, decl.Extends.Pos())
	}
	for _, m := range decl.Members {
		if declaresPrivate(&m) && c.scope.own(m.Key) == nil {
			c.scope.define(m.Key, value.Value{Data: &privateName{spelling: m.Key}}, true)
		}
	}
	var statics class // the static side is set up as an instance is
	for i := range decl.Members {
		in.defineMember(c, &statics, &decl.Members[i])
	}
	if decl.Name != nil {
		in.declare(c.scope, decl.Name, self, true)
	}
	in.initMembers(c, &statics, self)
	return self
}

func (in *Interp) checkParent(c *class, at source.Span) {
	switch {
	case c.base() != nil, is[*entity.Class](c.parent):
	case isConstructor(c.parent), c.parent.Kind() == value.KindNull:
		panic(in.lacks(at, "a class that extends %s", describe(c.parent)))
	default:
		panic(in.typeError(at, "a class cannot extend %s", describe(c.parent)))
	}
}

// declaresPrivate tells #name from the public "#name".
func declaresPrivate(m *syntax.ClassMember) bool {
	return m.Computed == nil && isPrivate(m.Key) && isPrivate(m.KeySpan.Text())
}

func (in *Interp) defineMember(c, statics *class, m *syntax.ClassMember) {
	key := in.keyOf(&m.Property, c.scope)
	side := c
	methods := &c.methods
	if m.Static || m.Kind == syntax.StaticBlock {
		side = statics
		methods = &c.statics
	}
	if m.Static && key == "prototype" {
		panic(in.typeError(m.KeySpan, "a static member cannot be named prototype"))
	}
	var private *privateName
	if declaresPrivate(m) {
		private = in.privateName(key, c.scope, m.KeySpan)
	}
	fn, _ := m.Value.(*syntax.Function)
	method := &closure{Function: fn, name: key, scope: c.scope, home: c, method: true}
	switch m.Kind {
	case syntax.Constructor:
		c.constructor = method
	case syntax.Method, syntax.Getter, syntax.Setter:
		if private == nil {
			methods.Set(key, withMember(methods.Get(key), m.Kind, in.literal(method, m.Span)))
			return
		}
		if !private.method.Defined() {
			side.private = append(side.private, private)
		}
		private.method = withMember(private.method, m.Kind, in.literal(method, m.Span))
	default:
		field := classField{key: key, private: private, init: m.Value, span: m.KeySpan, block: m.Kind == syntax.StaticBlock}
		side.fields = append(side.fields, field)
	}
}

// initMembers gives this the private methods and the fields of one side of c.
func (in *Interp) initMembers(c, side *class, this value.Value) {
	for _, name := range side.private {
		in.addPrivate(this, name, name.method, in.at)
	}
	s := &scope{parent: c.scope, method: &activation{this: this, home: c}}
	for _, f := range side.fields {
		var v value.Value
		if f.init != nil {
			v = in.evalNamed(f.init, f.key, s)
		}
		switch {
		case f.block:
			in.apply(v, this, nil, f.span.Or(in.at))
		case f.private != nil:
			in.addPrivate(this, f.private, v, f.span)
		case f.init != nil || !in.hasOwn(this, f.key):
			// A field that only states a type leaves the value that is there.
			in.define(this, f.key, v, f.span)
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
		in.initMembers(c, c, a.this)
	}
	switch {
	case c.constructor != nil:
		s := in.bindParameters(c.constructor, &scope{method: a}, args)
		a.parameters = s
		if a.this.Defined() {
			in.initParameterProps(a)
		}
		result := in.runBody(c.constructor, s)
		if !result.Scalar() {
			a.this = result
		} else if result.Defined() && c.parent.Defined() {
			panic(in.typeError(at, "the constructor of %s returns %s", c.name, describe(result)))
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
	var made value.Value
	if base := a.home.base(); base != nil {
		made = in.constructClass(base, a.made, args, at)
	} else {
		made = in.construct(a.home.parent, args, at)
		in.extra(made.Data).class = a.made
	}
	if a.this.Defined() {
		panic(in.raise("ReferenceError", at, "super is called twice"))
	}
	a.this = made
	in.initParameterProps(a)
	in.initMembers(a.home, a.home, a.this)
	return a.this
}

func (in *Interp) this(a *activation, at source.Span) value.Value {
	if a.made != nil && !a.this.Defined() {
		panic(in.raise("ReferenceError", at, "this is used before super is called"))
	}
	return a.this
}

func (in *Interp) superMember(e *syntax.Member, s *scope) value.Value {
	a := s.activation()
	if a.home == nil {
		panic(in.refuse(e.Span, "", "super can be used only in a class"))
	}
	this := in.this(a, e.Span)
	member := a.home.base().method(e.Name)
	if is[*class](this) {
		member, _ = in.static(a.home.base(), e.Name)
	}
	if !member.Defined() {
		member, _ = in.standard(value.Record(), e.Name, e.Span)
	}
	return in.read(member, this, e.Span)
}

func (in *Interp) isInstance(v value.Value, of *class) bool {
	x := in.extraOf(v)
	if x == nil || in.prototypeOwner(v) == of {
		return false
	}
	for c := x.class; c != nil; c = c.base() {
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
	case *closure:
		return c.made != nil && in.isInstance(v, c.made)
	case *builtin:
		if c.is != nil {
			return c.is(v)
		}
	}
	if !Callable(of) {
		panic(in.typeError(at, "the right side of instanceof is %s, not a class", describe(of)))
	}
	return false
}
