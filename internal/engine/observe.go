// Package engine plans and applies a whole build, across its lexicons. It is
// the one way to a plan: every command that compares source with a live system comes here.
package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// ErrEmptyPrune refuses to prune on the word of a build that declares nothing.
var ErrEmptyPrune = errors.New("the build is empty, so nothing is pruned; cantor destroy deletes everything")

// A Session is a plan that can be applied.
type Session struct {
	Build *project.Build
	Plan  *plan.Plan

	destroy      bool
	observations []*lexicon.Observation
}

// Observe compares a build with the live system. The request's Context, Output and Baseline are filled in here.
func Observe(ctx context.Context, b *project.Build, request lexicon.Request) (*Session, error) {
	if err := b.CheckSelected(); err != nil {
		return nil, err
	}
	empty := len(b.Resources()) == 0 && !request.Destroy
	if empty && request.Prune {
		return nil, ErrEmptyPrune
	}
	if request.Warn == nil {
		request.Warn = func(string, ...any) {}
	}
	if !request.Destroy {
		var err error
		if request.Baseline, err = ledger.Baseline(ctx, b.Repository, b.Environment); err != nil {
			return nil, err
		}
	}
	outputs := targets(b)
	s := &Session{Build: b, Plan: &plan.Plan{Env: b.Environment}, destroy: request.Destroy, observations: make([]*lexicon.Observation, len(outputs))}
	var group errgroup.Group
	for i, output := range outputs {
		group.Go(func() (err error) {
			r := request
			r.Context, r.Output, r.Parameters = b.Context, output, parametersFor(output, outputs, request.Parameters)
			if s.observations[i], err = b.Lexicon(output.Lexicon).Observe(ctx, &r); err != nil && ctx.Err() != nil {
				s.observations[i], err = interrupted(output), nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, Redact(b, err)
	}
	for i, o := range s.observations {
		s.add(outputs[i], o, empty)
	}
	sortEntries(s.Plan)
	return s, nil
}

// parametersFor leaves out what only another template declares. A name that none declares stays, to be refused.
func parametersFor(own *lexicon.Output, outputs []*lexicon.Output, given map[string]string) map[string]string {
	given = maps.Clone(given)
	maps.DeleteFunc(given, func(name, _ string) bool {
		declares := func(o *lexicon.Output) bool {
			return slices.ContainsFunc(o.Inputs.Get("parameters").Fields(), func(f value.Field) bool { return strings.EqualFold(f.Key, name) })
		}
		return !declares(own) && slices.ContainsFunc(outputs, declares)
	})
	return given
}

// interrupted stands for an observation that was cut short, so that each resource still gets an outcome.
func interrupted(output *lexicon.Output) *lexicon.Observation {
	o := &lexicon.Observation{Unreachable: true}
	for _, r := range output.Resources {
		e := &plan.Entry{Name: r.Name, Type: r.Type, ID: r.Name, Ref: plan.Ref{Kind: r.Type, Name: r.Name}, Declared: true}
		e.Unread(plan.ReadFailed, "interrupted")
		o.Entries = append(o.Entries, e)
	}
	return o
}

func sortEntries(p *plan.Plan) {
	slices.SortStableFunc(p.Entries, func(a, b *plan.Entry) int { return cmp.Compare(a.Name, b.Name) })
}

// targets returns the outputs to observe. A project that names no lexicon at all gets the fallback.
func targets(b *project.Build) []*lexicon.Output {
	if len(b.Outputs) > 0 || len(b.Lexicons) == 0 {
		return b.Outputs
	}
	output, _ := lexicon.FallbackOf(b.Lexicons).Render(nil, b.Context) // nothing to render, so nothing to report
	return []*lexicon.Output{output}
}

func (s *Session) add(output *lexicon.Output, o *lexicon.Observation, empty bool) {
	resources := make(map[string]*lexicon.Resource, len(output.Resources))
	for _, r := range output.Resources {
		resources[r.Name] = r
	}
	for _, e := range o.Entries {
		e.Lexicon = output.Lexicon
		if r := resources[e.Name]; r != nil && e.Declared {
			e.Span, e.Call = r.Span, r.Call
		}
		if empty && e.Action == plan.Delete {
			e.Blocked = ErrEmptyPrune.Error()
		}
		s.guardSecrets(e)
	}
	if o.Target != "" {
		s.Plan.Targets = append(s.Plan.Targets, o.Target)
	}
	s.Plan.Entries = append(s.Plan.Entries, o.Entries...)
	s.Plan.Unreachable = s.Plan.Unreachable || o.Unreachable
}

// guardSecrets marks the fields that hold or derive from a secret, and cleans what servers said.
func (s *Session) guardSecrets(e *plan.Entry) {
	secrets := s.Build.Secrets
	for i := range e.Fields {
		f := &e.Fields[i]
		f.Secret = f.Secret || secrets.Within(f.Declared) || secrets.Within(f.Live)
		f.Detail = secrets.Redact(f.Detail)
	}
	e.UnobservedDetail, e.Blocked = secrets.Redact(e.UnobservedDetail), secrets.Redact(e.Blocked)
	for i := range e.Notes {
		e.Notes[i] = secrets.Redact(e.Notes[i])
	}
}

// Redact returns err without the build's secrets in its text.
func Redact(b *project.Build, err error) error {
	if clean := b.Secrets.Redact(err.Error()); clean != err.Error() {
		return errors.New(clean)
	}
	return err
}

// Outputs returns the outputs of the deployed templates.
func (s *Session) Outputs() value.Value {
	all := map[string]any{}
	for _, o := range s.observations {
		for name, text := range o.Outputs {
			all[name] = text
		}
	}
	return value.Of(all)
}
