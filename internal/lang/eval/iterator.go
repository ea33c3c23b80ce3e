package eval

import (
	"iter"
	"math"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An iterator is what keys, values, entries and matchAll return. It can be read once.
type iterator struct {
	tag   string
	step  func() (value.Value, bool) // nil once it has ended
	holds []value.Value              // what step keeps alive, for the count of memory
}

func (*iterator) Describe() string { return "an iterator" }

func (it *iterator) next() (value.Value, bool) {
	if it.step == nil {
		return value.Value{}, false
	}
	v, ok := it.step()
	if !ok {
		it.step = nil
		return value.Value{}, false
	}
	return v, true
}

// counting returns an iterator over item(0), item(1) and so on, until item reports the end.
func (c *call) counting(tag string, item func(i int) (value.Value, bool)) *iterator {
	i := -1
	return &iterator{tag: tag, holds: append([]value.Value{c.this}, c.args...), step: func() (value.Value, bool) {
		c.spend(1)
		i++
		// Helpers wrap one another without limit, and each level is a call in Go.
		c.descend()
		v, ok := item(i)
		c.ascend()
		return v, ok
	}}
}

// iterate returns a copy of the elements of anything iterable.
func (in *Interp) iterate(v value.Value, at source.Span) []value.Value {
	items := make([]value.Value, 0, len(v.Items()))
	return slices.AppendSeq(items, in.stream(v, at))
}

func iterable(v value.Value) bool {
	switch v.Data.(type) {
	case *value.Array, string, *collection, *iterator, *buffer, *query:
		return true
	}
	return false
}

// stream yields the elements of v, those added on the way included.
func (in *Interp) stream(v value.Value, at source.Span) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		switch d := v.Data.(type) {
		case *value.Array:
			for i := 0; i < len(d.Items) && yield(element(v, i)); i++ {
				in.spend(1)
			}
		case string:
			in.reserveItems(len(d), len(d))
			each := in.computed(nil, at, v).Origin
			for _, r := range d {
				if !yield(value.String(string(r)).From(each)) {
					return
				}
			}
		case *collection:
			if d.weak() {
				panic(in.typeError(at, "%s is not iterable", describe(v)))
			}
			for i := 0; i < len(d.entries); i++ {
				in.spend(1)
				if e := d.entries[i]; !e.deleted && !yield(d.item(e, v.Origin)) {
					return
				}
			}
		case *iterator:
			for count := 0; ; count++ {
				in.reserveItems(count, 1)
				if item, ok := d.next(); !ok || !yield(item) {
					return
				}
			}
		case *buffer:
			in.reserveItems(len(d.bytes), len(d.bytes))
			each := in.computed(nil, at, v).Origin
			for i := 0; i < len(d.bytes) && yield(value.Number(int(d.bytes[i])).From(each)); {
				i++
			}
		case *query:
			for i := 0; i < len(d.pairs) && yield(d.pairs[i].entry(v.Origin)); i++ {
				in.spend(1)
			}
		default:
			panic(in.typeError(at, "%s is not iterable", describe(v)))
		}
	}
}

func (c *call) iterator() *iterator { return c.this.Data.(*iterator) }

// numberedCallback returns the first argument as a function that also passes a running count.
func (c *call) numberedCallback() func(item value.Value) value.Value {
	callback := c.callback(0)
	count := -1
	return func(item value.Value) value.Value {
		count++
		return c.invoke(callback, item, c.computed(float64(count), c.span))
	}
}

// first returns the first of the receiver's items for which the callback's truth is wanted.
func (c *call) first(wanted bool) (value.Value, bool) {
	test := c.numberedCallback()
	for item := range c.stream(c.this, c.span) {
		if truthy(test(item)) == wanted {
			return item, true
		}
	}
	return value.Value{}, false
}

func (c *call) limit() int {
	n := math.Trunc(c.num(0))
	if math.IsNaN(n) || n < 0 {
		panic(c.raise("RangeError", c.span, "the count must not be negative"))
	}
	return int(min(n, math.MaxInt32))
}

const helperTag = "Iterator Helper"

func iteratorMethods() functions {
	return functions{
		"next": func(c *call) any {
			item, ok := c.iterator().next()
			return value.Record(value.F("value", item), value.F("done", c.result(!ok))).Data
		},
		"toArray": func(c *call) any { return c.iterate(c.this, c.span) },
		"forEach": func(c *call) any {
			visit := c.numberedCallback()
			for item := range c.stream(c.this, c.span) {
				visit(item)
			}
			return nil
		},
		"find": func(c *call) any {
			item, _ := c.first(true)
			return item
		},
		"some": func(c *call) any {
			_, found := c.first(true)
			return found
		},
		"every": func(c *call) any {
			_, found := c.first(false)
			return !found
		},
		"reduce": func(c *call) any {
			c.this = value.List(c.iterate(c.this, c.span)...)
			return c.reduce(false)
		},
		"map": func(c *call) any {
			convert := c.numberedCallback()
			return c.counting(helperTag, func(int) (value.Value, bool) {
				item, ok := c.iterator().next()
				if ok {
					item = convert(item)
				}
				return item, ok
			})
		},
		"filter": func(c *call) any {
			keeps := c.numberedCallback()
			return c.counting(helperTag, func(int) (value.Value, bool) {
				for {
					if item, ok := c.iterator().next(); !ok || truthy(keeps(item)) {
						return item, ok
					}
				}
			})
		},
		"flatMap": func(c *call) any {
			expand := c.numberedCallback()
			var waiting []value.Value
			return c.counting(helperTag, func(int) (value.Value, bool) {
				for len(waiting) == 0 {
					item, ok := c.iterator().next()
					if !ok {
						return item, false
					}
					inner := expand(item)
					if inner.Scalar() {
						panic(c.typeError(c.span, "flatMap of an iterator needs lists, not %s", describe(inner)))
					}
					waiting = c.iterate(inner, c.span)
				}
				item := waiting[0]
				waiting = waiting[1:]
				return item, true
			})
		},
		"take": func(c *call) any {
			limit := c.limit()
			return c.counting(helperTag, func(i int) (value.Value, bool) {
				if i >= limit {
					return value.Value{}, false
				}
				return c.iterator().next()
			})
		},
		"drop": func(c *call) any {
			toSkip := c.limit()
			return c.counting(helperTag, func(int) (value.Value, bool) {
				for ; toSkip > 0 && c.iterator().step != nil; toSkip-- {
					c.iterator().next()
				}
				return c.iterator().next()
			})
		},
	}
}
