package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A yamlNode is a value with what an edit must know of its place.
type yamlNode struct {
	*codec.YAMLNode
	parent   *yamlNode // nil for a document
	children []*yamlNode
	// container is set for a mapping or a sequence. Its items match children.
	container *Container

	// lead is the offset after the colon or the dash that announces the value.
	lead int
	// start is where its text begins, after any anchor and tag. end is where it ends.
	start, end int
	// indent is the column of the key or the dash, if it has one in a block.
	indent int
	inFlow bool
	// exotic means that it is written in a way whose layout is not understood, such as with "? key".
	exotic bool

	embedded []*yamlNode // the documents within a literal block, once they are asked for
}

func (n *yamlNode) isFlow() bool { return n.Style&yaml.FlowStyle != 0 }

func (n *yamlNode) isBlockContainer() bool { return n.container != nil && !n.isFlow() }

func (n *yamlNode) isBlockScalar() bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isOmitted reports whether n is a null that is written as nothing.
func (n *yamlNode) isOmitted() bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

// underKey reports whether n is the value of a key in a block mapping.
func (n *yamlNode) underKey() bool { return n.parent != nil && !n.inFlow && !n.parent.container.List }

// lastLeaf returns the node whose text ends n's.
func (n *yamlNode) lastLeaf() *yamlNode {
	for n.isBlockContainer() {
		n = n.children[len(n.children)-1]
	}
	return n
}

// data returns the value of n, with aliases and merge keys expanded.
func (n *yamlNode) data() value.Value {
	text, err := yaml.Marshal(expanded(n.Node))
	if err != nil {
		return value.Value{}
	}
	documents, _ := codec.ParseYAML(&source.File{Text: string(text)}, codec.YAMLOptions{Booleans11: true})
	if len(documents) == 0 {
		return value.Value{}
	}
	return documents[0]
}

// expanded returns a copy of n that stands alone. The build has checked what its aliases expand to.
func expanded(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		n = n.Alias
	}
	alone := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value}
	for _, child := range n.Content {
		alone.Content = append(alone.Content, expanded(child))
	}
	return alone
}

// outlineYAML returns the documents within a stretch of a file. One that does not parse has none.
func outlineYAML(within source.Span) []*yamlNode {
	trees, _ := codec.ParseYAMLTree(within)
	documents := make([]*yamlNode, len(trees))
	for i, tree := range trees {
		documents[i] = &yamlNode{YAMLNode: tree, lead: int(tree.Span.Start)}
		documents[i].measure()
	}
	return documents
}

// measure finds where n's text and that of its children lie. Its lead is known.
func (n *yamlNode) measure() {
	file := n.Span.File
	if n.isOmitted() {
		n.end = max(n.lead, int(n.Span.End))
		n.start = n.end
		return
	}
	n.start = int(n.Span.Start)
	n.end = int(n.Span.End)
	if n.Anchor != "" || n.Style&yaml.TaggedStyle != 0 {
		n.start = skipProperties(file.Text, n.start)
	}
	if n.Kind != yaml.MappingNode && n.Kind != yaml.SequenceNode {
		return
	}
	n.container = &Container{Span: n.Span, List: n.Kind == yaml.SequenceNode}
	if n.container.List {
		n.measureElements()
	} else {
		n.measureFields()
	}
	if n.isFlow() {
		// A single pair within a flow sequence has no braces.
		n.exotic = n.exotic || !strings.ContainsAny(file.Text[n.start:n.start+1], "[{")
	} else {
		n.start = int(n.container.Items[0].Span.Start)
		n.end = n.children[len(n.children)-1].end
	}
	n.container.HasComment = len(n.comments()) > 0 || slices.ContainsFunc(n.children, func(child *yamlNode) bool {
		return child.container != nil && child.container.HasComment
	})
}

