package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cantor-iac/cantor/internal/input/vendored"
	"github.com/cantor-iac/cantor/internal/input/vendored/fetch"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// A Vendoring is the remote inputs that a repository holds.
type Vendoring struct {
	Pins []vendored.Pin
	// Fetched are those of them that were fetched just now.
	Fetched []vendored.Pin
}

// Vendor fetches each remote chart and base that a source needs in any environment, or that the lock file pins,
// unless the repository has a sound copy. With check it fetches nothing, and its error names what is lacking.
// Beside an error it returns what it has done.
func (e *Engine) Vendor(ctx context.Context, s Source, check bool) (*Vendoring, error) {
	s.NoValidate = true
	p, err := e.Open(s.Options)
	if err != nil {
		return nil, err
	}
	store, err := vendored.Open(p.Root, p.Repository)
	if err != nil {
		return nil, err
	}
	done := &Vendoring{}
	// What is fetched may name more, so it takes builds until one lacks nothing.
	for {
		missing, failure := e.missingInputs(ctx, p, store)
		done.Pins = store.Pins
		if len(missing) == 0 {
			return done, lexicon.Final(failure)
		}
		var problems source.Diagnostics
		for _, lacking := range missing {
			if check || slices.ContainsFunc(done.Fetched, func(pin vendored.Pin) bool { return pin.Ref == lacking.Ref }) {
				problems.Add(lacking)
				continue
			}
			pin, err := fetch.Into(ctx, store, lacking.Ref)
			if problems.Add(err); err == nil {
				done.Fetched = append(done.Fetched, *pin)
			}
		}
		if err := problems.Err(); err != nil {
			return done, lexicon.Final(err)
		}
	}
}

// missingInputs builds each environment, and returns what the builds and the lock file lack. The error is that of a build.
func (e *Engine) missingInputs(ctx context.Context, p *project.Project, store *vendored.Store) (missing []*vendored.MissingError, failure error) {
	note := func(err error) {
		lacking, ok := errors.AsType[*vendored.MissingError](err)
		if ok && !slices.ContainsFunc(missing, func(known *vendored.MissingError) bool { return known.Error() == lacking.Error() }) {
			missing = append(missing, lacking)
		}
	}
	environments := p.Config.Environments()
	if p.Env != "" || p.ReplacesSource() || len(environments) == 0 {
		environments = []string{p.Env}
	}
	for _, env := range environments {
		options := p.Again()
		options.Env = env
		b, err := project.Load(ctx, options)
		failure = cmp.Or(failure, err)
		if b == nil {
			continue
		}
		for _, result := range b.Results {
			for _, err := range result.Missing {
				note(err)
			}
		}
	}
	for _, pin := range store.Pins {
		_, err := store.Find(pin.Ref)
		note(err)
	}
	return missing, failure
}
