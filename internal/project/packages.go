package project

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

const (
	corePackage   = "@intentius/chant"
	lexiconPrefix = "@intentius/chant-lexicon-"
)

// coreLibrary is the TypeScript of the core package: lib/x.ts is @intentius/chant/x.
//
//go:embed lib
var coreLibrary embed.FS

// CoreLibrary returns the embedded TypeScript of the core package.
func CoreLibrary() fs.FS {
	lib, _ := fs.Sub(coreLibrary, "lib") // the name is valid
	return lib
}

// splitPackage cuts @scope/name/sub/path into the package and the path within it.
func splitPackage(specifier string) (pkg, sub string) {
	parts := strings.SplitN(specifier, "/", 3)
	if len(parts) < 3 {
		return specifier, ""
	}
	sub = strings.TrimSuffix(strings.TrimSuffix(parts[2], ".js"), ".ts")
	return parts[0] + "/" + parts[1], strings.TrimSuffix(sub, "/index")
}

func (l *loader) resolvePackage(specifier string, at source.Span) (*eval.Module, error) {
	pkg, sub := splitPackage(specifier)
	name := strings.TrimPrefix(pkg, lexiconPrefix)
	lex := l.project.Lexicon(name)
	if lex != nil && !at.File.Builtin {
		l.imported[name] = true
	}
	key := path.Join(pkg, sub)
	m := l.modules[key]
	switch {
	case m != nil:
	case pkg == corePackage:
		m = l.coreModule(sub, at)
	case lex != nil:
		m = l.lexiconModule(lex, sub)
	default:
		if m = l.providerless(name); m == nil {
			l.foreign[at] = true
			return nil, fmt.Errorf("cantor has no lexicon %q: it has %s", name, l.project.lexiconNames())
		}
	}
	l.modules[key] = m
	return m, nil
}

// providerless returns the package of a lexicon that has no provider, or nil. It holds
// the functions of sources, as helm's does, or is a file of the core library, as temporal's is.
func (l *loader) providerless(name string) *eval.Module {
	if functions := l.project.sourceExports(name); len(functions.Fields()) > 0 {
		return eval.Record(lexiconPrefix+name, functions)
	}
	return l.libraryFile(corePackage, "lexicon-"+name)
}

func (l *loader) coreModule(sub string, at source.Span) *eval.Module {
	switch sub {
	case "":
		return eval.Record(corePackage, eval.CoreExports()).Over(l.libraryFile(corePackage, "index"))
	case "composite", "runtime", "lexicon-output", "stack-output", "env":
		root, _ := l.resolvePackage(corePackage, at) // the core package always resolves
		return root
	case "params":
		return eval.Native(corePackage+"/params", func(name string) (value.Value, error) {
			if name != "params" {
				return value.Value{}, nil
			}
			if l.project.params == nil {
				return value.Value{}, errors.New("build parameters cannot be read by the config that declares them")
			}
			return value.Value{Data: l.project.params}, nil
		}, slices.Values([]string{"params"}))
	case "yaml":
		return eval.Record(corePackage+"/yaml", yamlExports())
	}
	return l.libraryFileOrLack(corePackage, sub)
}

func (l *loader) lexiconModule(lex lexicon.Lexicon, sub string) *eval.Module {
	pkg := lexiconPrefix + lex.Name()
	switch sub {
	case "":
		functions := l.project.sourceExports(lex.Name())
		m := eval.Native(pkg, func(name string) (value.Value, error) {
			if function := functions.Get(name); function.Defined() {
				return function, nil
			}
			if name == "output" || name == "stackOutput" {
				return eval.CoreExports().Get(name), nil
			}
			return lex.Export(name), nil
		}, chain(lex.ExportNames(), functions.Keys()))
		if index := l.libraryFile(pkg, "index"); index != nil {
			m.Over(index)
		}
		return m
	case "generated":
		return eval.Native(pkg+"/generated/index", func(name string) (value.Value, error) {
			if class := lex.Class(name); class != nil {
				return value.Value{Data: class}, nil
			}
			return value.Value{}, nil
		}, lex.ExportNames())
	}
	return l.libraryFileOrLack(pkg, sub)
}

func chain(first, second iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range slices.AppendSeq(slices.Collect(first), second) {
			if !yield(name) {
				return
			}
		}
	}
}

// libraryFileOrLack puts off the error for a module that cantor lacks: source may import only types from it.
func (l *loader) libraryFileOrLack(pkg, sub string) *eval.Module {
	if m := l.libraryFile(pkg, sub); m != nil {
		return m
	}
	return eval.Native(pkg+"/"+sub, func(name string) (value.Value, error) {
		return value.Value{}, fmt.Errorf("cantor lacks the export %q of %s/%s", name, pkg, sub)
	}, nil)
}

// libraryFile returns a file of a package's embedded TypeScript, or nil.
func (l *loader) libraryFile(pkg, stem string) *eval.Module {
	name := pkg + "/" + stem + ".ts"
	if m := l.modules[name]; m != nil {
		return m
	}
	library := CoreLibrary()
	if pkg != corePackage {
		library = lexicon.Library(l.project.Lexicon(strings.TrimPrefix(pkg, lexiconPrefix)))
	}
	text, err := fs.ReadFile(library, stem+".ts")
	if err != nil {
		return nil
	}
	file, _ := l.libraryFiles.LoadOrStore(name, &source.File{Name: name, Text: string(text), Builtin: true})
	l.modules[name] = eval.Script(name, func() (*syntax.Module, error) { return syntax.Parse(file.(*source.File)) })
	return l.modules[name]
}

// forAnotherCore returns a resolver of the embedded library that shares nothing with l but its files.
func (l *loader) forAnotherCore() func(specifier string, at source.Span) (*eval.Module, error) {
	other := newLoader(l.project)
	other.libraryFiles = l.libraryFiles
	return other.resolve
}

func (l *loader) resolveInLibrary(specifier, from string) (*eval.Module, error) {
	if m := l.libraryFile(splitPackage(path.Join(path.Dir(from), specifier))); m != nil {
		return m, nil
	}
	return nil, fmt.Errorf("cannot find the module %q", specifier)
}
