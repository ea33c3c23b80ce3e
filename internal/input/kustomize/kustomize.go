// Package kustomize reads kustomizations with kustomize's own engine.
//
// The engine sees the disk only through [disk], which vets each kustomization before
// the engine gets it. So it reaches no network, runs no plugin, and reads a proof's edits.
//
// The engine keeps no record of who wrote a field, so origins come from a second run, which
// is made only if somebody asks for one. In that run each scalar of the input is replaced by a
// token of its own, and the token that arrives in a field names its last writer. Scalars that steer
// the engine, such as names, must stay as they are. To place those, every document also stamps
// the objects that it reaches with a mark. See tokens.go for the run, and trace.go for its reading.
//
// A live value is written back where its last writer is, if that is in the root's folder.
// Anything outside may be shared, and is overridden in the root. See propose.go.
package kustomize

import (
	"context"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Name is the source's name. The argument of a request is the path of a folder.
const Name = "kustomize"

// Source implements [input.Source].
type Source struct{}

var (
	_ input.Flagged      = Source{}
	_ input.Callable     = Source{}
	_ input.Configurable = Source{}
)

// Name returns [Name].
func (Source) Name() string { return Name }

// Lexicon names the lexicon that renders manifests.
func (Source) Lexicon() string { return manifests.Lexicon }

// Flags returns --kustomize.
func (Source) Flags() []input.Flag {
	return []input.Flag{{Name: Name, Shorthand: "k", IsPath: true, Usage: "build the kustomization in this `dir` in place of the project's source"}}
}

// Requested makes one request of each folder.
func (Source) Requested(given input.Flags, _ *input.Context) ([]value.Value, error) {
	return value.Of(given[Name]).Items(), nil
}

// Function returns Kustomize(dir).
func (Source) Function() input.Function {
	return input.Function{Package: manifests.Lexicon, Name: "Kustomize", Declaration: declaration}
}

const declaration = `/** The objects that the kustomization in a folder builds. The path leads from this file. Export the result. */
export declare function Kustomize(dir: string, options?: { Validate?: boolean }): object;
`

// Configured makes one request of each folder under k8s.kustomize.roots.
func (Source) Configured(config value.Value) []value.Value {
	return config.Get(manifests.Lexicon, Name, "roots").AsList()
}

// Read builds the kustomization in a folder.
func (Source) Read(ctx context.Context, c *input.Context, r input.Request) (*input.Result, source.Diagnostics) {
	var problems source.Diagnostics
	if isRemote(r.Args.Str()) && !exists(filepath.Join(r.Dir, r.Args.Str())) {
		problems.Errorf(r.Args.Span().Or(r.Span), "a build fetches nothing, so its root must be a folder on this machine").
			WithHint("list the address under resources in a kustomization of your own, and run cantor vendor")
		return nil, problems
	}
	dir, err := c.Path(r, r.Args)
	if err != nil {
		problems.Add(err)
		return nil, problems
	}
	if isKustomization(dir) && !isFolder(dir) {
		dir = filepath.Dir(dir)
	}
	return Build(ctx, c, r, Root{Dir: dir})
}

// A Root is a folder to build, and what a controller that builds it adds.
type Root struct {
	Dir string // real and absolute
	// Settings are fields of a kustomization, with origins, which are laid over the folder's own.
	Settings value.Value
	// Resources stand for a kustomization if the folder has none. They are relative to it.
	Resources []string
	// Home is where overrides go if the folder has no kustomization: a mapping that takes patches and images.
	Home value.Value
	// Unrestricted lets a kustomization read files above its folder.
	Unrestricted bool
}

// Build runs the engine on a root.
func Build(ctx context.Context, c *input.Context, r input.Request, root Root) (*input.Result, source.Diagnostics) {
	t := newTree(c, r, root)
	resources, err := t.run(ctx, nil)
	result := &input.Result{Missing: t.missing}
	if err != nil {
		t.problems.Add(err)
		return result, t.problems
	}
	b := newBuild(t)
	for _, res := range resources {
		o, err := decode(res)
		if err != nil {
			t.problems.Add(t.locate(err))
			continue
		}
		// The engine has rewritten the file, so an encrypted object is opened by itself, as Flux does it.
		o = c.Unseal(nil, []value.Value{o})[0]
		digest := digestOf(res)
		if digest != "" {
			result.Digests = append(result.Digests, digest)
		}
		e := b.add(o, digest)
		if t.holdsCipher(o) {
			e.Handling = entity.Handling{Stage: entity.Filtered, Why: "its generator reads a file that could not be decrypted"}
		}
		result.Entities = append(result.Entities, e)
	}
	result.Proposer = b
	return result, t.problems
}

func decode(res *resource.Resource) (value.Value, error) {
	text, err := res.MarshalJSON()
	if err != nil {
		return value.Value{}, err
	}
	return value.DecodeJSON(text)
}

// digestOf returns the suffix that a generator has put on an object's name, or "".
func digestOf(res *resource.Resource) string {
	if kind := res.GetKind(); kind != configMapKind && kind != object.Secret.Kind {
		return ""
	}
	hash, err := res.Hash(&hasher.Hasher{})
	if err != nil || !strings.HasSuffix(res.GetName(), "-"+hash) {
		return ""
	}
	return "-" + hash
}

const configMapKind = "ConfigMap"

// Recognize takes the nearest kustomization for the one that reads a file.
func (Source) Recognize(file *source.File) value.Value {
	if dir := input.Above(filepath.Dir(file.Path), func(dir string) bool { return FileIn(dir) != "" }); dir != "" {
		return value.String(dir)
	}
	return value.Value{}
}
