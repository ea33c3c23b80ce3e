package helm

import (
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
	live    value.Value // that the guess is to give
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
	g = w.withWholeLists(g)
	if i := w.findCopiedSecret(g); i >= 0 {
		return nil, fmt.Errorf("all of %s would have to be written out, and it holds a secret; make the change where that is kept", g[i].key)
	}
	for _, a := range g {
		edits, err := w.assignment(a)
		if err != nil {
			return nil, fmt.Errorf("the values must %s, but %w", description, err)
		}
		patch = append(patch, edits...)
	}
	return patch.Described(description), nil
}

// withWholeLists gives all of a list to a layer that lacks it, since Helm replaces a list as a whole.
func (w *writer) withWholeLists(g guess) guess {
	g = slices.Clone(g)
	for i, a := range g {
		list, inList := listAround(a.key)
		l := w.target(a.key)
		if isLacking := l == nil || l.At(list).Kind() != value.KindArray; inList && isLacking {
			g[i] = assignment{list, w.values.At(list)}
		}
	}
	return g
}

// findCopiedSecret returns the position of an assignment that carries a secret along, such as one from an encrypted file, or -1.
// What is carried has lost its origins, so a short secret is known by its text among the user's values.
func (w *writer) findCopiedSecret(g guess) int {
	hidden := map[string]bool{}
	for _, l := range w.given {
		for _, leaf := range l.Leaves() {
			if w.secrets.Holds(leaf) {
				hidden[leaf.Text()] = true
			}
		}
	}
	for _, leaf := range w.live.Leaves() {
		delete(hidden, leaf.Text())
	}
	for i, a := range g {
		for _, leaf := range a.value.Leaves() {
			if leaf.Text() != "" && (hidden[leaf.Text()] || w.secrets.Holds(leaf)) {
				return i
			}
		}
	}
	return -1
}

func (w *writer) assignment(a assignment) (edit.Patch, error) {
	l := w.target(a.key)
	if l == nil {
		return w.firstValues(a)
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
	if gap := w.Args.Get("values").Origin.Bare(); gap != nil && gap.How == value.Missing {
		return w.editors.Set(gap.Span, slices.Concat(gap.Path, a.key), a.value)
	}
	if call := w.Args.Origin.Bare(); call != nil && call.How == value.Literal {
		return w.editors.Set(call.Span, slices.Concat(value.Keys("values"), a.key), a.value)
	}
	return nil, fmt.Errorf("no file of values was given: make one with helm get values %s -n %s -o yaml > values-%[1]s.yaml, and run this again with --values values-%[1]s.yaml",
		w.name, w.namespace)
}
