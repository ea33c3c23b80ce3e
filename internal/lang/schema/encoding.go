package schema

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An entry is its metadata, the number of its types, and then the types, the
// root first. A type names another by its position plus one; 0 is nil. Each type
// begins with its kind and a mask of the parts that follow.
const (
	hasName = 1 << iota
	hasFields
	hasElem
	hasEnum
	isUnordered
	hasMin
	hasMax
	hasFormat
	hasKeys
	isAtomic
	isOpen
	hasVariants
	hasDiscriminator
	hasTag
	hasPattern
	isUnique
	hasRelations
)

// Markers of a default value.
const (
	dataUndefined = iota
	dataNull
	dataFalse
	dataTrue
	dataNumber
	dataBigInt
	dataString
	dataArray
	dataObject
)

type encoder struct {
	out   []byte
	queue []*Type
	ids   map[*Type]int
	plain map[Kind]*Type // the one stored type of each kind that says nothing more
}

func encodeEntry(root *Type, meta []byte) []byte {
	types := encoder{ids: map[*Type]int{}, plain: map[Kind]*Type{}}
	types.id(root)
	for i := 0; i < len(types.queue); i++ {
		types.typ(types.queue[i])
	}
	var head encoder
	head.str(string(meta))
	head.count(len(types.queue))
	return append(head.out, types.out...)
}

func (e *encoder) id(t *Type) int {
	if t == nil {
		return 0
	}
	if t.parts() == 0 {
		if e.plain[t.Kind] == nil {
			e.plain[t.Kind] = t
		}
		t = e.plain[t.Kind]
	}
	if e.ids[t] == 0 {
		e.queue = append(e.queue, t)
		e.ids[t] = len(e.queue)
	}
	return e.ids[t]
}

// parts returns the mask of what t holds.
func (t *Type) parts() (mask int) {
	inOrderOfBits := [...]bool{
		t.Name != "", len(t.Fields) > 0, t.Elem != nil, len(t.Enum) > 0, t.Unordered, t.Min.Set, t.Max.Set,
		t.Format != "", len(t.Keys) > 0, t.Atomic, t.Open, len(t.Variants) > 0, t.Discriminator != "", t.Tag != "",
		t.Pattern != "", t.Unique, len(t.Relations) > 0,
	}
	for bit, present := range inOrderOfBits {
		if present {
			mask |= 1 << bit
		}
	}
	return mask
}

func (e *encoder) typ(t *Type) {
	e.count(int(t.Kind))
	e.count(t.parts())
	for _, s := range []string{t.Name, t.Format, t.Discriminator, t.Tag, t.Pattern} {
		if s != "" {
			e.str(s)
		}
	}
	for _, list := range [][]string{t.Enum, t.Keys} {
		if len(list) > 0 {
			e.count(len(list))
		}
		for _, s := range list {
			e.str(s)
		}
	}
	if len(t.Relations) > 0 {
		e.count(len(t.Relations))
	}
	for _, r := range t.Relations {
		e.count(int(r.Kind))
		e.count(len(r.Fields))
		for _, name := range r.Fields {
			e.str(name)
		}
	}
	for _, bound := range []Bound{t.Min, t.Max} {
		if bound.Set {
			e.float(bound.Value)
		}
	}
	if t.Elem != nil {
		e.count(e.id(t.Elem))
	}
	if len(t.Variants) > 0 {
		e.count(len(t.Variants))
	}
	for _, variant := range t.Variants {
		e.count(e.id(variant))
	}
	if len(t.Fields) > 0 {
		e.count(len(t.Fields))
	}
	for _, f := range slices.SortedFunc(slices.Values(t.Fields), func(a, b Field) int { return strings.Compare(a.Name, b.Name) }) {
		e.str(f.Name)
		e.count(int(f.Flags))
		e.data(f.Default)
		e.count(e.id(f.Type))
	}
}

func (e *encoder) data(v value.Value) {
	switch d := v.Data.(type) {
	case value.Null:
		e.count(dataNull)
	case bool:
		if d {
			e.count(dataTrue)
		} else {
			e.count(dataFalse)
		}
	case float64:
		e.count(dataNumber)
		e.float(d)
	case value.BigInt:
		e.count(dataBigInt)
		e.str(string(d))
	case string:
		e.count(dataString)
		e.str(d)
	case *value.Array:
		e.count(dataArray)
		e.count(len(d.Items))
		for _, item := range d.Items {
			e.data(item)
		}
	case *value.Object:
		e.count(dataObject)
		e.count(len(d.Fields()))
		for _, f := range d.Fields() {
			e.str(f.Key)
			e.data(f.Value)
		}
	default:
		e.count(dataUndefined)
	}
}

func (e *encoder) count(n int) { e.out = binary.AppendUvarint(e.out, uint64(n)) }

// float writes the exponent first, which makes round numbers short.
func (e *encoder) float(n float64) {
	e.out = binary.AppendUvarint(e.out, bits.ReverseBytes64(math.Float64bits(n)))
}

func (e *encoder) str(s string) {
	e.count(len(s))
	e.out = append(e.out, s...)
}
