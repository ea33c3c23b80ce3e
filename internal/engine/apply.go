package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// ApplyOptions say how to carry out a plan. Whether it prunes is the request's to say.
// Report, if set, hears of each outcome as it happens.
type ApplyOptions struct {
	lexicon.ApplyOptions
	// RollBack puts back what the apply has changed if any of it fails. It implies Wait.
	RollBack bool
	// Confirm, if set, shows a plan and asks. Its error ends the apply.
	// It is called again whenever the plan has changed since its answer.
	Confirm func(ctx context.Context, p *plan.Plan) error
}

// A MovedError says that an apply wrote nothing, because it would no longer do what was agreed.
type MovedError struct{ Moves []string }

func (e *MovedError) Error() string {
	const shown = 10
	moves := e.Moves
	if len(moves) > shown {
		moves = append(moves[:shown:shown], fmt.Sprintf("and %d more", len(moves)-shown))
	}
	return "the plan has changed, so nothing was written: " + strings.Join(moves, "; ")
}

// Apply carries out the plan and gives every entry exactly one outcome. The result is nil
// if the user did not agree. The error is for a failure that no outcome explains.
//
// After the user's yes it takes the lock of each target that it has to write to, reads
// the targets again, and goes on only if that asks for nothing beyond what was agreed.
func (s *Session) Apply(ctx context.Context, options ApplyOptions) (*plan.Result, error) {
	if !s.request.applies() {
		return nil, errors.New("this plan was not made for an apply, so its guards have not been checked")
	}
	options.Prune = s.request.deletes()
	options.Wait = options.Wait || options.RollBack
	if err := s.checkLosable(options.Losable); err != nil {
		return nil, lexicon.Final(err)
	}
	s.consent = options.Consent
	s.holdBack()
	if s.merged != nil {
		return s.abandon(options, plan.DependencyFailed, "the stacks are deployed as one"), lexicon.Final(s.merged)
	}
	for {
		if options.Confirm != nil {
			if err := options.Confirm(ctx, s.Plan); err != nil {
				return nil, err
			}
		}
		result, err := s.attempt(ctx, options)
		if _, moved := errors.AsType[*MovedError](err); !moved || options.Confirm == nil {
			return result, err
		}
		s.engine.warn("%v", err)
	}
}

// checkLosable refuses a consent that names nothing, since its user believes that it covers something.
func (s *Session) checkLosable(names []string) error {
	for _, name := range names {
		if !s.Plan.Unreachable() && !slices.ContainsFunc(s.Plan.Entries, func(e *plan.Entry) bool { return e.IsNamed(name) }) {
			return fmt.Errorf("--allow-data-loss names %s, which is not in the plan", name)
		}
	}
	return nil
}

func (s *Session) attempt(ctx context.Context, options ApplyOptions) (*plan.Result, error) {
	mayHaveMoved := options.Confirm != nil
	if !options.DryRun && s.obstacle() == nil {
		locked, release, err := s.lock(ctx)
		if err != nil {
			err = s.engine.redactError(err)
			return s.abandon(options, plan.Cancelled, err.Error()), err
		}
		if release != nil {
			defer release()
			ctx = locked
			mayHaveMoved = true
		}
	}
	if mayHaveMoved {
		if err := s.recheck(ctx, options); err != nil {
			return s.abandon(options, plan.Cancelled, "the plan no longer holds"), err
		}
	}
	if e := s.obstacle(); e != nil {
		return s.abandon(options, plan.DependencyFailed, fmt.Sprintf("it is all or nothing, and %s will be refused", e.Ref)), nil
	}
	return s.carryOut(ctx, options)
}

// obstacle returns the first refusal that keeps an all-or-nothing apply from beginning, or nil.
func (s *Session) obstacle() *plan.Entry {
	if !s.request.AllOrNothing {
		return nil
	}
	for _, e := range s.Plan.Entries {
		if _, refused := s.consent.Refuses(e, s.Plan.Target(e)); refused {
			return e
		}
	}
	return nil
}

// recheck makes the plan anew, and returns an error if it is not the agreed one.
func (s *Session) recheck(ctx context.Context, options ApplyOptions) error {
	agreed := s.Plan.Terms(options.Prune)
	if err := s.observe(ctx); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return nil // each entry is reported as interrupted
	}
	// Where nobody has seen the plan, it is no surprise that some of it has been done meanwhile.
	wasSeen := options.Confirm != nil || s.isSaved
	if moves := s.Plan.Terms(options.Prune).Moves(agreed, !wasSeen); len(moves) > 0 {
		return &MovedError{Moves: moves}
	}
	return nil
}

// abandon returns the result of an apply that writes nothing, for one reason.
func (s *Session) abandon(options ApplyOptions, reason plan.Reason, why string) *plan.Result {
	result := &plan.Result{DryRun: options.DryRun}
	for _, e := range s.Plan.Entries {
		outcome, refused := s.consent.Refuses(e, s.Plan.Target(e))
		if !refused {
			outcome = unapplied(e, s.consent, reason, why)
		}
		outcome.Stack = e.Stack
		result.Outcomes = append(result.Outcomes, outcome)
	}
	return result
}

// RollBack has a lexicon's target undo a deployment that failed.
func (e *Engine) RollBack(ctx context.Context, s Source, lexiconName string) error {
	sources, failure := e.roots(Request{Source: s})
	for _, source := range sources {
		p, err := e.Open(source.Options)
		if err != nil {
			return err
		}
		target, ok := p.Lexicon(lexiconName).(lexicon.RollBacker)
		if !ok {
			return lexicon.Final(fmt.Errorf("%s has no rollback of its own", lexiconName))
		}
		failure = errors.Join(failure, target.RollBack(ctx, p.NewContext(), e.progress))
	}
	return failure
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
