package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// ApplyOptions say how to carry out a plan. Whether it prunes is the request's to say.
// Report, if set, hears of each outcome as it happens.
type ApplyOptions struct {
	lexicon.ApplyOptions
	// Confirm, if set, shows a plan and asks. Its error ends the apply.
	Confirm func(ctx context.Context, p *plan.Plan) error
}

// Apply carries out the plan, one target after another, and gives every entry exactly
// one outcome. The result is nil if it never began. The error is for a failure that no outcome explains.
func (s *Session) Apply(ctx context.Context, options ApplyOptions) (*plan.Result, error) {
	if purpose := s.request.Purpose; purpose != ToApply && purpose != ToDestroy {
		return nil, errors.New("this plan was not made for an apply, so its guards have not been checked")
	}
	options.Prune = s.request.deletes()
	if options.Confirm != nil {
		if err := options.Confirm(ctx, s.Plan); err != nil {
			return nil, err
		}
	}
	return s.carryOut(ctx, options.ApplyOptions)
}

func (s *Session) carryOut(ctx context.Context, options lexicon.ApplyOptions) (*plan.Result, error) {
	book := newOutcomes(s.engine, options.Report)
	options.Report = book.record
	options.Progress = s.engine.progress

	targets := s.targets()
	if s.request.Purpose == ToDestroy {
		slices.Reverse(targets)
	}
	result := &plan.Result{DryRun: options.DryRun}
	var unexplained error
	for _, t := range targets {
		err := t.apply(ctx, &options)
		outcomes := book.complete(ctx, t.entries, options.Consent, err)
		explained := slices.ContainsFunc(outcomes, func(o plan.Outcome) bool { return !o.OK() })
		if err != nil && !explained {
			unexplained = errors.Join(unexplained, s.engine.redactError(err))
		}
		result.Outcomes = append(result.Outcomes, outcomes...)
	}
	return result, unexplained
}

func (t *target) apply(ctx context.Context, options *lexicon.ApplyOptions) error {
	switch {
	case ctx.Err() != nil:
		return nil
	case t.Unreachable:
		return fmt.Errorf("cannot reach %s", t.Name)
	}
	return t.session.Apply(ctx, t.entries, options)
}

// RollBack has a lexicon's target undo a deployment that failed.
func (e *Engine) RollBack(ctx context.Context, s Source, lexiconName string) error {
	p, err := e.Open(s.Options)
	if err != nil {
		return err
	}
	target, ok := p.Lexicon(lexiconName).(lexicon.RollBacker)
	if !ok {
		return lexicon.Final(fmt.Errorf("%s has no rollback of its own", lexiconName))
	}
	return target.RollBack(ctx, p.NewContext(), e.progress)
}

// Await waits until a resource on a lexicon's target is ready.
func (e *Engine) Await(ctx context.Context, s Source, lexiconName string, w lexicon.Wait) error {
	p, err := e.Open(s.Options)
	if err != nil {
		return err
	}
	target, ok := p.Lexicon(lexiconName).(lexicon.Waiter)
	if !ok {
		return lexicon.Final(fmt.Errorf("cantor cannot wait for %s resources", lexiconName))
	}
	// The environment only picks a context, so there is no need of one where that is given.
	if err := p.CheckSelected(); err != nil && s.Settings[lexiconName+".context"] == "" {
		return lexicon.Final(err)
	}
	w.Progress = e.progress
	return target.Await(ctx, p.NewContext(), w)
}
