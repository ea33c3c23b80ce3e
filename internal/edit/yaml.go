package edit

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A yamlEditor edits a YAML file, and the YAML within its literal blocks.
//
// A replaced scalar keeps its quotes and its anchor. What is added follows the
// file's indentation and line ends, and the style of its container: block or flow.
type yamlEditor struct {
	file      *source.File
	documents []*yamlNode
	style     yamlStyle
}

func newYAML(file *source.File) *yamlEditor {
	documents := outlineYAML(file.Span(0, len(file.Text)))
	return &yamlEditor{file: file, documents: documents, style: styleOf(file, documents)}
}

// top returns the span of the first document that holds anything. Without one it is [Top].
func (y *yamlEditor) top() source.Span {
	for _, document := range y.documents {
		if !document.isOmitted() {
			return document.Span
		}
	}
	return Top(y.file)
}

func (y *yamlEditor) Around(at source.Span) []*Container {
	var containers []*Container
	for _, n := range trail(y.documents, at) {
		if n.container != nil {
			containers = append(containers, n.container)
		}
	}
	return containers
}

// nodeAt returns the outermost value that is written at a span.
func (y *yamlEditor) nodeAt(at source.Span) (*yamlNode, error) {
	nodes := trail(y.documents, at)
	i := slices.IndexFunc(nodes, func(n *yamlNode) bool { return n.Span == at })
	if i < 0 {
		return nil, unwritable(y.file)
	}
	// The parser takes these for line ends too, and the editor does not.
	hasOddLineEnds := strings.ContainsAny(strings.ReplaceAll(nodes[0].Span.Text(), "\r\n", ""), "\r\u0085\u2028\u2029")
	if nodes[i].exotic || hasOddLineEnds {
		return nil, fmt.Errorf("the YAML at %s is laid out in a way that cantor cannot edit", at)
	}
	return nodes[i], nil
}

func (y *yamlEditor) Replace(at source.Span, path value.Path, v value.Value) (Patch, error) {
	if at == Top(y.file) {
		return Patch{y.addLines(len(y.file.Text), 0, path, v)}, nil
	}
	n, err := y.nodeAt(at)
	if err != nil {
		return nil, err
	}
	if len(path) == 0 && !isBlock(v) {
		return y.replaceWithScalar(n, v), nil
	}
	patch := y.replaceWithContainer(n, path, v)
	if n.Kind == yaml.AliasNode && len(path) > 0 {
		// Others may use the anchor, so this place gets a copy of its own.
		patch[0].addition.base = n.data()
	}
	return patch, nil
}

// replaceWithScalar writes a scalar or an empty container.
func (y *yamlEditor) replaceWithScalar(n *yamlNode, v value.Value) Patch {
	if n.isBlockScalar() {
		return Patch{y.replaceBlockScalar(n, v)}
	}
	text := inlineYAML(v, n.Style, n.inFlow)
	span := y.textOf(n)
	switch {
	case n.isBlockContainer() && n.underKey():
		// What follows the key, such as a comment, stays on its line, and the lines below go.
		after := y.afterProperties(n)
		return Patch{{Span: y.file.Span(after, after), Text: " " + text}, y.removal(span)}
	case n.isOmitted():
		text = " " + text
	case n.Style&yaml.TaggedStyle != 0 && (n.Tag != "!!str" || v.Kind() != value.KindString):
		// The tag would give the new value the old type.
		span.Start = n.Span.Start
		if n.Anchor != "" {
			text = "&" + n.Anchor + " " + text
		}
	case n.Anchor != "" && n.start == y.afterProperties(n):
		text = " " + text // or it would become a part of the anchor's name
	}
	return Patch{{Span: span, Text: text}}
}

