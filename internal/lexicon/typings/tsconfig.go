package typings

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

// ConfigName is the file from which an editor learns where the declarations are.
const ConfigName = "tsconfig.json"

const newConfig = `{
  "compilerOptions": {
    "target": "ES2022",
    "lib": ["ES2023"],
    "types": [],
    "module": "ESNext",
    "moduleResolution": "Bundler",
    "allowImportingTsExtensions": true,
    "resolveJsonModule": true,
    "strict": true,
    "noEmit": true,
    "skipLibCheck": true
  }
}
`

// Configure points the tsconfig.json at root to the declarations of the core package and the lexicons.
// It changes nothing else in the file, comments included, and reports whether it wrote.
func Configure(root string, lexicons []Lexicon) (changed bool, err error) {
	path, text := filepath.Join(root, ConfigName), ""
	if file, err := source.Read(path, ConfigName); err == nil {
		text = file.Text
	} else if !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	config := &jsonText{text: text}
	if strings.Trim(text, "\uFEFF \t\r\n") == "" {
		config.text = newConfig
	}
	dir, err := config.fromBase(root)
	if err != nil {
		return false, err
	}
	entries := [][2]string{
		{corePackage, coreDir + "/index.d.ts"}, {corePackage + "/*", coreDir + "/*"},
		{lexiconPrefix + "temporal", coreDir + "/lexicon-temporal.ts"},
	}
	for _, lex := range lexicons {
		name := lex.Name()
		entries = append(entries, [2]string{lexiconPrefix + name, name + "/index.d.ts"}, [2]string{lexiconPrefix + name + "/*", name + "/*"})
	}
	for _, e := range entries {
		if err := config.set([]string{"compilerOptions", "paths", e[0]}, "["+quote(dir+"/"+e[1])+"]"); err != nil {
			return false, err
		}
	}
	if config.text == text {
		return false, nil
	}
	return true, atomicfile.Write(path, []byte(config.text))
}

// A jsonText is JSON with comments and trailing commas, which makes it an expression of TypeScript.
type jsonText struct{ text string }

const lead = "export default "

func (j *jsonText) parse() (*syntax.ObjectLit, error) {
	m, err := syntax.Parse(&source.File{Name: ConfigName, Text: lead + j.text})
	if err != nil {
		return nil, fmt.Errorf("cannot add the paths: %s", err.Error())
	}
	if export, ok := m.Body[0].(*syntax.ExportDefault); ok && len(m.Body) == 1 {
		if object, ok := export.X.(*syntax.ObjectLit); ok {
			return object, nil
		}
	}
	return nil, fmt.Errorf("%s must hold one object", ConfigName)
}

// find returns the last property of that name, which is the one that counts.
func find(object *syntax.ObjectLit, name string) syntax.Expr {
	for _, p := range slices.Backward(object.Props) {
		if p.Key == name {
			return p.Value
		}
	}
	return nil
}

// fromBase returns [Dir] as seen from baseUrl, which paths are relative to.
func (j *jsonText) fromBase(root string) (string, error) {
	top, err := j.parse()
	if err != nil {
		return "", err
	}
	base := root
	if options, ok := find(top, "compilerOptions").(*syntax.ObjectLit); ok {
		if given, ok := find(options, "baseUrl").(*syntax.StringLit); ok {
			if base = filepath.FromSlash(given.Value); !filepath.IsAbs(base) {
				base = filepath.Join(root, base)
			}
		}
	}
	dir, err := filepath.Rel(base, filepath.Join(root, filepath.FromSlash(Dir)))
	if !strings.HasPrefix(dir, "..") {
		dir = "./" + dir
	}
	return filepath.ToSlash(dir), err
}

// set makes text the value at path, and adds the objects on the way that are missing.
func (j *jsonText) set(path []string, text string) error {
	object, err := j.parse()
	if err != nil {
		return err
	}
	for depth, name := range path {
		found, last := find(object, name), depth == len(path)-1
		switch inner, isObject := found.(*syntax.ObjectLit); {
		case found == nil && last:
			j.append(object, depth+1, quote(name)+": "+text)
		case found == nil:
			j.append(object, depth+1, quote(name)+": {}")
			return j.set(path, text)
		case last:
			if span := found.Pos(); strings.Join(strings.Fields(span.Text()), "") != strings.ReplaceAll(text, " ", "") {
				j.replace(span.Start, span.End, text)
			}
		case !isObject:
			return fmt.Errorf("%s:%d: %s must be an object", ConfigName, found.Pos().Position().Line, name)
		default:
			object = inner
		}
	}
	return nil
}

func (j *jsonText) replace(start, end int32, text string) {
	j.text = j.text[:int(start)-len(lead)] + text + j.text[int(end)-len(lead):]
}

// append adds a last property to an object, after any comments in it.
func (j *jsonText) append(object *syntax.ObjectLit, depth int, property string) {
	newline := "\n"
	if strings.Contains(j.text, "\r\n") {
		newline = "\r\n"
	}
	whole := object.File.Text
	end := int32(len(strings.TrimRight(whole[:object.End-1], " \t\r\n")))
	j.replace(end, object.End-1, newline+strings.Repeat("  ", depth)+property+newline+strings.Repeat("  ", depth-1))
	if len(object.Props) == 0 {
		return
	}
	// What follows the last value is a comma, if the object parses with another property after it.
	if _, err := j.parse(); err != nil {
		after := object.Props[len(object.Props)-1].End
		j.replace(after, after, ",")
	}
}
