package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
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
	// Paths name files and folders, and - stands for Stdin. Without any, and without Bundles, the environment is read.
	Paths []string
	Stdin io.Reader
	// Bundles are the flags that name charts and kustomizations, and Namespace is where a chart goes.
	Bundles   input.Flags
	Namespace string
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
	// Config is the file that declares those parameters. It lacks the Undeclared ones, which could not be added.
	Config      string
	WroteConfig bool
	Undeclared  []importing.Parameter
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
	dir, configDir := importFolders(p, r.Output)
	gathered := importer.Gather(p, e.warn)
	if len(r.Paths) == 0 && len(r.Bundles) == 0 {
		gathered.Inputs, err = e.fetchInputs(ctx, p, r.Selection)
	} else {
		err = gatherFiles(ctx, gathered, r, dir)
	}
	if err != nil {
		return nil, err
	}
	if gathered.IsEmpty() {
		return nil, errors.New("there is nothing to import")
	}
	// The output folder may lie in another project than the command runs in.
	home, err := e.Open(project.Options{Lexicons: p.Lexicons, WorkDir: p.WorkDir, Dir: nearestFolder(dir)})
	if err != nil {
		return nil, err
	}
	outcome, err := gathered.Convert(importer.Destination{Dir: dir, Repository: boundsOf(home, configDir), Namespace: r.Namespace})
	if err != nil {
		return nil, err
	}
	imported, err := writeImport(p, outcome, dir, r.Force)
	if err == nil && len(imported.Secrets) > 0 {
		err = declareSecrets(p, home.Config, imported, configDir)
	}
	if err == nil && outcome.ReadsFiles {
		e.tryImport(ctx, p, dir, gathered.Environment)
	}
	return imported, err
}

func gatherFiles(ctx context.Context, gathered *importer.Gathering, r ImportRequest, output string) error {
	for _, path := range r.Paths {
		var err error
		if path == "-" {
			err = gathered.AddStream(r.Stdin)
		} else {
			err = gathered.AddPath(ctx, path, output)
		}
		if err != nil {
			return err
		}
	}
	if err := gathered.AddFlags(r.Bundles); err != nil {
		return err
	}
	if r.Namespace != "" && !gathered.HasBundles() {
		return errors.New("--namespace selects live resources or places a chart, so it needs --from or a chart")
	}
	return nil
}

// boundsOf returns the folder that the new source can read from, wherever it is built and even once it has a config.
func boundsOf(home *project.Project, configDir string) string {
	if _, err := os.Stat(filepath.Join(home.Repository, ".git")); err == nil || home.Config.Path != "" {
		return home.Repository
	}
	return configDir
}

// nearestFolder returns dir, or the first folder above it that exists.
func nearestFolder(dir string) string {
	for {
		if info, err := os.Stat(dir); (err == nil && info.IsDir()) || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// tryImport builds the new source as it lies, and warns of what stands in the way, such as a chart that is yet to be vendored.
func (e *Engine) tryImport(ctx context.Context, p *project.Project, dir, env string) {
	options := project.Options{Lexicons: p.Lexicons, Sources: p.Sources, WorkDir: p.WorkDir, Dir: dir, Env: env, WithoutSecrets: true}
	if home, err := project.Open(options); err == nil && home.Environment == "" && len(home.KnownEnvironments()) > 0 {
		options.Env = home.KnownEnvironments()[0]
	}
	_, err := project.Load(ctx, options)
	var problems source.Diagnostics
	problems.Add(err)
	if i := slices.IndexFunc(problems, func(d *source.Diagnostic) bool { return d.Severity == source.Error }); i >= 0 {
		e.warn("the source does not build yet: %s", strings.TrimSuffix(problems[i].Error()+"; "+problems[i].Hint, "; "))
	}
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

func writeImport(p *project.Project, outcome *importer.Outcome, dir string, force bool) (*Imported, error) {
	pathOf := func(file importer.File) string { return filepath.Join(dir, filepath.FromSlash(file.Path)) }
	for _, file := range outcome.Files {
		// What stays YAML may be its own input.
		existing, err := os.ReadFile(pathOf(file))
		isAlreadyThere := err == nil && string(existing) == file.Text && !project.IsScript(file.Path)
		if _, err := os.Lstat(pathOf(file)); err == nil && !force && !isAlreadyThere {
			return nil, fmt.Errorf("%s already exists: pass --force to overwrite it, or -o for another folder", typed(p, pathOf(file)))
		}
	}
	imported := &Imported{Secrets: outcome.Parameters}
	for _, file := range outcome.Files {
		if err := atomicfile.Write(pathOf(file), []byte(file.Text)); err != nil {
			return imported, err
		}
		imported.Files = append(imported.Files, ImportedFile{Path: typed(p, pathOf(file)), Resources: file.Resources})
	}
	return imported, nil
}

// declareSecrets adds the parameters to the config, or writes one if the new source has none.
func declareSecrets(p *project.Project, config project.Config, imported *Imported, configDir string) error {
	if config.Path == "" {
		path := filepath.Join(configDir, "chant.config.ts")
		imported.Config = typed(p, path)
		imported.WroteConfig = true
		return atomicfile.Write(path, []byte(importer.Config(imported.Secrets)))
	}
	imported.Config = typed(p, config.Path)
	lacking := slices.DeleteFunc(slices.Clone(imported.Secrets), func(parameter importing.Parameter) bool {
		return config.Get("buildParams", parameter.Name).Defined()
	})
	if len(lacking) == 0 {
		return nil
	}
	change := importer.Declare(config, lacking)
	if change == nil {
		imported.Undeclared = lacking
		return nil
	}
	imported.Config = typed(p, change.File.Path)
	imported.WroteConfig = true
	return atomicfile.Write(change.File.Path, []byte(change.Text()))
}

// typed returns a path as the user would type it.
func typed(p *project.Project, path string) string {
	if rel, err := filepath.Rel(p.WorkDir, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}
