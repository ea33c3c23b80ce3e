package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// dataFormats are the parsers of the files that source imports as data, by extension.
var dataFormats = map[string]parser{
	".json": importJSON,
	".yaml": importYAML,
	".yml":  importYAML,
	".toml": importTOML,
}

// A parser gives the value that a file is imported as.
type parser func(*Project, *source.File) (value.Value, error)

func importJSON(p *Project, file *source.File) (value.Value, error) {
	data, err := codec.ParseJSON(file)
	return p.unseal(file, []value.Value{data})[0], err
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// importYAML gives a file's one document, or a list if it has several.
func importYAML(p *Project, file *source.File) (value.Value, error) {
	documents, err := codec.ParseYAML(file, codec.YAMLOptions{})
	documents = p.unseal(file, documents)
	top := value.Written(file.Span(0, 0))
	switch len(documents) {
	case 0:
		return value.Value{Data: value.Null{}, Origin: top}, err
	case 1:
		return documents[0], err
	}
	return value.List(documents...).From(top), err
}

// importTOML gives dates and times as the text that was written.
func importTOML(_ *Project, file *source.File) (value.Value, error) {
	data, err := codec.ParseTOML(file)
	return data.Map(func(leaf value.Value) value.Value {
		if date, ok := leaf.Data.(codec.TOMLDate); ok {
			leaf.Data = string(date)
		}
		return leaf
	}), err
}

// importText gives all of a file as one literal, which reconcile can replace like any other.
func importText(p *Project, file *source.File) (value.Value, error) {
	// The same file may be imported as data too, and is then edited in another way.
	verbatim := &source.File{Name: file.Name, Path: file.Path, Text: file.Text, Verbatim: true}
	all := verbatim.Span(verbatim.LineStart(1), len(file.Text))
	return p.unsealText(file, value.String(all.Text()).From(value.Written(all))), nil
}

// dataModule returns a module whose default export is a file's data, and whose other exports are its keys.
func (l *loader) dataModule(path string, parse parser) *eval.Module {
	var data value.Value
	file, err := l.project.Read(path)
	if err == nil {
		data, err = parse(l.project, file)
	}
	return eval.Native(l.project.Name(path), func(key string) (value.Value, error) {
		if key == "default" || err != nil {
			return data, err
		}
		return data.Get(key), nil
	}, slices.Values(append(slices.Collect(data.Object().Keys()), "default")))
}

// resolveText finds the file of an import with { type: "text" }.
func (l *loader) resolveText(specifier string, at source.Span) (*eval.Module, error) {
	path, err := l.locate(specifier, at, exactFile)
	if err != nil {
		return nil, err
	}
	key := "text:" + path
	if l.modules[key] == nil {
		l.modules[key] = l.dataModule(path, importText)
	}
	return l.modules[key], nil
}