// replaceBlockScalar keeps the block, its indentation and its header's comment, if a block can hold v.
func (y *yamlEditor) replaceBlockScalar(n *yamlNode, v value.Value) Edit {
	header := restOfLine(y.file, n.start)
	comment := header[skipUntil(header, 0, " \t"):]
	span := y.textOf(n)
	indent := n.indent + y.style.step
	if n.Value != "" {
		first := skipUntilText(y.file.Text, nextLine(y.file, n.start))
		indent = first - lineStart(y.file, first)
	}
	below := nextLine(y.file, int(span.End))
	if !fitsBlock(v) || indent <= n.indent || y.swallows(below, indent) || !y.endsLine(below) {
		return Edit{Span: span, Text: inlineYAML(v, 0, false) + comment}
	}
	indicator := "|"
	if n.Style&yaml.FoldedStyle != 0 && !strings.Contains(strings.TrimSuffix(v.Str(), "\n"), "\n") {
		indicator = ">"
	}
	return Edit{Span: span, Text: y.style.blockScalar(v.Str(), indicator, comment, indent)}
}

// replaceWithContainer writes a container that holds v at path: below its key in a block, and otherwise in flow style.
func (y *yamlEditor) replaceWithContainer(n *yamlNode, path value.Path, v value.Value) Patch {
	keepsFlow := n.isFlow() && len(n.children) > 0
	_, beginsLine := indentBefore(y.textOf(n))
	switch {
	case n.underKey() && !keepsFlow:
		indent := n.indent + y.style.step
		if isList := len(path) > 0 && path[0].Element || len(path) == 0 && v.Kind() == value.KindArray; isList {
			indent = n.indent + y.style.listStep
		}
		end := y.endOfText(n)
		old := Edit{Span: y.file.Span(y.afterProperties(n), end)}
		if _, onOwnLine := indentBefore(y.textOf(n)); onOwnLine {
			old = y.removal(y.textOf(n))
		}
		return Patch{y.addLines(nextLine(y.file, end), indent, path, v), old}
	case n.parent == nil && beginsLine && !keepsFlow:
		start := lineStart(y.file, n.start)
		lines := add(y.file.Span(start, start), path, v, func(all value.Value) string {
			return y.style.quoted().lines(all, n.start-start) + y.style.newline
		})
		return Patch{lines, y.removal(y.textOf(n))}
	}
	gap := ""
	if n.isOmitted() {
		gap = " "
	}
	return Patch{add(y.textOf(n), path, v, func(all value.Value) string { return gap + inlineYAML(all, 0, true) })}
}

func (y *yamlEditor) Insert(c *Container, i int, path value.Path, v value.Value) (Patch, error) {
	n, err := y.nodeAt(c.Span)
	if err != nil {
		return nil, err
	}
	var patch Patch
	switch {
	case len(c.Items) == 0:
		return y.replaceWithContainer(n, path, v), nil
	case n.isFlow():
		patch = y.layout(n).insert(i, path, v)
	case i < len(c.Items):
		indent := n.children[i].indent
		before := int(c.Items[i].Span.Start)
		patch = Patch{add(y.file.Span(before, before), path, v, func(all value.Value) string {
			return strings.TrimLeft(y.style.lines(all, indent), " ") + y.style.newline + strings.Repeat(" ", indent)
		})}
	default:
		patch = y.appendLines(n, path, v)
	}
	if merges := slices.ContainsFunc(c.Items, func(item Item) bool { return item.Key == "<<" }); merges && len(path) > 1 {
		// The new key hides all of the merged one.
		if hidden := n.data().Get(path[0].Key); hidden.Container() {
			patch[0].addition.base = value.Record(value.F(path[0].Key, hidden))
		}
	}
	return patch, nil
}

// appendLines adds an entry after the last line of a block container.
func (y *yamlEditor) appendLines(n *yamlNode, path value.Path, v value.Value) Patch {
	below := nextLine(y.file, y.endOfText(n))
	patch := Patch{y.addLines(below, n.children[0].indent, path, v)}
	if last := n.lastLeaf(); last.isBlockScalar() && !y.endsLine(below) {
		// The file's last line gets a line end now, which must not become a part of this text.
		header := y.file.Span(last.start, skipUntil(y.file.Text, last.start, " \t\r\n"))
		patch = append(patch, Edit{Span: header, Text: strings.Trim(header.Text(), "+-") + "-"})
	}
	return patch
}

