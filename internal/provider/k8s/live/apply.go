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
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// grace is how long a request that is under way at an interrupt may take to finish, so that its outcome is known.
const grace = 5 * time.Second

// An applier carries out the plan of a session.
type applier struct {
	*session
	*lexicon.ApplyOptions

	rollouts map[*target]*rollout
	// relations are worked out when something first fails.
	relations func() map[string][]plan.Relation

	mu        sync.Mutex
	outcomes  map[*plan.Entry]plan.Outcome
	hasFailed bool
}

// Apply implements [lexicon.Session].
func (s *session) Apply(ctx context.Context, entries []*plan.Entry, options *lexicon.ApplyOptions) error {
	agreed := plan.IndexOf(entries)
	for _, slot := range s.slots() {
		*slot = agreed.For(*slot)
	}
	a := &applier{session: s, ApplyOptions: options, rollouts: map[*target]*rollout{}, outcomes: map[*plan.Entry]plan.Outcome{}}
	a.relations = sync.OnceValue(s.relationsByOrigin)
	s.applier = a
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
		outcome, withheld := a.Withholds(t.entry)
		isFailedRun := t.runsOnce && t.entry.Action == plan.Noop && t.entry.Rejected != ""
		switch {
		case withheld:
			outcome.Refused = t.entry.Blocked != ""
			a.report(t.entry, outcome)
		case isFailedRun:
			a.failRollout(ctx, t, t.entry.Rejected)
		default:
			pending = append(pending, t)
		}
	}
	if !s.Destroy {
		a.beginInstalls(ctx, pending)
		a.schedule(ctx, pending)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !s.Destroy {
		a.endInstalls(ctx)
		a.deleteRelics(ctx)
	}
	return cmp.Or(a.prune(ctx), ctx.Err())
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
	a.hasFailed = a.hasFailed || !outcome.OK()
	a.mu.Unlock()
	a.Report(e, outcome)
}

// outcome returns what has become of e. Its status is empty until something has.
func (a *applier) outcome(e *plan.Entry) plan.Outcome {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.outcomes[e]
}

// writeAll writes targets that wait for nothing but each other: by stage, and each after those that it names.
func (a *applier) writeAll(ctx context.Context, targets []*target) {
	levels := map[*target]int{}
	var level func(t *target) int
	level = func(t *target) int {
		if _, known := levels[t]; !known {
			levels[t] = 2 * t.stage() // with room between stages for one object that follows another
			for _, first := range a.prerequisites(t) {
				levels[t] = max(levels[t], level(first)+1)
			}
		}
		return levels[t]
	}
	waves := groupBy(targets, level)
	slices.SortFunc(waves, func(x, y []*target) int { return cmp.Compare(levels[x[0]], levels[y[0]]) })
	for _, wave := range waves {
		a.makeRoom(ctx, wave)
		inFlight(ctx, wave, func(ctx context.Context, t *target) { a.report(t.entry, a.applyTarget(ctx, t)) })
	}
}

// prerequisites returns the targets that must have been written before t is attempted.
func (a *applier) prerequisites(t *target) []*target {
	first := slices.Clip(t.follows)
	// A container that is there serves its purpose even if it cannot be read or updated.
	for _, container := range []*target{a.namespaceTarget(t.key.Namespace), t.crd} {
		if container == nil {
			continue
		}
		addsOurVersion := container == t.crd && t.read != t.write
		if container.entry.Action == plan.Create || container.entry.Blocked != "" || addsOurVersion {
			first = append(first, container)
		}
	}
	return first
}

func (s *session) relationsByOrigin() map[string][]plan.Relation {
	byOrigin := map[string][]plan.Relation{}
	for _, r := range relate.All(s.Output.Resources) {
		byOrigin[r.From] = append(byOrigin[r.From], r)
	}
	return byOrigin
}

// failedSupport says which object that t relies on has failed in this apply, or returns "".
// The plan has held back what relies on a refusal that it knew of.
func (a *applier) failedSupport(t *target) string {
	for _, first := range a.prerequisites(t) {
		if !a.outcome(first.entry).OK() {
			return fmt.Sprintf("%s was not applied", first.key)
		}
	}
	a.mu.Lock()
	hasFailed := a.hasFailed
	a.mu.Unlock()
	if !hasFailed || t.entry.Action == plan.Noop {
		return ""
	}
	for _, r := range a.relations()[t.Name] {
		if other := a.named[r.To]; other != nil && !a.outcome(other.entry).OK() && other.entry.Action != plan.Noop {
			return fmt.Sprintf("it %s %s, which was not applied", r.Kind, other.key)
		}
	}
	return ""
}

// isIdle reports whether an apply has nothing to send for t.
func (t *target) isIdle() bool { return t.entry.Action == plan.Noop && !t.verdict.stale }

// isLeftUndone reports whether the user has left out a change of t.
func (t *target) isLeftUndone() bool {
	return t.entry.Unobserved == plan.Filtered && t.verdict != nil && t.verdict.Changes(false)
}

func (a *applier) applyTarget(ctx context.Context, t *target) plan.Outcome {
	if t.isIdle() {
		return t.entry.Done(plan.Unchanged)
	}
	if why := a.failedSupport(t); why != "" {
		return t.entry.Skipped(plan.DependencyFailed, why)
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
	outcome.Detail = a.explain(key.GroupKind, err)
	outcome.Refused = isRefusal(err)
	return outcome
}
