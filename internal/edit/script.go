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

// rewrite writes a value in place of any expression, also where that is a shorthand, a hole of a template, or an arrow's body.
func (s *scriptEditor) rewrite(at source.Span, path value.Path, v value.Value) Patch {
	style := scriptStyleAt(at)
	before := s.file.Text[:at.Start]
	isHole := strings.HasSuffix(before, "${") && strings.HasPrefix(s.file.Text[at.End:], "}")
	if isHole && len(path) == 0 && v.Scalar() {
		return Patch{{Span: s.file.Span(int(at.Start)-len("${"), int(at.End)+len("}")), Text: templateText(v.Text())}}
	}
	var key string
	if containers := s.Around(at); len(containers) > 0 {
		c := containers[len(containers)-1]
		if !c.List && slices.ContainsFunc(c.Items, func(item Item) bool { return item.Span == at }) {
			key = at.Text() + ": "
		}
	}
	isArrowBody := strings.HasSuffix(strings.TrimSpace(before), "=>")
	return Patch{add(at, path, v, func(all value.Value) string {
		text := style.write(all)
		if isArrowBody && strings.HasPrefix(text, "{") {
			return "(" + text + ")"
		}
		return key + text
	})}
}

func (s *scriptEditor) Insert(c *Container, i int, path value.Path, v value.Value) (Patch, error) {
	return s.layout(c).insert(i, path, v), nil
}

func (s *scriptEditor) Remove(c *Container, i int) (Patch, error) { return s.layout(c).remove(i), nil }

func (s *scriptEditor) layout(c *Container) brackets {
	style := scriptStyleAt(c.Span)
	if len(c.Items) > 0 {
		last := c.Items[len(c.Items)-1].Span
		style.layout = layoutAt(last)
		if _, onOwnLine := indentBefore(last); onOwnLine && c.List {
			style.layout = style.like(lastContainer(c))
		}
	}
	// A quoted key that needs its quotes says nothing about the others.
	isQuoted := func(item Item) bool { return strings.ContainsAny(item.Span.Text()[:1], `"'`) }
	if i := slices.IndexFunc(c.Items, func(item Item) bool { return syntax.IsPropertyName(item.Key) }); i >= 0 && c.Items[i].Key != "" {
		style.quotesKeys = isQuoted(c.Items[i])
	}
	return brackets{Container: c, comments: s.comments, lineComment: "//", entries: style.entries}
}
