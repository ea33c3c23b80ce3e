package eval

import (
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A collection is a Map or a Set, weak or not. A deleted entry keeps its slot, so that a loop over it stays in step.
type collection struct {
	kind    string // the name of its constructor
	entries []collectionEntry
	index   map[any]int
}

type collectionEntry struct {
	key, value value.Value
	deleted    bool
}

func newCollection(kind string) *collection { return &collection{kind: kind, index: map[any]int{}} }

// NewMap returns a Map from the keys of fields to their values.
func NewMap(fields []value.Field) value.Value {
	m := newCollection("Map")
	for _, f := range fields {
		m.put(value.String(f.Key), f.Value)
	}
	return value.Value{Data: m}
}

func (m *collection) isMap() bool      { return strings.HasSuffix(m.kind, "Map") }
func (m *collection) weak() bool       { return strings.HasPrefix(m.kind, "Weak") }
func (m *collection) Describe() string { return "a " + m.kind }

func (m *collection) member(_ *Interp, _ value.Value, key string, _ source.Span) value.Value {
	if key == "size" && !m.weak() {
		return value.Number(len(m.index))
	}
	return value.Value{}
}

func identity(key value.Value) any {
	type notANumber struct{}
	if attr, ok := key.Data.(*entity.Attr); ok {
		return *attr
	}
	if math.IsNaN(key.Num()) {
		return notANumber{}
	}
	return key.Data
}

func (m *collection) find(key value.Value) (value.Value, bool) {
	i, ok := m.index[identity(key)]
	if !ok {
		return value.Value{}, false
	}
	return m.entries[i].value, true
}

func (m *collection) has(key value.Value) bool {
	_, ok := m.index[identity(key)]
	return ok
}

// put adds an entry. A Set ignores v.
func (m *collection) put(key, v value.Value) {
	if key.Data == any(0.0) {
		key.Data = 0.0 // -0 is stored as 0
	}
	if !m.isMap() {
		v = key
	}
	if i, ok := m.index[identity(key)]; !ok {
		m.index[identity(key)] = len(m.entries)
		m.entries = append(m.entries, collectionEntry{key: key, value: v})
	} else if m.isMap() {
		m.entries[i].value = v
	}
}

func (m *collection) remove(key value.Value) bool {
	i, ok := m.index[identity(key)]
	if ok {
		m.entries[i] = collectionEntry{deleted: true}
		delete(m.index, identity(key))
	}
	return ok
}

// item returns what iterating over m gives for an entry.
func (m *collection) item(e collectionEntry, origin *value.Origin) value.Value {
	if m.isMap() {
		return value.List(e.key, e.value).From(origin.Bare())
	}
	return e.key
}

func (c *call) insert(m *collection, key, v value.Value) {
	c.reserveItems(len(m.entries), 2+len(key.Str())/bytesPerStep)
	if m.weak() && key.Scalar() {
		panic(c.typeError(c.span, "a %s holds only objects, not %s", m.kind, describe(key)))
	}
	m.put(key, v)
}

// entry returns the two halves of a [key, value] pair.
func (c *call) entry(pair value.Value) (key, v value.Value) {
	if pair.Scalar() {
		panic(c.typeError(c.span, "%s is not a pair of a key and a value", describe(pair)))
	}
	return c.get(pair, "0", c.span), c.get(pair, "1", c.span)
}

func (in *Interp) collectionGlobal(f *family) *builtin {
	b := builtin{new: func(c *call) any {
		m := newCollection(f.name)
		if c.arg(0).Nullish() {
			return m
		}
		for item := range c.stream(c.arg(0), c.span) {
			var v value.Value
			if m.isMap() {
				item, v = c.entry(item)
			}
			c.insert(m, item, v)
		}
		return m
	}}
	if f.name == "Map" {
		b.statics = table(functions{"groupBy": func(c *call) any {
			m := newCollection("Map")
			c.group(func(key value.Value) value.Value {
				list, _ := m.find(key)
				return list
			}, m.put)
			return m
		}})
	}
	return in.constructorFor(f, b)
}

func acceptCollection(kind string) func(*call) bool {
	return func(c *call) bool {
		m, ok := c.this.Data.(*collection)
		return ok && m.kind == kind
	}
}

func (c *call) collection() *collection {
	c.spend(2 + len(c.arg(0).Str())/bytesPerStep)
	return c.this.Data.(*collection)
}

func entryIterator(item func(collectionEntry) value.Value) func(*call) any {
	return func(c *call) any {
		m := c.collection()
		at := 0
		return c.counting(m.kind+" Iterator", func(int) (value.Value, bool) {
			for at < len(m.entries) {
				c.spend(1)
				at++
				if e := m.entries[at-1]; !e.deleted {
					return item(e), true
				}
			}
			return value.Value{}, false
		})
	}
}

// collectionMethods are those of both Map and Set. The weak ones cannot be listed.
func collectionMethods(listable bool) functions {
	methods := functions{
		"has":    func(c *call) any { return c.collection().has(c.arg(0)) },
		"delete": func(c *call) any { return c.collection().remove(c.arg(0)) },
	}
	if !listable {
		return methods
	}
	methods["keys"] = entryIterator(func(e collectionEntry) value.Value { return e.key })
	methods["values"] = entryIterator(func(e collectionEntry) value.Value { return e.value })
	methods["entries"] = entryIterator(func(e collectionEntry) value.Value { return value.List(e.key, e.value) })
	methods["forEach"] = func(c *call) any {
		m := c.collection()
		callback := c.callback(0)
		for i := 0; i < len(m.entries); i++ {
			c.spend(1)
			if e := m.entries[i]; !e.deleted {
				c.apply(callback, c.arg(1), []value.Value{e.value, e.key, c.this}, c.span)
			}
		}
		return nil
	}
	methods["clear"] = func(c *call) any {
		m := c.collection()
		for _, i := range m.index {
			m.entries[i] = collectionEntry{deleted: true}
		}
		m.index = map[any]int{}
		return nil
	}
	return methods
}

func mapMethods(listable bool) functions {
	getOrInsert := func(c *call, initial func() value.Value) any {
		v, ok := c.collection().find(c.arg(0))
		if !ok {
			v = initial()
			c.insert(c.collection(), c.arg(0), v)
		}
		return v
	}
	methods := collectionMethods(listable)
	methods["get"] = func(c *call) any {
		v, _ := c.collection().find(c.arg(0))
		return v
	}
	methods["set"] = func(c *call) any {
		c.insert(c.collection(), c.arg(0), c.arg(1))
		return c.this
	}
	methods["getOrInsert"] = func(c *call) any { return getOrInsert(c, func() value.Value { return c.arg(1) }) }
	methods["getOrInsertComputed"] = func(c *call) any {
		compute := c.callback(1)
		return getOrInsert(c, func() value.Value { return c.invoke(compute, c.arg(0)) })
	}
	return methods
}

// A setPair is the receiver and the argument of a set operation.
type setPair struct{ own, other *collection }

func (c *call) members(m *collection) []value.Value {
	c.spend(len(m.entries))
	keys := make([]value.Value, 0, len(m.index))
	for _, e := range m.entries {
		if !e.deleted {
			keys = append(keys, e.key)
		}
	}
	return keys
}

// within returns the members of m that are in other, or those that are not.
func (c *call) within(m, other *collection, wanted bool) []value.Value {
	return slices.DeleteFunc(c.members(m), func(key value.Value) bool { return other.has(key) != wanted })
}

func (c *call) setOf(lists ...[]value.Value) *collection {
	set := newCollection("Set")
	for _, key := range slices.Concat(lists...) {
		c.insert(set, key, key)
	}
	return set
}

func setOperation(operate func(*call, setPair) any) func(*call) any {
	return func(c *call) any {
		other, ok := c.arg(0).Data.(*collection)
		if ok && !other.weak() {
			return operate(c, setPair{c.collection(), other})
		}
		if !c.arg(0).Scalar() && c.has(c.arg(0), "size", c.span) {
			panic(c.lacks(c.span, "a set operation on an object that is no Set or Map"))
		}
		panic(c.typeError(c.span, "a set operation takes a Set or a Map, not %s", describe(c.arg(0))))
	}
}

func setMethods(listable bool) functions {
	methods := collectionMethods(listable)
	methods["add"] = func(c *call) any {
		c.insert(c.collection(), c.arg(0), c.arg(0))
		return c.this
	}
	if !listable {
		return methods
	}
	for name, operate := range map[string]func(*call, setPair) any{
		"union":      func(c *call, p setPair) any { return c.setOf(c.members(p.own), c.members(p.other)) },
		"difference": func(c *call, p setPair) any { return c.setOf(c.within(p.own, p.other, false)) },
		"intersection": func(c *call, p setPair) any {
			// The smaller one gives the order.
			if len(p.own.index) > len(p.other.index) {
				return c.setOf(c.within(p.other, p.own, true))
			}
			return c.setOf(c.within(p.own, p.other, true))
		},
		"symmetricDifference": func(c *call, p setPair) any {
			return c.setOf(c.within(p.own, p.other, false), c.within(p.other, p.own, false))
		},
		"isSubsetOf":     func(c *call, p setPair) any { return len(c.within(p.own, p.other, false)) == 0 },
		"isSupersetOf":   func(c *call, p setPair) any { return len(c.within(p.other, p.own, false)) == 0 },
		"isDisjointFrom": func(c *call, p setPair) any { return len(c.within(p.own, p.other, true)) == 0 },
	} {
		methods[name] = setOperation(operate)
	}
	return methods
}
