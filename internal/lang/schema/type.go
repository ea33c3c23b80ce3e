// Package schema describes the shape of resources, stores those descriptions
// compactly for embedding, and checks values against them.
//
// Each provider's generator turns its vendor's schemas into [Type]s and writes an
// [Archive], from which a build decodes only the types that it uses. [Validate]
// checks a value against a type, with [Options] for each service's leniencies.
package schema

import (
	"iter"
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

	Pattern   string // a regular expression that a string holds a match of
	Unique    bool   // no element of a list repeats another
	Relations []Relation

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
	// Description is what a cluster or a definition says of it. The embedded schemas have none.
	Description string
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
	low := 0
	high := len(t.Fields)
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
