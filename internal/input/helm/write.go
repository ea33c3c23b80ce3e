package helm

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// describedLength is how much of a guess a description quotes.
const describedLength = 200

// A writer turns guesses into edits of the user's values.
type writer struct {
	*release
	editors *edit.Editors
	values  value.Value // all of the user's, with the guesses made
}

// target returns the layer in which a key is set, or nil if no values were given.
//
// Of several files it is the last: the earlier ones are what other environments share.
// A file of secrets is passed over, as it is often a decrypted copy that nobody keeps.
func (r *release) target(key value.Path) *layer {
	var fallback *layer
	for i := range r.given {
		l := &r.given[i]
		switch {
		case l.file != nil && l.file.Path == "" && !l.decides(key):
			continue
		case l.decides(key), l.file != nil && !strings.Contains(strings.ToLower(path.Base(l.file.Name)), "secret"):
			return l
		case fallback == nil:
			fallback = l
		}
	}
	return fallback
}

func (w *writer) write(g guess) (patch edit.Patch, err error) {
	description := source.Shorten(g.String(), describedLength)
	for _, a := range g {
		edits, err := w.assignment(a)
		if err != nil {
			return nil, fmt.Errorf("the values must %s, but %w", description, err)
		}
		patch = append(patch, edits...)
	}
	return patch.Described(description), nil
}

func (w *writer) assignment(a assignment) (edit.Patch, error) {
	l := w.target(a.key)
	if l == nil {
		return w.firstValues(a)
	}
	// Helm replaces a list as a whole, so a layer that lacks one gets all of it.
	if list, inList := listAround(a.key); inList && l.At(list).Kind() != value.KindArray {
		a = assignment{list, w.values.At(list)}
	}
	if l.file == nil {
		return w.inline(l.Value, a)
	}
	top := edit.Top(l.file)
	if isOnlyDocument := !slices.ContainsFunc(w.given, func(other layer) bool { return other.file == l.file && other.Origin != l.Origin }); !isOnlyDocument {
		top = l.Span()
	}
	return w.edit(top, a)
}

func (w *writer) edit(at source.Span, a assignment) (edit.Patch, error) {
	if !a.value.Defined() {
		return w.editors.Delete(at, a.key)
	}
	return w.editors.Set(at, a.key, a.value)
}

// inline edits the values in a call. Their parts may be written anywhere, so it follows their origins to the innermost literal.
func (w *writer) inline(values value.Value, a assignment) (edit.Patch, error) {
	depth := len(a.key)
	if !a.value.Defined() {
		depth--
	}
	for depth > 0 && !values.At(a.key[:depth]).Defined() {
		depth--
	}
	written := values.At(a.key[:depth]).Origin.Bare()
	if written == nil || written.How != value.Literal {
		return nil, fmt.Errorf("%s is computed, and not written as a literal", slices.Concat(value.Keys("values"), a.key[:depth]))
	}
	return w.edit(written.Span, assignment{a.key[depth:], a.value})
}

// firstValues adds the option values to a request that has none.
func (w *writer) firstValues(a assignment) (edit.Patch, error) {
	if list, inList := listAround(a.key); inList {
		a = assignment{list, w.values.At(list)}
	}
	if gap := w.Args.Get("values").Origin.Bare(); gap != nil && gap.How == value.Missing {
		return w.editors.Set(gap.Span, slices.Concat(gap.Path, a.key), a.value)
	}
	if call := w.Args.Origin.Bare(); call != nil && call.How == value.Literal {
		return w.editors.Set(call.Span, slices.Concat(value.Keys("values"), a.key), a.value)
	}
	return nil, errors.New("no file of values was given: name one with --values, which may be empty")
}
