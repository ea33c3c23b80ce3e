package edit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A tomlForm is a way in which TOML spells a value.
type tomlForm uint8

const (
	tomlScalar   tomlForm = iota
	tomlInline            // an array or a table between brackets
	tomlDotted            // a table that only dotted keys speak of: a.b = 1
	tomlSection           // the top, or a table under a header of its own
	tomlImplied           // a table that only the headers of its tables speak of: [a.b]
	tomlSections          // an array of tables: [[a]]
)

// A tomlNode is one value of a TOML file. The text of a table may be scattered over the file.
type tomlNode struct {
	form     tomlForm
	parent   *tomlNode
	key      string // empty for an element
	children []*tomlNode
	// origin is the span by which a build knows the value. See [codec.ParseTOML].
	origin source.Span
	// text is a scalar, or all between an inline value's brackets.
	text source.Span
	// entries are the headers, pairs and elements that spell the value or a part of it, in order.
	entries []source.Span
	// pairs are those entries of a section or an inline value that stand directly in it.
	pairs     []source.Span
	container *Container
}

// A tomlOutliner finds where everything in a valid file is written. The parser
// gives the place of keys and strings; the punctuation is found from there.
type tomlOutliner struct {
	file     *source.File
	shift    int // the length of a byte order mark
	comments []source.Span
}

// outlineTOML returns nil for a file that does not parse.
func outlineTOML(file *source.File) (top *tomlNode, comments []source.Span) {
	text := strings.TrimPrefix(file.Text, source.BOM)
	o := &tomlOutliner{file: file, shift: len(file.Text) - len(text)}
	top = &tomlNode{form: tomlSection, origin: file.Span(o.shift, o.shift)}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for section := top; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			o.pair(section, node)
		} else {
			section = o.header(top, node)
		}
	}
	if parser.Error() != nil {
		return nil, nil
	}
	return top, o.comments
}

func (o *tomlOutliner) span(node *unstable.Node) source.Span {
	start := o.shift + int(node.Raw.Offset)
	return o.file.Span(start, start+int(node.Raw.Length))
}

// skip returns the first offset from at that holds no blank, no comment and none of punctuation.
func (o *tomlOutliner) skip(at int, punctuation string) int {
	for text := o.file.Text; at < len(text); at++ {
		if text[at] == '#' {
			end := at + len(restOfLine(o.file, at))
			o.comments = append(o.comments, o.file.Span(at, end))
			at = end - 1
		} else if !strings.ContainsRune(" \t\r\n"+punctuation, rune(text[at])) {
			break
		}
	}
	return at
}

// descend follows the keys of node from table, and returns where they lead and the span of them all.
func (o *tomlOutliner) descend(table *tomlNode, node *unstable.Node, form tomlForm) (*tomlNode, source.Span) {
	var all source.Span
	for keys := node.Key(); keys.Next(); {
		if table.form == tomlSections {
			table = table.children[len(table.children)-1]
		}
		at := o.span(keys.Node())
		key := string(keys.Node().Data)
		i := slices.IndexFunc(table.children, func(child *tomlNode) bool { return child.key == key })
		if i < 0 {
			i = len(table.children)
			table.children = append(table.children, &tomlNode{form: form, parent: table, key: key, origin: at})
		}
		table = table.children[i]
		all = all.Or(at)
		all.End = at.End
	}
	return table, all
}

func (o *tomlOutliner) header(top *tomlNode, node *unstable.Node) *tomlNode {
	table, keys := o.descend(top, node, tomlImplied)
	brackets := len("[")
	if node.Kind == unstable.ArrayTable {
		brackets = len("[[")
		table.form = tomlSections
		table.origin.End = table.origin.Start
		last := keys
		for parts := node.Key(); parts.Next(); {
			last = o.span(parts.Node())
		}
		table.children = append(table.children, &tomlNode{parent: table, origin: last})
		table = table.children[len(table.children)-1]
	}
	table.form = tomlSection
	start := strings.LastIndexByte(o.file.Text[:keys.Start], '[') + 1 - brackets
	whole := o.file.Span(start, o.skip(int(keys.End), "")+brackets)
	table.pairs = append(table.pairs, whole)
	table.note(whole)
	return table
}

// note adds an entry to n and the tables around it, as far as the next brackets.
func (n *tomlNode) note(entry source.Span) {
	n.entries = append(n.entries, entry)
	if n.parent != nil && n.parent.form != tomlInline {
		n.parent.note(entry)
	}
}

func (o *tomlOutliner) pair(table *tomlNode, node *unstable.Node) (end int) {
	n, keys := o.descend(table, node, tomlDotted)
	o.value(n, node.Value(), o.skip(int(keys.End), "="))
	whole := o.file.Span(int(keys.Start), int(n.text.End))
	table.pairs = append(table.pairs, whole)
	n.note(whole)
	return int(whole.End)
}

func (o *tomlOutliner) value(n *tomlNode, node *unstable.Node, start int) {
	n.form = tomlScalar
	if node.Raw.Length > 0 {
		n.origin = o.span(node)
	}
	end := start + len(node.Data)
	switch node.Kind {
	case unstable.String:
		end = int(n.origin.End)
	case unstable.Array, unstable.InlineTable:
		n.form = tomlInline
		end = start + 1
		for children := node.Children(); children.Next(); {
			if end = o.skip(end, ","); node.Kind == unstable.InlineTable {
				end = o.pair(n, children.Node())
				continue
			}
			child := &tomlNode{parent: n, origin: n.origin}
			o.value(child, children.Node(), end)
			child.note(child.text)
			n.children = append(n.children, child)
			n.pairs = append(n.pairs, child.text)
			end = int(child.text.End)
		}
		end = o.skip(end, ",") + 1
	}
	n.text = o.file.Span(start, end)
}

func (n *tomlNode) isList() bool {
	return n.form == tomlSections || (n.form == tomlInline && n.text.Text()[0] == '[')
}

// home returns the section or the inline table in which the pairs of n stand.
func (n *tomlNode) home() *tomlNode {
	for n.form == tomlDotted {
		n = n.parent
	}
	return n
}

// keysFrom returns the keys that lead from a table around n, or with nil from the top.
func (n *tomlNode) keysFrom(outer *tomlNode) (keys []string) {
	for ; n != outer && n.parent != nil; n = n.parent {
		if !n.parent.isList() {
			keys = append(keys, n.key)
		}
	}
	slices.Reverse(keys)
	return keys
}

func (n *tomlNode) holds(at source.Span) bool {
	return n.parent == nil || slices.ContainsFunc(n.entries, func(entry source.Span) bool { return entry.Contains(at) })
}
