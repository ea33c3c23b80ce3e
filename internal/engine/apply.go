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

// Apply carries out the plan, one lexicon after another, and gives every entry
// exactly one outcome. options.Report, if set, hears of each as it happens. The
// error is for a failure that no outcome explains.
func (s *Session) Apply(ctx context.Context, options lexicon.Apply) (*plan.Result, error) {
	options.Prune = options.Prune || s.destroy
	ledger := outcomes{session: s, listener: options.Report, byEntry: map[*plan.Entry]plan.Outcome{}}
	progress := options.Progress
	options.Report = ledger.record
	options.Progress = func(format string, args ...any) {
		if progress != nil {
			progress("%s", s.Build.Secrets.Redact(fmt.Sprintf(format, args...)))
		}
	}

	order := slices.Clone(s.observations)
	if s.destroy {
		slices.Reverse(order)
	}
	var unexplained error
	for _, o := range order {
		var err error
		switch {
		case ctx.Err() != nil:
		case o.Apply != nil:
			err = o.Apply(ctx, &options)
		case o.Unreachable:
			err = fmt.Errorf("cannot reach %s", o.Target)
		}
		if explained := ledger.complete(ctx, o.Entries, options.Consent, err); err != nil && !explained {
			unexplained = errors.Join(unexplained, Redact(s.Build, err))
		}
	}
	result := &plan.Result{DryRun: options.DryRun}
	for _, o := range order {
		for _, e := range o.Entries {
			result.Outcomes = append(result.Outcomes, ledger.byEntry[e])
		}
	}
	return result, unexplained
}

type outcomes struct {
	session  *Session
	listener func(*plan.Entry, plan.Outcome)

	mu      sync.Mutex
	byEntry map[*plan.Entry]plan.Outcome
}

func (l *outcomes) record(e *plan.Entry, o plan.Outcome) {
	o.Detail = l.session.Build.Secrets.Redact(o.Detail)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byEntry[e] = o
	if l.listener != nil {
		l.listener(e, o)
	}
}

// complete gives an outcome to the entries that a lexicon left without one. It
// reports whether some entry's outcome is a failure.
func (l *outcomes) complete(ctx context.Context, entries []*plan.Entry, consent plan.Consent, cause error) (failed bool) {
	if cause == nil {
		cause = errors.New("the apply ended without reaching this resource")
	}
	for _, e := range entries {
		if _, reported := l.byEntry[e]; !reported {
			o, withheld := consent.Withholds(e)
			if ctx.Err() != nil && (!withheld || !o.OK()) {
				o = e.Skipped(plan.Cancelled, "interrupted")
			} else if !withheld {
				o = e.Fail(cause)
			}
			l.record(e, o)
		}
		failed = failed || !l.byEntry[e].OK()
	}
	return failed
}
