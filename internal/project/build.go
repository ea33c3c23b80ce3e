package project

import (
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/entity"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/secret"
	"github.com/cantor-iac/cantor/internal/source"
	"github.com/cantor-iac/cantor/internal/value"
)

// CoreLexicon is the lexicon of entities that no target holds, such as Ops.
const CoreLexicon = "chant"

// A Build is a project's source, evaluated and rendered.
type Build struct {
	*Project
	Context  *lexicon.Context
	Entities []*entity.Entity
	// Outputs hold one for each lexicon that the project uses, even if it has nothing in it.
	Outputs  []*lexicon.Output
	Files    []string // the paths that were discovered
	Warnings source.Diagnostics
}

// Load opens a project and builds it.
func Load(options Options) (*Build, error) {
	p, err := Open(options)
	if err != nil {
		return nil, err
	}
	return p.Build()
}

// Build evaluates and renders the source. Its error holds every problem found, warnings too.
func (p *Project) Build() (*Build, error) {
	if err := p.ResolveParams(); err != nil {
		return nil, err
	}
	files, err := p.Discover(p.Dir)
	if err != nil {
		return nil, err
	}
	return p.buildFiles(files)
}

func (p *Project) buildFiles(files []string) (*Build, error) {
	b := &Build{Project: p, Context: p.NewContext(), Files: files}
	var problems source.Diagnostics
	b.Entities, problems = p.entities(p.Dir, files)
	problems = append(problems, b.addClaimedFiles()...)
	// After an error the rest is still rendered: that finds its errors too, and the secrets to mask in excerpts.
	failed := problems.Err() != nil
	maskUnevaluated(problems)
	for _, lex := range p.Lexicons {
		if own := only(b.Entities, lex.Name()); (len(own) > 0 || p.uses(lex.Name())) && (p.Only == "" || p.Only == lex.Name()) {
			output, more := lex.Render(own, p.contextFor(b.Context, lex.Name(), []string{p.Dir}))
			b.Outputs, problems = append(b.Outputs, output), append(problems, more...)
		}
	}
	for _, r := range b.Resources() {
		p.Secrets.MaskCopies(r.Body)
	}
	if !failed && p.Only == "" {
		problems = append(problems, p.unexported()...)
	}
	b.Warnings = slices.Concat(problems, p.Interp.Warnings, p.unknownLexicons()).Sorted()
	if err := b.Warnings.Err(); err != nil {
		return nil, err
	}
	return b, nil
}

// maskUnevaluated hides what may be a secret in the files that errors point into: their values may have reached no resource.
func maskUnevaluated(problems source.Diagnostics) {
	seen := map[*source.File]bool{nil: true}
	mask := func(file *source.File) {
		if !seen[file] {
			seen[file] = true
			secret.MaskLikely(file.Span(0, len(file.Text)))
		}
	}
	for _, problem := range problems {
		if problem.Severity == source.Error {
			mask(problem.Span.File)
			for _, note := range problem.Notes {
				mask(note.Span.File)
			}
		}
	}
}

func (p *Project) entities(dir string, files []string) ([]*entity.Entity, source.Diagnostics) {
	entities, problems := p.collect(dir, files)
	if err := checkSize(entities); err != nil {
		problems.Add(err)
		return nil, problems
	}
	for _, e := range entities {
		if e.Lexicon == "" {
			problems.Add(p.placeOutput(e, entities))
		} else if e.Lexicon != CoreLexicon && p.Lexicon(e.Lexicon) == nil {
			problems.Errorf(e.Instance.Site(), "%s belongs to the lexicon %q, which cantor lacks: it has %s", e.Name, e.Lexicon, p.lexiconNames())
		}
	}
	return entities, problems
}

func only(entities []*entity.Entity, lexicon string) []*entity.Entity {
	return slices.DeleteFunc(slices.Clone(entities), func(e *entity.Entity) bool { return e.Lexicon != lexicon })
}

