package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A jsonEditor edits a JSON file.
type jsonEditor struct {
	containers []*Container // outer ones first
}

func newJSON(file *source.File) *jsonEditor {
	editor := &jsonEditor{}
	// A file that does not parse has no containers to edit.
	if document, err := codec.ParseJSON(file); err == nil {
		editor.outline(document)
	}
	return editor
}

func (j *jsonEditor) outline(v value.Value) {
	if !v.Container() {
		return
	}
	c := &Container{Span: v.Origin.Span, List: v.Kind() == value.KindArray}
	j.containers = append(j.containers, c)
	for _, element := range v.Items() {
		c.Items = append(c.Items, Item{Span: element.Origin.Span, Value: element.Origin.Span})
		j.outline(element)
	}
	for _, f := range v.Fields() {
		whole := source.Span{File: c.Span.File, Start: f.KeySpan.Start, End: f.Value.Origin.Span.End}
		c.Items = append(c.Items, Item{Span: whole, Key: f.Key, Value: f.Value.Origin.Span})
		j.outline(f.Value)
	}
}

func (j *jsonEditor) Around(at source.Span) []*Container { return around(j.containers, at) }

func (*jsonEditor) Replace(at source.Span, path value.Path, v value.Value) (Patch, error) {
	if len(path) == 0 {
		return Patch{{Span: at, Text: v.JSON()}}, nil
	}
	return Patch{add(at, path, v, value.Value.JSON)}, nil
}

func (*jsonEditor) Insert(c *Container, i int, path value.Path, v value.Value) (Patch, error) {
	return jsonLayout(c).insert(i, path, v), nil
}

func (*jsonEditor) Remove(c *Container, i int) (Patch, error) { return jsonLayout(c).remove(i), nil }

func jsonLayout(c *Container) brackets {
	l := layoutAt(c.Span)
	if len(c.Items) > 0 {
		last := c.Items[len(c.Items)-1].Span
		l = layoutAt(last)
		if _, onOwnLine := indentBefore(last); onOwnLine {
			l = l.like(cmp.Or(lastContainer(c), c.Span.File.Text))
		}
	}
	l.comma = ""
	var pad string
	if strings.Contains(c.Span.File.Text, `{ "`) {
		pad = " "
	}
	return brackets{Container: c, lineComment: "//", entries: func(v value.Value) []string { return l.writeEach(jsonPiece(v, pad).parts) }}
}

func jsonPiece(v value.Value, pad string) piece {
	var parts []piece
	for _, item := range v.Items() {
		parts = append(parts, jsonPiece(item, pad))
	}
	for _, f := range v.Fields() {
		parts = append(parts, jsonPiece(f.Value, pad).after(value.String(f.Key).JSON()+": "))
	}
	switch v.Kind() {
	case value.KindArray:
		return piece{open: "[", parts: parts, close: "]", isShort: !slices.ContainsFunc(v.Items(), value.Value.Container)}
	case value.KindObject:
		return piece{open: "{", parts: parts, close: "}", pad: pad}
	}
	return piece{open: v.JSON()}
}

func jsonEntries(v value.Value) []string {
	return entriesOf(v, value.Value.JSON, func(key string) string { return value.String(key).JSON() })
}

// entriesOf returns the text of each element of an array, or of each key and value of an object.
func entriesOf(v value.Value, writeValue func(value.Value) string, writeKey func(string) string) []string {
	var entries []string
	for _, element := range v.Items() {
		entries = append(entries, writeValue(element))
	}
	for _, f := range v.Fields() {
		entries = append(entries, writeKey(f.Key)+": "+writeValue(f.Value))
	}
	return entries
}
