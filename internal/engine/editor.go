package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/project"
)

// Init starts a project in options.Dir, with the first resources in one lexicon. It overwrites nothing.
func (e *Engine) Init(options project.Options, lexiconName string) (*project.Project, error) {
	lex, err := starter(options.Lexicons, lexiconName)
	if err != nil {
		return nil, err
	}
	written, err := typings.Start(options.Dir, lex)
	if err != nil {
		return nil, err
	}
	for _, name := range written {
		e.progress("wrote %s", name)
	}
	p, err := e.Open(options)
	if err != nil {
		return nil, err
	}
	typed, err := e.writeTypes(p, []string{lexiconName})
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(filepath.Join(p.Root, typings.ConfigName)); err == nil {
		e.warn("%s is left as it was: cantor update adds the paths of the types to it", typings.ConfigName)
		return p, nil
	}
	return p, e.configureEditor(p, typed)
}

func starter(lexicons []lexicon.Lexicon, name string) (typings.Lexicon, error) {
	var known []string
	for _, lex := range lexicons {
		if typed, ok := lex.(typings.Lexicon); ok && lex.Name() == name {
			return typed, nil
		}
		known = append(known, lex.Name())
	}
	return nil, fmt.Errorf("unknown lexicon %q: cantor has %s", name, strings.Join(known, ", "))
}

// Update writes the types for an editor. First it adds the classes that the files of
// definitions hold and, if options name an environment, those of its live system.
func (e *Engine) Update(ctx context.Context, options project.Options, definitions []string) error {
	p, err := e.Open(options)
	if err != nil {
		return err
	}
	var extended []string
	if options.Env != "" || len(definitions) > 0 {
		if extended, err = e.extend(ctx, p, definitions); err != nil {
			return err
		}
		// A project reads its added classes once.
		if p, err = e.Open(options); err != nil {
			return err
		}
	}
	used, err := usedLexicons(p)
	if err != nil {
		return err
	}
	typed, err := e.writeTypes(p, append(used, extended...))
	if err != nil {
		return err
	}
	return e.configureEditor(p, typed)
}

// extend adds classes from files and from the named environment, and returns the lexicons that took them.
func (e *Engine) extend(ctx context.Context, p *project.Project, paths []string) (extended []string, err error) {
	files := make([]*source.File, len(paths))
	for i, path := range paths {
		if files[i], err = source.Read(path, path); err != nil {
			return nil, err
		}
	}
	for _, lex := range p.Lexicons {
		extensible, ok := lex.(lexicon.Extensible)
		if !ok {
			continue
		}
		added, err := extensible.Extend(ctx, p.NewContext(), files)
		if err != nil {
			return nil, err
		}
		if len(added) == 0 {
			e.warn("no custom resources were found")
		}
		for _, extension := range added {
			e.progress("class %s: %s", extension.Class, extension.Type)
		}
		extended = append(extended, lex.Name())
	}
	return extended, nil
}

// usedLexicons returns those that the config lists, and those that source mentions. Source need not build.
func usedLexicons(p *project.Project) ([]string, error) {
	used := p.Config.Get("lexicons").Strings()
	paths, err := p.Discover(p.Root)
	if err != nil {
		return nil, err
	}
	var packages []string
	for _, lex := range p.Lexicons {
		packages = append(packages, lex.Name())
	}
	for _, function := range p.SourceFunctions() {
		packages = append(packages, function.Package)
	}
	for _, path := range paths {
		if !project.IsScript(path) {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for _, name := range packages {
			if !slices.Contains(used, name) && strings.Contains(string(text), "@intentius/chant-lexicon-"+name) {
				used = append(used, name)
			}
		}
	}
	if len(used) == 0 && p.Config.Path == "" {
		return nil, errors.New("there is no project here: cantor init makes one")
	}
	return used, nil
}

// writeTypes writes the declarations of the named lexicons, and returns those that have any.
func (e *Engine) writeTypes(p *project.Project, names []string) ([]string, error) {
	var lexicons []typings.Lexicon
	var written []string
	for _, lex := range p.Lexicons {
		if typed, ok := lex.(typings.Lexicon); ok && slices.Contains(names, lex.Name()) {
			lexicons = append(lexicons, typed)
			written = append(written, lex.Name())
		}
	}
	files, err := typings.Generate(project.CoreLibrary(), p.Config.Value, lexicons)
	if err != nil {
		return nil, err
	}
	for _, function := range p.SourceFunctions() {
		if !slices.Contains(names, function.Package) {
			continue
		}
		files.Declare(function.Package, function.Declaration)
		if !slices.Contains(written, function.Package) {
			written = append(written, function.Package)
		}
	}
	if err := files.Write(p.Root); err != nil {
		return nil, err
	}
	e.progress("wrote %s (%s)", typings.Dir, cmp.Or(strings.Join(written, ", "), "no lexicon"))
	return written, nil
}

func (e *Engine) configureEditor(p *project.Project, packages []string) error {
	changed, err := typings.Configure(p.Root, packages)
	if changed && err == nil {
		e.progress("wrote %s", typings.ConfigName)
	}
	return err
}
