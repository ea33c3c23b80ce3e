package project

import (
	"bufio"
	"io"
	"runtime"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// A Format is a notation for build output. The empty one is each lexicon's own.
type Format string

// Formats.
const (
	JSON Format = "json"
	YAML Format = "yaml"
)

// Printed returns the outputs that have anything in them.
func (b *Build) Printed() []*lexicon.Output {
	return slices.DeleteFunc(slices.Clone(b.Outputs), func(o *lexicon.Output) bool {
		// A template can consist of parameters and outputs alone.
		hasOtherSections := !o.Stream && len(ofLexicon(b.Entities, o.Lexicon)) > 0
		return len(o.Resources) == 0 && !hasOtherSections && !o.Generates
	})
}

// Print writes the text of outputs. Several templates nest under their
// lexicons' names, and streams of documents follow under a comment.
func Print(w io.Writer, outputs []*lexicon.Output, format Format) error {
	var templates []value.Field
	var streams []*lexicon.Output
	for _, o := range outputs {
		switch {
		case !o.Stream:
			templates = append(templates, value.F(o.Lexicon, o.Document))
		case format == JSON:
			list := value.Record(value.F("apiVersion", value.String("v1")), value.F("kind", value.String("List")), value.F("items", o.Document))
			templates = append(templates, value.F(o.Lexicon, list))
		default:
			streams = append(streams, o)
		}
	}
	// It keeps the first error, and writes a large piece straight through.
	out := bufio.NewWriter(w)
	switch {
	case len(templates) == 0:
	case len(outputs) == 1:
		_, _ = out.Write(PrintTemplate(templates[0].Value, format))
	default:
		_, _ = out.Write(PrintTemplate(value.Record(templates...), format))
	}
	for _, o := range streams {
		if len(outputs) > 1 {
			_, _ = out.WriteString("\n# --- " + o.Lexicon + " ---\n---\n")
		}
		printStream(out, o.Document.Items())
	}
	return out.Flush()
}

// PrintTemplate returns the text of one template.
func PrintTemplate(template value.Value, format Format) []byte {
	if format == YAML {
		return codec.AppendYAML(nil, template)
	}
	return append(value.AppendJSON(nil, template, value.JSONStyle{Indent: "  ", Sort: value.Collate}), '\n')
}

// A stream is printed on every core, a round of pieces at a time, and each round uses the same buffers.
const (
	documentsPerPiece = 32
	piecesPerRound    = 32
)

func printStream(out *bufio.Writer, documents []value.Value) {
	const separator = "---\n"
	var texts [piecesPerRound][]byte
	skip := len(separator) // none comes before the first document
	for round := range slices.Chunk(documents, documentsPerPiece*piecesPerRound) {
		pieces := slices.Collect(slices.Chunk(round, documentsPerPiece))
		bounded.Each(pieces, runtime.GOMAXPROCS(0), func(i int, piece []value.Value) {
			text := slices.Grow(texts[i][:0], len(piece)<<10)
			for _, document := range piece {
				text = codec.AppendYAML(append(text, separator...), document)
			}
			texts[i] = text
		})
		for _, text := range texts[:len(pieces)] {
			_, _ = out.Write(text[skip:])
			skip = 0
		}
	}
}
