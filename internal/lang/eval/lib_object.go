package eval

import (
	"math"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func objectMethods() functions {
	withKey := func(test func(*Interp, value.Value, string) bool) func(*call) any {
		return func(c *call) any {
			key := c.str(0)
			return test(c.Interp, c.receiver(), key)
		}
	}
	return functions{
		"hasOwnProperty":       withKey((*Interp).hasOwn),
		"propertyIsEnumerable": withKey((*Interp).enumerates),
		"isPrototypeOf":        func(c *call) any { return !c.arg(0).Scalar() && c.inheritsFrom(c.arg(0), c.receiver()) },
		"valueOf": func(c *call) any {
			if c.receiver().Scalar() {
				return refuseWrapper(c)
			}
			return c.this
		},
		"toString": func(c *call) any {
			switch c.this.Data.(type) {
			case *entity.Attr, *entity.Intrinsic:
				return c.foreignText(c.this)
			}
			return "[object " + c.tagOf(c.this) + "]"
		},
	}
}

func (c *call) receiver() value.Value {
	if c.this.Nullish() {
		panic(c.typeError(c.span, "cannot convert %s to an object", describe(c.this)))
	}
	return c.this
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
	statics := table(map[string]func(*call) any{
		"keys":                func(c *call) any { return c.keys(c.subject()) },
		"getOwnPropertyNames": ownNames,
		"values":              func(c *call) any { return c.eachField(func(f value.Field) value.Value { return f.Value }) },
		"entries": func(c *call) any {
			return c.eachField(func(f value.Field) value.Value { return value.List(c.keyValue(f, c.arg(0)), f.Value) })
		},
		"fromEntries": func(c *call) any {
			o := &value.Object{}
			for pair := range c.stream(c.arg(0), c.span) {
				key, v := c.entry(pair)
				o.Put(value.Field{Key: c.text(key), Value: v, KeySpan: c.keySpan(key.Span().Or(c.span))})
			}
			return o
		},
		"assign": func(c *call) any {
			if c.subject().Scalar() {
				return refuseWrapper(c)
			}
			for _, from := range c.from(1) {
				for _, f := range c.fields(from) {
					c.set(c.subject(), f.Key, f.Value, f.Span().Or(c.span))
				}
			}
			return c.arg(0)
		},
		"freeze": func(c *call) any {
			c.freeze(c.arg(0))
			return c.arg(0)
		},
		"isFrozen":       func(c *call) any { return c.arg(0).Scalar() || c.isFrozen(c.arg(0)) },
		"create":         createObject,
		"getPrototypeOf": func(c *call) any { return c.prototypeOf(c.subject()) },
		"hasOwn":         func(c *call) any { return c.hasOwn(c.subject(), c.str(1)) },
		"is": func(c *call) any {
			a := c.arg(0)
			b := c.arg(1)
			return sameValue(a, b) && (a.Num() != 0 || math.Signbit(a.Num()) == math.Signbit(b.Num()))
		},
		"groupBy": func(c *call) any {
			groups := c.bareObject(&value.Object{})
			c.group(func(key value.Value) value.Value { return groups.Get(c.text(key)) },
				func(key, list value.Value) { groups.Set(c.text(key), list) })
			return groups
		},
	}, "defineProperty", "defineProperties", "getOwnPropertyDescriptor", "getOwnPropertyDescriptors", "getOwnPropertySymbols",
		"isExtensible", "isSealed", "preventExtensions", "seal", "setPrototypeOf")
	convert := func(c *call) any {
		switch {
		case c.arg(0).Nullish():
			return &value.Object{}
		case c.arg(0).Scalar():
			return refuseWrapper(c)
		}
		return c.arg(0)
	}
	isObject := func(v value.Value) bool { return !v.Scalar() && !in.isBare(v) }
	return in.constructorFor(in.families.object, builtin{statics: statics, call: convert, new: convert, is: isObject})
}

// ownNames is Object.getOwnPropertyNames.
func ownNames(c *call) any {
	v := c.subject()
	x := c.extraOf(v)
	hasOtherMembers := x != nil && len(x.hidden.Fields())+len(x.assigned.Fields()) > 0
	if v.Kind() == value.KindOther || hasOtherMembers || c.prototypeOwner(v) != nil {
		panic(c.lacks(c.span, "listing the members of %s that are not enumerable", describe(v)))
	}
	if is[*value.Array](v) || is[string](v) {
		return append(c.keys(v), value.String("length"))
	}
	return c.keys(v)
}

// group is groupBy over a table that find and add give access to.
func (c *call) group(find func(key value.Value) value.Value, add func(key, list value.Value)) {
	keyOf := c.callback(1)
	for i, item := range c.iterate(c.arg(0), c.span) {
		key := c.invoke(keyOf, item, c.computed(float64(i), c.span))
		if list, ok := find(key).Data.(*value.Array); ok {
			list.Items = append(list.Items, item)
		} else {
			add(key, c.computed(value.List(item).Data, c.span))
		}
	}
}

// structuredClone copies v. copies holds what is copied already: two references to one value stay that.
func (in *Interp) structuredClone(v value.Value, copies map[any]any) value.Value {
	if v.Scalar() {
		return v
	}
	if known, ok := copies[v.Data]; ok {
		return value.Value{Data: known, Origin: v.Origin.Bare()}
	}
	in.descend()
	defer in.ascend()
	switch d := v.Data.(type) {
	case *value.Object:
		if in.isInstance(v, in.errorClass("Error")) {
			panic(in.lacks(in.at, "cloning an error"))
		}
		o := &value.Object{}
		copies[d] = o
		for _, f := range in.fields(v) {
			f.Value = in.structuredClone(f.Value, copies)
			o.Put(f)
		}
	case *value.Array:
		a := &value.Array{Items: slices.Clone(d.Items)}
		copies[d] = a
		in.spend(len(a.Items))
		for i := range a.Items {
			if !isHole(a.Items[i]) {
				a.Items[i] = in.structuredClone(element(v, i), copies)
			}
		}
	case *collection:
		m := newCollection(d.kind)
		copies[d] = m
		in.spend(2 * len(d.entries))
		for _, e := range d.entries {
			if !e.deleted {
				m.put(in.structuredClone(e.key, copies), in.structuredClone(e.value, copies))
			}
		}
	case *entity.Date:
		copies[d] = new(*d)
	case *regexpValue:
		copies[d] = in.newRegexp(d.source, d.flags, in.at)
	default:
		if Callable(v) {
			panic(in.raise("Error", in.at, "%s cannot be cloned", describe(v)))
		}
		return v // a reference to a resource stays one
	}
	return value.Value{Data: copies[v.Data], Origin: v.Origin.Bare()}
}
