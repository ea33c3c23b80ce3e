package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// prune deletes the candidates that the user has consented to. Its error is about what an earlier run began to delete.
func (a *applier) prune(ctx context.Context) error {
	applied := map[string]bool{}
	var failed *target
	for _, t := range a.targets {
		if !a.Destroy {
			applied[uidOf(t.live)] = true
			if failed == nil && !a.outcome(t.entry).OK() {
				failed = t
			}
		}
	}
	var pending []*candidate
	for _, c := range a.candidates {
		outcome, withheld := a.Withholds(c.entry)
		switch {
		case a.outcome(c.entry).Status != "":
			continue // it has made room for its successor
		case withheld:
		case applied[uidOf(c.live)]:
			outcome = c.entry.Skipped(plan.Filtered, "it is the same object as a declared one")
		case failed != nil:
			// What is no longer declared may still be doing the work of what failed.
			outcome = c.entry.Skipped(plan.DependencyFailed, fmt.Sprintf("nothing is pruned, because %s did not succeed", failed.key))
		default:
			pending = append(pending, c)
			continue
		}
		a.report(c.entry, outcome)
	}

	waves := groupBy(pending, deletionOrder)
	slices.SortFunc(waves, func(x, y []*candidate) int { return cmp.Compare(deletionOrder(x[0]), deletionOrder(y[0])) })
	// The plan has looked, but an apply may since have waited for minutes.
	around := a.takeCensus(ctx, filter(pending, func(c *candidate) bool { return !c.isContainer() }))
	for _, wave := range waves {
		if containers := filter(wave, (*candidate).isContainer); len(containers) > 0 {
			around = a.takeCensus(ctx, wave)
		}
		a.deleteAll(ctx, wave, around)
		if a.Wait && !a.DryRun {
			deleted := filter(wave, func(c *candidate) bool { return a.outcome(c.entry).Status == plan.Deleted })
			a.awaitDeleted(ctx, deleted, func(c *candidate, err error) {
				a.report(c.entry, a.failure(c.entry, c.key, fmt.Errorf("deleted, but %w", err)))
			})
		}
	}
	return a.awaitLingering(ctx)
}

// awaitLingering gives --wait the same meaning in a second run as in the first.
func (a *applier) awaitLingering(ctx context.Context) (failure error) {
	if !a.Wait || a.DryRun || !a.Consent.Prune {
		return nil
	}
	var mu sync.Mutex
	a.awaitDeleted(ctx, a.lingering, func(c *candidate, err error) {
		mu.Lock()
		defer mu.Unlock()
		failure = errors.Join(failure, fmt.Errorf("%s was deleted earlier, but %w", c.key, err))
	})
	return failure
}

// makeRoom deletes ahead of its time what holds an address that one of targets needs.
func (a *applier) makeRoom(ctx context.Context, targets []*target) {
	for _, t := range targets {
		inTheWay := filter(t.usurps, func(c *candidate) bool {
			_, withheld := a.Withholds(c.entry)
			return !withheld && a.outcome(c.entry).Status == ""
		})
		_, isRefused := a.Refuses(t.entry, plan.Target{})
		if len(inTheWay) == 0 || isRefused || a.failedSupport(t) != "" {
			continue
		}
		a.deleteAll(ctx, inTheWay, a.takeCensus(ctx, inTheWay))
		if !a.DryRun {
			deleted := filter(inTheWay, func(c *candidate) bool { return a.outcome(c.entry).Status == plan.Deleted })
			a.awaitDeleted(ctx, deleted, func(*candidate, error) {}) // its successor's write will say what is wrong
		}
	}
}

// deletionOrder reverses the stages of an apply. Custom resources go before the
// workloads that may be their operators, and CRDs before namespaces.
func deletionOrder(c *candidate) int {
	order := 2 * (stageGates - stageOf(c.key.GroupKind))
	if c.key.GroupKind != object.CRD && catalog.IsBuiltIn(c.resource.APIVersion, c.resource.Kind) {
		order++
	}
	return order
}

// doomedNow returns the UIDs of what this apply has deleted or is still to.
func (a *applier) doomedNow() map[string]bool {
	doomed := map[string]bool{}
	for _, c := range a.candidates {
		_, withheld := a.Withholds(c.entry)
		status := a.outcome(c.entry).Status
		doomed[uidOf(c.live)] = status == plan.Deleted || status == plan.AlreadyGone || (status == "" && !withheld)
	}
	return doomed
}

func (a *applier) deleteAll(ctx context.Context, wave []*candidate, around *census) {
	doomed := a.doomedNow()
	inFlight(ctx, wave, func(ctx context.Context, c *candidate) {
		if why := a.newFallout(c, around, doomed); why != "" {
			a.report(c.entry, c.entry.Skipped(plan.NotPrunable, why))
		} else {
			a.report(c.entry, a.delete(ctx, c))
		}
	})
}

// delete removes the version of c that passed the proof. Any other must pass it again.
func (a *applier) delete(ctx context.Context, c *candidate) plan.Outcome {
	live := c.live
	for round := range maxRounds {
		switch err := a.client.Delete(ctx, c.resource, live, a.DryRun); {
		case err == nil:
			return c.entry.Done(plan.Deleted)
		case cluster.IsNotFound(err):
			return c.entry.Done(plan.AlreadyGone)
		case !cluster.IsStale(err):
			return a.failure(c.entry, c.key, err)
		}
		err := pause(ctx, round)
		if err == nil {
			live, err = a.client.Get(ctx, c.resource, c.key.Namespace, c.key.Name)
		}
		switch objection := cmp.Or(doubt(live, a.Owner), protection(live)); {
		case err != nil:
			return a.failure(c.entry, c.key, err)
		case !live.Defined():
			return c.entry.Done(plan.AlreadyGone)
		case uidOf(live) != uidOf(c.live):
			return c.entry.Skipped(plan.NotPrunable, "another object has taken its name since the plan was made")
		case object.Terminating(live):
			return c.entry.Done(plan.Deleted)
		case objection != "":
			return c.entry.Skipped(plan.NotPrunable, movedLead+objection)
		case storesData(c.key.GroupKind, live) && !c.entry.DataLoss:
			return c.entry.Skipped(plan.NotPrunable, movedLead+"it now stores data")
		}
	}
	return a.failure(c.entry, c.key, errLookAgain)
}
