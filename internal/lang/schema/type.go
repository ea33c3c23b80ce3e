// Package schema describes the shape of resources, stores those descriptions
// compactly for embedding, and checks values against them.
package schema

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Kind is the sort of data that a type allows.
type Kind uint8

// Kinds of type.
const (
	Any Kind = iota
	String
	Integer
	Number
	Boolean
	IntOrString
	Array
	Map
	Object
	Union
)

func (k Kind) String() string {
	return [...]string{"any", "string", "integer", "number", "boolean", "integer or string", "array", "map", "object", "union"}[k]
}

// FormatQuantity marks an amount with an optional unit, which may be a string or a number.
const FormatQuantity = "quantity"

// A Type describes a value. Types may be recursive, and are never changed once
// they are shared. A nil *Type allows anything and knows nothing.
type Type struct {
	Kind   Kind
	Name   string  // of the definition, if it has one
	Fields []Field // of an Object, sorted by name; of a Union, those that all variants share
	Elem   *Type   // an Array's element, a Map's value, or an open Object's other values

	Variants      []*Type
	Discriminator string // the field whose value picks a Union's variant
	Tag           string // the discriminator's value that picks this type

	Enum      []string // the only values allowed, as text
	Keys      []string // the fields that identify an element of a keyed list
	Unordered bool     // the order of a list has no meaning
	Atomic    bool     // written as a whole, never merged
	Open      bool     // unknown fields are allowed
	Format    string

	// Min and Max bound a number's value, a string's length in characters, or
	// the number of an array's elements.
	Min, Max Bound
}

// A Bound is an inclusive limit. The zero Bound is none.
type Bound struct {
	Value float64
	Set   bool
}

// Limit returns the bound n.
func Limit(n float64) Bound { return Bound{Value: n, Set: true} }

// A Field is a named part of an object.
type Field struct {
	Name    string
	Type    *Type
	Flags   Flags
	Default value.Value // undefined if there is none
}

// Flags say how a field is used.
type Flags uint8

// Flags of a field.
const (
	Required   Flags = 1 << iota
	ReadOnly         // set by the service alone
	WriteOnly        // never returned by the service
	CreateOnly       // a change replaces the resource
	Sensitive        // a secret
)

// Has reports whether any of the flags in mask is set.
func (f Flags) Has(mask Flags) bool { return f&mask != 0 }

// SortFields puts the fields of a type under construction in the order that [Type.Field] needs.
func (t *Type) SortFields() {
	slices.SortFunc(t.Fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
}

// Field returns the field called name, or nil.
func (t *Type) Field(name string) *Field {
	if t == nil {
		return nil
	}
	low, high := 0, len(t.Fields)
	for low < high {
		mid := (low + high) / 2
		switch c := strings.Compare(t.Fields[mid].Name, name); {
		case c == 0:
			return &t.Fields[mid]
		case c < 0:
			low = mid + 1
		default:
			high = mid
		}
	}
	return nil
}

// FieldNames yields the names of the fields that have none of the flags in except.
func (t *Type) FieldNames(except Flags) iter.Seq[string] {
	return func(yield func(string) bool) {
		if t == nil {
			return
		}
		for i := range t.Fields {
			if !t.Fields[i].Flags.Has(except) && !yield(t.Fields[i].Name) {
				return
			}
		}
	}
}

// Child returns the type of the field called name, or of a map's values, or nil.
func (t *Type) Child(name string) *Type {
	if f := t.Field(name); f != nil {
		return f.Type
	}
	if t == nil || t.Kind == Array {
		return nil
	}
	return t.Elem
}

// Element returns the type of an array's elements, or nil.
func (t *Type) Element() *Type {
	if t == nil || t.Kind != Array {
		return nil
	}
	return t.Elem
}

// For returns the variant of a union that v is. For any other type, and for a
// value that is none of the variants, it returns t.
func (t *Type) For(v value.Value) *Type { return t.resolve(v, maxUnionNesting) }

// maxUnionNesting ends the search in a union that is its own variant.
const maxUnionNesting = 8

func (t *Type) resolve(v value.Value, depth int) *Type {
	if t == nil || t.Kind != Union || depth == 0 {
		return t
	}
	if t.Discriminator != "" {
		tag := v.Get(t.Discriminator).Text()
		for _, variant := range t.Variants {
			if variant != nil && tag != "" && strings.EqualFold(variant.Tag, tag) {
				return variant.resolve(v, depth-1)
			}
		}
		return t
	}
	best, bestFit := t, 0
	for _, variant := range t.Variants {
		variant = variant.resolve(v, depth-1)
		if fit := variant.fit(v); fit > bestFit {
			best, bestFit = variant, fit
		}
	}
	return best
}

// fit scores how well the top of v matches t: 0 is not at all, and more is better.
func (t *Type) fit(v value.Value) int {
	const perfect = 1 << 16
	switch {
	case t == nil || t.Kind == Any:
		return perfect - 1
	case !t.admits(v):
		return 0
	case len(t.Enum) > 0 && !slices.Contains(t.Enum, v.Text()):
		return 1
	case t.Kind != Object:
		return perfect
	}
	score := perfect
	for _, given := range v.Fields() {
		if f := t.Field(given.Key); f == nil {
			score -= 4
		} else if f.Type != nil && len(f.Type.Enum) > 0 && !slices.Contains(f.Type.Enum, given.Value.Text()) {
			score -= 2
		}
	}
	for i := range t.Fields {
		if t.Fields[i].Flags.Has(Required) && !v.Get(t.Fields[i].Name).Defined() {
			score--
		}
	}
	return max(score, 1)
}

// admits reports whether v is the kind of data that t, which is no union, describes.
func (t *Type) admits(v value.Value) bool {
	switch kind := v.Kind(); {
	case t.Kind == Any:
		return true
	case t.Format == FormatQuantity:
		return kind == value.KindString || kind == value.KindNumber
	case kind == value.KindString:
		return t.Kind == String || t.Kind == IntOrString
	case kind == value.KindNumber:
		return t.Kind == Number || (t.Kind == Integer || t.Kind == IntOrString) && whole(v.Num())
	case kind == value.KindBool:
		return t.Kind == Boolean
	case kind == value.KindArray:
		return t.Kind == Array
	default:
		return kind == value.KindObject && (t.Kind == Object || t.Kind == Map)
	}
}

func whole(n float64) bool { return n == math.Trunc(n) }
