package reconcile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An edit replaces a span with text, or inserts an entry there.
type edit struct {
	span     source.Span
	text     string
	addition *addition

	anchor  source.Span // the literal that it is about
	summary string
}

// An addition is a new entry of a container. Those at one place are written together.
type addition struct {
	path                   value.Path
	value                  value.Value
	notation               notation
	open, separator, close string
}

func (e edit) same(o edit) bool {
	if e.span != o.span || e.text != o.text || (e.addition == nil) != (o.addition == nil) {
		return false
	}
	return e.addition == nil || slices.Equal(e.addition.path, o.addition.path) && value.Equal(e.addition.value, o.addition.value)
}

func (e edit) deletes() bool { return e.text == "" && e.addition == nil }

// clashes reports whether two edits cannot both be made.
func (e edit) clashes(o edit) bool {
	switch {
	case e.span.File != o.span.File || e.same(o) || e.deletes() && o.deletes():
		return false
	case e.addition != nil && o.addition != nil:
		return e.span == o.span && slices.Equal(e.addition.path, o.addition.path)
	}
	return e.span.Start < o.span.End && o.span.Start < e.span.End
}

func (c candidate) clashes(edits []edit) bool {
	return slices.ContainsFunc(c, func(e edit) bool { return slices.ContainsFunc(edits, e.clashes) })
}

// A FileChange is one file with its edits.
type FileChange struct {
	File  *source.File
	edits []edit
}

func changesOf(edits []edit) []*FileChange {
	var changes []*FileChange
	for _, e := range edits {
		i := slices.IndexFunc(changes, func(c *FileChange) bool { return c.File == e.span.File })
		if i < 0 {
			i, changes = len(changes), append(changes, &FileChange{File: e.span.File})
		}
		if !slices.ContainsFunc(changes[i].edits, e.same) {
			changes[i].edits = append(changes[i].edits, e)
		}
	}
	slices.SortFunc(changes, func(a, b *FileChange) int { return cmp.Compare(a.File.Name, b.File.Name) })
	return changes
}

// Text returns the file's text after the edits.
func (c *FileChange) Text() string { return applyEdits(c.File.Text, c.edits) }

func applyEdits(text string, edits []edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.span.Start, b.span.Start), cmp.Compare(a.span.End, b.span.End))
	})
	var b strings.Builder
	at := 0
	for len(edits) > 0 {
		e, together := edits[0], 1
		if e.addition != nil {
			for together < len(edits) && edits[together].addition != nil && edits[together].span == e.span {
				together++
			}
			e.text = additionText(edits[:together])
		}
		b.WriteString(text[at:max(at, int(e.span.Start))])
		b.WriteString(e.text)
		at, edits = max(at, int(e.span.End)), edits[together:]
	}
	return b.String() + text[at:]
}

func additionText(edits []edit) string {
	first := edits[0].addition
	elements, fields := &value.Array{}, value.Record()
	for _, e := range edits {
		if e.addition.path[0].Element {
			elements.Items = append(elements.Items, e.addition.value)
		} else {
			fields.Put(e.addition.path, e.addition.value)
		}
	}
	entries := slices.Concat(first.notation.entries(value.Value{Data: elements}), first.notation.entries(fields))
	return first.open + strings.Join(entries, first.separator) + first.close
}
