package project

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A loader finds the module that a specifier names. Only parsing is concurrent.
type loader struct {
	project *Project
	modules map[string]*eval.Module // by absolute path, or by package specifier
	scripts map[string]*script
	found   map[string]string // from an import's path to the file that it names
	// imported holds the lexicons whose package the user's source names.
	imported map[string]bool
	// foreign holds the imports of lexicons that cantor lacks.
	foreign map[source.Span]bool
}

func newLoader(p *Project) *loader {
	return &loader{
		project: p, modules: map[string]*eval.Module{}, scripts: map[string]*script{}, found: map[string]string{},
		imported: map[string]bool{}, foreign: map[source.Span]bool{},
	}
}

// A script is a file that is read and parsed once, by whoever gets to it first.
type script struct {
	once sync.Once
	load func()
	file *source.File
	tree *syntax.Module
	err  error
}

func (s *script) wait() *script {
	s.once.Do(s.load)
	return s
}

func (l *loader) script(path string) *script {
	s := l.scripts[path]
	if s == nil {
		s = &script{}
		s.load = func() {
			if s.file, s.err = l.project.Read(path); s.err == nil {
				s.tree, s.err = syntax.ParseToRun(s.file)
			}
		}
		l.scripts[path] = s
	}
	return s
}

// parseAhead parses files in the background, in order, while earlier ones are evaluated.
func (l *loader) parseAhead(paths []string) {
	queue := make(chan *script, len(paths))
	for _, path := range paths {
		queue <- l.script(path)
	}
	close(queue)
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		go func() {
			for s := range queue {
				s.wait()
			}
		}()
	}
}

// file returns the module of the file at an absolute path.
func (l *loader) file(path string) *eval.Module {
	m := l.modules[path]
	if m != nil {
		return m
	}
	if name := l.project.Name(path); filepath.Ext(path) == ".json" {
		m = l.jsonModule(name, path)
	} else {
		s := l.script(path)
		m = eval.Script(name, func() (*syntax.Module, error) {
			tree := s.wait().tree
			s.tree = nil // the interpreter keeps what it needs
			return tree, s.err
		})
	}
	l.modules[path] = m
	return m
}

func (l *loader) jsonModule(name, path string) *eval.Module {
	data, err := l.project.readJSON(path)
	return eval.Native(name, func(key string) (value.Value, error) {
		if key == "default" || err != nil {
			return data, err
		}
		return data.Get(key), nil
	}, slices.Values(append(slices.Collect(data.Object().Keys()), "default")))
}

func (l *loader) resolve(specifier string, at source.Span) (*eval.Module, error) {
	if !strings.HasPrefix(specifier, ".") && !filepath.IsAbs(specifier) {
		return l.resolvePackage(specifier, at)
	}
	if at.File.Builtin {
		return l.resolveInLibrary(specifier, at.File.Name)
	}
	wanted := filepath.FromSlash(specifier)
	if !filepath.IsAbs(wanted) {
		wanted = filepath.Join(filepath.Dir(at.File.Path), wanted)
	}
	if l.found[wanted] == "" {
		path, err := l.find(specifier, wanted)
		if err != nil {
			return nil, err
		}
		l.found[wanted] = path
	}
	return l.file(l.found[wanted]), nil
}

func (l *loader) find(specifier, wanted string) (string, error) {
	outside := fmt.Errorf("cannot import %q: it lies outside the project's repository", specifier)
	if !within(l.project.Repository, wanted) {
		return "", outside
	}
	for _, path := range []string{strings.TrimSuffix(wanted, ".js") + ".ts", wanted, filepath.Join(wanted, "index.ts"), wanted + ".json"} {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if !slices.Contains([]string{".ts", ".mts", ".js", ".mjs", ".json"}, filepath.Ext(path)) {
			return "", fmt.Errorf("cannot import %q: only TypeScript and JSON files can be imported", specifier)
		}
		path, err := filepath.EvalSymlinks(path)
		if err == nil && !within(l.project.Repository, path) {
			err = outside
		}
		return path, err
	}
	if exists(wanted + ".d.ts") {
		return wanted + ".d.ts", nil
	}
	var siblings []string
	entries, _ := os.ReadDir(filepath.Dir(wanted))
	for _, e := range entries {
		siblings = append(siblings, strings.TrimSuffix(e.Name(), ".ts"))
	}
	return "", source.Errorf(source.Span{}, "cannot find the module %q", specifier).
		WithHint(source.DidYouMean(filepath.Base(wanted), slices.Values(siblings)))
}
