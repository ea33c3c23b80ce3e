package reconcile

import (
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A container is an object or array literal in a file, or a call without arguments.
type container struct {
	span     source.Span
	items    []source.Span // each an element, or a key with its value
	list     bool
	call     bool
	comments []source.Span // of the whole file
}

// outline returns the containers of a file, outer ones first.
func (s *solver) outline(file *source.File) []*container {
	found, done := s.outlines[file]
	if !done && file != nil && !file.Builtin {
		switch path.Ext(file.Name) {
		case ".toml":
		case ".json":
			if v, err := codec.ParseJSON(file); err == nil {
				found = outlineData(nil, v)
			}
		default:
			if tree, err := syntax.Parse(file); err == nil {
				found = outlineScript(tree)
			}
		}
		s.outlines[file] = found
	}
	return found
}

func outlineData(found []*container, v value.Value) []*container {
	if !v.Container() {
		return found
	}
	c := &container{span: v.Origin.Span, list: v.Kind() == value.KindArray}
	found = append(found, c)
	for _, element := range v.Items() {
		c.items = append(c.items, element.Origin.Span)
		found = outlineData(found, element)
	}
	for _, f := range v.Fields() {
		c.items = append(c.items, source.Span{File: c.span.File, Start: f.KeySpan.Start, End: f.Value.Origin.Span.End})
		found = outlineData(found, f.Value)
	}
	return found
}

func outlineScript(tree *syntax.Module) (found []*container) {
	syntax.Inspect(tree, func(node syntax.Node) bool {
		c := &container{span: node.Pos(), comments: tree.Comments}
		switch n := node.(type) {
		case *syntax.ObjectLit:
			for _, p := range n.Props {
				c.items = append(c.items, p.Span)
			}
		case *syntax.ArrayLit:
			if c.list = true; slices.Contains(n.Elems, nil) {
				return true
			}
			for _, element := range n.Elems {
				c.items = append(c.items, element.Pos())
			}
		case *syntax.Call:
			if c.call = true; len(n.Args) > 0 {
				return true
			}
		default:
			return true
		}
		found = append(found, c)
		return true
	})
	return found
}

func (s *solver) containerAt(at source.Span) *container {
	for _, c := range s.outline(at.File) {
		if c.span == at {
			return c
		}
	}
	return nil
}

// enclosing returns the innermost item that holds at.
func (s *solver) enclosing(at source.Span) (*container, int) {
	for _, c := range slices.Backward(s.outline(at.File)) {
		if i := slices.IndexFunc(c.items, func(item source.Span) bool { return item.Contains(at) }); i >= 0 {
			return c, i
		}
	}
	return nil, -1
}

func (c *container) hasComment() bool { return slices.ContainsFunc(c.comments, c.span.Contains) }

func (c *container) between(from, to int) source.Span { return c.span.File.Span(from, to) }

// commaAfter returns the offset of the comma that follows item i, or -1.
func (c *container) commaAfter(i int) int {
	end := c.span.End
	if i+1 < len(c.items) {
		end = c.items[i+1].Start
	}
	for at := int(end) - 1; at >= int(c.items[i].End); at-- {
		here := c.between(at, at+1)
		if here.Text() == "," && !slices.ContainsFunc(c.comments, func(comment source.Span) bool { return comment.Contains(here) }) {
			return at
		}
	}
	return -1
}

// ownLine returns the indentation of item i if it begins its line.
func (c *container) ownLine(i int) (indent string, ok bool) {
	at := c.items[i]
	indent = at.File.Text[at.File.LineStart(at.Position().Line):at.Start]
	return indent, strings.TrimSpace(indent) == ""
}

// restOfLine returns the text from an offset to its line's end, without the line break.
func (c *container) restOfLine(at int) string {
	rest, _, _ := strings.Cut(c.span.File.Text[at:], "\n")
	return strings.TrimSuffix(rest, "\r")
}

// remove takes item i out with its comma, and with its line if nothing else is on it. Comments beside it stay.
func (c *container) remove(i int) candidate {
	at := c.items[i]
	from, to, comma := int(at.Start), int(at.End), c.commaAfter(i)
	var more candidate
	indent, alone := c.ownLine(i)
	switch {
	case comma >= 0 && strings.Contains(c.between(to, comma).Text(), "/"):
		more = candidate{{span: c.between(comma, comma+1)}}
	case comma >= 0:
		to = comma + 1
	case i > 0 && alone:
		more = candidate{{span: c.between(c.commaAfter(i-1), c.commaAfter(i-1)+1)}}
	case i > 0:
		from = c.commaAfter(i - 1)
	}
	rest := c.restOfLine(to)
	if alone && strings.TrimSpace(rest) == "" {
		from, to = from-len(indent), at.File.LineStart(c.between(to, to).Position().Line+1)
	} else if comma >= 0 || i == 0 {
		to += len(rest) - len(strings.TrimLeft(rest, " "))
	}
	summary := "remove " + source.Shorten(strings.Join(strings.Fields(at.Shown()), " "), 60)
	return append(candidate{{span: c.between(from, to), anchor: at, summary: summary}}, more...)
}

// insert adds an entry before item i, laid out like its neighbours.
func (c *container) insert(i int, at value.Path, v value.Value) candidate {
	e := edit{anchor: c.span, summary: "add " + brief(v), addition: &addition{path: at, value: v, notation: notationOf(c.span), separator: ", "}}
	if !c.list {
		e.summary = "add " + at.String() + ": " + brief(v)
	}
	a, offset := e.addition, int(c.span.End)-1
	var more candidate
	if len(c.items) > 0 {
		if indent, alone := c.ownLine(min(i, len(c.items)-1)); alone {
			a.separator = "," + a.notation.newline + indent
		}
	}
	switch last := len(c.items) - 1; {
	case c.call:
		a.open, a.close = "{ ", " }"
	case last < 0 && !c.list:
		a.open, a.close = " ", " "
	case last < 0:
	case i <= last:
		offset, a.close = int(c.items[i].Start), a.separator
	default:
		offset, a.open = int(c.items[last].End), a.separator
		end, comma := max(offset, c.commaAfter(last)+1), c.commaAfter(last) >= 0
		// A comment at the end of the last line stays with that line.
		if rest := c.restOfLine(end); a.separator != ", " && strings.HasPrefix(strings.TrimSpace(rest), "//") {
			if !comma {
				more = candidate{{span: c.between(offset, offset), text: ","}}
			}
			offset, a.open, a.close = end+len(rest), a.separator[1:], ","
		}
	}
	e.span = c.between(offset, offset)
	return append(candidate{e}, more...)
}
