package eval

import (
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (in *Interp) global(id *syntax.Ident, s *scope) (value.Value, bool) {
	switch id.Name {
	case "undefined":
		return in.literal(nil, id.Span), true
	case "NaN":
		return in.literal(math.NaN(), id.Span), true
	case "Infinity":
		return in.literal(math.Inf(1), id.Span), true
	case "arguments":
		a := s.activation()
		if !a.arguments.Defined() {
			a.arguments = in.computed(&value.Array{Items: slices.Clone(a.args)}, id.Span)
			in.extra(a.arguments.Data).arguments = true
		}
		return a.arguments, true
	}
	v := in.namedGlobal(id.Name)
	return v, v.Defined()
}

func (in *Interp) namedGlobal(name string) value.Value {
	v, ok := in.globals[name]
	if !ok {
		v = value.Value{Data: in.newGlobal(name)}
		in.globals[name] = v
	}
	return v
}

func (in *Interp) newGlobal(name string) any {
	f := &in.families
	switch name {
	case "Object":
		return in.objectGlobal()
	case "Array":
		return in.arrayGlobal()
	case "String":
		return in.constructorFor(f.text, stringGlobal())
	case "Number":
		return in.constructorFor(f.number, numberGlobal())
	case "Boolean":
		return in.constructorFor(f.boolean, builtin{new: refuseWrapper, call: func(c *call) any { return truthy(c.arg(0)) }})
	case "Function":
		compile := func(c *call) any { panic(c.lacks(c.span, "making a function from text")) }
		return in.constructorFor(f.function, builtin{call: compile, new: compile, is: Callable})
	case "Math":
		return mathGlobal()
	case "JSON":
		return &builtin{name: name, statics: table(functions{"stringify": stringify, "parse": parseJSON}, "rawJSON", "isRawJSON")}
	case "Map", "Set", "WeakMap", "WeakSet":
		return in.collectionGlobal(f.collections[name])
	case "RegExp":
		return in.constructorFor(f.regexp, regexpGlobal())
	case "Date":
		return in.constructorFor(f.date, dateGlobal())
	case "Buffer":
		return in.constructorFor(f.buffer, bufferGlobal())
	case "TextEncoder":
		return in.constructorFor(f.encoder, builtin{new: func(*call) any { return &textEncoder{} }})
	case "TextDecoder":
		return in.constructorFor(f.decoder, builtin{new: newTextDecoder})
	case "URL":
		return in.constructorFor(f.url, urlGlobal())
	case "URLSearchParams":
		return in.constructorFor(f.query, builtin{new: newQuery})
	case "Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError", "EvalError":
		return in.errorClass(name)
	case "process":
		env := value.F("env", value.Value{Data: environment{}})
		return &builtin{name: name, partial: true, statics: value.NewObject([]value.Field{env})}
	case "console":
		methods := functions{"log": mute, "info": mute, "warn": mute, "error": mute, "debug": mute}
		return &builtin{name: name, partial: true, statics: table(methods)}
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

// notInNode holds what to write in place of the globals that a module does not have in Node either.
// Source may test for these with typeof.
func notInNode(name string) (hint string, known bool) {
	switch name {
	case "require", "module", "exports":
		return "use import and export", true
	case "XMLHttpRequest", "__dirname", "__filename", "Deno", "Bun", "window", "document":
		return hintPure, true
	}
	return "", false
}

const hintPure = "a build is pure: pass the value in as a build parameter, or import it from a file"

// unavailable returns what to write in place of a global that Node has, and a build does not.
func unavailable(name string) (hint string, known bool) {
	switch name {
	case "fetch", "WebSocket", "crypto", "performance", "navigator", "localStorage", "sessionStorage":
		return hintPure, true
	case "Promise", "setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate", "queueMicrotask":
		return "a build is synchronous: compute the value directly", true
	}
	return "use plain functions, objects and strings", slices.Contains(otherGlobals, name)
}

var otherGlobals = strings.Fields(`eval escape unescape globalThis global Proxy Reflect Symbol BigInt Intl Temporal Iterator WebAssembly
	AggregateError SuppressedError DOMException WeakRef FinalizationRegistry DisposableStack AsyncDisposableStack
	ArrayBuffer SharedArrayBuffer DataView Atomics Int8Array Int16Array Int32Array Uint8Array Uint8ClampedArray Uint16Array Uint32Array
	Float16Array Float32Array Float64Array BigInt64Array BigUint64Array
	AbortController AbortSignal Blob File FormData Headers Request Response URLPattern Event EventTarget CustomEvent
	MessageChannel BroadcastChannel ReadableStream WritableStream TransformStream CompressionStream DecompressionStream
	TextEncoderStream TextDecoderStream`)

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
