// Package lexicon is the contract between cantor's core and a provider. A lexicon
// has an offline half (exports, render) and an online half (observe, apply).
package lexicon

import (
	"io/fs"
	"iter"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Lexicon is all that cantor knows about one provider.
type Lexicon interface {
	// Name is the end of its package name, and its key in the config: k8s.
	Name() string
	Exports
	Renderer
	Differ
	Observer
}

// A Differ compares two builds, with no target to ask.
type Differ interface {
	// Identify returns what r would be known by, as far as source tells.
	Identify(r *Resource, c *Context) (id string, ref plan.Ref)
	// Edits returns how the body of r differs from that of its former self, which takes the live side.
	Edits(r, former *Resource) []plan.Field
	// Frame returns what an output holds beside its resources, such as a template's parameters. It may be undefined.
	Frame(o *Output) value.Value
}

// Exports are what source imports from a lexicon's package.
type Exports interface {
	// Export returns a class, function or constant, or undefined. The core adds
	// output and stackOutput, asks once for a name, and gives constants their origin.
	Export(name string) value.Value
	// Class returns a generated class, also one that another export shadows, or nil.
	Class(name string) *entity.Class
	// ExportNames yields all that Export knows.
	ExportNames() iter.Seq[string]
	// Files holds the embedded TypeScript: the [Library] in lib, and in editor what package typings reads.
	Files() fs.FS
}

// Library returns a lexicon's own modules. The exports of index.ts shadow the others.
func Library(l Exports) fs.FS {
	root, _ := fs.Sub(l.Files(), "lib") // it fails only for a malformed name
	return root
}

// A Renderer makes a provider's native output.
type Renderer interface {
	// Render builds this lexicon's entities, which come in entity order and may be
	// none. It is pure, and reports all problems at once. It must not change the entities.
	Render(entities []*entity.Entity, c *Context) (*Output, source.Diagnostics)
}

// A TemplateLoader is a lexicon whose native input is one whole template, which is deployed as it is written.
type TemplateLoader interface {
	// Recognizes reports whether file bears the marks of such a template. It is cheap.
	Recognizes(file *source.File) bool
	// Load reads a template for apply -f. Its values have Unknown origins.
	Load(files []*source.File, c *Context) (*Output, source.Diagnostics)
}

// A Context is what a build tells a lexicon.
type Context struct {
	Config value.Value // the whole config, as plain data with origins; may be undefined
	Dir    string      // the folder that holds the config

	// Owner is the stack and environment to stamp. Without a stack, markers are off.
	Owner plan.Owner
	// Marker is the origin to give to ownership markers.
	Marker *value.Origin
	// Env is the selected environment, which picks the profile. EnvNamed means
	// that the command line named it.
	Env      string
	EnvNamed bool

	// Unit names the entry of the config's stacks that is built, if it is one.
	Unit string
	// Overrides are the settings that this entry, or a step of an Op, has laid over the profile.
	Overrides []value.Field
	// Repository is the folder that source must stay in.
	Repository string

	// Settings replace those of the profiles. Read them with [Context.Setting].
	Settings Settings
	// Contacts is set on a build for a live target. The build itself never uses it.
	Contacts *Contacts

	Validate bool // false with --no-validate
	// Secrets receives every secret that the lexicon renders or reads, before any message can quote it.
	Secrets *secret.Set
	// Build evaluates another folder, given relative to the file of span, for a
	// nested stack. It returns this lexicon's entities.
	Build func(dir string, from source.Span) ([]*entity.Entity, source.Diagnostics)
}

// Profile returns the settings under <lexicon>.profiles.<env> in the config.
func (c *Context) Profile(lexicon string) value.Value {
	return c.Config.Get(lexicon, "profiles", c.Env)
}

// Markers returns the ownership markers that a build emits: none without a stack.
func (c *Context) Markers(keys plan.MarkerKeys) []value.Field {
	if c.Owner.Stack == "" {
		return nil
	}
	return keys.For(c.Owner, c.Marker)
}

// An Output is one lexicon's share of a build.
type Output struct {
	Lexicon string
	// Document is what build prints: a template, or with Stream an array of documents.
	Document value.Value
	Stream   bool
	// Files are further templates to write beside it, by file name.
	Files     map[string]value.Value
	Resources []*Resource
	// Generates means that Document has loops, whose resources only a plan can name.
	Generates bool
	// Inputs holds, by section, the values that reach resources only at deployment, such as
	// mappings and variables. The section parameters declares the names that --parameter sets.
	Inputs value.Value
	// Info is the lexicon's own.
	Info any
}

// A Resource is one declared thing on a target.
type Resource struct {
	Name string // the entity's
	Type string
	// Body is the tree that a plan's paths lead through, with an origin on every node.
	// It shares its nodes with the output's document.
	Body value.Value
	// Envelope is an object of whatever else is emitted for the resource, such as
	// a template's Type and DependsOn. It may be undefined.
	Envelope value.Value
	Holds    []plan.Hold
	// After names the entities that must be applied first.
	After []string
	// Awaits names the entities that must be ready first.
	Awaits []string
	// Unchecked means that source turns [ValidateOption] off for it.
	Unchecked bool
	// Release, Native and Handling are the entity's.
	Release  string
	Native   bool
	Handling entity.Handling

	Span source.Span // the declaration, in the user's files
	Call *value.Call // the composite whose body made it, if any
	// Info is the lexicon's own.
	Info any

	isGuessed bool
}

// GuessSecrets records what looks like a secret in r. A build does that for each
// resource, once; a lexicon may do it sooner, while it has the finished body at hand.
func (r *Resource) GuessSecrets(secrets *secret.Set) {
	if r.isGuessed {
		return
	}
	r.isGuessed = true
	secrets.Guess(nil, r.Body)
	for _, hold := range r.Holds {
		secrets.Guess(hold.Path, hold.Initial)
	}
}

// NewResource returns the resource of e. It takes the heldElsewhere markers out of body.
func NewResource(e *entity.Entity, body value.Value) *Resource {
	r := &Resource{
		Name: e.Name, Type: e.Instance.Class.Type, Body: body, After: e.After,
		Unchecked: Off(e, ValidateOption), Native: e.Native, Handling: e.Handling, Release: e.Release,
		Span: e.Instance.Site(), Call: e.Instance.Call,
	}
	if !holdsAny(body) {
		return r
	}
	for path, leaf := range body.Leaves() {
		if held, ok := leaf.Data.(*entity.Held); ok {
			hold := plan.Hold{Path: append(value.Path(nil), path...), By: held.By, Reason: held.Reason, Initial: held.Initial, Generated: held.Generated, Origin: leaf.Origin}
			r.Holds = append(r.Holds, hold)
		}
	}
	for _, hold := range r.Holds {
		body.Put(hold.Path, value.Value{})
	}
	return r
}

// InitialBody returns the body with the initial values of its held fields. It may be Body itself.
func (r *Resource) InitialBody() value.Value {
	if len(r.Holds) == 0 {
		return r.Body
	}
	body := r.Body.Clone()
	for _, hold := range r.Holds {
		body.Put(hold.Path, hold.Initial)
	}
	return body
}

// HeldPaths returns where the held fields would be in the body.
func (r *Resource) HeldPaths() (paths []value.Path) {
	for _, hold := range r.Holds {
		paths = append(paths, hold.Path)
	}
	return paths
}

// Held reports whether something else manages the field at a written path, or a part of it.
func (r *Resource) Held(path string) bool {
	return slices.ContainsFunc(r.Holds, func(h plan.Hold) bool { return value.Overlap(path, h.Path.String()) })
}

// A PathNamer is a lexicon that knows offline which lists are keyed, so that explain writes paths as a plan does.
type PathNamer interface {
	// NamePath returns a positional path through r.Body with its keyed elements named. See [plan.Rules.NamePath].
	NamePath(r *Resource, path value.Path) value.Path
}

// holdsAny is a quicker walk than one that keeps paths, and nearly always finds nothing.
func holdsAny(v value.Value) bool {
	switch d := v.Data.(type) {
	case *value.Object:
		return slices.ContainsFunc(d.Fields(), func(f value.Field) bool { return holdsAny(f.Value) })
	case *value.Array:
		return slices.ContainsFunc(d.Items, holdsAny)
	case *entity.Held:
		return true
	}
	return false
}
