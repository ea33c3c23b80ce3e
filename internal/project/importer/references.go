package importer

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
)

// Source that refers to an input, and does not repeat it.

// callOf returns a module that exports one call.
func callOf(lexicon, function, export string, argument value.Value) string {
	return importLine(function, lexicon) + "\n" + ts.Call(function, literal(argument)).Between("export const "+export+" = ", ";\n").String()
}

func literal(v value.Value) ts.Expr {
	var parts []ts.Expr
	for _, item := range v.Items() {
		parts = append(parts, literal(item))
	}
	for _, f := range v.Fields() {
		parts = append(parts, ts.Field(f.Key, literal(f.Value)))
	}
	switch v.Kind() {
	case value.KindArray:
		return ts.Array(parts...)
	case value.KindObject:
		return ts.Object(parts...)
	}
	return ts.Scalar(v)
}

func (a *arrangement) placeBundle(b bundle) {
	calls, err := b.source.Calls(b.flags, a.Namespace)
	stem := stemOf(filepath.Base(b.path))
	if err == nil && calls[0].Get("name").Defined() {
		stem = stemOf(calls[0].Get("name").Str())
	}
	file := a.claim(path.Join(b.folder, stem), ".ts")
	a.references = append(a.references, func(exports importing.Names) (File, error) {
		if err != nil {
			return File{}, err
		}
		argument := calls[0].Map(func(leaf value.Value) value.Value {
			if !filepath.IsAbs(leaf.Str()) {
				return leaf
			}
			return value.String(importing.Relative(a.onDisk(file), leaf.Str()))
		})
		function := b.source.Function()
		if b.isPerEnvironment {
			folder := ts.TemplateText(importing.Relative(a.onDisk(file), b.path))
			text := `import { env } from "@intentius/chant";` + "\n" + importLine(function.Name, function.Package) +
				fmt.Sprintf("\nexport const %s = %s(`%s/${env()}`);\n", exportFor(exports, file), function.Name, folder)
			return File{Path: file, Text: text}, nil
		}
		return File{Path: file, Text: callOf(function.Package, function.Name, exportFor(exports, file), argument)}, nil
	})
}

// placeSealed imports an encrypted file where it lies, since SOPS picks its keys by its path. Nothing is decrypted.
func (a *arrangement) placeSealed(s sealed) {
	base, _, _ := strings.Cut(filepath.Base(s.file.Name), ".") // db.enc.yaml
	stem := path.Join(s.folder, stemOf(base))
	extension := strings.ToLower(filepath.Ext(s.file.Name))
	data := s.file.Path
	if data == "" {
		extension = ".yaml"
	}
	if data == "" || !input.Within(a.Repository, data) {
		copied := a.claim(stem, ".enc"+extension)
		a.copies = append(a.copies, File{Path: copied, Text: s.file.Text})
		data = a.onDisk(copied)
	}
	file := a.claim(stem, ".ts")

	isData := slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
	in, err := FromFile(a.project.Lexicons, s.file)
	divider, holdsObjects := in.Importer.(importing.Divider)
	holdsObjects = holdsObjects && err == nil
	var class string
	if objects := in.Document.Items(); holdsObjects && isData && len(objects) == 1 && objects[0].Get("sops").Defined() {
		class = divider.ClassOf(objects[0])
	}
	if holdsObjects && class == "" {
		a.read(divider, file, data, len(in.Document.Items()))
		return
	}

	from := "from " + ts.Text(importing.Relative(a.onDisk(file), data)).String()
	if !isData {
		from += ` with { type: "text" }`
	}
	a.references = append(a.references, func(exports importing.Names) (File, error) {
		if class == "" {
			return File{Path: file, Text: fmt.Sprintf("import decrypted %s;\n\nexport const %s = decrypted;\n", from, exportFor(exports, file))}, nil
		}
		name := exports.Claim(importing.Camel(strings.TrimSuffix(importing.Camel(base), class) + " " + class))
		text := importLine(class, divider.Name()) + fmt.Sprintf("import decrypted %s;\n\nexport const %s = new %s(decrypted);\n", from, name, class)
		return File{Path: file, Text: text, Resources: 1}, nil
	})
}
