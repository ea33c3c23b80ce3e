// Package importing is the contract between the import command and a provider.
//
// A provider reads a native file or a live system as one document, and declares
// the document's parts in a [Module]. The module names and orders the
// declarations, writes their imports, and keeps secrets out of the text. The
// caller of [Write] then builds that text to see that it gives the document back.
package importing

import (
	"context"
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

// A Divider is an importer whose documents are lists of objects that stand alone. Its inputs are
// translated together, so that files can refer to each other, and a large one is spread over several.
type Divider interface {
	Importer
	// Topics returns, for each object, the path of the file that a person might keep it in, without an extension.
	Topics(objects []value.Value) []string
	// StaysNative reports whether an object is better left in the provider's own format.
	StaysNative(o value.Value) bool
	// NativeText returns a file of such objects, as they were written if they come from one.
	NativeText(objects []value.Value) string
	// Reader names the export that reads such a file.
	Reader() string
	// ClassOf names the export that takes o as its props, or returns "".
	ClassOf(o value.Value) string
}

// A Request selects what to read from a live system.
type Request struct {
	*lexicon.Context
	Types, Names []string
	OwnedOnly    bool
	// Warn shows a warning. It is safe for concurrent use.
	Warn func(format string, args ...any)
}

// WantsType reports whether a type, which goes by any of names, is selected.
func (r *Request) WantsType(names ...string) bool { return selected(r.Types, names) }

// WantsName reports whether a resource, which goes by any of names, is selected.
func (r *Request) WantsName(names ...string) bool { return selected(r.Names, names) }

func selected(wanted, names []string) bool {
	if len(wanted) == 0 {
		return true
	}
	return slices.ContainsFunc(wanted, func(want string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, want) })
	})
}
