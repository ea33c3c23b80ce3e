package schema

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A decoder's strings are slices of its input. After a fault it reads zeros.
type decoder struct {
	rest    string
	types   []Type
	damaged bool
}

func decodeEntry(name, text string) (*Entry, error) {
	d := decoder{rest: text}
	entry := &Entry{Meta: []byte(d.str())}
	d.types = make([]Type, d.size())
	for i := range d.types {
		d.typ(&d.types[i])
	}
	if d.damaged || d.rest != "" {
		return nil, fmt.Errorf("%s: %w", name, errDamaged)
	}
	if len(d.types) > 0 {
		entry.Type = &d.types[0]
	}
	return entry, nil
}

func (d *decoder) typ(t *Type) {
	kind := d.uint()
	mask := d.uint()
	if kind > uint64(Union) {
		d.fail()
	}
	has := func(part uint64) bool { return mask&part != 0 }
	text := func(part uint64) string {
		if !has(part) {
			return ""
		}
		return d.str()
	}
	t.Kind = Kind(kind)
	t.Unordered = has(isUnordered)
	t.Atomic = has(isAtomic)
	t.Open = has(isOpen)
	t.Name = text(hasName)
	t.Format = text(hasFormat)
	t.Discriminator = text(hasDiscriminator)
	t.Tag = text(hasTag)
	t.Pattern = text(hasPattern)
	t.Unique = has(isUnique)
	if has(hasEnum) {
		t.Enum = list(d, d.str)
	}
	if has(hasKeys) {
		t.Keys = list(d, d.str)
	}
	if has(hasRelations) {
		t.Relations = list(d, func() Relation { return Relation{Kind: RelationKind(d.uint()), Fields: list(d, d.str)} })
	}
	if has(hasMin) {
		t.Min = Limit(d.float())
	}
	if has(hasMax) {
		t.Max = Limit(d.float())
	}
	if has(hasElem) {
		t.Elem = d.ref()
	}
	if has(hasVariants) {
		t.Variants = list(d, d.ref)
	}
	if has(hasFields) {
		t.Fields = list(d, func() Field {
			return Field{Name: d.str(), Flags: Flags(d.uint()), Default: d.data(0), Type: d.ref()}
		})
	}
}

func list[T any](d *decoder, read func() T) []T {
	items := make([]T, d.size())
	for i := range items {
		items[i] = read()
	}
	return items
}

func (d *decoder) data(depth int) value.Value {
	if depth > value.MaxDepth {
		d.fail()
	}
	switch marker := d.uint(); marker {
	case dataNull:
		return value.Value{Data: value.Null{}}
	case dataFalse, dataTrue:
		return value.Bool(marker == dataTrue)
	case dataNumber:
		return value.Number(d.float())
	case dataBigInt:
		return value.Value{Data: value.BigInt(d.str())}
	case dataString:
		return value.String(d.str())
	case dataArray:
		return value.List(list(d, func() value.Value { return d.data(depth + 1) })...)
	case dataObject:
		return value.Record(list(d, func() value.Field { return value.F(d.str(), d.data(depth+1)) })...)
	}
	return value.Value{}
}

func (d *decoder) fail() {
	d.damaged = true
	d.rest = ""
}

func (d *decoder) uint() uint64 {
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// size reads a number of things that each take at least a byte.
func (d *decoder) size() int {
	n := d.uint()
	if n > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) float() float64 { return math.Float64frombits(bits.ReverseBytes64(d.uint())) }

func (d *decoder) str() string {
	n := d.size()
	s := d.rest[:n]
	d.rest = d.rest[n:]
	return s
}

func (d *decoder) ref() *Type {
	id := d.uint()
	if id > uint64(len(d.types)) {
		d.fail()
	} else if id > 0 {
		return &d.types[id-1]
	}
	return nil
}
