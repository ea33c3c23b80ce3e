package project

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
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

// Resources returns the resources of all lexicons.
func (b *Build) Resources() []*lexicon.Resource {
	var all []*lexicon.Resource
	for _, output := range b.Outputs {
		all = append(all, output.Resources...)
	}
	return all
}
