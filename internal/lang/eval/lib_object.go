package eval

import (
	"math"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func objectMethods() map[string]func(*call) any {
	return map[string]func(*call) any{
		"hasOwnProperty": func(c *call) any { return c.hasOwn(c.this, c.str(0)) },
		"toString":       func(c *call) any { return c.part(c.this).Text() },
		"valueOf":        func(c *call) any { return c.this },
	}
}

func (in *Interp) hasOwn(v value.Value, key string) bool {
	if o := v.Object(); o != nil {
		return o.Find(key) >= 0
	}
	return slices.ContainsFunc(in.fields(v), func(f value.Field) bool { return f.Key == key })
}

// subject returns the first argument of a function such as Object.keys.
func (c *call) subject() value.Value {
	if c.arg(0).Nullish() {
		panic(c.typeError(c.span, "cannot convert %s to an object", describe(c.arg(0))))
	}
	return c.arg(0)
}

func (c *call) eachField(item func(value.Field) value.Value) []value.Value {
	fields := c.fields(c.subject())
	items := make([]value.Value, len(fields))
	for i, f := range fields {
		items[i] = item(f)
	}
	return items
}

func (in *Interp) objectGlobal() *builtin {
	keys := func(c *call) any { return c.keys(c.subject()) }
	statics := table(map[string]func(*call) any{
		"keys":                keys,
		"getOwnPropertyNames": keys,
		"values":              func(c *call) any { return c.eachField(func(f value.Field) value.Value { return f.Value }) },
		"entries": func(c *call) any {
			return c.eachField(func(f value.Field) value.Value { return value.List(c.keyValue(f, c.arg(0)), f.Value) })
		},
		"fromEntries": func(c *call) any {
			o := &value.Object{}
			for pair := range c.stream(c.arg(0), c.span) {
				key := c.get(pair, "0", c.span)
				o.Put(value.Field{Key: c.text(key), Value: c.get(pair, "1", c.span), KeySpan: c.keySpan(key.Span().Or(c.span))})
			}
			return o
		},
		"assign": func(c *call) any {
			for _, from := range c.from(1) {
				for _, f := range c.fields(from) {
					c.set(c.subject(), f.Key, f.Value, f.Span().Or(c.span))
				}
			}
			return c.arg(0)
		},
		"freeze": func(c *call) any {
			switch d := c.arg(0).Data.(type) {
			case *value.Object:
				d.Frozen = true
			case *value.Array:
				d.Frozen = true
			}
			return c.arg(0)
		},
		"isFrozen": func(c *call) any {
			a, isArray := c.arg(0).Data.(*value.Array)
			o := c.arg(0).Object()
			return c.arg(0).Kind() <= value.KindString || isArray && a.Frozen || o != nil && o.Frozen
		},
		"create": func(c *call) any {
			if !c.arg(0).Nullish() {
				panic(c.refuse(c.span, "use a spread or a class", "Object.create with a prototype is not supported"))
			}
			return &value.Object{}
		},
		"hasOwn": func(c *call) any { return c.hasOwn(c.subject(), c.str(1)) },
		"is": func(c *call) any {
			a := c.arg(0)
			b := c.arg(1)
			return sameValue(a, b) && (a.Num() != 0 || math.Signbit(a.Num()) == math.Signbit(b.Num()))
		},
		"groupBy": func(c *call) any {
			groups := &value.Object{}
			c.group(func(key value.Value) value.Value { return groups.Get(c.text(key)) },
				func(key, list value.Value) { groups.Set(c.text(key), list) })
			return groups
		},
	})
	statics.Set("prototype", prototype(in.methods.object))
	empty := func(*call) any { return &value.Object{} }
	return &builtin{
		name:    "Object",
		statics: statics,
		new:     empty,
		is:      func(v value.Value) bool { return v.Kind() > value.KindString },
	}
}

// group is groupBy over a table that find and add give access to.
func (c *call) group(find func(key value.Value) value.Value, add func(key, list value.Value)) {
	for i, item := range c.iterate(c.arg(0), c.span) {
		key := c.invoke(c.arg(1), item, c.computed(float64(i), c.span))
		if list, ok := find(key).Data.(*value.Array); ok {
			list.Items = append(list.Items, item)
		} else {
			add(key, c.computed(value.List(item).Data, c.span))
		}
	}
}

func (in *Interp) structuredClone(v value.Value) value.Value {
	if !v.Container() {
		return v
	}
	in.descend()
	fields := in.fields(v)
	items := make([]value.Value, len(fields))
	for i := range fields {
		fields[i].Value = in.structuredClone(fields[i].Value)
		items[i] = fields[i].Value
	}
	in.ascend()
	if v.Kind() == value.KindArray {
		return value.List(items...).From(v.Origin.Bare())
	}
	return value.Record(fields...).From(v.Origin.Bare())
}
