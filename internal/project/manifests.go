package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// Manifests reads native files, or folders of them, in place of source. The path - is standard input.
func (p *Project) Manifests(paths []string) (*Build, error) {
	files, err := p.readManifests(paths)
	if err != nil {
		return nil, err
	}
	b := &Build{Project: p, Context: p.NewContext()}
	for _, lex := range p.Lexicons {
		var own []*source.File
		files = slices.DeleteFunc(files, func(f *source.File) bool {
			if reader := lexicon.ReaderOf(p.Lexicons, f); reader != nil && reader.Name() == lex.Name() {
				own = append(own, f)
			}
			return slices.Contains(own, f)
		})
		if len(own) > 0 {
			output, problems := lex.Load(own, b.Context)
			b.Outputs, b.Warnings = append(b.Outputs, output), append(b.Warnings, problems...)
		}
	}
	for _, r := range b.Resources() {
		p.Secrets.MaskCopies(r.Body)
	}
	for _, f := range files {
		b.Warnings.Errorf(source.Span{}, "%s is neither a manifest nor a template", f.Name)
	}
	if err := b.Warnings.Sorted().Err(); err != nil {
		return nil, err
	}
	return b, nil
}

func (p *Project) readManifests(paths []string) (files []*source.File, err error) {
	for _, path := range paths {
		var file *source.File
		if entries, notFolder := os.ReadDir(p.Path(path)); notFolder == nil {
			var inner []string
			for _, e := range entries {
				if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(e.Name())) && !e.IsDir() {
					inner = append(inner, filepath.Join(path, e.Name()))
				}
			}
			if len(inner) == 0 {
				return nil, fmt.Errorf("%s holds no YAML or JSON files", path)
			}
			more, err := p.readManifests(inner)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
			continue
		} else if path == "-" {
			file, err = source.ReadFrom(os.Stdin, "standard input")
		} else {
			file, err = source.Read(p.Path(path), filepath.ToSlash(path))
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
