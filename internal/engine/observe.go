package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// A target is one place to deploy to, what a build declares for it, and the last reading of it.
type target struct {
	plan.Target
	build   *project.Build
	request lexicon.Request

	resources map[string]*lexicon.Resource // by name

	entries []*plan.Entry
	session lexicon.Session // nil if it is unreachable
	// isLeftOut means that the request selects nothing on it.
	isLeftOut bool
}

// targetsOf returns a target for each output of b.
func (s *Session) targetsOf(b *project.Build, baseline plan.Baseline) []*target {
	outputs := b.Outputs
	if fallback := lexicon.FallbackOf(b.Lexicons); len(outputs) == 0 && fallback != nil {
		// A project that declares nothing may still have something to destroy.
		output, _ := fallback.Render(nil, b.Context) // nothing to render, so nothing to report
		outputs = []*lexicon.Output{output}
	}
	r := &s.request
	var targets []*target
	for _, output := range outputs {
		t := &target{
			Target: plan.Target{Lexicon: output.Lexicon},
			build:  b,
			request: lexicon.Request{
				Context:    b.Context,
				Output:     planned(output),
				Parameters: parametersFor(output, outputs, r.Parameters),
				OwnedOnly:  r.OwnedOnly,
				Destroy:    r.Purpose == ToDestroy,
				Prune:      r.deletes(),
				Partial:    r.isFragment(),
				Claims:     r.Claims,
				Applying:   r.applies(),
				Thorough:   r.AllOrNothing,
				Baseline:   baseline,
				Warn:       s.engine.warn,
				Progress:   s.engine.progress,
			},
			resources: make(map[string]*lexicon.Resource, len(output.Resources)),
		}
		if r.applies() {
			t.request.Patience = r.LockTimeout
		}
		for _, resource := range output.Resources {
			t.resources[resource.Name] = resource
		}
		targets = append(targets, t)
	}
	return targets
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

// observe reads some of the session's targets, all at once, and makes the plan anew.
func (s *Session) observe(ctx context.Context, targets []*target) error {
	var group errgroup.Group
	for _, t := range targets {
		group.Go(func() error { return t.observe(ctx) })
	}
	if err := group.Wait(); err != nil {
		return lexicon.Final(s.engine.redactError(err))
	}
	// Only now, when every target has told of its live secrets.
	for _, t := range targets {
		t.findSecrets()
	}
	for _, t := range targets {
		t.hideSecrets()
		t.doubtStandIns()
		t.blockUnsupplied()
		t.adviseOnConflicts()
		s.leaveToOthers(t)
		if err := s.narrow(ctx, t); err != nil {
			return err
		}
	}
	if err := s.selectEntries(); err != nil {
		return lexicon.Final(err)
	}
	var plans []*plan.Plan
	for _, root := range s.Roots {
		root.Plan = &plan.Plan{Env: root.Build.Environment}
		for _, t := range root.targets {
			root.Plan.Targets = append(root.Plan.Targets, t.Target)
			root.Plan.Entries = append(root.Plan.Entries, t.entries...)
		}
		root.Plan.Sort()
		plans = append(plans, root.Plan)
	}
	s.Plan = plan.Join(plans...)
	s.holdBack()
	return nil
}

func (t *target) observe(ctx context.Context) error {
	request := t.request
	observation, err := t.build.Lexicon(t.Lexicon).Observe(ctx, &request)
	if err != nil && ctx.Err() == nil {
		return err
	}
	if err != nil {
		observation = interrupted(request.Output)
	}
	t.Name = observation.Target
	t.Place = observation.Place
	t.Whole = observation.Whole
	t.Revision = observation.Revision
	t.Unreachable = observation.Session == nil
	t.session = observation.Session

	t.entries = make([]*plan.Entry, len(observation.Entries))
	for i, observed := range observation.Entries {
		// The plan is the engine's own: a provider learns of any change to it only as an apply's input.
		e := observed.Clone()
		e.Lexicon = t.Lexicon
		e.Target = t.Name
		if r := t.resources[e.Name]; r != nil && e.Declared {
			e.Span = r.Span
			e.Call = r.Call
		}
		t.entries[i] = e
	}
	return nil
}

// adviseOnConflicts notes where reconcile is a way out of a conflict, so that it is suggested nowhere else.
func (t *target) adviseOnConflicts() {
	for _, e := range t.entries {
		e.Reconcilable = len(e.Conflicts) > 0 && reconcile.MayResolve(t.build, e)
	}
}

// interrupted stands for an observation that was cut short, so that each resource still gets an outcome.
func interrupted(output *lexicon.Output) *lexicon.Observation {
	o := &lexicon.Observation{}
	for _, r := range output.Resources {
		e := &plan.Entry{Name: r.Name, Type: r.Type, ID: r.Name, Ref: plan.Ref{Kind: r.Type, Name: r.Name}, Declared: true}
		e.Unread(plan.ReadFailed, "interrupted")
		o.Entries = append(o.Entries, e)
	}
	return o
}
