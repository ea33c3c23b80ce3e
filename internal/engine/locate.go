package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project"
)

// Locate returns the source that builds a file: the one that given names, else the project around
// the file, else a chart, a kustomization or the like that a source recognises. It runs no program.
func (e *Engine) Locate(ctx context.Context, given Source, file *source.File) (found Source, ok bool) {
	if given.ReplacesSource() && e.reads(ctx, given, file) {
		return given, true
	}
	around := Source{Options: given.OwnSource()}
	around.WorkDir = input.Above(filepath.Dir(file.Path), func(dir string) bool {
		_, err := os.Stat(dir) // the folder of a file that was never saved may not exist
		return err == nil
	})
	isScript := project.IsScript(file.Path)
	// Any other TypeScript is most likely an application's, which a build would only complain about.
	speaksChant := isScript && (strings.Contains(file.Text, "@intentius/chant") || strings.HasPrefix(filepath.Base(file.Path), "chant.config."))
	p, err := e.Open(around.Options)
	if err != nil {
		return around, speaksChant || isScript
	}
	if own, isProject := e.ProjectAt(around); (isProject || speaksChant) && (isScript || e.reads(ctx, own, file)) {
		return own, true
	}
	for _, s := range slices.Backward(given.Sources) { // the later ones are the more particular
		recognizer, ok := s.(input.Recognizer)
		if !ok {
			continue
		}
		guess := around
		guess.WorkDir = p.Root
		guess.Requests = []input.Request{{Source: s.Name(), Args: recognizer.Recognize(file)}}
		if guess.Requests[0].Args.Defined() && e.reads(ctx, guess, file) {
			return guess, true
		}
	}
	return Source{}, false
}

// ProjectAt returns the source of the project at or above s.WorkDir, and reports whether it has a config.
func (e *Engine) ProjectAt(s Source) (Source, bool) {
	p, err := e.Open(s.Options)
	if err != nil {
		return s, true // only a config can be wrong
	}
	s.WorkDir = p.Root
	return s, p.Config.Path != ""
}

func (e *Engine) reads(ctx context.Context, s Source, file *source.File) bool {
	s.Env = e.Environments(s)[0]
	b, _ := e.load(ctx, s) // a build that fails has still read its files
	return b != nil && slices.Contains(b.FilesRead(), file.Path)
}

// Environments returns those that a source can be built for, the selected one first. With none it returns "".
func (e *Engine) Environments(s Source) []string {
	p, err := e.Open(s.Options)
	if err != nil {
		return []string{s.Env}
	}
	others := slices.DeleteFunc(p.Config.Environments(), func(env string) bool { return env == p.Environment })
	switch {
	case s.ReplacesSource():
		return []string{p.Environment}
	case p.Environment == "" && len(others) > 0:
		return others
	}
	return append([]string{p.Environment}, others...)
}
