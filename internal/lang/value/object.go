package value

import (
	"iter"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// indexedSize is the number of fields above which an object is worth a map.
const indexedSize = 16

// A Field is one entry of an object.
type Field struct {
	Key     string
	Value   Value
	KeySpan *source.Span // where the key was written, if it was
}

// F returns a field.
func F(key string, v Value) Field { return Field{Key: key, Value: v} }

// Span returns where the key was written, else where the value was.
func (f Field) Span() source.Span {
	if f.KeySpan != nil && !f.KeySpan.File.Builtin {
		return *f.KeySpan
	}
	return f.Value.Span()
}

// An Object is a set of fields in the order of their insertion. A nil *Object reads as empty.
type Object struct {
	fields []Field
	rare   *rarities // nil for most objects
}

// rarities are what few objects have. There are millions of objects, so they are kept apart.
type rarities struct {
	index  map[string]int
	spread *Origin
	frozen bool
}

func (o *Object) rarities() *rarities {
	if o.rare == nil {
		o.rare = &rarities{}
	}
	return o.rare
}

// Spread returns the origin of a composite's argument that was spread into o, or
// nil. A key that is missing here could have been given there.
func (o *Object) Spread() *Origin {
	if o == nil || o.rare == nil {
		return nil
	}
	return o.rare.spread
}

// SetSpread sets what [Object.Spread] returns.
func (o *Object) SetSpread(argument *Origin) { o.rarities().spread = argument }

// Frozen reports whether source may no longer change o.
func (o *Object) Frozen() bool { return o.rare != nil && o.rare.frozen }

// Freeze makes o [Object.Frozen].
func (o *Object) Freeze() { o.rarities().frozen = true }

func (o *Object) isIndexed() bool { return len(o.fields) > indexedSize }

// NewObject returns an object that takes over fields, whose keys must differ.
func NewObject(fields []Field) *Object {
	o := &Object{fields: fields}
	o.reindex()
	return o
}

// MakeObject returns an empty object with room for some fields. Most objects are small, and then take one allocation.
func MakeObject(room int) *Object {
	switch room {
	case 1:
		return withRoom(func(fields *[1]Field) []Field { return fields[:0] })
	case 2:
		return withRoom(func(fields *[2]Field) []Field { return fields[:0] })
	case 3:
		return withRoom(func(fields *[3]Field) []Field { return fields[:0] })
	case 4:
		return withRoom(func(fields *[4]Field) []Field { return fields[:0] })
	}
	return &Object{fields: make([]Field, 0, room)}
}

func withRoom[Fields any](empty func(*Fields) []Field) *Object {
	both := &struct {
		Object
		room Fields
	}{}
	both.fields = empty(&both.room)
	return &both.Object
}

// Fill makes an empty object take over fields. Of those with one key, the first has the place and the last the value.
func (o *Object) Fill(fields []Field) {
	o.fields = fields[:0]
	for _, f := range fields {
		o.Put(f)
	}
}

func (o *Object) reindex() {
	if !o.isIndexed() {
		return
	}
	index := make(map[string]int, len(o.fields))
	for i, f := range o.fields {
		index[f.Key] = i
	}
	o.rarities().index = index
}

// Fields returns the fields in order. Callers may change their values, but not their keys.
func (o *Object) Fields() []Field {
	if o == nil {
		return nil
	}
	return o.fields
}

// Keys yields the keys in order.
func (o *Object) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range o.Fields() {
			if !yield(f.Key) {
				return
			}
		}
	}
}

// Find returns the position of key, or -1.
func (o *Object) Find(key string) int {
	if o == nil {
		return -1
	}
	if o.isIndexed() {
		if i, ok := o.rare.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range o.fields {
		if o.fields[i].Key == key {
			return i
		}
	}
	return -1
}

// Get returns the value of key, or undefined.
func (o *Object) Get(key string) Value {
	if i := o.Find(key); i >= 0 {
		return o.fields[i].Value
	}
	return Value{}
}

// Set gives key a value. A new key goes last.
func (o *Object) Set(key string, v Value) { o.Put(F(key, v)) }

// Put is [Object.Set] for a field that knows where its key was written.
func (o *Object) Put(f Field) {
	if i := o.Find(f.Key); i >= 0 {
		o.fields[i] = f
		return
	}
	o.Append(f)
}

// Append is [Object.Put] for a key that is known to be new.
func (o *Object) Append(f Field) {
	o.fields = append(o.fields, f)
	switch {
	case len(o.fields) == indexedSize+1:
		o.reindex()
	case o.isIndexed():
		o.rare.index[f.Key] = len(o.fields) - 1
	}
}

// Delete removes key and returns the value that it had.
func (o *Object) Delete(key string) Value {
	i := o.Find(key)
	if i < 0 {
		return Value{}
	}
	old := o.fields[i].Value
	o.fields = slices.Delete(o.fields, i, i+1)
	o.reindex()
	return old
}

// Child returns the object under key, which it first adds with origin at if there is none.
func (o *Object) Child(key string, at *Origin) *Object {
	child := o.Get(key).Object()
	if child == nil {
		child = &Object{}
		o.Set(key, Value{Data: child, Origin: at})
	}
	return child
}
