package eval

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// The methods that only read also work on what is merely like an array: it has a length and numbered members.

func (in *Interp) arrayGlobal() *builtin {
	construct := func(c *call) any {
		if len(c.args) != 1 || !is[float64](c.arg(0)) {
			return slices.Clone(c.args)
		}
		a := &value.Array{}
		c.resize(a, c.length(c.arg(0)))
		return a
	}
	return in.constructorFor(in.families.array, builtin{call: construct, new: construct, statics: table(functions{
		"isArray": func(c *call) any {
			isList := is[*value.Array](c.arg(0)) && !c.isArguments(c.arg(0))
			return isList || c.arg(0).Data == any(c.families.array.prototype)
		},
		"from": arrayFrom,
		"of": func(c *call) any {
			c.checkMakesArray()
			return slices.Clone(c.args)
		},
	}, "fromAsync")})
}

func (c *call) checkMakesArray() {
	if isConstructor(c.this) && c.this.Data != c.namedGlobal("Array").Data {
		panic(c.lacks(c.span, "making an array with another constructor"))
	}
}

func arrayFrom(c *call) any {
	c.checkMakesArray()
	if c.arg(1).Defined() {
		c.callback(1)
	}
	var items []value.Value
	add := func(item value.Value) {
		c.reserveItems(len(items), 1)
		if c.arg(1).Defined() {
			item = c.apply(c.arg(1), c.arg(2), []value.Value{item, c.computed(float64(len(items)), c.span)}, c.span)
		}
		items = append(items, item)
	}
	if iterable(c.subject()) {
		for item := range c.stream(c.arg(0), c.span) {
			add(item)
		}
		return items
	}
	like := c.on(c.arg(0))
	size := like.size()
	items = make([]value.Value, 0, size)
	for i := range size {
		item, _ := like.slot(i)
		add(item)
	}
	return items
}

func acceptList(c *call) bool {
	// JavaScript wraps a scalar in an object, which a callback would see as its last argument.
	callback, _ := c.arg(0).Data.(*closure)
	seesWrapper := is[string](c.this) && callback != nil && len(callback.Params) > 2
	if seesWrapper || is[bool](c.this) || is[float64](c.this) {
		panic(c.lacks(c.span, "an array's method on %s", describe(c.this)))
	}
	if x := c.extraOf(c.this); x != nil && x.assigned.Find("constructor") >= 0 {
		panic(c.lacks(c.span, "an array with a constructor of its own"))
	}
	return !c.this.Nullish()
}

// on returns c with another receiver.
func (c *call) on(this value.Value) *call { return &call{c.Interp, this, c.args, c.span} }

// size returns the length of the receiver.
func (c *call) size() int {
	if a, ok := c.this.Data.(*value.Array); ok {
		return len(a.Items)
	}
	size := max(0, c.integer(c.get(c.this, "length", c.span)))
	c.reserveItems(size, 0)
	return size
}

// slot returns an element of the receiver, and whether it has one there.
func (c *call) slot(i int) (value.Value, bool) {
	c.spend(1)
	if a, ok := c.this.Data.(*value.Array); ok {
		return element(c.this, i), i >= 0 && i < len(a.Items) && !isHole(a.Items[i])
	}
	key := strconv.Itoa(i)
	present := c.hasOwn(c.this, key)
	if !present && !c.this.Scalar() {
		present = c.has(c.this, key, c.span)
	}
	if !present {
		return value.Value{}, false
	}
	return c.get(c.this, key, c.span), true
}

// slots returns a copy of a stretch of the receiver, with its holes.
func (c *call) slots(from, to int) []value.Value {
	items := make([]value.Value, 0, max(0, to-from))
	for i := from; i < to; i++ {
		item, present := c.slot(i)
		if !present {
			item = hole
		}
		items = append(items, item)
	}
	return items
}

// values returns a copy of the receiver's elements, with undefined for each hole.
func (c *call) values() []value.Value { return filled(c.slots(0, c.size())) }

func filled(items []value.Value) []value.Value {
	for i := range items {
		if isHole(items[i]) {
			items[i] = value.Value{}
		}
	}
	return items
}

// mutable returns the receiver of a method that changes it.
func (c *call) mutable() *value.Array {
	a, ok := c.this.Data.(*value.Array)
	if !ok {
		panic(c.lacks(c.span, "changing %s with an array's method", describe(c.this)))
	}
	c.checkWritable(c.this, c.span)
	return a
}

// A walk says how a method goes through its receiver.
type walk struct{ backward, withHoles bool }

