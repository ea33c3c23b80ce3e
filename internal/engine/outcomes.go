package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/cantor-iac/cantor/internal/plan"
)

// outcomes keeps the account of an apply: whatever a provider reports or forgets, each entry ends with one outcome.
type outcomes struct {
	engine   *Engine
	listener func(*plan.Entry, plan.Outcome) // may be nil

	mu      sync.Mutex
	byEntry map[*plan.Entry]plan.Outcome
}

func newOutcomes(e *Engine, listener func(*plan.Entry, plan.Outcome)) *outcomes {
	return &outcomes{engine: e, listener: listener, byEntry: map[*plan.Entry]plan.Outcome{}}
}

func (book *outcomes) record(e *plan.Entry, o plan.Outcome) {
	o.Detail = book.engine.Redact(o.Detail)
	book.mu.Lock()
	defer book.mu.Unlock()
	book.byEntry[e] = o
	if book.listener != nil {
		book.listener(e, o)
	}
}

// complete returns the outcome of each entry, after giving one to those that a provider left without.
func (book *outcomes) complete(ctx context.Context, entries []*plan.Entry, consent plan.Consent, cause error) []plan.Outcome {
	if cause == nil {
		cause = errors.New("the apply ended without reaching this resource")
	}
	all := make([]plan.Outcome, len(entries))
	for i, e := range entries {
		if book.of(e).Status == "" {
			book.record(e, unreported(ctx, e, consent, cause))
		}
		all[i] = book.of(e)
	}
	return all
}

func unreported(ctx context.Context, e *plan.Entry, consent plan.Consent, cause error) plan.Outcome {
	outcome, withheld := consent.Withholds(e)
	switch {
	case withheld && outcome.OK():
		return outcome // the user left it out, whatever else happened
	case ctx.Err() != nil:
		return e.Skipped(plan.Cancelled, "interrupted")
	case withheld:
		return outcome
	}
	return e.Fail(cause)
}

func (book *outcomes) of(e *plan.Entry) plan.Outcome {
	book.mu.Lock()
	defer book.mu.Unlock()
	return book.byEntry[e]
}

func (book *outcomes) hasFailure() bool {
	book.mu.Lock()
	defer book.mu.Unlock()
	for _, o := range book.byEntry {
		if o.Status == plan.Failed {
			return true
		}
	}
	return false
}

// skipRest gives an outcome to the entries of a target that is not applied at all.
func (book *outcomes) skipRest(entries []*plan.Entry, consent plan.Consent, why string) {
	for _, e := range entries {
		book.record(e, unapplied(e, consent, plan.DependencyFailed, why))
	}
}

// unapplied returns the outcome of an entry that is not attempted for a reason outside it, unless it has one of its own.
func unapplied(e *plan.Entry, consent plan.Consent, reason plan.Reason, why string) plan.Outcome {
	outcome, withheld := consent.Withholds(e)
	switch {
	case withheld:
		return outcome
	case e.Action == plan.Noop:
		return e.Done(plan.Unchanged)
	}
	return e.Skipped(reason, why)
}
