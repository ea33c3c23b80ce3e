package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// ErrEmptyPrune refuses to prune on the word of a build that declares nothing.
var ErrEmptyPrune = errors.New("the build is empty, so nothing is pruned; cantor destroy deletes everything")

// A Session is a plan, with the builds and the readings that it was made from.
type Session struct {
	Plan  *plan.Plan
	Roots []*Root
	// Refusal is why the project's policies would stop an apply. Only [ToReview] lets a plan get that far.
	Refusal error

	engine  *Engine
	request Request
	// consent is what decides which entries are held back. Until an apply says more, it is that of apply --prune.
	consent plan.Consent
	// checkout holds the files of the revision that the request names, if it names one.
	checkout *checkout
	// isSaved means that the plan is one from a file, which somebody has reviewed.
	isSaved bool

	// order holds the targets, each after its suppliers.
	order []*target
	// outsiders are the suppliers that the request leaves out. Only their outputs count.
	outsiders []*target
	// merged says that the first release has deployed the stacks as one, and what to do about that.
	merged     error
	rebuilding sync.Mutex
}

// A Root is one separately built folder of source, and its share of the plan.
type Root struct {
	Build *project.Build
	Plan  *plan.Plan

	targets []*target
}

// Plan builds a request's source and compares it with the live system. It writes nothing.
func (e *Engine) Plan(ctx context.Context, r Request) (*Session, error) {
	if err := r.check(); err != nil {
		return nil, lexicon.Final(err)
	}
	s := &Session{engine: e, request: r, consent: plan.Consent{Prune: true}}
	if r.Revision != "" {
		var err error
		if s.checkout, err = checkOut(ctx, r.WorkDir, r.Revision); err != nil {
			return nil, lexicon.Final(err)
		}
		// A build reads all that it needs, so the files can go before the session does.
		defer s.checkout.remove()
		r.Options = s.checkout.translate(ctx, r.Options)
	}
	sources, err := e.roots(r)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		root, err := s.prepare(ctx, source)
		if err != nil {
			return nil, err
		}
		s.Roots = append(s.Roots, root)
	}
	if err := s.checkBuilds(); err != nil {
		return nil, lexicon.Final(err)
	}
	s.dropRedundantTargets()
	s.introduceTargets()
	if err := s.addOutsiders(ctx, r); err != nil {
		return nil, err
	}
	s.findMerged(ctx)
	if err := s.observe(ctx); err != nil {
		return nil, err
	}
	if s.merged != nil && r.Purpose == ToInspect {
		e.warn("%v", s.merged)
	}
	if r.Purpose == ToReview {
		s.Refusal = s.merged
		for _, root := range s.Roots {
			s.Refusal = errors.Join(s.Refusal, e.Enforce(root.Build))
		}
	}
	return s, nil
}

// roots returns the sources that a request builds separately.
func (e *Engine) roots(r Request) ([]Source, error) {
	if r.ReplacesSource() {
		return []Source{r.Source}, nil
	}
	p, err := e.Open(r.Options)
	if err != nil {
		return nil, err
	}
	stacks, problems := p.Stacks(r.Options)
	if err := problems.Err(); err != nil {
		return nil, lexicon.Final(err)
	}
	e.diagnose(problems)
	var sources []Source
	for _, options := range stacks {
		sources = append(sources, Source{Options: options})
	}
	return sources, nil
}

// prepare builds one root, and passes it through every guard that needs no live system.
func (s *Session) prepare(ctx context.Context, source Source) (*Root, error) {
	r := &s.request
	source.Live = true
	source.Decrypt = r.Purpose != ToDestroy
	b, err := s.engine.Build(ctx, source)
	if err != nil {
		return nil, err
	}
	if r.Purpose == ToApply && !r.SkipPolicies {
		if err := s.engine.Enforce(b); err != nil {
			return nil, err
		}
	}
	if err := b.CheckSelected(); err != nil {
		return nil, lexicon.Final(err)
	}
	if err := errors.Join(s.checkSealed(b), checkBindings(b.Project, b.Outputs, s.engine.diagnose)); err != nil {
		return nil, lexicon.Final(err)
	}
	var baseline plan.Baseline
	if r.Purpose != ToDestroy {
		if baseline, err = ledger.Baseline(ctx, s.repository(b), b.Owner(), b.Unit, s.engine.warn); err != nil {
			return nil, lexicon.Final(err)
		}
	}
	root := &Root{Build: b, targets: s.targetsOf(b, baseline)}
	for _, t := range root.targets {
		t.root = root
	}
	return root, nil
}

// checkBuilds passes over an empty stack beside others: a request for one lexicon leaves many empty.
func (s *Session) checkBuilds() error {
	r := &s.request
	roots := slices.DeleteFunc(slices.Clone(s.Roots), func(root *Root) bool { return r.declaresNothing(root.Build) })
	isEmpty := len(roots) == 0
	if isEmpty {
		roots = s.Roots
	}
	for _, root := range roots {
		if r.Check != nil {
			if err := r.Check(root.Build); err != nil {
				return err
			}
		}
		if r.Prune && r.declaresNothing(root.Build) {
			return ErrEmptyPrune
		}
	}
	// In the folder of a chart or an overlay, such a plan would pass for a clean one.
	if isEmpty && !r.ReplacesSource() && s.Build().Owner().Stack == "" {
		s.engine.warn("no source here declares a resource, so nothing is compared; name what to read with --chart, --kustomize or --filename")
	}
	return nil
}

// declaresNothing reports whether b is empty by what may be a mistake. To a destroy that makes no difference.
func (r *Request) declaresNothing(b *project.Build) bool {
	generates := slices.ContainsFunc(b.Outputs, func(o *lexicon.Output) bool { return o.Generates })
	return len(b.Resources()) == 0 && !generates && r.Purpose != ToDestroy
}

// Build returns the first root's build. All roots share a config and an environment.
func (s *Session) Build() *project.Build { return s.Roots[0].Build }

// Deletes reports whether an apply carries out the plan's deletions.
func (s *Session) Deletes() bool { return s.request.deletes() }

func (s *Session) targets() []*target {
	var all []*target
	for _, root := range s.Roots {
		all = append(all, root.targets...)
	}
	return all
}

// Matches implements [plan.Matcher], by asking the entry's target.
func (root *Root) Matches(e *plan.Entry, f *plan.Field, declared value.Value) bool {
	for _, t := range root.targets {
		if t.Name == e.Target && t.session != nil {
			return t.session.Matches(e, f, declared)
		}
	}
	return false
}

// Reachable returns an error if some target could not be read at all.
func (s *Session) Reachable() error {
	if !s.Plan.Unreachable() {
		return nil
	}
	for _, e := range s.Plan.Entries {
		if !e.Blind() {
			continue
		}
		err := fmt.Errorf("%s is unobserved (%s): %s", e.Name, e.Unobserved, e.UnobservedDetail)
		if e.Unobserved == plan.NoBinding {
			return lexicon.Final(err)
		}
		return err
	}
	return nil
}