// addLines adds block entries at an offset where a line begins, or the file ends.
func (y *yamlEditor) addLines(at, indent int, path value.Path, v value.Value) Edit {
	style := y.style
	if y.swallows(at, indent+1) || !y.endsLine(at) {
		style = style.quoted()
	}
	return add(y.file.Span(at, at), path, v, func(all value.Value) string {
		if !y.endsLine(at) {
			return style.newline + style.lines(all, indent)
		}
		return style.lines(all, indent) + style.newline
	})
}

func (y *yamlEditor) Remove(c *Container, i int) (Patch, error) {
	n, err := y.nodeAt(c.Span)
	if err != nil {
		return nil, err
	}
	if n.isFlow() {
		return y.layout(n).remove(i), nil
	}
	if len(c.Items) == 1 {
		// With no entries a block would read as null.
		if c.List {
			return y.replaceWithScalar(n, value.List()), nil
		}
		return y.replaceWithScalar(n, value.Record()), nil
	}
	return Patch{y.removal(y.file.Span(int(c.Items[i].Span.Start), y.endOfText(n.children[i])))}, nil
}

// removal deletes text in a block, with its lines if nothing else is on them.
func (y *yamlEditor) removal(text source.Span) Edit {
	from := int(text.Start)
	to := int(text.End)
	rest := restOfLine(y.file, to)
	_, beginsLine := indentBefore(text)
	switch {
	case strings.TrimSpace(rest) != "":
		to += len(rest) - len(strings.TrimLeft(rest, " \t"))
	case beginsLine:
		from = lineStart(y.file, from)
		to = nextLine(y.file, to)
	default:
		// It shares its line with a dash, which the next entry moves up to.
		to = skipUntilText(y.file.Text, to)
	}
	return Edit{Span: y.file.Span(from, to)}
}

func (y *yamlEditor) layout(n *yamlNode) brackets {
	entries := flowEntries
	if isJSON := !n.container.List && n.Children[0].Style == yaml.DoubleQuotedStyle; isJSON {
		entries = jsonEntries
	}
	return brackets{Container: n.container, comments: n.comments(), lineComment: "#", entries: entries}
}

// textOf returns the span of n without its anchor and tag.
func (y *yamlEditor) textOf(n *yamlNode) source.Span { return y.file.Span(n.start, y.endOfText(n)) }

// afterProperties returns the offset after n's anchor, or after the colon or dash if it has none.
func (y *yamlEditor) afterProperties(n *yamlNode) int {
	if n.Anchor == "" {
		return n.lead
	}
	anchor := "&" + n.Anchor
	return int(n.Span.Start) + strings.Index(y.file.Text[n.Span.Start:], anchor) + len(anchor)
}

// endOfText returns where n ends. A block scalar at its end owns the blanks after its last word.
func (y *yamlEditor) endOfText(n *yamlNode) int {
	last := n.lastLeaf()
	if !last.isBlockScalar() {
		return n.end
	}
	end := n.end + len(restOfLine(y.file, n.end))
	blankTail := last.Value[len(strings.TrimRight(last.Value, " \t\n")):]
	for range strings.Count(strings.TrimSuffix(blankTail, "\n"), "\n") {
		end = nextLine(y.file, end)
		end += len(restOfLine(y.file, end))
	}
	return end
}

// endsLine reports whether a line end, or nothing, precedes an offset.
func (y *yamlEditor) endsLine(at int) bool { return lineStart(y.file, at) == at }

// swallows reports whether a block scalar at an indentation would take in the lines from an offset on.
func (y *yamlEditor) swallows(at, indent int) bool {
	for line := range strings.Lines(y.file.Text[at:]) {
		text := strings.TrimLeft(line, " ")
		depth := len(line) - len(text)
		if strings.TrimSpace(text) != "" {
			return depth >= indent
		}
		if depth >= indent || strings.Contains(text, "\t") {
			return true
		}
	}
	return false
}

// skipUntilText passes white space, but no comment.
func skipUntilText(text string, at int) int {
	return len(text) - len(strings.TrimLeft(text[at:], " \t\r\n"))
}
