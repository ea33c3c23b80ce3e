package plan

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// SchemaList pairs elements as the list's schema says: by its key fields, in
// any order if it is unordered, and otherwise by position. A key field at its
// default is left out of the key, so that port 80 over TCP is [#80].
func SchemaList(n Node) ListRule {
	t := n.Type
	if t == nil || len(t.Keys) == 0 {
		return ListRule{Ordered: t == nil || !t.Unordered}
	}
	return ListRule{Key: func(element value.Value) string {
		if len(t.Keys) == 1 {
			return element.Get(t.Keys[0]).Text()
		}
		var parts []string
		for _, key := range t.Keys {
			part := element.Get(key)
			field := t.Element().Field(key)
			isDefault := field != nil && value.Equal(field.Default, part)
			if part.Text() != "" && !isDefault {
				parts = append(parts, part.Text())
			}
		}
		return strings.Join(parts, "/")
	}}
}

func (n Node) element(key string, index int, declared, live value.Value) Node {
	step := value.Step{Key: key, Index: index, Element: true}
	return Node{Path: append(n.Path, step), Type: n.Type.Element(), Declared: declared, Live: live}
}

func (c *comparison) listRule(n Node) ListRule {
	if c.rules.List != nil {
		return c.rules.List(n)
	}
	return SchemaList(n)
}

func (c *comparison) list(n Node) {
	rule := c.listRule(n)
	declared := n.Declared.Items()
	live := n.Live.Items()
	// Keys that are missing or repeat leave only position, which serves while the lengths agree.
	pairsByContent := rule.Key == nil || len(declared) != len(live)
	switch {
	case c.keyed(n, rule):
	case !rule.Ordered && pairsByContent:
		c.unordered(n)
	case len(declared) != len(live):
		c.report(n, Changed)
	default:
		for i := range declared {
			c.node(n.element("", i, declared[i], live[i]))
		}
	}
}

// elements judges each element of a list that is only live.
func (c *comparison) elements(n Node) {
	if !c.keyed(n, c.listRule(n)) {
		for i, item := range n.Live.Items() {
			c.liveOnly(n.element("", i, value.Value{}, item))
		}
	}
}

// keysOf returns the key of each element and the position of each key, if all are distinct.
func keysOf(items []value.Value, key func(value.Value) string) (keys []string, at map[string]int, ok bool) {
	keys = make([]string, len(items))
	at = make(map[string]int, len(items))
	for i, item := range items {
		keys[i] = key(item)
		if _, repeated := at[keys[i]]; repeated || keys[i] == "" {
			return nil, nil, false
		}
		at[keys[i]] = i
	}
	return keys, at, true
}

// keyed compares a list element by element, and reports whether its elements have keys to do that by.
func (c *comparison) keyed(n Node, rule ListRule) bool {
	if rule.Key == nil {
		return false
	}
	declared := n.Declared.Items()
	live := n.Live.Items()
	declaredKeys, declaredAt, ok := keysOf(declared, rule.Key)
	liveKeys, liveAt, liveOK := keysOf(live, rule.Key)
	if !ok || !liveOK {
		return false
	}
	for i, key := range declaredKeys {
		var other value.Value
		if j, ok := liveAt[key]; ok {
			other = live[j]
		}
		c.node(n.element(key, i, declared[i], other))
	}
	tail := len(declared)
	for j, key := range liveKeys {
		if i, ok := declaredAt[key]; ok {
			tail = len(declared) - i - 1
			continue
		}
		reported := len(c.fields)
		c.liveOnly(n.element(key, -1, value.Value{}, live[j]))
		if rule.Ordered && len(c.fields) > reported {
			c.fields[reported].Tail = tail
			c.fields[reported].Ordered = true
		}
	}
	if rule.Ordered {
		// Elements that only one side has are reported above, and say nothing about order.
		ours := shared(declaredKeys, liveAt)
		theirs := shared(liveKeys, declaredAt)
		if !value.Equal(ours, theirs) {
			n.Declared = ours.From(n.Declared.Origin)
			n.Live = theirs
			f := c.report(n, Changed)
			f.Reordered = true
			f.Detail = "the order differs"
		}
	}
	return true
}

func shared(keys []string, other map[string]int) value.Value {
	var both []value.Value
	for _, key := range keys {
		if _, ok := other[key]; ok {
			both = append(both, value.String(key))
		}
	}
	return value.List(both...)
}

// unordered pairs elements that match. A sole pair left over is one changed
// element. Otherwise the list has changed, unless all that is left over is live
// and the lexicon lets it be.
func (c *comparison) unordered(n Node) {
	declared := n.Declared.Items()
	live := n.Live.Items()
	partner := c.pair(n)
	unmatched := 0
	for _, j := range partner {
		if j < 0 {
			unmatched++
		}
	}
	var spare []int
	for j := range live {
		if !slices.Contains(partner, j) {
			spare = append(spare, j)
		}
	}
	if unmatched == 1 && len(spare) == 1 {
		partner[slices.Index(partner, -1)] = spare[0]
		unmatched = 0
		spare = nil
	}
	matters := func(j int) bool {
		return c.rules.LiveOnly == nil || c.rules.LiveOnly(n.element("", j, value.Value{}, live[j])) != Same
	}
	if unmatched > 0 || slices.ContainsFunc(spare, matters) {
		c.report(n, Changed)
		return
	}
	for i, j := range partner {
		c.node(n.element("", i, declared[i], live[j]))
	}
}

// Pair gives each declared element of a list without keys the position of the live one that it matches, or -1.
func (r Rules) Pair(n Node) []int { return (&comparison{rules: r}).pair(n) }

// pair gives each declared element a live one that it matches, or -1. A sparse
// element may match several, so an earlier choice is given up when another needs it.
func (c *comparison) pair(n Node) []int {
	declared := n.Declared.Items()
	live := n.Live.Items()
	partner := slices.Repeat([]int{-1}, len(declared))
	taker := slices.Repeat([]int{-1}, len(live))
	var place func(i int, tried []bool) bool
	place = func(i int, tried []bool) bool {
		for k := range live {
			j := (i + k) % len(live) // most lists keep their order, so the same position is tried first
			if tried[j] || !c.matches(n.element("", i, declared[i], live[j])) {
				continue
			}
			tried[j] = true
			if taker[j] < 0 || place(taker[j], tried) {
				partner[i] = j
				taker[j] = i
				return true
			}
		}
		return false
	}
	for i := range declared {
		place(i, make([]bool, len(live)))
	}
	return partner
}

// NamePath returns a positional path through body with its keyed elements named as [Rules.Compare] names them.
func (r Rules) NamePath(body value.Value, t *schema.Type, path value.Path) value.Path {
	c := comparison{rules: r}
	n := Node{Type: t, Declared: body}
	for _, step := range path {
		n.Type = n.Type.For(n.Declared)
		n.Live = n.Declared // a list's rule may look at both sides
		if !step.Element {
			n = n.child(step.Key, n.Declared.Get(step.Key), value.Value{})
			continue
		}
		key := ""
		items := n.Declared.Items()
		if rule := c.listRule(n); rule.Key != nil {
			if keys, _, ok := keysOf(items, rule.Key); ok {
				key = keys[step.Index]
			}
		}
		n = n.element(key, step.Index, items[step.Index], value.Value{})
	}
	return n.Path
}
