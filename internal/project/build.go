package project

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// CoreLexicon is the lexicon of entities that no target holds, such as Ops.
const CoreLexicon = "chant"

// A Build is a project's source, evaluated and rendered.
type Build struct {
	*Project
	Context  *lexicon.Context
	Entities []*entity.Entity
	// Outputs hold one for each lexicon that the project uses, even if it has nothing in it.
	Outputs []*lexicon.Output
	Files   []string // the paths that were discovered
	// Results hold what each request to a source gave.
	Results []*input.Result
	// Unanswered are the questions about the live system that Facts left open.
	// If there are any, the build is of no use but to ask them.
	Unanswered []input.Question
	// Crossings are its uses of other targets' outputs.
	Crossings []Crossing
	// Evaluated means that all of source was read without an error. Only a lexicon can then have found one.
	Evaluated bool
	// Warnings hold the errors too, if the build failed.
	Warnings source.Diagnostics

	// templates are the files on the command line that a lexicon loads whole, by its name.
	templates map[string][]*source.File
	crossings *crossings
}

// Load opens a project and builds it.
func Load(ctx context.Context, options Options) (*Build, error) {
	p, err := Open(options)
	if err != nil {
		return nil, err
	}
	return p.Build(ctx)
}

// Build evaluates and renders the source. Its error holds every problem found, warnings too.
// Beside an error it returns what it could build, or nil if it could not begin or was cancelled.
func (p *Project) Build(ctx context.Context) (*Build, error) {
	if p.ReplacesSource() {
		return p.build(ctx, nil)
	}
	if err := p.ResolveParams(); err != nil {
		return nil, err
	}
	files, err := p.Discover(p.Dir)
	if err != nil {
		return nil, err
	}
	return p.build(ctx, files)
}

// BuildText builds one module, held in memory, as a project of its own.
func BuildText(options Options, config value.Value, text string) (*Build, error) {
	dir := filepath.Join(string(filepath.Separator), "memory")
	path := filepath.Join(dir, "main.ts")
	options.WorkDir = dir
	options.Dir = dir
	options.Overlay = map[string]string{path: text}
	p := newProject(options)
	p.Root = dir
	p.Repository = dir
	p.Config.Value = config
	if err := p.ResolveParams(); err != nil {
		return nil, err
	}
	return p.build(context.Background(), []string{path})
}

func (p *Project) build(ctx context.Context, files []string) (*Build, error) {
	p.ctx = ctx
	b := &Build{Project: p, Context: p.NewContext(), Files: files, templates: map[string][]*source.File{}}
	exported, problems := p.entities(p.Dir, files)
	b.crossings = &crossings{found: map[Crossing]bool{}}
	b.connectOutputs(exported)
	problems = append(problems, b.readSources(ctx, exported)...)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// After an error the rest is still rendered: that finds its errors too, and the secrets to mask in excerpts.
	b.Evaluated = problems.Err() == nil
	maskUnevaluated(problems)
	problems = append(problems, b.render()...)
	resources := b.Resources()
	bounded.OnCores(resources, func(_ int, r *lexicon.Resource) { r.GuessSecrets(p.Secrets) })
	for _, r := range resources {
		p.Secrets.MaskCopies(r.Body)
	}
	problems = append(problems, b.checkStandIns()...)
	// In a part of the build, anything might look unexported.
	if b.Evaluated && p.Only == "" {
		problems = append(problems, p.leftOut()...)
	}
	if !p.ReplacesSource() {
		problems = slices.Concat(problems, p.Interp.Warnings, p.unknownLexicons(), p.warnOfUnread())
	}
	b.Warnings = b.settleCrossings(problems).Sorted()
	return b, b.Warnings.Err()
}

// entities returns what the scripts among files, which lie under dir, export.
func (p *Project) entities(dir string, files []string) ([]*entity.Entity, source.Diagnostics) {
	entities, problems := p.collect(dir, files)
	if err := checkSize(entities); err != nil {
		problems.Add(err)
		return nil, problems
	}
	for _, e := range entities {
		switch {
		case e.Lexicon == "":
			problems.Add(p.placeOutput(e, entities))
		case e.Lexicon != CoreLexicon && p.Lexicon(e.Lexicon) == nil:
			problems.Errorf(e.Instance.Site(), "%s belongs to the lexicon %q, which cantor lacks: it has %s", e.Name, e.Lexicon, p.lexiconNames())
		}
	}
	return entities, problems
}

// render makes the output of each lexicon that is in use.
func (b *Build) render() (problems source.Diagnostics) {
	for _, lex := range b.Lexicons {
		name := lex.Name()
		own := ofLexicon(b.Entities, name)
		b.crossings.user = name
		var output *lexicon.Output
		var found source.Diagnostics
		switch {
		case !b.wants(name):
			continue
		case len(b.templates[name]) > 0:
			output, found = lex.(lexicon.TemplateLoader).Load(b.templates[name], b.Context)
		case len(own) > 0 || b.uses(name):
			output, found = lex.Render(own, b.contextFor(b.Context, name))
		default:
			continue
		}
		b.Outputs = append(b.Outputs, output)
		problems = append(problems, found...)
	}
	return problems
}

func ofLexicon(entities []*entity.Entity, lexicon string) []*entity.Entity {
	return slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return e.Lexicon != lexicon })
}

// uses reports whether a lexicon has a target even if it has no entities, so that its last one can be pruned.
func (p *Project) uses(lexicon string) bool {
	if p.ReplacesSource() {
		return false
	}
	if listed := p.Config.Get("lexicons"); listed.Defined() {
		return slices.Contains(listed.Strings(), lexicon)
	}
	return p.loader.imported[lexicon]
}

// placeOutput gives an output to a lexicon: the one that it names, else that of
// the first reference in its value, else the first in use.
func (p *Project) placeOutput(e *entity.Entity, entities []*entity.Entity) error {
	e.Lexicon = e.Props.Get("lexicon").Str()
	if e.Lexicon != "" {
		return nil
	}
	switch d := e.Props.Get("value").Data.(type) {
	case *entity.Attr:
		e.Lexicon = d.Of.Class.Lexicon
	case *entity.Instance:
		e.Lexicon = d.Class.Lexicon
	case *entity.Intrinsic:
		e.Lexicon = d.Lexicon
	default:
		if e.Instance.Class == entity.StackOutput {
			return source.Errorf(e.Instance.Site(), "stackOutput of a plain value needs the option lexicon")
		}
		e.Lexicon = p.firstInUse(entities)
	}
	return nil
}

func (p *Project) firstInUse(entities []*entity.Entity) string {
	for _, lex := range p.Lexicons {
		isOwn := func(e *entity.Entity) bool { return e.Lexicon == lex.Name() }
		if p.uses(lex.Name()) || slices.ContainsFunc(entities, isOwn) {
			return lex.Name()
		}
	}
	return ""
}

// Resources returns the resources of all lexicons.
func (b *Build) Resources() []*lexicon.Resource {
	var all []*lexicon.Resource
	for _, output := range b.Outputs {
		all = append(all, output.Resources...)
	}
	return all
}
