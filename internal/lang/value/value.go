// Package value is the one data tree of cantor. Source evaluates to it,
// manifests and live resources decode to it, and every node can say where it
// was written.
package value

import (
	"math"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// MaxDepth is how deep data may nest.
const MaxDepth = 200

// A Value is a datum and its origin. The zero Value is undefined.
//
// Data is nil (undefined), [Null], bool, float64, [BigInt], string, *[Array] or
// *[Object]. While source is being built it may also be anything else that
// source can hold, such as a function or a resource.
type Value struct {
	Data   any
	Origin *Origin // nil for data that nobody wrote, such as a live resource
}

// Null is the datum null.
type Null struct{}

// A BigInt is an integer, in decimal digits, that a float64 would round.
type BigInt string

// An Array is a list of values.
type Array struct {
	Items  []Value
	Frozen bool
}

// Kind is the type of a datum.
type Kind uint8

// Kinds of datum.
const (
	KindUndefined Kind = iota
	KindNull
	KindBool
	KindNumber
	KindString
	KindArray
	KindObject
	KindOther
)

func (k Kind) String() string {
	return [...]string{"undefined", "null", "boolean", "number", "string", "array", "object", "value"}[k]
}

// String returns s as a value without an origin.
func String(s string) Value { return Value{Data: s} }

// Number returns n as a value without an origin.
func Number[N int | int32 | int64 | uint16 | uint32 | float64](n N) Value {
	return Value{Data: float64(n)}
}

// Bool returns b as a value without an origin.
func Bool(b bool) Value { return Value{Data: b} }

// List returns an array of items, without an origin.
func List(items ...Value) Value { return Value{Data: &Array{Items: items}} }

// Record returns an object of fields, whose keys must differ, without an origin.
func Record(fields ...Field) Value { return Value{Data: NewObject(fields)} }

// From returns v with another origin.
func (v Value) From(o *Origin) Value { return Value{Data: v.Data, Origin: o} }

// Kind returns the type of v.
func (v Value) Kind() Kind {
	switch v.Data.(type) {
	case nil:
		return KindUndefined
	case Null:
		return KindNull
	case bool:
		return KindBool
	case float64, BigInt:
		return KindNumber
	case string:
		return KindString
	case *Array:
		return KindArray
	case *Object:
		return KindObject
	}
	return KindOther
}

// Defined reports whether v is anything but undefined.
func (v Value) Defined() bool { return v.Data != nil }

// Nullish reports whether v is undefined or null.
func (v Value) Nullish() bool { return v.Kind() <= KindNull }

// Scalar reports whether v is undefined, null, a boolean, a number or a string.
func (v Value) Scalar() bool { return v.Kind() <= KindString }

// Empty reports whether v is undefined, null, or an array or object with nothing in it.
func (v Value) Empty() bool {
	if v.Container() {
		return len(v.Items())+len(v.Fields()) == 0
	}
	return v.Nullish()
}

// Container reports whether v is an array or an object.
func (v Value) Container() bool {
	k := v.Kind()
	return k == KindArray || k == KindObject
}

// Str returns v if it is a string, else "".
func (v Value) Str() string {
	s, _ := v.Data.(string)
	return s
}

// Num returns v if it is a number, else 0.
func (v Value) Num() float64 {
	if big, ok := v.Data.(BigInt); ok {
		n, _ := strconv.ParseFloat(string(big), 64)
		return n
	}
	n, _ := v.Data.(float64)
	return n
}

// True reports whether v is the boolean true.
func (v Value) True() bool {
	b, _ := v.Data.(bool)
	return b
}

// Items returns the elements of v if it is an array, else nil.
func (v Value) Items() []Value {
	if a, ok := v.Data.(*Array); ok {
		return a.Items
	}
	return nil
}

// Object returns v if it is an object, else nil, which reads as an empty object.
func (v Value) Object() *Object {
	o, _ := v.Data.(*Object)
	return o
}

// Fields returns the fields of v if it is an object, else nil.
func (v Value) Fields() []Field { return v.Object().Fields() }

// Get follows keys through nested objects. It is undefined if one is missing.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		v = v.Object().Get(key)
	}
	return v
}

// Strings returns the elements of v that are strings.
func (v Value) Strings() []string {
	var out []string
	for _, item := range v.Items() {
		if s, ok := item.Data.(string); ok {
			out = append(out, s)
		}
	}
	return out
}

// Span returns the best place in the user's own files to show for v.
func (v Value) Span() source.Span { return v.Origin.Site() }

// Text returns a scalar as JavaScript's String does, and "" for anything else.
func (v Value) Text() string {
	switch d := v.Data.(type) {
	case string:
		return d
	case float64:
		return FormatNumber(d)
	case BigInt:
		return string(d)
	case bool:
		return strconv.FormatBool(d)
	case Null:
		return "null"
	}
	return ""
}

// FormatNumber writes n as JavaScript does.
func FormatNumber(n float64) string {
	switch abs := math.Abs(n); {
	case abs < 1e15 && n == math.Trunc(n): // the usual case, and much the fastest
		return strconv.FormatInt(int64(n), 10)
	case math.IsNaN(n):
		return "NaN"
	case math.IsInf(n, 0):
		if n < 0 {
			return "-Infinity"
		}
		return "Infinity"
	case abs >= 1e21 || abs < 1e-6:
		// Go pads an exponent to two digits.
		return strings.Replace(strconv.FormatFloat(n, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// Equal reports whether a and b are the same data. Origins and the order of keys do not count.
func Equal(a, b Value) bool {
	switch x := a.Data.(type) {
	case *Array:
		y, ok := b.Data.(*Array)
		if !ok || len(x.Items) != len(y.Items) {
			return false
		}
		for i := range x.Items {
			if !Equal(x.Items[i], y.Items[i]) {
				return false
			}
		}
		return true
	case *Object:
		y, ok := b.Data.(*Object)
		if !ok || len(x.fields) != len(y.fields) {
			return false
		}
		for i, f := range x.fields {
			// Keys are mostly in the same order, which spares a search.
			other := y.fields[i].Value
			if y.fields[i].Key != f.Key {
				other = y.Get(f.Key)
			}
			if !Equal(f.Value, other) {
				return false
			}
		}
		return true
	}
	return a.Data == b.Data
}

// Clone returns a deep copy of v, origins included.
func (v Value) Clone() Value {
	return v.Map(func(leaf Value) Value { return leaf })
}

// Map returns a deep copy of v in which each scalar is replaced by f's result.
func (v Value) Map(f func(Value) Value) Value {
	switch d := v.Data.(type) {
	case *Array:
		items := make([]Value, len(d.Items))
		for i, item := range d.Items {
			items[i] = item.Map(f)
		}
		return List(items...).From(v.Origin)
	case *Object:
		mapped := MakeObject(len(d.fields))
		for _, field := range d.fields {
			field.Value = field.Value.Map(f)
			mapped.Append(field)
		}
		return Value{Data: mapped, Origin: v.Origin}
	}
	return f(v)
}
