package eval

import (
	"iter"
	"math"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (in *Interp) arrayGlobal() *builtin {
	construct := func(c *call) any {
		if len(c.args) != 1 || !is[float64](c.arg(0)) {
			return slices.Clone(c.args)
		}
		a := &value.Array{}
		c.resize(a, c.length(c.arg(0)))
		return a
	}
	statics := table(map[string]func(*call) any{
		"isArray": func(c *call) any { return is[*value.Array](c.arg(0)) },
		"of":      func(c *call) any { return slices.Clone(c.args) },
		"from":    arrayFrom,
	})
	statics.Set("prototype", prototype(in.methods.array))
	return &builtin{name: "Array", call: construct, new: construct, statics: statics, is: is[*value.Array]}
}

func arrayFrom(c *call) any {
	var items []value.Value
	if like := c.arg(0); like.Object() != nil {
		size := max(0, c.integer(like.Get("length")))
		c.reserveItems(size, size)
		items = make([]value.Value, size)
		for i := 0; i < size && len(like.Fields()) > 1; i++ {
			items[i] = c.index(like, value.Number(i), c.span)
		}
	} else {
		items = c.iterate(like, c.span)
	}
	for i := 0; i < len(items) && c.arg(1).Defined(); i++ {
		items[i] = c.invoke(c.arg(1), items[i], c.computed(float64(i), c.span))
	}
	return items
}

func (c *call) items() []value.Value { return c.iterate(c.this, c.span) }

// mutable returns the receiver of a method that changes it.
func (c *call) mutable() *value.Array {
	a := c.this.Data.(*value.Array)
	c.checkWritable(a.Frozen, c.span)
	return a
}

// visit yields each index with the callback's result for its element.
func (c *call) visit(backward bool) iter.Seq2[int, value.Value] {
	if !Callable(c.arg(0)) {
		panic(c.typeError(c.span, "%s is not a function", describe(c.arg(0))))
	}
	return func(yield func(int, value.Value) bool) {
		size := len(c.this.Items())
		for n := range size {
			i := n
			if backward {
				i = size - 1 - n
			}
			args := []value.Value{element(c.this, i), c.computed(float64(i), c.span), c.this}
			if i < len(c.this.Items()) && !yield(i, c.apply(c.arg(0), c.arg(1), args, c.span)) {
				return
			}
		}
	}
}

// search returns the first index at which the callback's truth is wanted, or -1.
func (c *call) search(backward, wanted bool) int {
	for i, result := range c.visit(backward) {
		if truthy(result) == wanted {
			return i
		}
	}
	return -1
}

func (c *call) mapped() []value.Value {
	items := make([]value.Value, 0, len(c.this.Items()))
	for _, result := range c.visit(false) {
		items = append(items, result)
	}
	return items
}

func (c *call) reduce(backward bool) any {
	size := len(c.this.Items())
	total := c.arg(1)
	started := len(c.args) > 1
	mark := len(c.held)
	for n := range size {
		i := n
		if backward {
			i = size - 1 - n
		}
		if !started {
			total = element(c.this, i)
			started = true
		} else if i < len(c.this.Items()) {
			total = c.invoke(c.arg(0), total, element(c.this, i), c.computed(float64(i), c.span), c.this)
			c.hold(mark, total) // the earlier totals are garbage
		}
	}
	if !started {
		panic(c.typeError(c.span, "reduce of an empty array with no initial value"))
	}
	return total
}

func (c *call) flatten(into, items []value.Value, depth int) []value.Value {
	c.descend()
	for _, item := range items {
		if depth > 0 && item.Kind() == value.KindArray {
			into = c.flatten(into, c.iterate(item, c.span), depth-1)
		} else {
			c.reserveItems(len(into), 1)
			into = append(into, item)
		}
	}
	c.ascend()
	return into
}

func (c *call) sorted() []value.Value {
	items := c.items()
	slices.SortStableFunc(items, func(a, b value.Value) int {
		c.spend(1)
		switch {
		case !a.Defined() && !b.Defined():
			return 0
		case !a.Defined():
			return 1
		case !b.Defined():
			return -1
		case !c.arg(0).Defined():
			c.spend(len(a.Str()) / bytesPerStep)
			return compareText(c.text(a), c.text(b))
		}
		return int(sign(c.number(c.invoke(c.arg(0), a, b)), 0))
	})
	return items
}

// spliced returns the receiver's elements after splice, and those that it took out.
func (c *call) spliced() (kept, taken []value.Value) {
	items := c.items()
	from := c.position(0, len(items), 0)
	to := len(items)
	if len(c.args) != 1 {
		to = min(to, from+max(0, c.int(1, 0)))
	}
	c.reserveItems(len(items)+len(c.from(2)), 0)
	return slices.Concat(items[:from], c.from(2), items[to:]), items[from:to]
}

func (c *call) indexOf(same func(a, b value.Value) bool) int {
	items := c.this.Items()
	for i := c.position(1, len(items), 0); i < len(items); i++ {
		c.spend(1 + len(c.arg(0).Str())/bytesPerStep)
		if same(items[i], c.arg(0)) {
			return i
		}
	}
	return -1
}

func (c *call) relativeIndex(size int) int {
	i := c.int(0, 0)
	if i < 0 {
		i += size
	}
	return i
}

func (c *call) numbered(item func(i, v value.Value) value.Value) []value.Value {
	items := c.items()
	for i := range items {
		items[i] = item(c.computed(float64(i), c.span), items[i])
	}
	return items
}

func reversed(items []value.Value) []value.Value {
	slices.Reverse(items)
	return items
}

func arrayMethods() map[string]func(*call) any {
	return map[string]func(*call) any{
		"map": func(c *call) any { return c.mapped() },
		"forEach": func(c *call) any {
			c.mapped()
			return nil
		},
		"flatMap": func(c *call) any { return c.flatten(nil, c.mapped(), 1) },
		"flat":    func(c *call) any { return c.flatten(nil, c.items(), c.int(0, 1)) },
		"concat":  func(c *call) any { return c.flatten(c.items(), c.args, 1) },
		"filter": func(c *call) any {
			var kept []value.Value
			for i, result := range c.visit(false) {
				if truthy(result) {
					kept = append(kept, element(c.this, i))
				}
			}
			return kept
		},
		"find":          func(c *call) any { return element(c.this, c.search(false, true)) },
		"findLast":      func(c *call) any { return element(c.this, c.search(true, true)) },
		"findIndex":     func(c *call) any { return c.search(false, true) },
		"findLastIndex": func(c *call) any { return c.search(true, true) },
		"some":          func(c *call) any { return c.search(false, true) >= 0 },
		"every":         func(c *call) any { return c.search(false, false) < 0 },
		"reduce":        func(c *call) any { return c.reduce(false) },
		"reduceRight":   func(c *call) any { return c.reduce(true) },
		"includes":      func(c *call) any { return c.indexOf(sameValue) >= 0 },
		"indexOf":       func(c *call) any { return c.indexOf(strictEqual) },
		"lastIndexOf": func(c *call) any {
			items := c.items()
			i := c.int(1, math.MaxInt32)
			if i < 0 {
				i += len(items)
			}
			for i = min(i, len(items)-1); i >= 0 && !strictEqual(items[i], c.arg(0)); {
				i--
			}
			return max(i, -1)
		},
		"at": func(c *call) any { return element(c.this, c.relativeIndex(len(c.this.Items()))) },
		"join": func(c *call) any {
			if !c.arg(0).Defined() {
				return c.joinItems(c.this, value.String(","), c.span)
			}
			return c.joinItems(c.this, c.part(c.arg(0)), c.span)
		},
		"slice": func(c *call) any {
			var items []value.Value
			size := len(c.this.Items())
			for i, end := c.position(0, size, 0), c.position(1, size, size); i < end; i++ {
				items = append(items, element(c.this, i))
			}
			return items
		},
		"keys":   func(c *call) any { return c.numbered(func(i, _ value.Value) value.Value { return i }) },
		"values": func(c *call) any { return c.items() },
		"entries": func(c *call) any {
			return c.numbered(func(i, v value.Value) value.Value { return value.List(i, v) })
		},
		"toSorted":   func(c *call) any { return c.sorted() },
		"toReversed": func(c *call) any { return reversed(c.items()) },
		"toSpliced": func(c *call) any {
			kept, _ := c.spliced()
			return kept
		},
		"with": func(c *call) any {
			items := c.items()
			i := c.relativeIndex(len(items))
			if i < 0 || i >= len(items) {
				panic(c.raise("RangeError", c.span, "index is out of range"))
			}
			items[i] = c.arg(1)
			return items
		},

		"push": func(c *call) any {
			a := c.mutable()
			c.reserveItems(len(a.Items)+len(c.args), len(c.args))
			a.Items = append(a.Items, c.args...)
			return len(a.Items)
		},
		"unshift": func(c *call) any {
			a := c.mutable()
			c.reserveItems(len(a.Items)+len(c.args), len(a.Items)/4+len(c.args))
			a.Items = slices.Insert(a.Items, 0, c.args...)
			return len(a.Items)
		},
		"pop": func(c *call) any {
			a := c.mutable()
			last := element(c.this, len(a.Items)-1)
			a.Items = a.Items[:max(0, len(a.Items)-1)]
			return last
		},
		"shift": func(c *call) any {
			a := c.mutable()
			first := element(c.this, 0)
			a.Items = a.Items[min(1, len(a.Items)):]
			return first
		},
		"splice": func(c *call) any {
			kept, taken := c.spliced()
			c.mutable().Items = kept
			return taken
		},
		"sort": func(c *call) any {
			c.mutable().Items = c.sorted()
			return c.this
		},
		"reverse": func(c *call) any {
			c.mutable().Items = reversed(c.items())
			return c.this
		},
		"fill": func(c *call) any {
			size := len(c.this.Items())
			from := c.position(1, size, 0)
			to := c.position(2, size, size)
			c.spend(size)
			for a := c.mutable(); from < min(to, len(a.Items)); from++ {
				a.Items[from] = c.arg(0)
			}
			return c.this
		},
	}
}
