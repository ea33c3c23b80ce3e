package eval

import (
	"math"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A collection is a Map or a Set. A deleted entry keeps its slot, so that a loop over it stays in step.
type collection struct {
	isMap   bool
	entries []collectionEntry
	index   map[any]int
}

type collectionEntry struct {
	key, value value.Value
	deleted    bool
}

// NewMap returns a Map from the keys of fields to their values.
func NewMap(fields []value.Field) value.Value {
	m := &collection{isMap: true, index: map[any]int{}}
	for _, f := range fields {
		m.put(value.String(f.Key), f.Value)
	}
	return value.Value{Data: m}
}

func (m *collection) Describe() string {
	if m.isMap {
		return "a Map"
	}
	return "a Set"
}

func (m *collection) member(_ *Interp, _ value.Value, key string, _ source.Span) value.Value {
	if key == "size" {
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

func (m *collection) put(key, v value.Value) {
	if i, ok := m.index[identity(key)]; !ok {
		m.index[identity(key)] = len(m.entries)
		m.entries = append(m.entries, collectionEntry{key: key, value: v})
	} else if m.isMap {
		m.entries[i].value = v
	}
}

// item returns what iterating over m gives for an entry.
func (m *collection) item(e collectionEntry, origin *value.Origin) value.Value {
	if m.isMap {
		return value.List(e.key, e.value).From(origin.Bare())
	}
	return e.key
}

func collectionGlobal(name string) *builtin {
	isMap := strings.HasSuffix(name, "Map")
	empty := func() *collection { return &collection{isMap: isMap, index: map[any]int{}} }
	return &builtin{
		name: name,
		is: func(v value.Value) bool {
			m, ok := v.Data.(*collection)
			return ok && m.isMap == isMap
		},
		new: func(c *call) any {
			m := empty()
			if c.arg(0).Nullish() {
				return m
			}
			for item := range c.stream(c.arg(0), c.span) {
				c.spend(2)
				if isMap {
					m.put(c.get(item, "0", c.span), c.get(item, "1", c.span))
				} else {
					m.put(item, item)
				}
			}
			return m
		},
		statics: table(map[string]func(*call) any{"groupBy": func(c *call) any {
			m := empty()
			c.group(func(key value.Value) value.Value {
				list, _ := m.find(key)
				return list
			}, m.put)
			return m
		}}),
	}
}

func (c *call) collection() *collection {
	c.spend(2 + len(c.arg(0).Str())/bytesPerStep)
	return c.this.Data.(*collection)
}

func (c *call) eachEntry(item func(collectionEntry) value.Value) []value.Value {
	var items []value.Value
	for m, i := c.collection(), 0; i < len(m.entries); i++ {
		c.spend(1)
		if !m.entries[i].deleted {
			items = append(items, item(m.entries[i]))
		}
	}
	return items
}

func collectionMethods() map[string]func(*call) any {
	put := func(valueAt int) func(*call) any {
		return func(c *call) any {
			c.reserveItems(len(c.collection().entries), 1)
			c.collection().put(c.arg(0), c.arg(valueAt))
			return c.this
		}
	}
	list := func(item func(collectionEntry) value.Value) func(*call) any {
		return func(c *call) any { return c.eachEntry(item) }
	}
	return map[string]func(*call) any{
		"get": func(c *call) any {
			v, _ := c.collection().find(c.arg(0))
			return v
		},
		"has": func(c *call) any {
			_, ok := c.collection().find(c.arg(0))
			return ok
		},
		"set":     put(1),
		"add":     put(0),
		"keys":    list(func(e collectionEntry) value.Value { return e.key }),
		"values":  list(func(e collectionEntry) value.Value { return e.value }),
		"entries": list(func(e collectionEntry) value.Value { return value.List(e.key, e.value) }),
		"forEach": func(c *call) any {
			c.eachEntry(func(e collectionEntry) value.Value { return c.invoke(c.arg(0), e.value, e.key, c.this) })
			return nil
		},
		"delete": func(c *call) any {
			m := c.collection()
			i, ok := m.index[identity(c.arg(0))]
			if ok {
				m.entries[i] = collectionEntry{deleted: true}
				delete(m.index, identity(c.arg(0)))
			}
			return ok
		},
		"clear": func(c *call) any {
			m := c.collection()
			m.entries = nil
			m.index = map[any]int{}
			return nil
		},
	}
}