// elements yields the first size elements of the receiver, each as it is when its turn comes.
func (c *call) elements(size int, how walk) iter.Seq2[int, value.Value] {
	return func(yield func(int, value.Value) bool) {
		for n := range size {
			i := n
			if how.backward {
				i = size - 1 - n
			}
			item, present := c.slot(i)
			skipped := !present && !how.withHoles
			if !skipped && !yield(i, item) {
				return
			}
		}
	}
}

// visit calls the callback for each element, and passes on its result until each returns false.
func (c *call) visit(size int, how walk, each func(i int, item, result value.Value) bool) {
	callback := c.callback(0)
	for i, item := range c.elements(size, how) {
		args := []value.Value{item, c.computed(float64(i), c.span), c.this}
		if !each(i, item, c.apply(callback, c.arg(1), args, c.span)) {
			return
		}
	}
}

// search returns the first element at which the callback's truth is wanted, and its index or -1.
func (c *call) search(how walk, wanted bool) (at int, found value.Value) {
	at = -1
	c.visit(c.size(), how, func(i int, item, result value.Value) bool {
		if c.holds(result) == wanted {
			at = i
			found = item
		}
		return at < 0
	})
	return at, found
}

func (c *call) mapped() []value.Value {
	items := slices.Repeat([]value.Value{hole}, c.size())
	c.visit(len(items), walk{}, func(i int, _, result value.Value) bool {
		items[i] = result
		return true
	})
	return items
}

func (c *call) reduce(backward bool) any {
	size := c.size()
	callback := c.callback(0)
	total := c.arg(1)
	started := len(c.args) > 1
	mark := len(c.held)
	for i, item := range c.elements(size, walk{backward: backward}) {
		if started {
			item = c.invoke(callback, total, item, c.computed(float64(i), c.span), c.this)
		}
		total = item
		started = true
		c.hold(mark, total) // the earlier totals are garbage
	}
	if !started {
		panic(c.typeError(c.span, "reduce of an empty array with no initial value"))
	}
	return total
}

func (c *call) flatten(into, items []value.Value, depth int) []value.Value {
	c.descend()
	for _, item := range items {
		switch {
		case isHole(item):
		case depth > 0 && item.Kind() == value.KindArray:
			into = c.flatten(into, c.on(item).slots(0, len(item.Items())), depth-1)
		default:
			c.reserveItems(len(into), 1)
			into = append(into, item)
		}
	}
	c.ascend()
	return into
}

func concat(c *call) any {
	var items []value.Value
	for _, part := range append([]value.Value{c.this}, c.args...) {
		c.reserveItems(len(items)+len(part.Items()), 1)
		if part.Kind() == value.KindArray {
			items = append(items, c.on(part).slots(0, len(part.Items()))...)
		} else {
			items = append(items, part)
		}
	}
	return items
}

