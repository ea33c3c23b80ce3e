package project

import (
	"runtime"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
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

// Print returns the text of outputs, in pieces. Several templates nest under
// their lexicons' names, and streams of documents follow under a comment.
func Print(outputs []*lexicon.Output, format Format) [][]byte {
	var templates []value.Field
	var streams [][]byte
	for _, o := range outputs {
		switch {
		case !o.Stream:
			templates = append(templates, value.F(o.Lexicon, o.Document))
		case format == JSON:
			list := value.Record(value.F("apiVersion", value.String("v1")), value.F("kind", value.String("List")), value.F("items", o.Document))
			templates = append(templates, value.F(o.Lexicon, list))
		case len(outputs) > 1:
			streams = slices.Concat(streams, [][]byte{[]byte("\n# --- " + o.Lexicon + " ---\n---\n")}, printStream(o.Document.Items()))
		default:
			streams = printStream(o.Document.Items())
		}
	}
	switch {
	case len(templates) == 0:
		return streams
	case len(outputs) == 1:
		return [][]byte{PrintTemplate(templates[0].Value, format)}
	}
	return append([][]byte{PrintTemplate(value.Record(templates...), format)}, streams...)
}

// PrintTemplate returns the text of one template.
func PrintTemplate(template value.Value, format Format) []byte {
	if format == YAML {
		return codec.AppendYAML(nil, template)
	}
	return append(value.AppendJSON(nil, template, value.JSONStyle{Indent: "  ", Sort: value.Collate}), '\n')
}

// documentsPerPiece keeps each piece's buffer small enough to be sized in advance.
const documentsPerPiece = 64

func printStream(documents []value.Value) [][]byte {
	groups := slices.Collect(slices.Chunk(documents, documentsPerPiece))
	pieces := make([][]byte, len(groups))
	workers := runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			var text []byte
			for i := w; i < len(groups); i += workers {
				text = text[:0]
				for j, document := range groups[i] {
					if isFirst := i == 0 && j == 0; !isFirst {
						text = append(text, "---\n"...)
					}
					text = codec.AppendYAML(text, document)
				}
				pieces[i] = slices.Clone(text)
			}
		})
	}
	wg.Wait()
	return pieces
}
