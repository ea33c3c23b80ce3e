// Package manifests reads plain Kubernetes manifests: YAML and JSON files, or folders of them.
// Each value's origin is its place in the file, so reconcile needs no help to edit it.
package manifests

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Name is the source's name. The argument of a request is a path, or a list of paths.
const Name = "manifests"

// Lexicon names the lexicon that renders manifests.
const Lexicon = "k8s"

// Source implements [input.Source].
type Source struct{}

var _ input.Callable = Source{}

// Name returns [Name].
func (Source) Name() string { return Name }

// Lexicon returns [Lexicon].
func (Source) Lexicon() string { return Lexicon }

// Function returns Manifests(path).
func (Source) Function() input.Function { return input.Function{Package: Lexicon, Name: "Manifests"} }

// Read returns an entity for each object in the files.
func (Source) Read(ctx context.Context, c *input.Context, r input.Request) (*input.Result, source.Diagnostics) {
	var problems source.Diagnostics
	var files []*source.File
	if !r.Args.Defined() {
		problems.Errorf(r.Span, "Manifests takes the path of a file or a folder")
	}
	for _, arg := range r.Args.AsList() {
		found, err := filesAt(c, r, arg)
		problems.Add(err)
		files = append(files, found...)
	}
	if r.CommandLine && c.TakeTemplate != nil {
		files = slices.DeleteFunc(files, c.TakeTemplate)
	}

	result := &input.Result{}
	for _, file := range files {
		if ctx.Err() != nil {
			break
		}
		objects, err := object.ReadManifest(file)
		problems.Add(err)
		for _, o := range objects {
			result.Entities = append(result.Entities, Entity(o, o.Span()))
		}
	}
	if len(files) > 0 && len(result.Entities) == 0 && len(problems) == 0 {
		problems.Errorf(r.Span, "%s holds no Kubernetes objects", files[0].Name)
	}
	return result, problems
}

// Entity returns the entity of a finished Kubernetes object that is declared at site. Its name is the object's ID.
func Entity(o value.Value, site source.Span) *entity.Entity {
	key := object.KeyOf(o)
	class := &entity.Class{Name: key.Kind, Type: catalog.TypeName(key.GroupKind), Lexicon: Lexicon}
	e := &entity.Entity{Name: key.ID(), Lexicon: Lexicon, Props: o, Native: true}
	e.Instance = &entity.Instance{Class: class, Props: o, Span: site, Entities: []*entity.Entity{e}}
	return e
}

// IsFile reports whether a file in a folder of manifests is one of them, by its name.
func IsFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// filesAt reads the file that arg names, or the manifests directly in that folder.
func filesAt(c *input.Context, r input.Request, arg value.Value) ([]*source.File, error) {
	if r.CommandLine && arg.Str() == input.StandardInput {
		return oneFile(c.ReadStream(input.StandardInput, "standard input"))
	}
	if path := absolute(r.Dir, arg.Str()); r.CommandLine && isStream(path) {
		return oneFile(c.ReadStream(path, filepath.ToSlash(arg.Str())))
	}
	path, err := c.Path(r, arg)
	if err != nil {
		return nil, err
	}
	entries, notFolder := os.ReadDir(path)
	if notFolder != nil {
		return oneFile(c.Read(path))
	}
	var files []*source.File
	for _, entry := range entries {
		if entry.IsDir() || !IsFile(entry.Name()) {
			continue
		}
		inner, err := c.Path(r, value.String(filepath.Join(path, entry.Name())).From(arg.Origin))
		if err != nil {
			return nil, err
		}
		file, err := c.Read(inner)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, source.Errorf(arg.Span(), "%s holds no YAML or JSON files", arg.Str())
	}
	return files, nil
}

func oneFile(file *source.File, err error) ([]*source.File, error) {
	if err != nil {
		return nil, err
	}
	return []*source.File{file}, nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// isStream reports whether path is a pipe or a device, as a shell's <(…) gives.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}
