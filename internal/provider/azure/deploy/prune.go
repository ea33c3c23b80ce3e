package deploy

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
)

// prune deletes the orphans, each before whatever it uses or lies within.
// After a failed write it deletes nothing: an orphan's successor may be what failed.
func (a applier) prune(ctx context.Context, safe bool) {
	a.orderDeletions()
	outcomes := map[*orphan]*plan.Outcome{}
	for _, o := range a.orphans {
		outcomes[o] = &plan.Outcome{}
	}
	schedule(a.orphans, a.concurrency, func(o *orphan) []*orphan { return o.needs }, func(o, kept *orphan) bool {
		e := o.entry
		outcome, withheld := a.Withholds(e)
		switch {
		case withheld:
		case o.gone:
			outcome = e.Done(plan.AlreadyGone)
		case !safe:
			outcome = e.Skipped(plan.DependencyFailed, "nothing is deleted after a resource could not be applied")
		case kept != nil && outcomes[kept].Status != plan.Failed && outcomes[kept].Reason != plan.DependencyFailed && ctx.Err() == nil:
			outcome = e.Skipped(plan.NotPrunable, kept.entry.Ref.String()+" stays, and needs it")
		case ctx.Err() != nil:
			outcome = e.Skipped(plan.Cancelled, "")
		case kept != nil:
			outcome = e.Skipped(plan.DependencyFailed, kept.entry.Ref.String()+" must be deleted first")
		case a.DryRun:
			outcome = e.Done(plan.Deleted)
		default:
			outcome = a.remove(ctx, o)
		}
		if *outcomes[o] = outcome; outcome.Status != "" {
			a.Report(e, outcome)
		}
		return outcome.Status != plan.Failed && outcome.Status != plan.NotAttempted
	})
	for _, o := range a.orphans { // parents sort first
		if outcomes[o].Status == "" {
			*outcomes[o] = *outcomes[a.doomedParent(o)]
			outcomes[o].Ref = o.entry.Ref
			o.gone = a.doomedParent(o).gone
			a.Report(o.entry, *outcomes[o])
		}
	}
}

func (a applier) doomedParent(o *orphan) *orphan {
	at := slices.IndexFunc(a.orphans, func(other *orphan) bool {
		return other.entry.Action == plan.Delete && isBelow(o.id, other.id) && !other.kind.Is(groupType)
	})
	if at < 0 {
		return nil
	}
	return a.orphans[at]
}

// orderDeletions works from the live bodies, since the source is gone.
func (a applier) orderDeletions() {
	byID := map[string]*orphan{}
	for _, o := range a.orphans {
		byID[fold(o.id)] = o
	}
	before := func(user *orphan, id string) {
		user.goBefore(roleDefinition(byID, id))
		for id := range ancestors(id + "/child/name") {
			user.goBefore(byID[id])
		}
	}
	for _, o := range a.orphans {
		for _, other := range a.orphans {
			holdsRecord := strings.EqualFold(other.id, a.groupID) && a.record.names(o.id)
			if o.entry.Action == plan.Delete && (o.locks(other.address) || holdsRecord) {
				o.goBefore(other)
			}
		}
	}
	for _, o := range a.orphans {
		if o.entry.Action != plan.Adopt {
			before(o, o.id)
		}
	}
	for _, o := range a.orphans {
		// What a write would carry leaves out the back references that the service adds.
		settable := merger{comparison: &comparison{}}.merge(plan.Node{Type: o.kind.Schema, Live: withoutMarkers(o.live, "id", "tags")})
		for _, id := range idsIn(settable) {
			if o.entry.Action == plan.Delete && !isBelow(id, o.id) {
				before(o, id)
			}
		}
	}
}

// goBefore makes other, which may be nil, wait for o, unless o waits for it.
func (o *orphan) goBefore(other *orphan) {
	if other != nil && !reaches(o, other, func(o *orphan) []*orphan { return o.needs }) {
		other.needs = append(other.needs, o)
	}
}

// remove proves once more that o is ours, and deletes it. The outcome is empty
// for a child that can only go with its parent.
func (a applier) remove(ctx context.Context, o *orphan) plan.Outcome {
	e := o.entry
	live, err := a.client.Get(ctx, o.id, o.version)
	if err != nil {
		return a.failure(ctx, e, err)
	}
	existed := live.Defined()
	if existed {
		reason, err := a.objection(ctx, o, live)
		if err != nil {
			return a.failure(ctx, e, err)
		} else if reason != "" {
			return e.Skipped(plan.NotPrunable, reason)
		}
		if o.goesOnlyWithParent() && a.doomedParent(o) != nil {
			return plan.Outcome{}
		}
		a.Progress("deleting %s", e.Ref)
		existed, err = a.client.Delete(ctx, o.id, o.version)
		refusal, refused := errors.AsType[*armclient.Error](err)
		// A parent may also use its own child, as a load balancer's rule does a pool.
		isBound := armclient.CannotBeDeleted(err) || (refused && refusal.Status == http.StatusBadRequest)
		switch {
		case isBound && a.doomedParent(o) != nil:
			return plan.Outcome{}
		case armclient.CannotBeDeleted(err):
			return e.Skipped(plan.NotPrunable, "ARM cannot delete it by itself: "+a.Secrets.Redact(err.Error()))
		case err != nil:
			return a.failure(ctx, e, err)
		}
	}
	if o.gone = true; !existed {
		return e.Done(plan.AlreadyGone)
	}
	return e.Done(plan.Deleted)
}

// objection says what has changed since the plan that forbids deleting o.
func (a applier) objection(ctx context.Context, o *orphan, live value.Value) (string, error) {
	if action, _ := a.verdict(o, live); action != plan.Delete {
		return "it is no longer marked as ours", nil
	}
	if isProtected(live) {
		return "protected by the tag " + tagProtect, nil
	}
	if h := o.holder; h != nil && !o.kind.KeepsTags() {
		if parent, err := a.client.Get(ctx, h.id, h.version); err != nil || !a.proven(h.id, parent) {
			return "its parent is no longer marked as ours", err
		}
	}
	if o.holder == nil && !o.kind.KeepsTags() && a.record.names(o.id) {
		group, err := a.client.Get(ctx, a.groupID, resourcesVersion)
		ours, others := a.recordsOn(group)
		if _, isShared := sharer(others, o.id); err != nil || !ours.names(o.id) || isShared {
			return "the group's record no longer names it as ours alone", err
		}
	}
	if !o.kind.Is(groupType) {
		return a.strangersIn(ctx, o, live), nil
	}
	contents, err := a.client.List(ctx, o.id+"/resources", resourcesVersion)
	for _, item := range contents {
		if !slices.ContainsFunc(o.needs, func(inner *orphan) bool { return fold(inner.id) == fold(item.Get("id").Str()) }) {
			return "it holds foreign resources", nil
		}
	}
	return "", err
}
