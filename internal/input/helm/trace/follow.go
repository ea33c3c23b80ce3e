package trace

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// follow returns the result of a function with the origin that its arguments give it.
// A function that has no rule here makes its result from all of them.
func (m *machine) follow(name string, arguments []datum, result any) datum {
	if len(arguments) == 0 {
		return datum{data: result}
	}
	first := arguments[0]
	last := arguments[len(arguments)-1]
	switch name {
	case "default":
		return firstGiven(result, append(slices.Clone(arguments[1:]), first))
	case "coalesce":
		return firstGiven(result, arguments)
	case "ternary":
		picked := arguments[1]
		if last.truth() {
			picked = first
		}
		return picked.with(nil, last.ownMark().All())
	case "required":
		return last
	case "index", "get":
		return m.descend(first, arguments[1:]).holding(result)
	case "dig":
		found := m.descend(last, arguments[:len(arguments)-2])
		if same(found.data, result) {
			return found
		}
		return arguments[len(arguments)-2].with(found.ownMark().All(), nil)
	case "hasKey":
		return datum{data: result, mark: blend(m.descend(first, arguments[1:]).ownMark())}
	case "empty", "not", "len":
		return datum{data: result, mark: blend(first.ownMark())}
	case "typeOf", "typeIs", "typeIsLike", "kindOf", "kindIs":
		return datum{data: result}
	case "deepCopy":
		return m.copied(first, result)

	case "dict":
		for pair := range slices.Chunk(arguments, 2) {
			if len(pair) == 2 {
				m.note(result, fmt.Sprint(pair[0].data), pair[1])
			}
		}
		return datum{data: result}
	case "set":
		m.note(result, fmt.Sprint(arguments[1].data), last)
		return first
	case "unset":
		return first
	case "pick", "omit":
		for _, key := range (datum{data: result}).keys() {
			m.note(result, key, m.entry(first, key))
		}
		return datum{data: result, mark: first.mark}

	case "list", "tuple":
		return datum{data: result, items: arguments}
	case "first", "last":
		if elements := first.elements(); name == "last" && len(elements) > 0 {
			return m.read(elements[len(elements)-1])
		} else if len(elements) > 0 {
			return m.read(elements[0])
		}
	case "append", "push":
		return drawn(result, append(first.elements(), last))
	case "prepend":
		return drawn(result, append([]datum{last}, first.elements()...))
	case "concat", "compact", "uniq", "without", "rest", "initial", "reverse", "slice", "sortAlpha", "toStrings", "values":
		var pool []datum
		for _, argument := range arguments {
			pool = append(pool, m.parts(argument)...)
		}
		return drawn(result, pool)
	case "keys":
		var pool []datum
		for _, table := range arguments {
			for _, key := range table.keys() {
				pool = append(pool, nameOf(key, m.entry(table, key)))
			}
		}
		return drawn(result, pool)
	case "pluck":
		var pool []datum
		for _, table := range arguments[1:] {
			pool = append(pool, m.descend(table, arguments[:1]))
		}
		return drawn(result, pool)

	case "toYaml", "toYamlPretty", "toJson", "toRawJson", "toPrettyJson":
		return m.serialized(first, result.(string))
	case "fromYaml", "fromYamlArray", "fromJson", "fromJsonArray":
		return m.deserialized(first.printed(), result)
	default:
		if text, ok := m.followText(name, arguments, result); ok {
			return text
		}
	}
	return m.computed(result, arguments)
}

// computed returns a result that is made from all of the arguments, in a way that is not followed further.
func (m *machine) computed(result any, arguments []datum) datum {
	marks := make([]*Mark, len(arguments))
	for i, argument := range arguments {
		marks[i] = m.deepMark(argument)
	}
	d := datum{data: result, mark: blend(marks...)}
	if text, _ := result.(string); d.isContainer() && len(d.mark.Deciders()) > 1 || strings.Contains(text, "\n") {
		d.mark = d.mark.blur()
	}
	return d
}

