package engine

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

var formatsByExtension = map[string]project.Format{".yaml": project.YAML, ".yml": project.YAML, ".json": project.JSON}

// Print returns the text of a build's outputs, in pieces. It holds the build's secrets.
func (e *Engine) Print(outputs []*lexicon.Output, format project.Format) [][]byte {
	for _, o := range outputs {
		for _, name := range slices.Sorted(maps.Keys(o.Files)) {
			e.warn("%s is not written: with -o it goes beside the output", name)
		}
	}
	return project.Print(outputs, format)
}

// Write stores outputs of b in a file, and their nested templates beside it.
// Without a format, the file's extension picks one.
func (e *Engine) Write(b *project.Build, outputs []*lexicon.Output, path string, format project.Format) error {
	for _, o := range outputs {
		for _, name := range slices.Sorted(maps.Keys(o.Files)) {
			nested := project.PrintTemplate(o.Files[name], project.JSON)
			if err := atomicfile.Write(filepath.Join(filepath.Dir(path), name), nested); err != nil {
				return err
			}
		}
	}
	format = cmp.Or(format, formatsByExtension[strings.ToLower(filepath.Ext(path))])
	return atomicfile.Write(path, project.Print(outputs, format)...)
}
