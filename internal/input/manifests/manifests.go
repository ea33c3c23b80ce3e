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

var (
	_ input.Callable = Source{}
	_ input.Flagged  = Source{}
)

// Name returns [Name].
func (Source) Name() string { return Name }

// Lexicon returns [Lexicon].
func (Source) Lexicon() string { return Lexicon }

// Function returns Manifests(path).
func (Source) Function() input.Function {
	return input.Function{Package: Lexicon, Name: "Manifests", Declaration: declaration}
}

const declaration = `/** The objects of a YAML or JSON file, or of a folder of them. The path leads from this file. Export the result. */
export declare function Manifests(path: string | readonly string[], options?: { Validate?: boolean }): object;
`

const flagName = "filename"

// Flags returns --filename.
func (Source) Flags() []input.Flag {
	return []input.Flag{{Name: flagName, Shorthand: "f", IsPath: true, Usage: "read this `manifest`, template or folder of them in place of the project's source"}}
}

// Given returns the flags that name paths.
func Given(paths ...string) input.Flags { return input.Flags{flagName: paths} }

// Requested makes one request of all paths, so that a template meets its parameter files.
func (Source) Requested(given input.Flags, _ *input.Context) ([]value.Value, error) {
	if len(given[flagName]) == 0 {
		return nil, nil
	}
	return []value.Value{value.Of(given[flagName])}, nil
}

// Read returns an entity for each object in the files.
func (Source) Read(ctx context.Context, c *input.Context, r input.Request) (*input.Result, source.Diagnostics) {
	result := &input.Result{}
	var problems source.Diagnostics
	var files []*source.File
	if !r.Args.Defined() {
		problems.Errorf(r.Span, "Manifests takes the path of a file or a folder")
	}
	for _, arg := range r.Args.AsList() {
		found, err := filesAt(c, r, arg)
		problems.Add(err)
		files = append(files, found...)
		if path, err := c.Path(r, arg); err == nil && len(found) > 0 && found[0].Path != path {
			result.Folders = append(result.Folders, path)
		}
	}
	if r.CommandLine && c.TakeTemplate != nil {
		files = slices.DeleteFunc(files, c.TakeTemplate)
	}

	for _, file := range files {
		if ctx.Err() != nil {
			break
		}
		objects, found := object.ReadAndWarn(file)
		problems = append(problems, found...)
		for _, o := range c.Unseal(file, objects) {
			catalog.KeepSpelling(o)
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
	if r.IsStream(arg) {
		return oneFile(c.ReadArgument(r, arg))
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
		file, err := c.ReadArgument(r, value.String(filepath.Join(path, entry.Name())).From(arg.Origin))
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

// Recognize knows a manifest by the two keys that every object has.
func (Source) Recognize(file *source.File) value.Value {
	hasKey := func(key string) bool {
		return strings.Contains("\n"+strings.TrimPrefix(file.Text, source.BOM), "\n"+key+":")
	}
	if hasKey("apiVersion") && hasKey("kind") {
		return value.Of([]string{file.Path})
	}
	return value.Value{}
}
