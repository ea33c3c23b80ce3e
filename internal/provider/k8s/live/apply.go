package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// grace is how long a request that is under way at an interrupt may take to finish, so that its outcome is known.
const grace = 5 * time.Second

// An applier carries out the plan of a session.
type applier struct {
	*session
	*lexicon.ApplyOptions

	mu       sync.Mutex
	outcomes map[*plan.Entry]plan.Outcome
}

// Apply implements [lexicon.Session].
func (s *session) Apply(ctx context.Context, entries []*plan.Entry, options *lexicon.ApplyOptions) error {
	agreed := plan.IndexOf(entries)
	for _, slot := range s.slots() {
		*slot = agreed.For(*slot)
	}
	a := &applier{session: s, ApplyOptions: options, outcomes: map[*plan.Entry]plan.Outcome{}}
	if e := s.incomplete; e != nil {
		outcome, _ := a.Withholds(e)
		if !a.Consent.Prune {
			outcome = e.Skipped(plan.Filtered, e.UnobservedDetail)
		}
		a.report(e, outcome)
	}
	var pending []*target
	for _, t := range s.targets {
		if s.Destroy && t.entry.Action != plan.Unobserved {
			continue
		}
		if outcome, withheld := a.Withholds(t.entry); withheld {
			outcome.Refused = t.entry.Blocked != ""
			a.report(t.entry, outcome)
		} else {
			pending = append(pending, t)
		}
	}
	for _, wave := range a.waves(pending) {
		inFlight(ctx, wave, func(ctx context.Context, t *target) { a.report(t.entry, a.applyTarget(ctx, t)) })
	}
	if a.Wait && !a.DryRun {
		a.awaitReady(ctx, pending)
	}
	if ctx.Err() == nil {
		a.prune(ctx)
	}
	return ctx.Err()
}

// inFlight runs f for each item concurrently. After an interrupt it starts no more.
func inFlight[T any](ctx context.Context, items []T, f func(context.Context, T)) {
	lenient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	cluster.Each(items, func(_ int, item T) {
		if ctx.Err() == nil {
			f(lenient, item)
		}
	})
}

func (a *applier) report(e *plan.Entry, outcome plan.Outcome) {
	a.mu.Lock()
	a.outcomes[e] = outcome
	a.mu.Unlock()
	a.Report(e, outcome)
}

func (a *applier) outcome(e *plan.Entry) plan.Outcome {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.outcomes[e]
}

// waves orders targets by stage, and each after those that it names. The targets of one wave are independent.
func (a *applier) waves(targets []*target) [][]*target {
	levels := map[*target]int{}
	var level func(t *target) int
	level = func(t *target) int {
		if _, known := levels[t]; !known {
			levels[t] = stageOf(t.key.GroupKind)
			for _, first := range a.prerequisites(t) {
				levels[t] = max(levels[t], level(first)+1)
			}
		}
		return levels[t]
	}
	waves := groupBy(targets, level)
	slices.SortFunc(waves, func(x, y []*target) int { return cmp.Compare(levels[x[0]], levels[y[0]]) })
	return waves
}

// prerequisites returns the targets without which t is not attempted.
func (a *applier) prerequisites(t *target) (first []*target) {
	for _, name := range t.After {
		if other := a.named[name]; other != nil {
			first = append(first, other)
		}
	}
	// A container that is there serves its purpose even if it cannot be read or updated.
	for _, container := range []*target{a.byKey[object.Key{GroupKind: object.Namespace, Name: t.key.Namespace}], t.crd} {
		if container != nil && (container.entry.Action == plan.Create || container.entry.Blocked != "" || container == t.crd && t.read != t.write) {
			first = append(first, container)
		}
	}
	return first
}

func (a *applier) applyTarget(ctx context.Context, t *target) plan.Outcome {
	if t.entry.Action == plan.Noop && !t.verdict.stale {
		return t.entry.Done(plan.Unchanged)
	}
	for _, first := range a.prerequisites(t) {
		if !a.outcome(first.entry).OK() {
			return t.entry.Skipped(plan.DependencyFailed, fmt.Sprintf("%s was not applied", first.key))
		}
	}
	status, err := a.write(ctx, t)
	if err == nil && t.key.GroupKind == object.CRD && !a.DryRun {
		err = a.awaitEstablished(ctx, t)
	}
	if err != nil {
		return a.failure(t.entry, t.key, err)
	}
	return t.entry.Done(status)
}

func (a *applier) failure(e *plan.Entry, key object.Key, err error) plan.Outcome {
	outcome := e.Fail(err)
	outcome.Detail, outcome.Refused = a.explain(key.GroupKind, err), isRefusal(err)
	return outcome
}
