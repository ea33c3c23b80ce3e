package eval

import (
	"maps"
	"math"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// methodTables hold the methods of each built-in type.
type methodTables struct {
	text, array, number, object, function, collection, regexp, date, buffer map[string]*builtin
}

func newMethodTables() methodTables {
	methods := func(accepts func(value.Value) bool, functions map[string]func(*call) any) map[string]*builtin {
		table := make(map[string]*builtin, len(functions))
		for name, f := range functions {
			table[name] = &builtin{name: name, call: func(c *call) any {
				if !accepts(c.this) {
					panic(c.typeError(c.span, "method %s cannot be called on %s", name, describe(c.this)))
				}
				return f(c)
			}}
		}
		return table
	}
	return methodTables{
		text:       methods(is[string], stringMethods()),
		array:      methods(is[*value.Array], arrayMethods()),
		number:     methods(is[float64], numberMethods()),
		object:     methods(value.Value.Defined, objectMethods()),
		function:   methods(Callable, functionMethods()),
		collection: methods(is[*collection], collectionMethods()),
		regexp:     methods(is[*regexpValue], regexpMethods()),
		date:       methods(is[*entity.Date], dateMethods()),
		buffer:     methods(is[*buffer], bufferMethods()),
	}
}

func is[T any](v value.Value) bool {
	_, ok := v.Data.(T)
	return ok
}

func (t *methodTables) of(v value.Value) map[string]*builtin {
	switch v.Data.(type) {
	case string:
		return t.text
	case *value.Array:
		return t.array
	case float64:
		return t.number
	case *collection:
		return t.collection
	case *regexpValue:
		return t.regexp
	case *entity.Date:
		return t.date
	case *buffer:
		return t.buffer
	}
	if Callable(v) {
		return t.function
	}
	return nil
}

// table returns functions as the fields of an object.
func table(functions map[string]func(*call) any) *value.Object {
	o := &value.Object{}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		o.Set(name, value.Value{Data: &builtin{name: name, call: functions[name]}})
	}
	return o
}

// prototype returns methods as an object, for Object.prototype.hasOwnProperty.call and the like.
func prototype(methods map[string]*builtin) value.Value {
	o := &value.Object{}
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		o.Set(name, value.Value{Data: methods[name]})
	}
	return value.Value{Data: &builtin{name: "prototype", statics: o}}
}

func (in *Interp) global(id *syntax.Ident, s *scope) (value.Value, bool) {
	switch id.Name {
	case "undefined":
		return in.literal(nil, id.Span), true
	case "NaN":
		return in.literal(math.NaN(), id.Span), true
	case "Infinity":
		return in.literal(math.Inf(1), id.Span), true
	case "arguments":
		return in.computed(&value.Array{Items: slices.Clone(s.activation().args)}, id.Span), true
	}
	v, ok := in.globals[id.Name]
	if !ok {
		v = value.Value{Data: in.newGlobal(id.Name)}
		in.globals[id.Name] = v
	}
	return v, v.Defined()
}

func (in *Interp) newGlobal(name string) any {
	switch name {
	case "Object":
		return in.objectGlobal()
	case "Array":
		return in.arrayGlobal()
	case "String":
		return stringGlobal()
	case "Number":
		return numberGlobal()
	case "Boolean":
		return &builtin{name: name, call: func(c *call) any { return truthy(c.arg(0)) }}
	case "Math":
		return mathGlobal()
	case "JSON":
		return &builtin{name: name, statics: table(map[string]func(*call) any{"stringify": stringify, "parse": parseJSON})}
	case "Map", "Set", "WeakMap", "WeakSet":
		return collectionGlobal(name)
	case "RegExp":
		return regexpGlobal()
	case "Date":
		return dateGlobal()
	case "Buffer":
		return &builtin{name: name, statics: table(map[string]func(*call) any{"from": newBuffer})}
	case "Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError":
		return in.errorClass(name)
	case "process":
		return &builtin{name: name, statics: value.NewObject([]value.Field{value.F("env", value.Value{Data: environment{}})})}
	case "console":
		return &builtin{
			name:    name,
			statics: table(map[string]func(*call) any{"log": mute, "info": mute, "warn": mute, "error": mute, "debug": mute}),
		}
	}
	if f := globalFunction(name); f != nil {
		return &builtin{name: name, call: f}
	}
	return nil
}

// mute stands for console's methods. What they would print may be a secret,
// unless it is a built-in composite's warning.
func mute(c *call) any {
	if c.span.File.Builtin && c.composite != nil {
		c.Warnings.Warningf(c.composite.Span, "%s", c.arg(0).Text())
	} else if !slices.ContainsFunc(c.Warnings, func(d *source.Diagnostic) bool { return d.Span == c.span }) {
		c.Warnings.Warningf(c.span, "console output is not shown").WithHint("cantor explain shows any field's value and where it came from")
	}
	return nil
}

// unavailable returns what to write in place of a global that a pure build cannot have.
func unavailable(name string) (hint string, known bool) {
	switch name {
	case "require", "module", "exports":
		return "use import and export", true
	case "fetch", "XMLHttpRequest", "WebSocket", "crypto", "performance", "__dirname", "__filename", "Deno", "Bun":
		return "a build is pure: pass the value in as a build parameter, or import it from a JSON file", true
	case "Promise", "setTimeout", "setInterval", "setImmediate", "queueMicrotask":
		return "a build is synchronous: compute the value directly", true
	case "eval", "Function", "globalThis", "global", "window", "Proxy", "Reflect", "Symbol", "BigInt", "Intl", "URL", "URLSearchParams":
		return "use plain functions, objects and strings", true
	}
	return "", false
}

// environment is process.env.
type environment struct{}

func (environment) Describe() string { return "process.env" }

func (environment) member(in *Interp, _ value.Value, name string, at source.Span) value.Value {
	text, set, err := in.host.Getenv(name)
	if err != nil {
		panic(fatal{in.failure(err, at).diagnostic})
	}
	v := value.Value{Origin: value.Outside(at, "the environment variable "+name, source.Span{})}
	if set {
		v.Data = text
	}
	return v
}
