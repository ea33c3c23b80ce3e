package importer_test

import (
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/project/importer"
	"github.com/cantor-iac/cantor/internal/provider/all"
)

// Any input is refused, or becomes source that parses. The seeds are the inputs of the scripts.
func FuzzImport(f *testing.F) {
	scripts, _ := filepath.Glob("testdata/file/*.txtar")
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			if slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.Name)) {
				f.Add(string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		in, err := importer.FromFile(all.Lexicons(), &source.File{Name: "input", Text: text})
		if err != nil {
			return
		}
		if result, err := importer.NewConverter("", nil).Convert(in); err == nil {
			if _, err := syntax.Parse(&source.File{Name: "output.ts", Text: result.Text}); err != nil {
				t.Fatalf("%v in\n%s", err, result.Text)
			}
		}
	})
}
