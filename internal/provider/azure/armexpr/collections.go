package armexpr

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func null() value.Value { return value.Value{Data: value.Null{}} }

func collectionFunctions() map[string]function {
	return map[string]function{
		"createarray": {0, many, func(c *call) value.Value { return value.List(c.args...) }},
		"array": {1, 1, func(c *call) value.Value {
			if c.args[0].Kind() == value.KindArray {
				return c.args[0]
			}
			return value.List(c.args...)
		}},
		"length": {1, 1, func(c *call) value.Value { return value.Number(c.length()) }},
		"empty":  {1, 1, func(c *call) value.Value { return value.Bool(c.length() == 0) }},
		"first":  {1, 1, func(c *call) value.Value { return only(c.slice(0, 1)) }},
		"last":   {1, 1, func(c *call) value.Value { return only(c.slice(int64(c.length())-1, many)) }},
		"take":   {2, 2, func(c *call) value.Value { return c.slice(0, c.int(1)) }},
		"skip":   {2, 2, func(c *call) value.Value { return c.slice(c.int(1), many) }},
		"flatten": {1, 1, func(c *call) value.Value {
			c.spread()
			return c.concatArrays()
		}},
		"shallowmerge": {1, 1, func(c *call) value.Value {
			c.spread()
			return c.mergeObjects(false)
		}},
		"objectkeys": {1, 1, func(c *call) value.Value {
			return c.eachField(func(f value.Field) value.Value { return value.String(f.Key) })
		}},
		"items": {1, 1, func(c *call) value.Value {
			return c.eachField(func(f value.Field) value.Value {
				return value.Record(value.F("key", value.String(f.Key)), value.F("value", f.Value))
			})
		}},
		"tryget": {2, many, func(c *call) value.Value {
			v := c.args[0]
			for _, key := range c.args[1:] {
				v = c.top(element(v, key))
				if !v.Defined() {
					return null()
				}
			}
			return v
		}},
		"distinct":     {1, 1, func(c *call) value.Value { return distinct(c.items(0)) }},
		"indexfromend": {2, 2, fromEnd}, "tryindexfromend": {2, 2, fromEnd},
		"concat": {1, many, concat}, "createobject": {0, many, createObject}, "contains": {2, 2, contains},
		"indexof": {2, 2, indexOf}, "lastindexof": {2, 2, indexOf}, "range": {2, 2, integers},
		"union": {1, many, union}, "intersection": {1, many, intersection},
	}
}

// spread makes the elements of the first argument the arguments.
func (c *call) spread() {
	c.args = slices.Clone(c.items(0))
	for i := range c.args {
		c.args[i] = c.top(c.args[i])
	}
}

func fromEnd(c *call) value.Value {
	items := c.args[0].Items()
	if n := c.int(1); n >= 1 && n <= int64(len(items)) {
		return items[int64(len(items))-n]
	} else if c.name == "tryindexfromend" {
		return null()
	}
	return c.fail("the array has no such element")
}

func (c *call) length() int {
	v := c.args[0]
	if v.Container() || v.Nullish() {
		return len(v.Items()) + len(v.Fields())
	}
	return utf8.RuneCountInString(c.str(0))
}

// slice returns part of the first argument, an array or a string.
func (c *call) slice(from, to int64) value.Value {
	n := int64(c.length())
	from = min(max(from, 0), n)
	to = min(max(to, 0), n)
	if c.args[0].Kind() == value.KindArray {
		return value.List(c.args[0].Items()[from:to]...)
	}
	if text := c.str(0); c.err == nil {
		return value.String(string([]rune(text)[from:to]))
	}
	return value.Value{}
}

func only(v value.Value) value.Value {
	switch {
	case v.Kind() != value.KindArray:
		return v
	case v.Empty():
		return null()
	}
	return v.Items()[0]
}

func (c *call) eachField(convert func(value.Field) value.Value) value.Value {
	fields := slices.Clone(c.typed(0, value.KindObject).Fields())
	slices.SortFunc(fields, func(a, b value.Field) int { return value.Collate(a.Key, b.Key) })
	var out []value.Value
	for _, f := range fields {
		out = append(out, convert(f))
	}
	return value.List(out...)
}

func (c *call) concatArrays() value.Value {
	var all []value.Value
	for i := range c.args {
		all = append(all, c.items(i)...)
		if len(all) > maxSize {
			return c.tooLarge()
		}
	}
	return value.List(all...)
}

