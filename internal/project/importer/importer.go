// Package importer turns native files, or what a live system holds, into source.
//
// A provider translates, through the contract in package importing. This package
// reads the inputs, builds each translation to see that it gives the original
// back, and has it written again with the options that it turns out to need.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
)

// The parts of the contract that a caller of this package handles.
type (
	// An Importer is a lexicon whose native form can become source.
	Importer = importing.Importer
	// A Request selects what to read from a live system.
	Request = importing.Request
	// A Parameter is a build parameter that stands for a secret.
	Parameter = importing.Parameter
)

// An Input is one document, on its way to one file of source.
type Input struct {
	Warnings []string // from reading it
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
			in := Input{Importer: imp, Name: file.Name, Document: document}
			if w, ok := imp.(warner); ok && err == nil {
				for _, warning := range w.Warnings(file) {
					in.Warnings = append(in.Warnings, warning.Error())
				}
			}
			return in, withoutExcerpts(err)
		}
	}
	return Input{}, fmt.Errorf("%s is in no format that can be imported", file.Name)
}

// A warner is an importer that reads some files in spite of their faults.
type warner interface {
	Warnings(*source.File) source.Diagnostics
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

// Targets returns a different file in dir for each input. A name has no dot but
// the last, since names such as x.test.ts mean something to a build.
func Targets(dir string, inputs []Input) (paths []string) {
	used := map[string]bool{} // in lower case, which some file systems do not tell apart
	for _, in := range inputs {
		base := filepath.Base(in.Name)
		if !in.Live {
			base = strings.TrimSuffix(base, filepath.Ext(base))
		}
		stem := cmp.Or(strings.Join(importing.Words(base), "-"), "imported")
		name := stem
		for n := 2; used[strings.ToLower(name)]; n++ {
			name = stem + "-" + strconv.Itoa(n)
		}
		used[strings.ToLower(name)] = true
		paths = append(paths, filepath.Join(dir, name+".ts"))
	}
	return paths
}

// Config returns a config that declares parameters.
func Config(parameters []Parameter) string {
	var entries []ts.Expr
	for _, p := range parameters {
		entries = append(entries, p.Declaration())
	}
	config := ts.Object(ts.Field("buildParams", ts.Object(entries...)))
	return config.Between("export default ", ";\n").String()
}
