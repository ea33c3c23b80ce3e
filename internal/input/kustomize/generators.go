package kustomize

import (
	"errors"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A pair is one key of a generator, and the scalar that gives its value.
type pair struct {
	key string
	scalar
}

// pairsOf returns the data of a generator, from its env files, its literals and its files.
func (t *tree) pairsOf(dir string, generator value.Value) (pairs []pair) {
	for _, path := range entries(generator, "envs", "env") {
		if file := t.textFile(dir, path.Str()); file != nil {
			pairs = append(pairs, envPairs(file)...)
		}
	}
	for _, literal := range entries(generator, "literals") {
		pairs = append(pairs, literalPair(literal))
	}
	for _, entry := range entries(generator, "files") {
		key, path := splitFileSource(entry.Str())
		if file := t.textFile(dir, path); file != nil {
			pairs = append(pairs, pair{key, rawScalar(file.Span(0, len(file.Text)))})
		} else {
			pairs = append(pairs, pair{key, scalar{origin: computedFrom(entry)}})
		}
	}
	return pairs
}

// textFile returns a file that a generator reads, or nil if it is binary or cannot be read.
func (t *tree) textFile(dir, reference string) *source.File {
	path := t.pathOf(dir, reference)
	if t.Confine(t.request, path) != nil {
		return nil
	}
	file, _ := t.Read(path) // the run reports a file that is missing
	return file
}

// envPairs reads lines of key=value. The value runs to the line's end, quotes and all.
func envPairs(file *source.File) (pairs []pair) {
	start := file.LineStart(1)
	for line := range strings.Lines(file.Text[start:]) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		end := start + len(text)
		start += len(line)
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		if text == "" || text[0] == '#' {
			continue
		}
		key, data, _ := strings.Cut(text, "=")
		pairs = append(pairs, pair{key, rawScalar(file.Span(end-len(data), end))})
	}
	return pairs
}

// rawScalar is text that stands in a file as it is, with no notation around it.
func rawScalar(at source.Span) scalar {
	write := func(_ *edit.Editors, now value.Value) (edit.Patch, error) {
		if len(at.MaskedWithin()) > 0 {
			return nil, errors.New("its text is also part of a secret")
		}
		return edit.Patch{{Span: at, Text: now.Text(), Anchor: at, Summary: "write the live value"}}, nil
	}
	return scalar{origin: value.Written(at), text: at.Text(), write: write}
}

// literalPair reads key=value. The engine takes a pair of quotes off the value.
func literalPair(literal value.Value) pair {
	key, data, _ := strings.Cut(literal.Str(), "=")
	quote := quoteAround(data)
	write := func(editors *edit.Editors, now value.Value) (edit.Patch, error) {
		return scalarOf(literal).write(editors, literalOf(key, now.Text(), quote))
	}
	return pair{key, scalar{origin: literal.Origin.Resolved(), text: data[len(quote) : len(data)-len(quote)], write: write}}
}

// literalOf writes key=value, within quote if it is not empty.
func literalOf(key, data, quote string) value.Value {
	if quote == "" {
		quote = quoteAround(data) // a second pair keeps the first
	}
	return value.String(key + "=" + quote + data + quote)
}

func quoteAround(text string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(text) > 1 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return quote
		}
	}
	return ""
}
