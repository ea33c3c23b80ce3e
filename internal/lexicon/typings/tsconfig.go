package typings

import (
	"errors"
	"io/fs"
	"path/filepath"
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
    "lib": ["ESNext"],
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

// Configure points the tsconfig.json at root to the declarations of the core package and of the named ones.
// It changes nothing else in the file, comments included, and reports whether it wrote.
func Configure(root string, packages []string) (changed bool, err error) {
	path := filepath.Join(root, ConfigName)
	text := ""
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
	for _, name := range packages {
		entries = append(entries,
			[2]string{lexiconPrefix + name, name + "/index.d.ts"},
			[2]string{lexiconPrefix + name + "/*", name + "/*"})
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

// fromBase returns [Dir] as seen from baseUrl, which paths are relative to.
func (j *jsonText) fromBase(root string) (string, error) {
	top, err := j.parse()
	if err != nil {
		return "", err
	}
	base := root
	if options, ok := find(top, "compilerOptions").(*syntax.ObjectLit); ok {
		if given, ok := find(options, "baseUrl").(*syntax.StringLit); ok {
			base = filepath.FromSlash(given.Value)
			if !filepath.IsAbs(base) {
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
