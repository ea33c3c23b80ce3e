package deploy

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// body returns what to PUT: the declared body over the live one, without what
// left the source and what the service computes.
func (c *comparison) body(markers value.Value) value.Value {
	m := merger{c, map[string]plan.Kind{}}
	for _, f := range c.fields {
		m.kinds[f.Path.String()] = f.Kind
	}
	body := m.merge(plan.Node{Type: c.schema(), Declared: c.declared, Live: c.live})
	if markers.Empty() {
		return body
	}
	tags := value.Record(body.Get("tags").Fields()...)
	for _, f := range slices.Concat(c.records, markers.Fields()) {
		SetTag(tags, f)
	}
	body.Object().Set("tags", tags)
	return body
}

type merger struct {
	*comparison
	kinds map[string]plan.Kind // by path
}

func (m merger) merge(n plan.Node) value.Value {
	switch m.kinds[n.Path.String()] {
	case plan.Removed:
		return value.Value{}
	case plan.Accepted:
		n.Declared = value.Value{}
	}
	if m.keepsGenerated(n.Declared) {
		n.Declared = value.Value{}
	}
	top := n.Declared
	if top.Nullish() {
		if top = n.Live; top.Nullish() || isMask(top) || isComputed(n) {
			return value.Value{}
		}
	}
	switch top.Kind() {
	case value.KindObject:
		return m.object(n, top)
	case value.KindArray:
		return m.list(n)
	}
	return top
}

func (m merger) object(n plan.Node, top value.Value) value.Value {
	// What the service derived from the old choice does not go with a new one.
	replaced := func(key string) bool {
		return key != "" && n.Declared.Get(key).Defined() && m.kinds[n.Path.Key(key).String()] == plan.Changed
	}
	isSKU := n.Path.Last() == "sku"
	otherSKU := isSKU && replaced("name")
	otherVariant := n.Type != nil && replaced(n.Type.Discriminator)
	renewed := otherSKU || otherVariant
	t := n.Type.For(top)
	out := value.Record()
	add := func(key string, declared, live value.Value) {
		child := plan.Node{Path: n.Path.Key(key), Type: t.Child(key), Field: t.Field(key), Declared: declared, Live: live}
		if v := m.merge(child); v.Defined() {
			out.Object().Set(key, v)
		}
	}
	for _, f := range n.Declared.Fields() {
		add(f.Key, f.Value, armexpr.Get(n.Live, f.Key))
	}
	for _, f := range n.Live.Fields() {
		kind := m.kinds[n.Path.Key(f.Key).String()]
		kept := !renewed || kind == plan.Held || kind == plan.Accepted
		if kept && !armexpr.Get(n.Declared, f.Key).Defined() {
			add(f.Key, value.Value{}, f.Value)
		}
	}
	return out
}

func (m merger) list(n plan.Node) value.Value {
	declared := n.Declared.Items()
	live := n.Live.Items()
	var out []value.Value
	add := func(path value.Path, declared, live value.Value) {
		if v := m.merge(plan.Node{Path: path, Type: n.Type.Element(), Declared: declared, Live: live}); v.Defined() {
			out = append(out, v)
		}
	}
	declaredKeys := elementKeys(n.Declared)
	liveKeys := elementKeys(n.Live)
	if len(declaredKeys) == len(declared) && len(liveKeys) == len(live) {
		find := func(keys []string, key string) int {
			return slices.IndexFunc(keys, func(other string) bool { return strings.EqualFold(other, key) })
		}
		for i, key := range declaredKeys {
			add(n.Path.Keyed(key, i), declared[i], itemAt(live, find(liveKeys, key)))
		}
		for j, key := range liveKeys {
			if find(declaredKeys, key) < 0 {
				add(n.Path.Keyed(key, -1), value.Value{}, live[j])
			}
		}
		return value.List(out...)
	}
	if n.Declared.Nullish() {
		for j, item := range live {
			add(n.Path.Index(j), value.Value{}, item)
		}
	}
	for i, j := range m.partners(n) {
		add(n.Path.Index(i), declared[i], itemAt(live, j))
	}
	return value.List(out...)
}

func itemAt(items []value.Value, i int) value.Value {
	if i < 0 {
		return value.Value{}
	}
	return items[i]
}

// partners gives each declared element of a list without keys its live
// counterpart, or -1: one that matches, else the one that the comparison chose.
func (m merger) partners(n plan.Node) []int {
	partners := m.rules.Pair(n)
	spare := 0
	for i := range partners {
		for slices.Contains(partners, spare) {
			spare++
		}
		element := n.Path.Index(i).Positional()
		if partners[i] < 0 && spare < len(n.Live.Items()) && m.has(func(f plan.Field) bool { return value.Within(f.Path.Positional(), element) }) {
			partners[i] = spare
		}
	}
	return partners
}
