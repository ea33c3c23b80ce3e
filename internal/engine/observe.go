package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// A target is one place to deploy to, what a build declares for it, and the last reading of it.
type target struct {
	plan.Target
	root    *Root
	unit    string // the name of its entry in the config's stacks, if it has one
	build   *project.Build
	request lexicon.Request

	resources map[string]*lexicon.Resource // by name

	entries []*plan.Entry
	session lexicon.Session // nil if it is unreachable
	// isLeftOut means that the request selects nothing on it.
	isLeftOut bool

	// suppliers are the targets whose values it uses, and crossed the outputs of theirs that its build has.
	suppliers []*target
	crossed   map[project.OutputKey]string
	// offers and needs are as in [lexicon.Observation].
	offers map[string]lexicon.Offer
	needs  []string
	// isOutsider means that it is only read for its outputs.
	isOutsider bool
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
	if r.occasion.Seed == "" {
		r.occasion = lexicon.NewOccasion()
	}
	var targets []*target
	for _, output := range outputs {
		if r.templatesOnly && output.Stream {
			continue
		}
		t := &target{
			Target: plan.Target{Lexicon: output.Lexicon},
			unit:   b.Unit,
			request: lexicon.Request{
				OwnedOnly: r.OwnedOnly,
				Destroy:   r.Purpose == ToDestroy,
				Prune:     r.deletes(),
				Partial:   r.isFragment(),
				Claims:    r.Claims,
				Occasion:  r.occasion,
				Applying:  r.applies(),
				Thorough:  r.AllOrNothing,
				Baseline:  baseline,
				Warn:      s.engine.warn,
				Progress:  s.engine.progress,
			},
		}
		if r.applies() {
			t.request.Patience = r.LockTimeout
		}
		t.declare(b, output)
		targets = append(targets, t)
	}
	return targets
}

// declare sets what t is to hold.
func (t *target) declare(b *project.Build, output *lexicon.Output) {
	t.build = b
	t.request.Context = b.Context
	t.request.Output = planned(output)
	t.resources = make(map[string]*lexicon.Resource, len(output.Resources))
	for _, resource := range output.Resources {
		t.resources[resource.Name] = resource
	}
}

// introduceTargets gives each target what depends on the others.
func (s *Session) introduceTargets() {
	var outputs []*lexicon.Output
	for _, t := range s.targets() {
		outputs = append(outputs, t.request.Output)
	}
	for _, t := range s.targets() {
		t.request.Parameters = parametersFor(t.request.Output, outputs, s.request.Parameters)
		for _, other := range s.targets() {
			if other != t && other.Lexicon == t.Lexicon {
				t.request.Siblings = append(t.request.Siblings, other.request.Context)
			}
		}
	}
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

// observe reads the session's targets, and makes the plan anew.
func (s *Session) observe(ctx context.Context) error {
	if err := s.read(ctx); err != nil {
		return lexicon.Final(s.engine.redactError(err))
	}
	s.dropIdleTargets()
	if err := errors.Join(s.link(), s.sharePlaces()); err != nil {
		return lexicon.Final(err)
	}
	targets := s.targets()
	// Only now, when every target has told of its live secrets.
	for _, t := range targets {
		t.findSecrets()
	}
	for _, t := range targets {
		s.review(ctx, t)
		if err := s.narrow(ctx, t); err != nil {
			return err
		}
	}
	if err := s.selectEntries(); err != nil {
		return lexicon.Final(err)
	}
	s.blockIfMerged()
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

// review adds to a provider's entries what only the engine knows.
func (s *Session) review(ctx context.Context, t *target) {
	t.hideSecrets()
	t.doubtStandIns()
	t.blockUnsupplied()
	s.markAwaited(t)
	if !s.request.hidesConflicts {
		t.adviseOnConflicts(ctx)
	}
	s.leaveToOthers(t)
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
	t.offers = observation.Offers
	t.needs = observation.Needs

	t.entries = make([]*plan.Entry, len(observation.Entries))
	for i, observed := range observation.Entries {
		// The plan is the engine's own: a provider learns of any change to it only as an apply's input.
		e := observed.Clone()
		e.Lexicon = t.Lexicon
		e.Target = t.Name
		e.Stack = t.unit
		if r := t.resources[e.Name]; r != nil && e.Declared {
			e.Span = r.Span
			e.Call = r.Call
		}
		t.entries[i] = e
	}
	return nil
}

// adviseOnConflicts notes where reconcile is a way out of a conflict, so that it is suggested nowhere else.
func (t *target) adviseOnConflicts(ctx context.Context) {
	if !slices.ContainsFunc(t.entries, func(e *plan.Entry) bool { return len(e.Conflicts) > 0 }) {
		return
	}
	resolvable := reconcile.Resolvable(ctx, reconcile.Part{Build: t.build, Plan: &plan.Plan{Entries: t.entries}, Matcher: t.session})
	for _, e := range t.entries {
		e.Reconcilable = len(e.Conflicts) > 0 && resolvable[e.Name]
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
