package eval

import (
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Objects inherit from classes, not from one another. A class's prototype is an empty
// object of that class, whose own members are the class's methods. That is enough to
// ask what an object is, and to add a method. Changing what one inherits is refused.

func (in *Interp) classPrototype(c *class) value.Value {
	if c.prototype == nil {
		c.prototype = &value.Object{}
		in.extra(c.prototype).class = c
	}
	return value.Value{Data: c.prototype}
}

// prototypeOwner returns the class whose prototype v is, or nil.
func (in *Interp) prototypeOwner(v value.Value) *class {
	if x := in.extraOf(v); x != nil && x.class != nil && x.class.prototype != nil && x.class.prototype == v.Object() {
		return x.class
	}
	return nil
}

// classOfFunction returns the class of the objects that new makes of a plain function.
func (in *Interp) classOfFunction(f *closure) *class {
	if f.made == nil {
		f.made = &class{name: f.name, function: f}
	}
	return f.made
}

// isBare reports whether v inherits nothing, as after Object.create(null).
func (in *Interp) isBare(v value.Value) bool {
	x := in.extraOf(v)
	return x != nil && x.bare
}

func (in *Interp) isArguments(v value.Value) bool {
	x := in.extraOf(v)
	return x != nil && x.arguments
}

func (in *Interp) bareObject(o *value.Object) *value.Object {
	in.extra(o).bare = true
	return o
}

// foreignPrototype is what resources, attributes and the like inherit from: not Object's own.
var foreignPrototype = &builtin{name: "the prototype of a resource or reference", partial: true}

func (in *Interp) prototypeOf(v value.Value) value.Value {
	objects := value.Value{Data: in.families.object.prototype}
	if c := in.prototypeOwner(v); c != nil {
		if c.base() != nil {
			return in.classPrototype(c.base())
		}
		if c.parent.Defined() {
			return value.Value{Data: foreignPrototype}
		}
		return objects
	}
	if x := in.extraOf(v); x != nil && x.class != nil {
		return in.classPrototype(x.class)
	}
	if in.isBare(v) || v.Data == objects.Data {
		return value.Value{Data: value.Null{}}
	}
	if c, ok := v.Data.(*class); ok && c.parent.Defined() {
		return c.parent
	}
	if in.isArguments(v) {
		return objects
	}
	if b, ok := v.Data.(*builtin); ok && b.inherits != nil {
		return objects
	}
	if f := in.families.of(v); f != nil {
		return value.Value{Data: f.prototype}
	}
	return value.Value{Data: foreignPrototype}
}

func (in *Interp) inheritsFrom(v, prototype value.Value) bool {
	for !v.Scalar() && v.Data != any(foreignPrototype) {
		v = in.prototypeOf(v)
		if v.Data == prototype.Data {
			return true
		}
	}
	return false
}

// createObject is Object.create.
func createObject(c *call) any {
	from := c.arg(0)
	if from.Scalar() && from.Kind() != value.KindNull {
		panic(c.typeError(c.span, "a prototype must be an object or null"))
	}
	if c.arg(1).Defined() {
		panic(c.lacks(c.span, "Object.create with descriptors"))
	}
	o := &value.Object{}
	switch owner := c.prototypeOwner(from); {
	case from.Nullish():
		c.bareObject(o)
	case owner != nil:
		c.extra(o).class = owner
	case from.Data != any(c.families.object.prototype):
		panic(c.refuse(c.span, "use a spread or a class", "Object.create with a prototype is not supported"))
	}
	return o
}

// tagOf returns the word in [object Word].
func (in *Interp) tagOf(v value.Value) string {
	switch d := v.Data.(type) {
	case nil:
		return "Undefined"
	case value.Null:
		return "Null"
	case *Module:
		return "Module"
	case *buffer:
		return "Uint8Array"
	case *iterator:
		return d.tag
	case *entity.Instance:
		return "Object"
	case *builtin:
		if d.inherits != nil && d.inherits != in.families.object {
			panic(in.lacks(in.at, "the tag of %s", d.name))
		}
		if d.name == "Math" || d.name == "JSON" {
			return d.name
		}
	}
	if in.isArguments(v) {
		return "Arguments"
	}
	if in.isInstance(v, in.errorClass("Error")) && in.prototypeOwner(v) == nil {
		return "Error"
	}
	if f := in.families.of(v); f != nil {
		return f.name
	}
	return "Object"
}
