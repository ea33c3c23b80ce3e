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
	found   map[[2]string]string // from a folder and a specifier to the file that it names there
	// libraryFiles holds each *source.File of the embedded library, by name.
	libraryFiles *sync.Map
	// settingsRead holds each tsconfig.json and package.json, by path.
	settingsRead map[string]value.Value
	// imported holds the lexicons whose package the user's source names.
	imported map[string]bool
	// foreign holds the imports of lexicons that cantor lacks.
	foreign map[source.Span]bool
}

func newLoader(p *Project) *loader {
	return &loader{
		project: p, modules: map[string]*eval.Module{}, scripts: map[string]*script{}, found: map[[2]string]string{},
		libraryFiles: &sync.Map{}, settingsRead: map[string]value.Value{},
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
	if parse := dataFormats[extensionOf(path)]; parse != nil {
		m = l.dataModule(path, parse)
	} else {
		name := l.project.Name(path)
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

func isPath(specifier string) bool {
	return strings.HasPrefix(specifier, ".") || filepath.IsAbs(specifier)
}

func (l *loader) resolve(specifier string, at source.Span) (*eval.Module, error) {
	pkg, _ := cutPackage(specifier)
	switch {
	case pkg == corePackage, strings.HasPrefix(pkg, lexiconPrefix):
		return l.resolvePackage(specifier, at)
	case at.File.Builtin:
		return l.resolveInLibrary(specifier, at.File.Name)
	}
	request := [2]string{filepath.Dir(at.File.Path), specifier}
	if l.found[request] == "" {
		path, err := l.locate(specifier, at, moduleFile)
		if err != nil {
			return nil, err
		}
		extension := extensionOf(path)
		if dataFormats[extension] == nil && !slices.Contains([]string{".ts", ".mts", ".js", ".mjs"}, extension) {
			return nil, source.Errorf(at, "cannot import %q: it is not TypeScript, JSON, YAML or TOML", specifier).
				WithHint(`to get its text, add: with { type: "text" }`)
		}
		l.found[request] = path
	}
	return l.file(l.found[request]), nil
}

func exactFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}

// moduleFile returns the file that an import of a path means, or "". Source may name what a file compiles to.
func moduleFile(wanted string) string {
	for _, path := range []string{
		strings.TrimSuffix(wanted, ".js") + ".ts", strings.TrimSuffix(wanted, ".mjs") + ".mts", wanted, filepath.Join(wanted, "index.ts"),
		wanted + ".json", wanted + ".js", filepath.Join(wanted, "index.js"), wanted + ".d.ts",
	} {
		if exactFile(path) != "" {
			return path
		}
	}
	return ""
}

// locate returns the real path of the file that a specifier names. complete gives the file for a path, or "".
func (l *loader) locate(specifier string, at source.Span, complete func(path string) string) (string, error) {
	dir := filepath.Dir(at.File.Path)
	candidates := []string{joinPath(dir, specifier)}
	if !isPath(specifier) {
		var err error
		if candidates, err = l.aliased(specifier, dir); err != nil {
			return "", err
		}
	}
	if len(candidates) == 0 {
		return "", source.Errorf(at, "cannot import %q: a build reads no npm packages or Node modules", specifier).
			WithHint("import a file of the repository, or pass the value in as a build parameter")
	}
	outside := fmt.Errorf("cannot import %q: it lies outside the project's repository", specifier)
	for _, wanted := range candidates {
		if !within(l.project.Repository, wanted) {
			return "", outside
		}
		if path := complete(wanted); path != "" {
			path, err := filepath.EvalSymlinks(path)
			if err == nil && !within(l.project.Repository, path) {
				err = outside
			}
			return path, err
		}
	}
	return "", l.notFound(specifier, candidates[0])
}

func (l *loader) notFound(specifier, wanted string) error {
	var siblings []string
	entries, _ := os.ReadDir(filepath.Dir(wanted))
	for _, e := range entries {
		siblings = append(siblings, strings.TrimSuffix(e.Name(), ".ts"))
	}
	hint := source.DidYouMean(filepath.Base(wanted), slices.Values(siblings))
	if hint == "" && !isPath(specifier) {
		hint = "it stands for " + l.project.Name(wanted)
	}
	return source.Errorf(source.Span{}, "cannot find the module %q", specifier).WithHint(hint)
}
