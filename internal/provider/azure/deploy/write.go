package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
)

// maxRounds is how often a write whose precondition fails is read and judged again.
const maxRounds = 3

func (a applier) write(ctx context.Context, r *resource, ledgerOnly bool) (status plan.Status, err error) {
	for range maxRounds {
		status, err = a.writeOnce(ctx, r, ledgerOnly)
		if !isOutdated(err) {
			break
		}
	}
	return status, err
}

// isOutdated reports whether a write was refused because the resource is no longer as it was read.
func isOutdated(err error) bool {
	refusal, refused := errors.AsType[*armclient.Error](err)
	return refused && refusal.Status == http.StatusPreconditionFailed
}

// writeOnce reads r again and, unless that shows it to be needless, writes it.
func (a applier) writeOnce(ctx context.Context, r *resource, ledgerOnly bool) (plan.Status, error) {
	live, err := a.read(ctx, r)
	if err != nil {
		return "", err
	}
	var now plan.Entry
	if a.claim(&now, r, live); now.Blocked != "" {
		return "", errors.New(now.Blocked)
	}
	subject := r
	if !live.Defined() {
		subject = r.withInitialValues()
	}
	c := a.compare(ctx, subject, live)
	if err := errors.Join(append(slices.Collect(maps.Values(c.unknown)), c.fault)...); err != nil {
		return "", err
	}
	recorded := c
	if subject != r { // held fields are not ours, even at first
		recorded = a.compare(ctx, r, live)
	}
	if more := a.unplanned(ctx, r, live, &now, recorded); more != "" {
		return "", errors.New("changed since the plan was made: " + more)
	}
	markers := a.markers(r, recorded)
	status := plan.Unchanged
	switch {
	case !live.Defined(), r.entry.Action == plan.Create && !ledgerOnly:
		status = plan.Created
	case c.differs() || c.alwaysWritten():
		status = plan.Updated
	}
	obstacle := c.obstacle()
	if obstacle != "" && status != plan.Unchanged {
		return "", errors.New(obstacle)
	}
	// Stale markers are refreshed only where a write is safe.
	needsWrite := status != plan.Unchanged || !stamped(live, markers)
	if needsWrite && obstacle == "" {
		if status != plan.Unchanged {
			a.Progress("writing %s", r.entry.Ref)
		}
		err := a.client.PutOver(ctx, r.id, r.version, c.body(markers), live)
		if r.sent = r.sent || !isOutdated(err); err != nil {
			return "", err
		}
		r.writes.Add(1)
		if !live.Defined() {
			r.settled = nil
		}
		if status != plan.Unchanged && !ledgerOnly {
			a.learn(ctx, r, recorded)
		}
	}
	if !ledgerOnly {
		r.state = recorded
		if r.written = markers; !needsWrite {
			r.written = markersOn(live)
		}
	}
	return status, nil
}

// withInitialValues returns r as it is to be created.
func (r *resource) withInitialValues() *resource {
	if len(r.Holds) == 0 {
		return r
	}
	declared := *r.Resource
	declared.Body = r.InitialBody()
	return &resource{Resource: &declared, address: r.address, declaration: r.declaration, entry: r.entry}
}

// refreshLedger brings the tags of a resource up to date with what its write has taught, and with
// what became of its children. A stale record could later pass a stranger's child off as ours.
func (a applier) refreshLedger(ctx context.Context, r *resource) {
	if !r.written.Defined() || r.hidden {
		return
	}
	markers := a.markers(r, r.state)
	before := r.written
	if stamped(value.Record(value.F("tags", before)), markers) {
		return
	}
	r.written = markers
	err := a.restamp(ctx, r, markers)
	onlyLearnt := value.Equal(withoutPart(before, tagSettled), withoutPart(markers, tagSettled))
	switch {
	case err == nil:
	case onlyLearnt && ctx.Err() == nil:
		a.Warn("%s: what Azure filled in could not be recorded, so a plan may show it: %s", r.Name, a.Secrets.Redact(err.Error()))
	case !onlyLearnt:
		a.Report(r.entry, a.failure(ctx, r.entry, fmt.Errorf("update the record of its children: %w", err)))
	}
}

func (a applier) restamp(ctx context.Context, r *resource, markers value.Value) error {
	live, err := a.client.Get(ctx, r.id, r.version)
	if err != nil {
		return err
	}
	set, remove := retagging(live, markers, isLedger)
	isStillOurs := !slices.ContainsFunc(set.Fields(), func(f value.Field) bool { return f.Key == tagID || !isLedger(f.Key) })
	if !isStillOurs {
		return errors.New("it is no longer marked as ours")
	}
	if !a.retag(ctx, r.address, set, remove) {
		_, err = a.write(ctx, r, true)
	}
	return err
}
