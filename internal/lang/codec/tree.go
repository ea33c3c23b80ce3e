package codec

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A YAMLNode is a node as it is written: aliases and merge keys are not expanded.
type YAMLNode struct {
	*yaml.Node
	// Span is the origin that [ParseYAML] gives to the node's value. It includes an anchor or a tag.
	Span source.Span
	// Children are a sequence's elements, or a mapping's keys and values in turn.
	Children []*YAMLNode
}

// ParseYAMLTree reads the documents in a stretch of whole lines, for an editor. The empty ones are included.
func ParseYAMLTree(within source.Span) ([]*YAMLNode, error) {
	part := partOf(within)
	if err := checkYAMLSize(part); err != nil {
		return nil, err
	}
	places := newLocator(part)
	var locate func(n *yaml.Node) *YAMLNode
	locate = func(n *yaml.Node) *YAMLNode {
		node := &YAMLNode{Node: n}
		start := places.span(n)
		for _, child := range n.Content {
			node.Children = append(node.Children, locate(child))
		}
		node.Span = shifted(places.close(n, start), within)
		return node
	}
	decoder := yaml.NewDecoder(strings.NewReader(strings.TrimPrefix(part.Text, source.BOM)))
	var documents []*YAMLNode
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, syntaxError(part, err)
		}
		documents = append(documents, locate(document.Content[0]))
	}
}

// ParseEmbeddedYAML reads the YAML that a string holds, such as an inline patch. If the string
// is a literal block, origins are places within it. Otherwise each is computed from the whole string.
func ParseEmbeddedYAML(text value.Value, options YAMLOptions) ([]value.Value, error) {
	documents, err := ParseYAML(&source.File{Text: text.Str()}, options)
	if err != nil {
		// The position is within the string, and an excerpt could show a secret.
		return nil, source.Errorf(text.Span(), "in this text, at %s", strings.TrimPrefix(err.Error(), ":"))
	}
	if body, isBlock := LiteralBlock(text.Span()); isBlock {
		// Read where it stands, the text differs only by its indentation.
		inPlace, err := ParseYAML(partOf(body), options)
		if err == nil && value.Equal(value.List(inPlace...), value.List(documents...)) {
			return relocate(inPlace, func(at source.Span) *value.Origin { return value.Written(shifted(at, body)) }), nil
		}
	}
	whole := value.Derive(value.Computed, text.Span(), text)
	return relocate(documents, func(source.Span) *value.Origin { return whole }), nil
}

// LiteralBlock returns the lines below the header of a scalar that is written with |, and whether it is one.
func LiteralBlock(scalar source.Span) (lines source.Span, ok bool) {
	header, _, hasBody := strings.Cut(scalar.Text(), "\n")
	if !hasBody || !strings.HasPrefix(header, "|") {
		return source.Span{}, false
	}
	text := scalar.File.Text
	end := len(text)
	if lineEnd := strings.IndexByte(text[scalar.End:], '\n'); lineEnd >= 0 {
		end = int(scalar.End) + lineEnd + 1
	}
	return scalar.File.Span(int(scalar.Start)+len(header)+1, end), true
}

// relocate gives each node and key of documents, in place, the origin that place makes of its span.
func relocate(documents []value.Value, place func(source.Span) *value.Origin) []value.Value {
	return value.List(documents...).Rewrite(func(node value.Value) value.Value {
		fields := node.Fields()
		for i := range fields {
			fields[i].KeySpan = &place(*fields[i].KeySpan).Span
		}
		return node.From(place(node.Span()))
	}).Items()
}

func partOf(s source.Span) *source.File { return &source.File{Name: s.File.Name, Text: s.Text()} }

// shifted turns a span of the file that [partOf] made of within into one of the real file.
func shifted(s, within source.Span) source.Span {
	return source.Span{File: within.File, Start: within.Start + s.Start, End: within.Start + s.End}
}
