package trace

import (
	"fmt"
	"reflect"
	"slices"
	"text/template"
	"unsafe"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// noValue is what text/template prints for nil. Helm cuts it out of each file and of each result of tpl.
const noValue = "<no value>"

// A datum is what a template computes with, and where it came from.
//
// Its data is exactly what Helm's engine would hold, so that any function can be given it.
// What is known of its parts lies beside it: in runs, in items, or for a map in [machine.entries].
type datum struct {
	data any
	mark *Mark
	at   source.Span

	runs  []run   // of a string, if its stretches differ
	items []datum // of a list that a template made
}

// An identity tells one map from another. Templates change maps in place, so what is known of one must follow it.
type identity unsafe.Pointer

func fromText(t Text) datum {
	if len(t.runs) == 1 {
		return datum{data: t.text, mark: t.runs[0].mark, at: t.runs[0].at}
	}
	return datum{data: t.text, runs: t.runs, at: t.place()}
}

// printed returns d as an action prints it.
func (d datum) printed() Text {
	switch data := d.data.(type) {
	case nil:
		return d.as(noValue)
	case string:
		return d.as(data)
	case fmt.Stringer:
		return d.as(data.String())
	}
	return d.as(fmt.Sprint(d.data))
}

// as returns text with d's origin. It keeps the stretches if text is d itself.
func (d datum) as(text string) Text {
	if d.runs != nil && d.data == text {
		return Text{text, d.runs}
	}
	return whole(text, d.ownMark(), d.at)
}

// ownMark returns one mark for a scalar. That of a container says nothing of what was put into it.
func (d datum) ownMark() *Mark {
	if d.runs != nil {
		return Text{runs: d.runs}.mark()
	}
	return d.mark
}

// remark returns d with f applied to its marks.
func (d datum) remark(f func(*Mark) *Mark) datum {
	if d.runs != nil {
		d.runs = Text{runs: d.runs}.remark(f).runs
	} else {
		d.mark = f(d.mark)
	}
	return d
}

// with returns d as a stand-in for unset keys, or as what some keys chose.
func (d datum) with(unset, choosers []*Key) datum {
	if len(unset)+len(choosers) == 0 {
		return d
	}
	return d.remark(func(m *Mark) *Mark { return m.with(unset, choosers) })
}

func (d datum) truth() bool {
	truth, _ := template.IsTrue(d.data) // what has no truth value is false here, and an error in Helm
	return truth
}

func (d datum) isMap() bool {
	t := reflect.TypeOf(d.data)
	return t != nil && t.Kind() == reflect.Map && t.Key().Kind() == reflect.String
}

func (d datum) isList() bool {
	t := reflect.TypeOf(d.data)
	return t != nil && t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
}

func (d datum) isContainer() bool { return d.isMap() || d.isList() }

// keys returns those of a map, sorted.
func (d datum) keys() []string {
	if !d.isMap() {
		return nil
	}
	var keys []string
	for _, key := range reflect.ValueOf(d.data).MapKeys() {
		keys = append(keys, key.String())
	}
	slices.Sort(keys)
	return keys
}

// lookUp returns the data under a key of a map.
func lookUp(data any, key string) (found any, ok bool) {
	if table, isTable := data.(map[string]any); isTable {
		found, ok = table[key]
		return found, ok
	}
	table := reflect.ValueOf(data)
	if entry := table.MapIndex(reflect.ValueOf(key).Convert(table.Type().Key())); entry.IsValid() {
		return entry.Interface(), true
	}
	return reflect.Zero(table.Type().Elem()).Interface(), false
}

// same reports whether a and b are equal scalars, or the very same container.
func same(a, b any) bool {
	x := reflect.ValueOf(a)
	y := reflect.ValueOf(b)
	switch {
	case x.Kind() != y.Kind():
		return false
	case x.Kind() == reflect.Map || x.Kind() == reflect.Slice:
		return x.UnsafePointer() == y.UnsafePointer() && x.Len() == y.Len()
	}
	return reflect.DeepEqual(a, b)
}

func identityOf(table any) identity { return identity(reflect.ValueOf(table).UnsafePointer()) }

// entry returns what a map has under key. It is nil, and still has a mark, if the map lacks the key.
func (m *machine) entry(table datum, key string) datum {
	step := value.Step{Key: key}
	if !table.isMap() {
		return datum{mark: table.mark.below(step), at: table.at}
	}
	data, _ := lookUp(table.data, key)
	if !m.following() {
		return datum{data: data}
	}
	noted, known := m.entries[identityOf(table.data)][key]
	switch {
	case !known && table.mark == nil:
		return datum{data: data} // of Helm's own, such as .Chart.Version, which is shown where it is read
	case !known:
		return datum{data: data, mark: table.mark.below(step), at: table.at}
	case !same(noted.data, data):
		return datum{data: data, mark: lost}
	}
	return noted.inside(table, step)
}

// inside returns d as it is read at a step in a container.
func (d datum) inside(container datum, step value.Step) datum {
	if container.mark == nil || len(container.mark.Unset)+len(container.mark.Choosers) == 0 {
		return d
	}
	return d.remark(func(part *Mark) *Mark { return container.mark.handDown(part, step) })
}

// note records where the entry of a map came from.
func (m *machine) note(table any, key string, entry datum) {
	id := identityOf(table)
	if m.entries[id] == nil {
		m.entries[id] = map[string]datum{}
	}
	m.entries[id][key] = entry
}

// elements returns those of a list.
func (d datum) elements() []datum {
	if !d.isList() {
		return nil
	}
	list := reflect.ValueOf(d.data)
	elements := make([]datum, list.Len())
	for i := range elements {
		step := value.Step{Index: i, Element: true}
		if d.items != nil {
			elements[i] = d.items[i].inside(d, step)
		} else {
			elements[i] = datum{data: list.Index(i).Interface(), mark: d.mark.below(step), at: d.at}
		}
	}
	return elements
}

// parts returns the entries of a map or the elements of a list.
func (m *machine) parts(d datum) []datum {
	parts := d.elements()
	for _, key := range d.keys() {
		parts = append(parts, m.entry(d, key))
	}
	return parts
}

// deepMark returns one mark for all that d holds, and counts it all as read.
func (m *machine) deepMark(d datum) *Mark {
	m.read(d)
	parts := m.parts(d)
	if len(parts) == 0 {
		return d.ownMark()
	}
	marks := make([]*Mark, len(parts))
	for i, part := range parts {
		marks[i] = m.deepMark(part)
	}
	return blend(marks...)
}

// read notes that a template has looked at d.
func (m *machine) read(d datum) datum {
	if d.mark == nil {
		return d
	}
	for _, keys := range [][]*Key{d.mark.Keys, d.mark.Unset} {
		for _, key := range keys {
			key.Read = true
			if key.round != m.round {
				key.round = m.round
				m.consulted = append(m.consulted, key)
			}
		}
	}
	return d
}

// labelValues marks the values of a chart's scope, and those of its subcharts, as lying at key.
func (m *machine) labelValues(scope map[string]any, key *Key) {
	if key == nil || scope == nil {
		return
	}
	m.note(scope, "Values", datum{data: scope["Values"], mark: key.mark()})
	subcharts, _ := scope["Subcharts"].(map[string]any)
	for name, subchart := range subcharts {
		inner, _ := subchart.(map[string]any)
		m.labelValues(inner, key.Child(value.Step{Key: name}))
	}
}