func (n *yamlNode) measureElements() {
	text := n.Span.File.Text
	after := n.start
	for _, tree := range n.Children {
		start := int(tree.Span.Start)
		lead := start
		if !n.isFlow() {
			start = skipBlanks(text, after)
			lead = min(start+len("-"), len(text))
			n.exotic = n.exotic || !strings.HasPrefix(text[start:], "-")
		}
		after = n.addChild(tree, "", start, lead).end
	}
}

func (n *yamlNode) measureFields() {
	text := n.Span.File.Text
	for pair := range slices.Chunk(n.Children, 2) {
		key := pair[0]
		colon := skipBlanks(text, int(key.Span.End))
		lead := colon + len(":")
		before, _ := indentBefore(key.Span)
		if !strings.HasPrefix(text[colon:], ":") || strings.HasSuffix(strings.TrimSpace(before), "?") || key.Span.Text() == "" {
			n.exotic = true
			lead = int(key.Span.End)
		}
		name := key.Value
		if key.Alias != nil {
			name = key.Alias.Value
		}
		n.addChild(pair[1], name, int(key.Span.Start), lead)
	}
}

// addChild adds an item that begins at start.
func (n *yamlNode) addChild(tree *codec.YAMLNode, key string, start, lead int) *yamlNode {
	file := n.Span.File
	child := &yamlNode{YAMLNode: tree, parent: n, lead: lead, inFlow: n.isFlow(), exotic: n.exotic}
	if !child.inFlow {
		child.indent = start - lineStart(file, start)
	}
	if child.isOmitted() && tree.Span.Text() == "" && n.container.List {
		// The reader gives it the end of the node before, which may be another null's place.
		tree.Span = file.Span(lead, lead)
	}
	child.measure()
	n.children = append(n.children, child)
	n.container.Items = append(n.container.Items, Item{Span: file.Span(start, max(start, child.end)), Key: key, Value: tree.Span})
	return child
}

// comments returns those between n's own items, and between an item's start and its value.
func (n *yamlNode) comments() []source.Span {
	file := n.Span.File
	var found []source.Span
	search := func(from, to int) {
		for from < to {
			i := strings.IndexByte(file.Text[from:to], '#')
			if i < 0 {
				return
			}
			start := from + i
			from = start + len(restOfLine(file, start))
			found = append(found, file.Span(start, from))
		}
	}
	after := n.start
	for i, child := range n.children {
		search(after, int(n.container.Items[i].Span.Start))
		search(child.lead, child.start)
		after = child.end
	}
	search(after, n.end)
	return found
}

// skipBlanks passes white space and comments.
func skipBlanks(text string, at int) int {
	for at < len(text) {
		switch text[at] {
		case ' ', '\t', '\r', '\n':
			at++
		case '#':
			at = skipUntil(text, at, "\n")
		default:
			return at
		}
	}
	return at
}

// skipProperties passes an anchor and a tag, and what follows them up to the value.
func skipProperties(text string, at int) int {
	for at < len(text) && (text[at] == '&' || text[at] == '!') {
		at = skipBlanks(text, codec.PropertyEnd(text, at))
	}
	return at
}

func skipUntil(text string, at int, stops string) int {
	if i := strings.IndexAny(text[at:], stops); i >= 0 {
		return at + i
	}
	return len(text)
}

// trail returns the nodes that hold at, the outermost first. It enters YAML within a literal block.
func trail(nodes []*yamlNode, at source.Span) []*yamlNode {
	for _, n := range nodes {
		holds := n.Span.Start <= at.Start && int(at.End) <= max(n.end, int(n.Span.End))
		if !holds {
			continue
		}
		inner := n.children
		if lines, isBlock := codec.LiteralBlock(n.Span); isBlock && n.Kind == yaml.ScalarNode && n.Span != at {
			if n.embedded == nil {
				n.embedded = outlineYAML(lines)
			}
			inner = n.embedded
		}
		return append([]*yamlNode{n}, trail(inner, at)...)
	}
	return nil
}
