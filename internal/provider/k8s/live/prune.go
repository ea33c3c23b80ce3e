package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// prune deletes the candidates that the user has consented to.
func (a *applier) prune(ctx context.Context) {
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
	gone := map[string]bool{}
	for _, wave := range waves {
		inFlight(ctx, wave, func(ctx context.Context, c *candidate) { a.report(c.entry, a.delete(ctx, c, gone)) })
		for _, c := range wave {
			status := a.outcome(c.entry).Status
			gone[uidOf(c.live)] = status == plan.Deleted || status == plan.AlreadyGone
		}
		if a.Wait && !a.DryRun {
			a.awaitDeleted(ctx, filter(wave, func(c *candidate) bool { return a.outcome(c.entry).Status == plan.Deleted }))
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

// delete removes the version of c that passed the proof. Any other must pass it again.
func (a *applier) delete(ctx context.Context, c *candidate, gone map[string]bool) plan.Outcome {
	if c.isContainer() {
		if obstacle := a.obstacle(ctx, c, gone); obstacle != "" {
			return c.entry.Skipped(plan.NotPrunable, obstacle)
		}
	}
	for round := range maxRounds {
		switch err := a.client.Delete(ctx, c.resource, c.live, a.DryRun); {
		case err == nil:
			return c.entry.Done(plan.Deleted)
		case cluster.IsNotFound(err):
			return c.entry.Done(plan.AlreadyGone)
		case !cluster.IsStale(err):
			return a.failure(c.entry, c.key, err)
		}
		if err := pause(ctx, round); err != nil {
			return a.failure(c.entry, c.key, err)
		}
		now, err := a.client.Get(ctx, c.resource, c.key.Namespace, c.key.Name)
		switch doubt := cmp.Or(a.doubt(now, a.Owner), protection(now)); {
		case err != nil:
			return a.failure(c.entry, c.key, err)
		case !now.Defined():
			return c.entry.Done(plan.AlreadyGone)
		case uidOf(now) != uidOf(c.live):
			return c.entry.Skipped(plan.NotPrunable, "another object has taken its name since the plan was made")
		case object.Terminating(now):
			return c.entry.Done(plan.Deleted)
		case doubt != "":
			return c.entry.Skipped(plan.NotPrunable, "changed since the plan was made: "+doubt)
		case storesData(c.key.GroupKind, now) && !a.AllowDataLoss:
			return c.entry.Skipped(plan.NotPrunable, "changed since the plan was made: it now stores data")
		}
		c.live = now
	}
	return a.failure(c.entry, c.key, errLookAgain)
}