func (p *Project) uses(lexicon string) bool {
	if listed := p.Config.Get("lexicons"); listed.Defined() {
		return slices.Contains(listed.Strings(), lexicon)
	}
	return p.loader.imported[lexicon]
}

func (p *Project) unknownLexicons() (warnings source.Diagnostics) {
	for _, name := range p.Config.Get("lexicons").Items() {
		if p.Lexicon(name.Str()) == nil && p.loader.libraryFile(corePackage, "lexicon-"+name.Str()) == nil {
			warnings.Warningf(name.Span(), "cantor has no lexicon %q: it has %s", name.Text(), p.lexiconNames())
		}
	}
	return warnings
}

// placeOutput gives an output to a lexicon: the one that it names, else that of
// the first reference in its value, else the first in use.
func (p *Project) placeOutput(e *entity.Entity, entities []*entity.Entity) error {
	if e.Lexicon = e.Props.Get("lexicon").Str(); e.Lexicon != "" {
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
		for _, lex := range p.Lexicons {
			if p.uses(lex.Name()) || slices.ContainsFunc(entities, func(o *entity.Entity) bool { return o.Lexicon == lex.Name() }) {
				e.Lexicon = lex.Name()
				break
			}
		}
	}
	return nil
}

// NewContext returns what a build of p tells a lexicon.
func (p *Project) NewContext() *lexicon.Context {
	ownership := p.Config.Get("ownership")
	at := ownership.Get("stack").Span().Or(ownership.Span()).Or(p.Config.Span())
	return &lexicon.Context{
		Config: p.boundConfig(), Dir: p.Root,
		Owner: p.Owner(), Marker: value.Share(value.AddedFor(at, "an ownership marker")),
		Env: p.Environment, EnvNamed: p.Env != "",
		Live: p.Live, Namespace: p.Namespace, Validate: !p.NoValidate, Secrets: p.Secrets,
	}
}

// contextFor lets a lexicon build further folders. A folder is built once, so a cycle of them ends.
func (p *Project) contextFor(shared *lexicon.Context, name string, built []string) *lexicon.Context {
	c := *shared
	type result struct {
		entities []*entity.Entity
		problems source.Diagnostics
	}
	results := map[string]result{}
	c.Build = func(dir string, from source.Span) ([]*entity.Entity, source.Diagnostics) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(from.File.Path), filepath.FromSlash(dir))
		}
		if r, done := results[dir]; done {
			return r.entities, r.problems
		}
		if real, err := filepath.EvalSymlinks(dir); err == nil && (!within(p.Repository, real) || slices.Contains(built, real)) {
			return nil, source.Diagnostics{source.Errorf(from, "%s must be another folder of the project's repository", p.Name(dir))}
		}
		files, err := p.Discover(dir)
		if err != nil {
			return nil, source.Diagnostics{source.Errorf(from, "%v", err)}
		}
		entities, problems := p.entities(dir, files)
		results[dir] = result{only(entities, name), problems}
		return results[dir].entities, problems
	}
	return &c
}

// shownUnexported is how many unexported resources get a warning of their own.
const shownUnexported = 10

func (p *Project) unexported() (warnings source.Diagnostics) {
	seen := map[source.Span]bool{}
	for _, r := range p.Interp.Resources {
		if site := r.Site(); !r.Exported() && !r.Inlined.Load() && !seen[site] && r.Class.Lexicon != CoreLexicon {
			if seen[site] = true; len(seen) <= shownUnexported {
				secret.MaskLikely(site)
				warnings.Warningf(site, "this %s is not exported, so it is not part of the build", r.Class.Name)
			}
		}
	}
	if more := len(seen) - shownUnexported; more > 0 {
		warnings.Warningf(source.Span{}, "%d more resources are not exported", more)
	}
	return warnings
}

// Resources returns the resources of all lexicons.
func (b *Build) Resources() []*lexicon.Resource {
	var all []*lexicon.Resource
	for _, output := range b.Outputs {
		all = append(all, output.Resources...)
	}
	return all
}
