package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A tree is the files of one root as cantor reads them, with origins.
type tree struct {
	*input.Context
	request input.Request
	root    Root

	files map[string]*parsedFile // by real path
	// vendored holds the copy of each remote resource that has one, by its address.
	vendored map[string]string
	// unsealed holds the plain text of each encrypted file that a generator of Secrets reads.
	unsealed map[string]string
	// ciphers are the texts of those that could not be decrypted.
	ciphers  []string
	missing  []error
	problems source.Diagnostics
}

type parsedFile struct {
	file      *source.File
	documents []value.Value
	declares  bool // it is listed as a resource, and not only as a patch or the like
}

func newTree(c *input.Context, r input.Request, root Root) *tree {
	return &tree{Context: c, request: r, root: root, files: map[string]*parsedFile{}, vendored: map[string]string{}, unsealed: map[string]string{}}
}

// parse returns the documents of the YAML file at a real path. It applies the
// limits that the engine lacks, such as on aliases, and masks the file's secrets.
func (t *tree) parse(path string) ([]value.Value, error) {
	if parsed := t.files[path]; parsed != nil {
		return parsed.documents, nil
	}
	file, err := t.Read(path)
	if err != nil {
		return nil, err
	}
	// The engine refuses a repeated key only in an object.
	documents, err := codec.ParseYAML(file, codec.YAMLOptions{LastKeyWins: isKustomization(path)})
	if err != nil {
		maskUnparsed(file)
		return nil, err
	}
	t.files[path] = &parsedFile{file: file, documents: documents}
	t.hideSecrets(documents)
	return documents, nil
}

// inline returns the documents in a text, such as a patch that is written in place.
func inline(text value.Value) []value.Value {
	// What is wrong with it is for the engine to say.
	documents, _ := parseInline(text)
	return documents
}

func parseInline(text value.Value) ([]value.Value, error) {
	if text.Span().IsZero() {
		return codec.ParseYAML(&source.File{Name: "inline YAML", Text: text.Str()}, codec.YAMLOptions{})
	}
	return codec.ParseEmbeddedYAML(text.From(text.Origin.Resolved()), codec.YAMLOptions{})
}

// objectsIn takes Lists apart.
func objectsIn(documents []value.Value) (objects []value.Value) {
	for _, document := range documents {
		if strings.HasSuffix(document.Get("kind").Str(), "List") && document.Get("items").Defined() {
			objects = append(objects, objectsIn(document.Get("items").Items())...)
		} else if document.Object() != nil {
			objects = append(objects, document)
		}
	}
	return objects
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// FileIn returns the real path of the kustomization in a folder, or "".
func FileIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(dir, name); exists(path) && !isFolder(path) {
			return realPath(path)
		}
	}
	return ""
}

// generatedPath returns where the engine finds the kustomization of a root that has none on disk, or "".
func (t *tree) generatedPath() string {
	if len(t.root.Resources) == 0 {
		return ""
	}
	return filepath.Join(t.root.Dir, konfig.DefaultKustomizationFileName())
}

// written returns the kustomization in a folder as its file has it. It is undefined if there is none that can be read.
func (t *tree) written(dir string) value.Value {
	path := FileIn(dir)
	if path == "" {
		return value.Value{}
	}
	documents, _ := t.parse(path) // the run reports it
	return value.List(documents...).At(value.Path{}.Index(0))
}

// kustomization is [tree.written], with the root's settings.
func (t *tree) kustomization(dir string) value.Value {
	own := t.written(dir)
	if !t.isAmended(dir) {
		return own
	}
	k := value.Record(own.Clone().Fields()...).From(own.Origin)
	if len(t.root.Resources) > 0 {
		k.Object().Set("resources", value.Of(t.root.Resources))
	}
	for _, setting := range t.root.Settings.Fields() {
		k.Object().Set(setting.Key, laidOver(setting.Key, k.Get(setting.Key), setting.Value))
	}
	return k
}

func (t *tree) isAmended(dir string) bool {
	return dir == t.root.Dir && (!t.root.Settings.Empty() || len(t.root.Resources) > 0)
}

// laidOver combines a kustomization's field with a controller's setting of it.
func laidOver(key string, own, setting value.Value) value.Value {
	switch setting.Kind() {
	case value.KindObject:
		merged := &value.Object{}
		merged.Fill(slices.Concat(own.Fields(), setting.Fields()))
		return value.Value{Data: merged, Origin: setting.Origin}
	case value.KindArray:
		kept := slices.Clone(own.Items())
		if key == "images" || key == "replicas" {
			kept = slices.DeleteFunc(kept, func(entry value.Value) bool { return named(setting, entry.Get("name").Str()).Defined() })
		}
		return value.List(append(kept, setting.Items()...)...).From(setting.Origin)
	}
	return setting
}

// kustomizationText returns what the engine is to read as the kustomization in a folder.
func (t *tree) kustomizationText(dir, path string) ([]byte, error) {
	if path != t.generatedPath() {
		if _, err := t.parse(path); err != nil {
			return nil, err
		}
	}
	if t.isAmended(dir) {
		return codec.AppendYAML(nil, t.kustomization(dir)), nil
	}
	return []byte(t.files[path].file.Text), nil
}

// siteOf returns the start of the kustomization in a folder, else the request.
func (t *tree) siteOf(dir string) source.Span {
	at := t.written(dir).Span()
	if parsed := t.files[FileIn(dir)]; parsed != nil {
		at = at.Or(parsed.file.Span(0, 0)) // it is empty
	}
	return at.Or(t.request.Span)
}

func (t *tree) site() source.Span { return t.siteOf(t.root.Dir) }

// pathOf returns the real path of what a kustomization in dir refers to.
func (t *tree) pathOf(dir, reference string) string {
	if copied := t.vendored[reference]; copied != "" {
		return copied
	}
	if filepath.IsAbs(reference) {
		return realPath(reference)
	}
	return realPath(filepath.Join(dir, filepath.FromSlash(reference)))
}

// field returns a field of a kustomization or of one of its entries. The engine reads their keys in any letter case.
func field(v value.Value, key string) value.Value {
	return v.Get(spelling(v, key))
}

func spelling(v value.Value, key string) string {
	for _, f := range v.Fields() {
		if strings.EqualFold(f.Key, key) {
			return f.Key
		}
	}
	return key
}

// entries returns the elements of several lists of a kustomization, one list after another.
func entries(k value.Value, keys ...string) (all []value.Value) {
	for _, key := range keys {
		all = append(all, field(k, key).AsList()...)
	}
	return all
}

// named returns the last element of a list that has a name.
func named(list value.Value, name string) value.Value {
	for _, entry := range slices.Backward(list.Items()) {
		if field(entry, "name").Str() == name {
			return entry
		}
	}
	return value.Value{}
}