// sorted returns the receiver's elements in order, then undefined, then its holes.
func (c *call) sorted() []value.Value {
	if c.arg(0).Defined() {
		c.callback(0)
	}
	rank := func(v value.Value) int {
		switch {
		case isHole(v):
			return 2
		case !v.Defined():
			return 1
		}
		return 0
	}
	items := c.slots(0, c.size())
	slices.SortStableFunc(items, func(a, b value.Value) int {
		c.spend(1)
		switch {
		case !a.Defined() || !b.Defined():
			return rank(a) - rank(b)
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
	size := c.size()
	from := c.position(0, size, 0)
	to := size
	if len(c.args) != 1 {
		to = min(to, from+max(0, c.int(1, 0)))
	}
	c.reserveItems(size+len(c.from(2)), 0)
	return slices.Concat(c.slots(0, from), c.from(2), c.slots(to, size)), c.slots(from, to)
}

func (c *call) indexOf(same func(a, b value.Value) bool, withHoles bool) int {
	size := c.size()
	if size == 0 {
		return -1
	}
	for i := c.position(1, size, 0); i < size; i++ {
		c.spend(len(c.arg(0).Str()) / bytesPerStep)
		item, present := c.slot(i)
		counts := present || withHoles
		if counts && same(item, c.arg(0)) {
			return i
		}
	}
	return -1
}

func lastIndexOf(c *call) any {
	size := c.size()
	from := math.MaxInt32
	if len(c.args) > 1 && size > 0 {
		from = c.integer(c.arg(1))
	}
	if from < 0 {
		from += size
	}
	for i, item := range c.elements(min(from+1, size), walk{backward: true}) {
		c.spend(len(c.arg(0).Str()) / bytesPerStep)
		if strictEqual(item, c.arg(0)) {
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

func joinList(c *call) any {
	list := c.this
	if !is[*value.Array](list) {
		list = value.List(c.values()...).From(list.Origin.Bare())
	}
	if !c.arg(0).Defined() {
		return c.joinItems(list, value.String(","), c.span)
	}
	return c.joinItems(list, c.part(c.arg(0)), c.span)
}

func arrayIterator(item func(index, v value.Value) value.Value) func(*call) any {
	return func(c *call) any {
		return c.counting("Array Iterator", func(i int) (value.Value, bool) {
			v, _ := c.slot(i)
			return item(c.computed(float64(i), c.span), v), i < c.size()
		})
	}
}

func reversed(items []value.Value) []value.Value {
	slices.Reverse(items)
	return items
}

func arrayMethods() functions {
	methods := readingMethods()
	maps.Copy(methods, changingMethods())
	return methods
}

func readingMethods() functions {
	findItem := func(backward bool) func(*call) any {
		return func(c *call) any {
			_, item := c.search(walk{backward: backward, withHoles: true}, true)
			return item
		}
	}
	findIndex := func(c *call, how walk, wanted bool) int {
		at, _ := c.search(how, wanted)
		return at
	}
	return functions{
		"map": func(c *call) any { return c.mapped() },
		"forEach": func(c *call) any {
			c.visit(c.size(), walk{}, func(int, value.Value, value.Value) bool { return true })
			return nil
		},
		"flatMap": func(c *call) any { return c.flatten(nil, c.mapped(), 1) },
		"flat":    func(c *call) any { return c.flatten(nil, c.slots(0, c.size()), c.int(0, 1)) },
		"concat":  concat,
		"filter": func(c *call) any {
			var kept []value.Value
			c.visit(c.size(), walk{}, func(_ int, item, result value.Value) bool {
				if c.holds(result) {
					kept = append(kept, item)
				}
				return true
			})
			return kept
		},
		"find":          findItem(false),
		"findLast":      findItem(true),
		"findIndex":     func(c *call) any { return findIndex(c, walk{withHoles: true}, true) },
		"findLastIndex": func(c *call) any { return findIndex(c, walk{backward: true, withHoles: true}, true) },
		"some":          func(c *call) any { return findIndex(c, walk{}, true) >= 0 },
		"every":         func(c *call) any { return findIndex(c, walk{}, false) < 0 },
		"reduce":        func(c *call) any { return c.reduce(false) },
		"reduceRight":   func(c *call) any { return c.reduce(true) },
		"includes":      func(c *call) any { return c.indexOf(sameValue, true) >= 0 },
		"indexOf":       func(c *call) any { return c.indexOf(strictEqual, false) },
		"lastIndexOf":   lastIndexOf,
		"at": func(c *call) any {
			item, _ := c.slot(c.relativeIndex(c.size()))
			return item
		},
		"join": joinList,
		"toString": func(c *call) any {
			join := c.get(c.this, "join", c.span)
			if !Callable(join) {
				return "[object " + c.tagOf(c.this) + "]"
			}
			return c.apply(join, c.this, nil, c.span)
		},
		"slice": func(c *call) any {
			size := c.size()
			return c.slots(c.position(0, size, 0), c.position(1, size, size))
		},
		"keys":       arrayIterator(func(index, _ value.Value) value.Value { return index }),
		"values":     arrayIterator(func(_, v value.Value) value.Value { return v }),
		"entries":    arrayIterator(func(index, v value.Value) value.Value { return value.List(index, v) }),
		"toSorted":   func(c *call) any { return filled(c.sorted()) },
		"toReversed": func(c *call) any { return reversed(c.values()) },
		"toSpliced": func(c *call) any {
			kept, _ := c.spliced()
			return filled(kept)
		},
		"with": func(c *call) any {
			size := c.size()
			i := c.relativeIndex(size)
			if i < 0 || i >= size {
				panic(c.raise("RangeError", c.span, "index is out of range"))
			}
			return filled(slices.Concat(c.slots(0, i), []value.Value{c.arg(1)}, c.slots(i+1, size)))
		},
	}
}

func changingMethods() functions {
	return functions{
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
			a := c.mutable()
			kept, taken := c.spliced()
			a.Items = kept
			return taken
		},
		"sort": func(c *call) any {
			a := c.mutable()
			a.Items = c.sorted()
			return c.this
		},
		"reverse": func(c *call) any {
			a := c.mutable()
			a.Items = reversed(c.slots(0, c.size()))
			return c.this
		},
		"fill": func(c *call) any {
			a := c.mutable()
			size := len(a.Items)
			from := c.position(1, size, 0)
			to := c.position(2, size, size)
			c.spend(size)
			for ; from < min(to, len(a.Items)); from++ {
				a.Items[from] = c.arg(0)
			}
			return c.this
		},
		"copyWithin": func(c *call) any {
			a := c.mutable()
			size := len(a.Items)
			target := c.position(0, size, 0)
			copied := c.slots(c.position(1, size, 0), c.position(2, size, size))
			copy(a.Items[min(target, len(a.Items)):], copied)
			return c.this
		},
	}
}
