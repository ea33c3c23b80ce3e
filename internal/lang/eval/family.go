package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

type functions = map[string]func(*call) any

// A family is one of JavaScript's built-in types: what its values inherit.
type family struct {
	name string // of its constructor
	// methods also holds the standard members that cantor lacks, so that none reads as undefined.
	methods   map[string]*builtin
	prototype *builtin
}

// newFamily returns a family whose methods first pass their receiver through accept,
// which may convert it. lacks names the members that are not implemented.
func newFamily(name string, accept func(*call) bool, methods functions, lacks string) *family {
	f := &family{name: name, methods: make(map[string]*builtin, len(methods))}
	f.prototype = &builtin{name: name + ".prototype", inherits: f}
	for key, method := range methods {
		f.methods[key] = &builtin{name: key, call: func(c *call) any {
			if !accept(c) {
				panic(c.typeError(c.span, "method %s cannot be called on %s", key, describe(c.this)))
			}
			return method(c)
		}}
	}
	for key := range strings.FieldsSeq(lacks) {
		f.methods[key] = notImplemented
	}
	return f
}

// notImplemented stands in a table for a member that JavaScript has and cantor lacks.
var notImplemented = &builtin{}

type families struct {
	text, array, number, boolean, object, function, regexp, date *family
	iterator                                                     *family
	collections                                                  map[string]*family
	buffer, bytes, encoder, decoder, url, query                  *family
}

func newFamilies() families {
	const otherBytes = "buffer byteOffset copyWithin entries fill filter findLast findLastIndex keys map reverse set sort " +
		"toBase64 toHex toLocaleString toReversed toSorted values with"
	return families{
		text:     newFamily("String", acceptText, stringMethods(), "anchor big blink bold fixed fontcolor fontsize italics link small strike sub sup"),
		array:    newFamily("Array", acceptList, arrayMethods(), "toLocaleString"),
		number:   newFamily("Number", receiverIs[float64], numberMethods(), "toLocaleString"),
		boolean:  newFamily("Boolean", receiverIs[bool], functions{"toString": selfAsText, "valueOf": itself}, ""),
		object:   newFamily("Object", anyReceiver, objectMethods(), "toLocaleString __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__"),
		function: newFamily("Function", acceptFunction, functionMethods(), "arguments caller toString length"),
		regexp:   newFamily("RegExp", receiverIs[*regexpValue], regexpMethods(), "compile"),
		date: newFamily("Date", receiverIs[*entity.Date], dateMethods(),
			"getYear setYear toGMTString toLocaleDateString toLocaleString toLocaleTimeString toTemporalInstant"),
		collections: map[string]*family{
			"Map":     newFamily("Map", acceptCollection("Map"), mapMethods(true), ""),
			"Set":     newFamily("Set", acceptCollection("Set"), setMethods(true), ""),
			"WeakMap": newFamily("WeakMap", acceptCollection("WeakMap"), mapMethods(false), ""),
			"WeakSet": newFamily("WeakSet", acceptCollection("WeakSet"), setMethods(false), ""),
		},
		iterator: newFamily("Iterator", receiverIs[*iterator], iteratorMethods(), "return"),
		buffer:   newFamily("Buffer", receiverIs[*buffer], bufferMethods(), otherBytes),
		bytes:    newFamily("Uint8Array", receiverIs[*buffer], byteMethods(), otherBytes),
		encoder:  newFamily("TextEncoder", receiverIs[*textEncoder], functions{"encode": encodeText}, "encodeInto encoding"),
		decoder:  newFamily("TextDecoder", receiverIs[*textDecoder], functions{"decode": decodeText}, "encoding fatal ignoreBOM"),
		url:      newFamily("URL", receiverIs[*urlValue], functions{"toString": urlText, "toJSON": urlText}, ""),
		query:    newFamily("URLSearchParams", receiverIs[*query], queryMethods(), ""),
	}
}

func is[T any](v value.Value) bool {
	_, ok := v.Data.(T)
	return ok
}

func receiverIs[T any](c *call) bool { return is[T](c.this) }
func anyReceiver(*call) bool         { return true }
func acceptFunction(c *call) bool    { return Callable(c.this) }
func itself(c *call) any             { return c.this }
func selfAsText(c *call) any         { return c.this.Text() }

// of returns the family of v. It is nil for what only cantor has, such as a resource.
func (f *families) of(v value.Value) *family {
	switch d := v.Data.(type) {
	case *value.Object:
		return f.object
	case string:
		return f.text
	case *value.Array:
		return f.array
	case float64, value.BigInt:
		return f.number
	case bool:
		return f.boolean
	case *collection:
		return f.collections[d.kind]
	case *regexpValue:
		return f.regexp
	case *entity.Date:
		return f.date
	case *iterator:
		return f.iterator
	case *buffer:
		return d.family
	case *textEncoder:
		return f.encoder
	case *textDecoder:
		return f.decoder
	case *urlValue:
		return f.url
	case *query:
		return f.query
	case *builtin:
		if d.inherits != nil {
			return d.inherits
		}
		if !Callable(v) {
			return f.object
		}
	}
	if Callable(v) {
		return f.function
	}
	return nil
}

// standard finds the member that v inherits from its built-in type, or from Object.
func (in *Interp) standard(v value.Value, key string, at source.Span) (value.Value, bool) {
	f := in.families.of(v)
	if f == in.families.array && in.isArguments(v) {
		f = in.families.object
	}
	var m *builtin
	if f != nil {
		m = f.methods[key]
	}
	if m == nil && f != in.families.object {
		m = in.families.object.methods[key]
	}
	isSpecial := key == "constructor" || key == "__proto__"
	if m == nil && !isSpecial {
		return value.Value{}, false
	}
	switch {
	case in.isBare(v):
		return value.Value{}, false
	case m == notImplemented:
		panic(in.lacks(at, "the member %s of %s", key, describe(v)))
	case m != nil:
		return value.Value{Data: m}, true
	case key == "__proto__":
		return in.prototypeOf(v), true
	case f == nil:
		return value.Value{}, false
	}
	return in.constructorOf(f, at), true
}

func (in *Interp) constructorOf(f *family, at source.Span) value.Value {
	constructor := in.namedGlobal(f.name)
	if !constructor.Defined() {
		panic(in.lacks(at, "%s", f.name))
	}
	return constructor
}

// lacks returns the panic for a part of JavaScript that is not implemented. Source cannot
// catch it: a fallback would run that does not run in Node, and its value would be deployed.
func (in *Interp) lacks(at source.Span, format string, args ...any) fatal {
	return in.refuse(at, "docs/language.md lists what source may use", format+" is not supported", args...)
}

// table returns functions as the fields of an object. lacks names those that are not implemented.
func table(all functions, lacks ...string) *value.Object {
	o := &value.Object{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		o.Set(name, value.Value{Data: &builtin{name: name, call: all[name]}})
	}
	for _, name := range lacks {
		o.Set(name, value.Value{Data: notImplemented})
	}
	return o
}

// constructorFor completes b as the constructor of the family f.
func (in *Interp) constructorFor(f *family, b builtin) *builtin {
	b.name = f.name
	if b.statics == nil {
		b.statics = &value.Object{}
	}
	b.statics.Set("prototype", value.Value{Data: f.prototype})
	if b.is == nil {
		b.is = func(v value.Value) bool { return !v.Scalar() && !is[*builtin](v) && in.families.of(v) == f }
	}
	return &b
}

// refuseWrapper is new on String, Number and Boolean.
func refuseWrapper(c *call) any {
	panic(c.refuse(c.span, "leave out new", "an object that wraps a string, number or boolean is not supported"))
}
