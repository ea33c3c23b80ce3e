package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/importer"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

// An ImportRequest asks for source that declares what files, or a live system, hold.
type ImportRequest struct {
	project.Options
	// Paths name files and folders, and - stands for Stdin. Without any, the environment is read.
	Paths []string
	Stdin io.Reader
	// Selection narrows what is read from the environment.
	Selection importing.Request

	Output string // the folder to write to; by default the project's source folder
	Force  bool   // overwrite files
}

// Imported is what an import wrote. Its paths are as the user would type them.
type Imported struct {
	Files []ImportedFile
	// Secrets are the build parameters that stand for the secrets which were left out.
	Secrets []importing.Parameter
	// Config is the file that declares those parameters. Unless it is new, it lacks the Undeclared ones.
	Config     string
	NewConfig  bool
	Undeclared []importing.Parameter
}

// An ImportedFile is one file of source.
type ImportedFile struct {
	Path      string
	Resources int
}

// Import converts every input before it writes any, and never writes a secret.
func (e *Engine) Import(ctx context.Context, r ImportRequest) (*Imported, error) {
	p, err := e.Open(r.Options)
	if err != nil {
		return nil, err
	}
	var inputs []importer.Input
	if len(r.Paths) == 0 {
		inputs, err = e.fetchInputs(ctx, p, r.Selection)
	} else {
		inputs, err = e.readInputs(r)
	}
	if err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return nil, errors.New("there is nothing to import")
	}
	dir, configDir := importFolders(p, r.Output)
	imported, err := e.writeImport(p, inputs, dir, r.Force)
	if err != nil || len(imported.Secrets) == 0 {
		return imported, err
	}
	return imported, e.declareSecrets(p, imported, dir, configDir)
}

// importFolders returns where source goes, and where a config would.
func importFolders(p *project.Project, output string) (dir, configDir string) {
	switch {
	case output != "":
		return p.Path(output), p.Path(output)
	case p.Config.Get("sourceDir").Defined():
		return p.Dir, p.Root
	}
	return filepath.Join(p.Root, "src"), p.Root
}

var importedExtensions = []string{".yaml", ".yml", ".json", ".template"}

// readInputs takes files, and the YAML and JSON files of folders. In a folder, one that cannot be imported is only a warning.
func (e *Engine) readInputs(r ImportRequest) ([]importer.Input, error) {
	var inputs []importer.Input
	add := func(file *source.File, err error) error {
		if err != nil {
			return err
		}
		in, err := importer.FromFile(r.Lexicons, file)
		if err == nil {
			inputs = append(inputs, in)
		}
		return err
	}
	addFolder := func(root string) error {
		return filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			isToolFolder := d.Name() == "node_modules" || strings.HasPrefix(d.Name(), ".")
			if d.IsDir() && path != root && isToolFolder {
				return fs.SkipDir
			}
			if d.IsDir() || !slices.Contains(importedExtensions, strings.ToLower(filepath.Ext(path))) {
				return nil
			}
			if err := add(source.Read(path, filepath.ToSlash(path))); err != nil {
				e.warn("%s is not imported: %v", filepath.ToSlash(path), err)
			}
			return nil
		})
	}
	for _, path := range r.Paths {
		info, err := os.Stat(path)
		switch {
		case path == "-":
			err = add(source.ReadFrom(r.Stdin, "stdin"))
		case err == nil && info.IsDir():
			err = addFolder(path)
		default:
			err = add(source.Read(path, filepath.ToSlash(path)))
		}
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func (e *Engine) fetchInputs(ctx context.Context, p *project.Project, selection importing.Request) ([]importer.Input, error) {
	selection.Context = p.NewContext()
	selection.Warn = e.warn
	var inputs []importer.Input
	for _, name := range boundLexicons(p) {
		lex, ok := p.Lexicon(name).(importing.Importer)
		if !ok {
			continue
		}
		in, err := importer.FromLive(ctx, lex, &selection)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		if in.Document.Defined() {
			inputs = append(inputs, in)
		}
	}
	return inputs, nil
}

// boundLexicons returns the one that is asked for, else those that the config lists,
// else those that it has a profile for, else the fallback.
func boundLexicons(p *project.Project) []string {
	if p.Only != "" {
		return []string{p.Only}
	}
	if listed := p.Config.Get("lexicons").Strings(); len(listed) > 0 {
		return listed
	}
	var names []string
	for _, lex := range p.Lexicons {
		if p.NewContext().Profile(lex.Name()).Defined() {
			names = append(names, lex.Name())
		}
	}
	if fallback := lexicon.FallbackOf(p.Lexicons); len(names) == 0 && fallback != nil {
		return []string{fallback.Name()}
	}
	return names
}

func (e *Engine) writeImport(p *project.Project, inputs []importer.Input, dir string, force bool) (*Imported, error) {
	paths := importer.Targets(dir, inputs)
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil && !force {
			return nil, fmt.Errorf("%s already exists: pass --force to overwrite it, or -o for another folder", typed(p, path))
		}
	}
	converter := importer.NewConverter(dir, paths)
	results := make([]*importer.Result, len(inputs))
	for i, in := range inputs {
		var err error
		if results[i], err = converter.Convert(in); err != nil {
			return nil, err
		}
	}
	imported := &Imported{}
	for i, result := range results {
		for _, warning := range result.Warnings {
			e.warn("%s: %s", inputs[i].Name, warning)
		}
		if err := atomicfile.Write(paths[i], []byte(result.Text)); err != nil {
			return imported, err
		}
		imported.Files = append(imported.Files, ImportedFile{Path: typed(p, paths[i]), Resources: result.Resources})
		imported.Secrets = append(imported.Secrets, result.Parameters...)
	}
	return imported, nil
}

// declareSecrets writes a config with the parameters if the new source has none.
func (e *Engine) declareSecrets(p *project.Project, imported *Imported, dir, configDir string) error {
	// The output folder may lie in another project than the command ran in.
	home, err := e.Open(project.Options{Lexicons: p.Lexicons, Dir: dir})
	if err != nil {
		return err
	}
	if home.Config.Path == "" {
		path := filepath.Join(configDir, "chant.config.ts")
		imported.Config = typed(p, path)
		imported.NewConfig = true
		return atomicfile.Write(path, []byte(importer.Config(imported.Secrets)))
	}
	imported.Config = typed(p, home.Config.Path)
	for _, parameter := range imported.Secrets {
		if !home.Config.Get("buildParams", parameter.Name).Defined() {
			imported.Undeclared = append(imported.Undeclared, parameter)
		}
	}
	return nil
}

// typed returns a path as the user would type it.
func typed(p *project.Project, path string) string {
	if rel, err := filepath.Rel(p.WorkDir, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}