// holding returns d with other data, such as the "" that get gives for a missing key.
func (d datum) holding(data any) datum {
	if same(d.data, data) {
		return d
	}
	return datum{data: data, mark: d.ownMark(), at: d.at}
}

// firstGiven returns the first choice that is not empty, or else the last, as a stand-in for those before it.
func firstGiven(result any, choices []datum) datum {
	var unset []*Key
	for i, choice := range choices {
		if choice.truth() || i == len(choices)-1 {
			return choice.holding(result).with(unset, nil)
		}
		unset = union(unset, choice.ownMark().All())
	}
	return datum{data: result}
}

// descend looks up one index after another. An index that comes from the values chooses what it finds.
func (m *machine) descend(d datum, indexes []datum) datum {
	for _, index := range indexes {
		position := reflect.ValueOf(index.data)
		if elements := d.elements(); position.CanInt() && int(position.Int()) < len(elements) {
			d = elements[position.Int()]
		} else {
			d = m.entry(d, fmt.Sprint(index.data))
		}
		d = m.read(d).with(nil, index.ownMark().Deciders())
	}
	return d
}

// drawn returns a list whose elements are taken from a pool, in any order.
func drawn(result any, pool []datum) datum {
	list := datum{data: result}
	items := list.elements()
	for i, item := range items {
		found := slices.IndexFunc(pool, func(d datum) bool { return same(d.data, item.data) })
		if found < 0 {
			found = slices.IndexFunc(pool, func(d datum) bool { return !d.isContainer() && d.printed().text == item.data })
		}
		if found < 0 {
			items[i].mark = lost
			continue
		}
		items[i] = pool[found].holding(item.data)
		if found == 0 {
			pool = pool[1:]
		} else {
			pool = slices.Delete(pool, found, found+1)
		}
	}
	list.items = items
	return list
}

// copied returns a deep copy with the origins of its original.
func (m *machine) copied(original datum, data any) datum {
	duplicate := original
	duplicate.data = data
	for _, key := range original.keys() {
		entry, _ := lookUp(data, key)
		m.note(data, key, m.copied(m.entry(original, key), entry))
	}
	if original.isList() {
		duplicate.items = duplicate.elements()
		for i, element := range original.elements() {
			duplicate.items[i] = m.copied(element, reflect.ValueOf(data).Index(i).Interface())
		}
	}
	return duplicate
}

// prepareMerge looks at the maps of a merge, which changes the first in place. Its result is to be called afterwards.
func (m *machine) prepareMerge(maps []datum, overwrites bool) (merged func()) {
	before := make([]snapshot, len(maps))
	for i, table := range maps {
		before[i] = m.snapshot(table)
	}
	if overwrites {
		slices.Reverse(before)
	}
	return func() { m.noteMerged(maps[0].data, before) }
}

// A snapshot is a datum, and for a map the entries that it had.
type snapshot struct {
	datum
	entries map[string]snapshot
}

func (m *machine) snapshot(d datum) snapshot {
	s := snapshot{datum: d}
	if d.isMap() {
		s.entries = map[string]snapshot{}
		for _, key := range d.keys() {
			s.entries[key] = m.snapshot(m.entry(d, key))
		}
	}
	return s
}

// noteMerged gives each entry of a merged map the origin of the first source that had it.
func (m *machine) noteMerged(table any, sources []snapshot) {
	for _, key := range (datum{data: table}).keys() {
		data, _ := lookUp(table, key)
		var offers []snapshot
		for _, source := range sources {
			if offer, has := source.entries[key]; has {
				offers = append(offers, offer)
			}
		}
		if winner := slices.IndexFunc(offers, func(offer snapshot) bool { return same(offer.data, data) }); winner >= 0 {
			m.note(table, key, offers[winner].datum)
		} else {
			m.note(table, key, datum{data: data, mark: lost})
		}
		if len(offers) > 1 {
			m.noteMerged(data, offers)
		}
	}
}
