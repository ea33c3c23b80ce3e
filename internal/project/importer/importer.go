// Package importer turns native files, or what a live system holds, into source.
//
// A provider translates, through the contract in package importing. This package
// reads the inputs, builds each translation to see that it gives the original
// back, and has it written again with the options that it turns out to need.
//
// Not everything is translated. A chart or a kustomization becomes a call, an encrypted
// file an import, and some objects stay in their own format. See gather.go and arrange.go.
package importer

import (
	"context"
	"fmt"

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
	// A File is one file to write.
	File = importing.File
)

// An Input is one document, on its way to source.
type Input struct {
	Warnings []string // from reading it
	Importer
	Name     string // as shown to the user
	Document value.Value
	Live     bool
	// Folder is where it lies below the folder that was named, with slashes.
	Folder string

	files  map[*value.Object]string // where each object goes, if the document is a list of them
	values int                      // in Document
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

// Config returns a config that declares parameters.
func Config(parameters []Parameter) string {
	var entries []ts.Expr
	for _, p := range parameters {
		entries = append(entries, p.Declaration())
	}
	config := ts.Object(ts.Field("buildParams", ts.Object(entries...)))
	return config.Between("export default ", ";\n").String()
}
