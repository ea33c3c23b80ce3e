package edit

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A scriptEditor edits the literals of a TypeScript file.
type scriptEditor struct {
	file       *source.File
	parsed     bool
	containers []*Container // outer ones first
	comments   []source.Span
}

func newScript(file *source.File) *scriptEditor { return &scriptEditor{file: file} }

func (s *scriptEditor) Around(at source.Span) []*Container {
	if !s.parsed {
		s.parsed = true
		// A file that does not parse has no containers to edit.
		if tree, err := syntax.Parse(s.file); err == nil {
			s.outline(tree)
		}
	}
	return around(s.containers, at)
}

func (s *scriptEditor) outline(tree *syntax.Module) {
	s.comments = tree.Comments
	syntax.Inspect(tree, func(node syntax.Node) bool {
		if c := scriptContainer(node); c != nil {
			c.HasComment = slices.ContainsFunc(s.comments, c.Span.Contains)
			s.containers = append(s.containers, c)
		}
		return true
	})
}

// scriptContainer returns node as a container, or nil if it is none.
func scriptContainer(node syntax.Node) *Container {
	c := &Container{Span: node.Pos()}
	switch n := node.(type) {
	case *syntax.ObjectLit:
		for _, p := range n.Props {
			item := Item{Span: p.Span, Key: p.Key}
			// A shorthand, a spread and a computed key have no value to replace by name.
			if isNamed := p.Computed == nil && !p.KeySpan.IsZero(); isNamed && p.Value != nil && p.Value.Pos().Start >= p.KeySpan.End {
				item.Value = p.Value.Pos()
			}
			c.Items = append(c.Items, item)
		}
	case *syntax.ArrayLit:
		if hasHoles := slices.Contains(n.Elems, nil); hasHoles {
			return nil
		}
		c.List = true
		for _, element := range n.Elems {
			c.Items = append(c.Items, Item{Span: element.Pos(), Value: element.Pos()})
		}
	case *syntax.Call:
		if len(n.Args) > 0 {
			return nil
		}
		c.call = true
	default:
		return nil
	}
	return c
}

func (s *scriptEditor) Replace(at source.Span, path value.Path, v value.Value) (Patch, error) {
	style := scriptStyleAt(at)
	if len(path) == 0 {
		return Patch{{Span: at, Text: style.write(v)}}, nil
	}
	// Any other expression may hold values that the new container would drop.
	if at.Text() != "null" && at.Text() != "undefined" {
		return nil, unwritable(s.file)
	}
	return Patch{add(at, path, v, style.write)}, nil
}

func (s *scriptEditor) Insert(c *Container, i int, path value.Path, v value.Value) (Patch, error) {
	return s.layout(c).insert(i, path, v), nil
}

func (s *scriptEditor) Remove(c *Container, i int) (Patch, error) { return s.layout(c).remove(i), nil }

func (s *scriptEditor) layout(c *Container) brackets {
	return brackets{Container: c, comments: s.comments, lineComment: "//", entries: scriptStyleAt(c.Span).entries}
}

// A scriptStyle is how strings are written at one place.
type scriptStyle struct {
	quote     byte
	newline   string
	multiline bool // the template string being replaced spans lines
}

func scriptStyleAt(at source.Span) scriptStyle {
	style := scriptStyle{quote: quoteAt(at), newline: newlineOf(at.File)}
	if strings.HasPrefix(at.Text(), "`") {
		style.quote = '`'
		style.multiline = strings.Contains(at.Text(), "\n")
	}
	return style
}

func (s scriptStyle) write(v value.Value) string {
	switch v.Kind() {
	case value.KindString:
		return s.text(v.Str())
	case value.KindArray:
		return "[" + strings.Join(s.entries(v), ", ") + "]"
	case value.KindObject:
		if v.Empty() {
			return "{}"
		}
		return "{ " + strings.Join(s.entries(v), ", ") + " }"
	}
	return v.Text()
}

func (s scriptStyle) text(text string) string {
	if !s.multiline {
		return syntax.Quote(text, s.quote)
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = templateText(lines[i])
	}
	return "`" + strings.Join(lines, s.newline) + "`"
}

func (s scriptStyle) entries(v value.Value) []string {
	return entriesOf(v, s.write, func(key string) string {
		if syntax.IsPropertyName(key) {
			return key
		}
		return s.text(key)
	})
}

// templateText escapes text for the inside of a template string.
func templateText(text string) string {
	quoted := syntax.Quote(text, '`')
	return quoted[1 : len(quoted)-1]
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
