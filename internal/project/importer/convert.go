package importer

import (
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/project"
)

// A Result is the source for one input.
type Result struct {
	Text string
	// Files hold Text in pieces, if the input names a file for each object.
	Files      []File
	Resources  int
	Parameters []Parameter
	Warnings   []string
}

// A Converter writes the files of one folder, whose exports must differ.
type Converter struct {
	exports, parameters importing.Names
}

// NewConverter returns a converter that avoids the names which the files of dir
// use, other than those of the files to be replaced.
func NewConverter(dir string, replaced []string) *Converter {
	c := &Converter{exports: importing.Names{}, parameters: importing.Names{}}
	exportOrParameter := regexp.MustCompile(`(?m)^export\s+(?:const|let|function|class)\s+([\w$]+)|\bparams\.(\w+)`)
	// The folder may not exist yet, and a build reports what cannot be read.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || (entry.IsDir() && path != dir && isToolFolder(entry.Name())) {
			return fs.SkipDir
		}
		if !project.IsScript(entry.Name()) || slices.Contains(replaced, path) {
			return nil
		}
		file, err := source.Read(path, entry.Name())
		if err != nil {
			return nil //nolint:nilerr // as above
		}
		for _, match := range exportOrParameter.FindAllStringSubmatch(file.Text, -1) {
			c.exports.Reserve(match[1])
			c.parameters.Reserve(match[2])
		}
		return nil
	})
	return c
}

// Convert translates an input and builds the result. A resource that the schemas
// refuse, or that a build would add to, is written again with the option that stops that.
// Options are only ever added, so the attempts come to an end.
func (c *Converter) Convert(in Input) (*Result, error) {
	original := in.Parts(in.Document)
	needs := map[string]importing.Needs{}
	files := map[string]string{}
	for _, part := range original.Fields() {
		if file := in.files[part.Value.Object()]; file != "" {
			files[part.Key] = file
		}
	}
	var excused []string
	for {
		tried := maps.Clone(needs)
		settings := importing.Settings{Live: in.Live, Exports: c.exports, Parameters: c.parameters, Needs: tried, Files: files}
		t := trial{Source: importing.Write(in.Importer, in.Document, settings), input: in}
		built, refused, err := t.check()
		if err != nil {
			return nil, err
		}

		differences := compare(nil, original, in.Parts(built.Document))
		for _, path := range differences {
			if key := path[0].Key; original.Get(key).Defined() {
				needs[key] = importing.Needs{Unchecked: needs[key].Unchecked, Literal: true}
			}
		}
		if !maps.Equal(needs, tried) {
			continue // what was refused may have been what the build added
		}
		for _, problem := range refused {
			if key, found := t.culprit(problem); found && !tried[key].Unchecked {
				excused = append(excused, problem.Message)
				needs[key] = importing.Needs{Unchecked: true, Literal: needs[key].Literal}
			}
		}
		if !maps.Equal(needs, tried) {
			continue
		}

		t.report(excused, refused, differences)
		for _, name := range t.Exports {
			c.exports.Reserve(name)
		}
		c.parameters = t.ParameterNames
		result := &Result{Text: t.Text, Resources: len(built.Resources), Parameters: t.Parameters, Warnings: append(in.Warnings, t.Warnings...)}
		if len(files) > 0 {
			result.Files = t.Files()
		}
		return result, nil
	}
}

// compare returns the paths at which a and b differ. Null counts as not given.
func compare(path value.Path, a, b value.Value) (differences []value.Path) {
	switch {
	case a.Nullish() && b.Nullish():
	case a.Kind() == value.KindObject && b.Kind() == value.KindObject:
		for _, f := range a.Fields() {
			differences = append(differences, compare(path.Key(f.Key), f.Value, b.Get(f.Key))...)
		}
		for _, f := range b.Fields() {
			if !a.Get(f.Key).Defined() && !f.Value.Nullish() {
				differences = append(differences, path.Key(f.Key))
			}
		}
	case a.Kind() == value.KindArray && b.Kind() == value.KindArray && len(a.Items()) == len(b.Items()):
		for i, item := range a.Items() {
			differences = append(differences, compare(path.Index(i), item, b.Items()[i])...)
		}
	case !value.Equal(a, b):
		differences = append(differences, path)
	}
	return differences
}
