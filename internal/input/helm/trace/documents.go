package trace

import (
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// outline parses YAML or JSON for the places of its values. It is undefined if there are none.
func outline(text string) value.Value {
	documents, err := codec.ParseYAML(&source.File{Text: text}, object.HelmYAML)
	if err != nil || len(documents) == 0 {
		return value.Value{}
	}
	return documents[0]
}

// serialized returns the text that toYaml or toJson made of d, in which each scalar has the origin that it had in d.
func (m *machine) serialized(d datum, text string) datum {
	if len(m.parts(d)) == 0 {
		return fromText(realign(m.scalar(d), text, nil))
	}
	tree := outline(text)
	if !tree.Defined() {
		return m.computed(text, []datum{d})
	}
	var b builder
	var walk func(d datum, node value.Value)
	walk = func(d datum, node value.Value) {
		m.read(d)
		switch elements := d.elements(); {
		case d.isMap() && len(node.Fields()) > 0:
			for _, f := range node.Fields() {
				walk(m.entry(d, f.Key), f.Value)
			}
		case len(elements) > 0 && len(elements) == len(node.Items()):
			for i, item := range node.Items() {
				walk(elements[i], item)
			}
		default:
			span := node.Origin.Span
			b.add(whole(text[b.text.Len():span.Start], nil, d.at))
			b.add(m.embedded(d, span.Text()))
		}
	}
	walk(d, tree)
	b.add(whole(text[b.text.Len():], nil, d.at))
	return fromText(b.result())
}

// embedded returns a scalar as a document has it, perhaps between quotes.
func (m *machine) embedded(d datum, written string) Text {
	if d.runs != nil {
		if text, ok := m.joined([]datum{d}, written); ok {
			return text
		}
	}
	return whole(written, m.deepMark(d), d.at)
}

// deserialized returns the data that fromYaml or fromJson made of a text, in which each scalar has the origin of its stretch.
func (m *machine) deserialized(text Text, result any) datum {
	var walk func(data any, node value.Value) datum
	walk = func(data any, node value.Value) datum {
		d := datum{data: data}
		if !node.Defined() {
			d.mark = lost
			return d
		}
		span := node.Origin.Span
		if !node.Container() || node.Empty() {
			return text.scalarAt(data, int(span.Start), int(span.End))
		}
		d.at = text.slice(int(span.Start), int(span.Start)+1).place()
		for _, key := range d.keys() {
			entry, _ := lookUp(data, key)
			m.note(data, key, walk(entry, node.Get(key)))
		}
		items := d.elements()
		for i := range items {
			items[i] = walk(items[i].data, node.At(value.Path{}.Index(i)))
		}
		d.items = items
		return d
	}
	if tree := outline(text.text); tree.Defined() {
		return walk(result, tree)
	}
	return datum{data: result, mark: blend(text.mark())}
}

// scalarAt returns data with the origin of the YAML value from start to end.
func (t Text) scalarAt(data any, start, end int) datum {
	if t.Find(start, end).Lost {
		return datum{data: data, mark: lost}
	}
	field := t.field(start, end)
	if text, isText := data.(string); isText && text != "" {
		return fromText(realign(field, text, nil))
	}
	return datum{data: data, mark: field.mark(), at: field.place()}
}
