// Package importer turns native files, or what a live system holds, into source.
// A lexicon translates; this package names and orders the declarations, keeps
// secrets out of them, and builds the result to see that it gives the original back.
package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// An Importer is a lexicon whose native form can become source.
type Importer interface {
	lexicon.Lexicon
	// Parse reads a native file as one document, of the shape that the lexicon builds.
	Parse(file *source.File) (value.Value, error)
	// Fetch reads the live system as such a document. It is undefined if nothing is selected.
	Fetch(ctx context.Context, r *Request) (value.Value, error)
	// Translate declares the contents of a document in m. It must not change the document.
	Translate(m *Module, document value.Value)
	// Parts returns a document as an object of parts, written in one way where the
	// format has several. A part's key is that of its [Declaration], if it has one.
	Parts(document value.Value) value.Value
}

// A Request selects what to read from a live system.
type Request struct {
	*lexicon.Context
	Types, Names []string
	Namespace    string
	OwnedOnly    bool
	// Warn shows a warning. It is safe for concurrent use.
	Warn func(format string, args ...any)
}

// WantsType reports whether a type, which goes by any of names, is selected.
func (r *Request) WantsType(names ...string) bool { return selected(r.Types, names) }

// WantsName reports whether a resource, which goes by any of names, is selected.
func (r *Request) WantsName(names ...string) bool { return selected(r.Names, names) }

func selected(wanted, names []string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(want string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, want) })
	})
}

// An Input is one document, on its way to one file of source.
type Input struct {
	Importer
	Name     string // as shown to the user
	Document value.Value
	Live     bool
}

// maxValues bounds the memory of an import, which holds the document, its source and the build of that.
const maxValues = 500_000

func countValues(v value.Value) int {
	n := 1
	for _, item := range v.Items() {
		n += countValues(item)
	}
	for _, f := range v.Fields() {
		n += countValues(f.Value)
	}
	return n
}

// FromFile reads a file with the first lexicon that recognizes it.
func FromFile(lexicons []lexicon.Lexicon, file *source.File) (Input, error) {
	// Until the file is understood, there is no telling which of its text is secret.
	file.Span(0, len(file.Text)).Mask()
	for _, lex := range lexicons {
		if imp, ok := lex.(Importer); ok && lex.Name() == lexicon.ReaderOf(lexicons, file).Name() {
			document, err := imp.Parse(file)
			if err == nil && countValues(document) > maxValues {
				err = fmt.Errorf("%s holds more than the limit of %d values for one import: split the file", file.Name, maxValues)
			}
			return Input{Importer: imp, Name: file.Name, Document: document}, withoutExcerpts(err)
		}
	}
	return Input{}, fmt.Errorf("%s is in no format that can be imported", file.Name)
}

func withoutExcerpts(err error) error {
	var problems source.Diagnostics
	problems.Add(err)
	for i, d := range problems {
		if !d.Span.IsZero() {
			problems[i] = source.Errorf(source.Span{}, "%s: %s", d.Span, d.Message).WithHint(d.Hint)
		}
	}
	return problems.Err()
}

// FromLive reads what a request selects. The input's document is undefined if that is nothing.
func FromLive(ctx context.Context, imp Importer, r *Request) (Input, error) {
	in := Input{Importer: imp, Name: r.Env + "-" + imp.Name(), Live: true}
	document, err := imp.Fetch(ctx, r)
	if err != nil || !document.Defined() {
		return in, err
	}
	// Secrets are known by their origins, so each value needs one of its own.
	in.Document = document.Map(func(leaf value.Value) value.Value { return leaf.From(value.Written(source.Span{})) })
	return in, nil
}
