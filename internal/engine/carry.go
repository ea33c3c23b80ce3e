package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A turn is one target's part in an apply.
type turn struct {
	done chan struct{}
	// The rest may be read once done is closed.
	wasApplied, failed bool
	outcomes           []plan.Outcome // of agreed entries that the target no longer has
	unexplained        error
}

// carryOut applies each target as soon as those that it waits for are done.
func (s *Session) carryOut(ctx context.Context, options ApplyOptions) (*plan.Result, error) {
	book := newOutcomes(s.engine, options.Report)
	options.Report = book.record
	options.Progress = s.engine.progress

	turns := map[*target]*turn{}
	for _, t := range s.order {
		turns[t] = &turn{done: make(chan struct{})}
	}
	var running sync.WaitGroup
	for _, t := range s.order {
		running.Go(func() { s.takeTurn(ctx, t, turns, book, options) })
	}
	running.Wait()

	targets := slices.Clone(s.order)
	if s.request.Purpose == ToDestroy {
		slices.Reverse(targets)
	}
	applied := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !turns[t].wasApplied })
	result := &plan.Result{DryRun: options.DryRun}
	if options.RollBack && !options.DryRun && book.hasFailure() && ctx.Err() == nil {
		result.Undone = s.undo(ctx, applied, book)
	}
	if !options.DryRun {
		s.record(ctx, applied)
	}
	var unexplained error
	for _, t := range targets {
		for _, outcome := range slices.Concat(book.complete(ctx, t.entries, options.Consent, nil), turns[t].outcomes) {
			outcome.Stack = t.unit
			result.Outcomes = append(result.Outcomes, outcome)
		}
		unexplained = errors.Join(unexplained, turns[t].unexplained)
	}
	if s.request.Purpose != ToDestroy {
		result.Outputs = s.publicOutputs()
	}
	if cause := context.Cause(ctx); errors.Is(cause, errLockLost) {
		unexplained = errors.Join(unexplained, cause)
	}
	return result, unexplained
}

func (s *Session) takeTurn(ctx context.Context, t *target, turns map[*target]*turn, book *outcomes, options ApplyOptions) {
	own := turns[t]
	defer close(own.done)
	needed, sharers := s.predecessors(t)
	for _, other := range slices.Concat(needed, sharers) {
		<-turns[other].done
	}
	isFailed := func(other *target) bool { return turns[other].failed }
	var obstacle, err error
	switch culprit := slices.IndexFunc(needed, isFailed); {
	case ctx.Err() != nil, t.isLeftOut:
	case options.RollBack && book.hasFailure():
		obstacle = errors.New("an earlier target has failed, and is rolled back")
	case culprit >= 0:
		obstacle = fmt.Errorf("it must wait for %s, which did not succeed", needed[culprit].label())
	case !options.DryRun && s.request.Purpose != ToDestroy && !t.Unreachable:
		var obsolete []*plan.Entry
		obsolete, obstacle = s.catchUp(ctx, t)
		for _, e := range obsolete {
			own.outcomes = append(own.outcomes, e.Skipped(plan.Filtered, "with the values that are now known, there is nothing to do to it"))
		}
	}
	if i := slices.IndexFunc(sharers, isFailed); i >= 0 && s.request.Purpose != ToDestroy {
		t.holdDeletions("nothing is pruned, because " + sharers[i].label() + " did not succeed")
	}
	if obstacle != nil {
		book.skipRest(t.entries, options.Consent, obstacle.Error())
	} else {
		err = t.apply(ctx, &options.ApplyOptions)
		own.wasApplied = true
	}
	outcomes := book.complete(ctx, t.entries, options.Consent, err)
	explained := slices.ContainsFunc(outcomes, func(o plan.Outcome) bool { return !o.OK() })
	own.failed = explained || err != nil || obstacle != nil
	if err != nil && !explained {
		own.unexplained = s.engine.redactError(err)
	}
}

// holdDeletions keeps what is no longer declared, since it may still be doing the work of what has failed.
func (t *target) holdDeletions(why string) {
	for _, e := range t.entries {
		if e.Action == plan.Delete {
			e.HeldBack = why
		}
	}
}

func (t *target) apply(ctx context.Context, options *lexicon.ApplyOptions) error {
	switch {
	case ctx.Err() != nil, t.isLeftOut:
		return nil
	case t.Unreachable:
		return fmt.Errorf("cannot reach %s", t.Name)
	}
	return t.session.Apply(ctx, t.entries, options)
}
