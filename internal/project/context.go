package project

import (
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// NewContext returns what a build of p tells a lexicon.
func (p *Project) NewContext() *lexicon.Context {
	ownership := p.Config.Get("ownership")
	at := ownership.Get("stack").Span().Or(ownership.Span()).Or(p.Config.Span())
	return &lexicon.Context{
		Config: p.boundConfig(), Dir: p.Root,
		Owner: p.Owner(), Marker: value.Share(value.AddedFor(at, "an ownership marker")),
		Env: p.Environment, EnvNamed: p.Env != "",
		Unit: p.Unit, Overrides: p.Profile, Repository: p.Repository,
		Settings: p.Settings, Validate: !p.NoValidate, Secrets: p.Secrets,
	}
}

// contextFor lets a lexicon build further folders. A folder is built once, so a cycle of them ends.
func (p *Project) contextFor(shared *lexicon.Context, name string) *lexicon.Context {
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
		real, err := filepath.EvalSymlinks(dir)
		isAnother := within(p.Repository, real) && real != p.Dir
		// That there is no such folder is for discovery to say.
		if err == nil && !isAnother {
			return nil, source.Diagnostics{source.Errorf(from, "%s must be another folder of the project's repository", p.Name(dir))}
		}
		files, err := p.Discover(dir)
		if err != nil {
			return nil, source.Diagnostics{source.Errorf(from, "%v", err)}
		}
		entities, problems := p.entities(dir, files)
		results[dir] = result{ofLexicon(entities, name), problems}
		return results[dir].entities, problems
	}
	return &c
}
