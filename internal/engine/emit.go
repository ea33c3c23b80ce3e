package engine

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
	"github.com/cantor-iac/cantor/internal/support/git"
)

var formatsByExtension = map[string]project.Format{".yaml": project.YAML, ".yml": project.YAML, ".json": project.JSON}

// Print writes the text of a build's outputs, with the build's secrets in it.
func (e *Engine) Print(w io.Writer, outputs []*lexicon.Output, format project.Format) error {
	for _, o := range outputs {
		for _, name := range slices.Sorted(maps.Keys(o.Files)) {
			e.warn("%s is not written: with -o it goes beside the output", name)
		}
	}
	return project.Print(w, outputs, format)
}

// Write stores outputs of b in a file, and their nested templates beside it.
// Without a format, the file's extension picks one.
func (e *Engine) Write(b *project.Build, outputs []*lexicon.Output, path string, format project.Format) error {
	for _, o := range outputs {
		for _, name := range slices.Sorted(maps.Keys(o.Files)) {
			nested := atomicfile.Text(project.PrintTemplate(o.Files[name], project.JSON))
			if err := e.writeFile(filepath.Join(filepath.Dir(path), name), b.Secrets.Within(o.Files[name]), nested); err != nil {
				return err
			}
		}
	}
	format = cmp.Or(format, formatsByExtension[strings.ToLower(filepath.Ext(path))])
	holdsSecrets := slices.ContainsFunc(outputs, func(o *lexicon.Output) bool { return b.Secrets.Within(o.Document) })
	return e.writeFile(path, holdsSecrets, func(w io.Writer) error { return project.Print(w, outputs, format) })
}

// writeFile keeps a file that holds secrets from other users, and from git.
func (e *Engine) writeFile(path string, holdsSecrets bool, content atomicfile.Content) error {
	if info, err := os.Stat(path); !holdsSecrets || (err == nil && !info.Mode().IsRegular()) {
		return atomicfile.Fill(path, content)
	}
	if err := atomicfile.FillPrivate(path, content); err != nil {
		return err
	}
	switch added, tracked, err := git.Ignore(context.Background(), path); {
	case err != nil:
		e.warn("%s holds secrets, and git could not be made to ignore it: %v", path, err)
	case tracked:
		e.warn("%s holds secrets, and git tracks it: remove it with git rm --cached", path)
	case added:
		e.progress("%s holds secrets, so it is now listed in .git/info/exclude", path)
	}
	return nil
}

// Masked returns the outputs of a build with (secret) in place of each secret, and of what a chart generates.
func Masked(b *project.Build) []*lexicon.Output {
	for _, r := range b.Resources() {
		for _, hold := range r.Holds {
			if hold.Generated {
				b.Secrets.Add(hold.Initial)
			}
		}
	}
	var masked []*lexicon.Output
	for _, o := range b.Printed() {
		masked = append(masked, &lexicon.Output{Lexicon: o.Lexicon, Stream: o.Stream, Document: b.Secrets.Hide(o.Document)})
	}
	return masked
}
