package eval

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// errorClass returns Error, or one of its kinds such as TypeError.
func (in *Interp) errorClass(name string) *class {
	if c := in.errors[name]; c != nil {
		return c
	}
	c := &class{name: name, init: in.initError}
	c.methods.Set("name", value.String(name))
	c.methods.Set("message", value.String(""))
	in.errors[name] = c
	if name != "Error" {
		c.parent = value.Value{Data: in.errorClass("Error")}
		return c
	}
	c.methods.Set("toString", value.Value{Data: &builtin{name: "toString", call: errorText}})
	c.statics = *table(functions{
		"isError":           func(call *call) any { return call.isInstance(call.arg(0), c) },
		"captureStackTrace": func(*call) any { return nil }, // a stack here has no frames to trim
	}, "stackTraceLimit", "prepareStackTrace")
	return c
}

func (in *Interp) initError(this value.Value, args []value.Value) {
	given := &call{Interp: in, this: this, args: args, span: in.at}
	hidden := &in.extra(this.Data).hidden
	if given.arg(0).Defined() {
		message := in.part(given.arg(0))
		hidden.Set("message", in.computed(message.Text(), in.at, message))
	}
	if options := given.arg(1); !options.Scalar() && in.has(options, "cause", in.at) {
		hidden.Set("cause", in.get(options, "cause", in.at))
	}
	hidden.Set("stack", errorStack())
}

// errorStack gives the first line of Node's stack: the frames would name files of the machine.
func errorStack() value.Value {
	return value.Value{Data: &accessor{get: value.Value{Data: &builtin{name: "stack", call: errorText}}}}
}

func errorText(c *call) any {
	if c.this.Scalar() {
		panic(c.typeError(c.span, "method toString cannot be called on %s", describe(c.this)))
	}
	name := value.String("Error")
	if given := c.get(c.this, "name", c.span); given.Defined() {
		name = c.part(given)
	}
	message := value.String("")
	if given := c.get(c.this, "message", c.span); given.Defined() {
		message = c.part(given)
	}
	if name.Text() == "" || message.Text() == "" {
		return c.join([]value.Value{name, message}, c.span)
	}
	return c.join([]value.Value{name, value.String(": "), message}, c.span)
}

func (in *Interp) newError(kind, message string, at source.Span) value.Value {
	origin := in.origin(value.Calculated(at))
	e := value.Record().From(origin)
	x := in.extra(e.Data)
	x.class = in.errorClass(kind)
	x.hidden.Set("message", value.String(message).From(origin))
	x.hidden.Set("stack", errorStack())
	return e
}
