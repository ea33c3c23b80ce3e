// Package typings writes the declarations with which an editor completes and
// checks a project. A build never reads them.
//
// Functions and settings are declared by hand, in each lexicon's editor folder.
// Classes come from the same schemas that a build validates with, through
// [Classes], and composites are copied as the TypeScript that they are.
// [Configure] points the project's tsconfig.json at the result.
package typings

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// Dir is where the declarations go, within a project. Discovery skips it.
const Dir = ".chant/types"

const (
	corePackage   = "@intentius/chant"
	lexiconPrefix = corePackage + "-lexicon-"
	coreDir       = "chant"
)

// Unchecked keeps a file from being checked itself, which is slow, and which a project's stricter options could fail.
const Unchecked = "// @ts-nocheck\n"

const header = Unchecked + "// Written by cantor update. Changes are lost when it runs again.\n"

//go:embed core
var core embed.FS

// A Lexicon is one that can describe its exports. Among its files, editor/exports.d.ts
// declares its functions and settings, and editor/starter.ts is the source of a new project.
type Lexicon interface {
	lexicon.Lexicon
	// Declare adds the lexicon's classes to c.
	Declare(c *Classes) error
}

// Files are declarations, by their path within [Dir].
type Files map[string]string

// Generate returns the declarations of the core package, whose TypeScript is coreLibrary, and of some lexicons.
func Generate(coreLibrary fs.FS, config value.Value, lexicons []Lexicon) (Files, error) {
	declared, _ := fs.Sub(core, "core") // the name is valid
	files := Files{coreDir + "/params.d.ts": declareParams(config.Get("buildParams"))}
	for _, alias := range []string{"composite", "runtime", "lexicon-output", "stack-output", "env"} {
		files[coreDir+"/"+alias+".d.ts"] = "export * from \"./index\";\n"
	}
	for _, library := range []fs.FS{declared, coreLibrary} {
		if err := files.add(coreDir, library); err != nil {
			return nil, err
		}
	}
	for _, lex := range lexicons {
		if err := files.addLexicon(lex); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Declare adds a declaration to the package of a name, such as k8s. It need not be a lexicon's.
func (f Files) Declare(name, declaration string) { f[name+"/index.d.ts"] += declaration }

// add copies a library. Its index joins the package's own, where a name exported by name hides a starred one.
func (f Files) add(dir string, library fs.FS) error {
	return fs.WalkDir(library, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := fs.ReadFile(library, name)
		if name == "index.ts" {
			name = "index.d.ts"
		}
		f[path.Join(dir, name)] += string(text)
		return err
	})
}

func (f Files) addLexicon(lex Lexicon) error {
	classes := newClasses()
	functions, err := fs.ReadFile(lex.Files(), "editor/exports.d.ts")
	if err = errors.Join(err, lex.Declare(classes)); err != nil {
		return err
	}
	var index strings.Builder
	fmt.Fprintf(&index, "export * from \"./generated/index\";\nexport { output, stackOutput } from %q;\n%s\n", corePackage, functions)
	for name := range lex.ExportNames() {
		if lex.Class(name) == nil {
			if constant, ok := literalType(lex.Export(name)); ok {
				fmt.Fprintf(&index, "export declare const %s: %s;\n", name, constant)
			}
		}
	}
	f[lex.Name()+"/index.d.ts"] = index.String()
	f[lex.Name()+"/generated/index.d.ts"] = classes.text()
	// The config's type needs the lexicon's settings even if no source imports the lexicon.
	f[coreDir+"/config.d.ts"] += fmt.Sprintf("import \"../%s/index\";\n", lex.Name())
	return f.add(lex.Name(), lexicon.Library(lex))
}

// literalType returns the type of a constant. It fails if v is not plain data.
func literalType(v value.Value) (text string, ok bool) {
	switch v.Kind() {
	case value.KindString, value.KindNumber, value.KindBool:
		return v.JSON(), true
	case value.KindArray:
		var items []string
		for _, item := range v.Items() {
			if text, ok = literalType(item); !ok {
				return "", false
			}
			items = append(items, text)
		}
		return "readonly [" + strings.Join(items, ", ") + "]", true
	case value.KindObject:
		var fields strings.Builder
		for _, f := range v.Fields() {
			if text, ok = literalType(f.Value); !ok {
				return "", false
			}
			fmt.Fprintf(&fields, " readonly %s: %s;", key(f.Key), text)
		}
		return "{" + fields.String() + " }", true
	}
	return "", false
}

func quote(text string) string { return value.String(text).JSON() }

func key(name string) string {
	if syntax.IsPropertyName(name) {
		return name
	}
	return quote(name)
}

func declareParams(declared value.Value) string {
	var text strings.Builder
	text.WriteString("/** The build parameters that the config declares. */\nexport declare const params: {\n")
	for _, p := range declared.Fields() {
		var choices []string
		for _, choice := range p.Value.Get("enum").Items() {
			choices = append(choices, choice.JSON())
		}
		switch kind := p.Value.Get("type").Str(); {
		case choices != nil:
		case kind == "number" || kind == "boolean":
			choices = []string{kind}
		default:
			choices = []string{"string"}
		}
		if p.Value.Get("required").Data == false && !p.Value.Get("default").Defined() {
			choices = append(choices, "undefined")
		}
		if description := p.Value.Get("description").Str(); description != "" {
			fmt.Fprintf(&text, "  /** %s */\n", strings.ReplaceAll(description, "*/", `*\/`))
		}
		fmt.Fprintf(&text, "  readonly %s: %s;\n", key(p.Key), strings.Join(choices, " | "))
	}
	return text.String() + "};\n"
}

// Write replaces the declarations of the project at root.
func (f Files) Write(root string) error {
	dir := filepath.Join(root, filepath.FromSlash(Dir))
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	all := maps.Clone(f)
	for name, text := range all {
		all[name] = header + text
	}
	// In a package of their own, the files' imports need no extensions, whatever kind of module the project is.
	all["package.json"] = "{ \"private\": true }\n"
	all[".gitignore"] = "*\n"
	for name, text := range all {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