func concat(c *call) value.Value {
	if c.args[0].Kind() == value.KindArray {
		return c.concatArrays()
	}
	var b strings.Builder
	for i, arg := range c.args {
		if arg.Container() {
			return c.fail("argument %d must be text or a number, not of type %s", i+1, arg.Kind())
		}
		b.WriteString(display(arg))
		if b.Len() > maxSize {
			return c.tooLarge()
		}
	}
	return value.String(b.String())
}

func createObject(c *call) value.Value {
	if len(c.args)%2 != 0 {
		return c.fail("expected pairs of a key and a value")
	}
	out := value.Record()
	for i := 0; i < len(c.args); i += 2 {
		c.args[i] = c.top(c.args[i])
		out.Object().Set(c.str(i), c.args[i+1])
	}
	return out
}

func has(items []value.Value, v value.Value) bool {
	return slices.ContainsFunc(items, func(item value.Value) bool { return value.Equal(item, v) })
}

func contains(c *call) value.Value {
	in := c.args[0]
	v := c.args[1]
	switch in.Kind() {
	case value.KindArray:
		c.wholeArgs()
		return value.Bool(has(c.args[0].Items(), c.args[1]))
	case value.KindObject:
		return value.Bool(Get(in, c.str(1)).Defined())
	default:
		return value.Bool(strings.Contains(c.str(0), display(v)))
	}
}

func indexOf(c *call) value.Value {
	last := c.name == "lastindexof"
	found := -1
	if c.args[0].Kind() == value.KindArray {
		for i, item := range c.args[0].Items() {
			searching := last || found < 0
			if searching && value.Equal(item, c.args[1]) {
				found = i
			}
		}
		return value.Number(found)
	}
	text := strings.ToLower(c.str(0))
	search := strings.Index
	if last {
		search = strings.LastIndex
	}
	found = search(text, strings.ToLower(c.str(1)))
	if found > 0 {
		found = utf8.RuneCountInString(text[:found])
	}
	return value.Number(found)
}

func integers(c *call) value.Value {
	const most = 10000 // ARM's limit
	start := c.int(0)
	count := c.int(1)
	if count < 0 || count > most {
		return c.fail("the count must be from 0 to %d", most)
	}
	out := make([]value.Value, count)
	for i := range out {
		out[i] = number(start + int64(i))
	}
	return value.List(out...)
}

func distinct(items []value.Value) value.Value {
	var out []value.Value
	seen := map[string]bool{}
	for _, item := range items {
		key := item.Canonical()
		if !seen[key] {
			seen[key] = true
			out = append(out, item)
		}
	}
	return value.List(out...)
}

func union(c *call) value.Value {
	if c.args[0].Kind() == value.KindArray {
		c.wholeArgs()
		return distinct(c.concatArrays().Items())
	}
	return c.mergeObjects(true)
}

func (c *call) mergeObjects(deep bool) value.Value {
	out := value.Record()
	for i, arg := range c.args {
		if !arg.Nullish() {
			out = merged(out, c.typed(i, value.KindObject), deep)
		}
	}
	return out
}

func merged(under, over value.Value, deep bool) value.Value {
	out := under.Without()
	for _, f := range over.Fields() {
		key := Key(out, f.Key)
		old := out.Get(key)
		if !deep || !old.Defined() {
			out.Object().Set(key, f.Value)
			continue
		}
		out.Object().Set(key, postpone(func(ev *evaluation) (value.Value, error) {
			top, err := ev.force(f.Value)
			if top.Kind() != value.KindObject {
				return top, err
			}
			bottom, err := ev.force(old)
			if bottom.Kind() != value.KindObject {
				return top, err
			}
			return merged(bottom, top, deep), nil
		}))
	}
	return out
}

func intersection(c *call) value.Value {
	if c.args[0].Kind() == value.KindArray {
		common := distinct(c.items(0)).Items()
		for i := range c.args {
			common = slices.DeleteFunc(common, func(v value.Value) bool { return !has(c.items(i), v) })
		}
		return value.List(common...)
	}
	common := slices.Clone(c.args[0].Fields())
	for i := range c.args {
		other := c.typed(i, value.KindObject)
		common = slices.DeleteFunc(common, func(f value.Field) bool { return !value.Equal(Get(other, f.Key), f.Value) })
	}
	return value.Record(common...)
}
