package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// An applier carries out a session's plan.
type applier struct {
	*session
	*lexicon.ApplyOptions
	amending *sync.Mutex // held while the group's record is changed
}

// Apply implements [lexicon.Session].
func (s *session) Apply(ctx context.Context, entries []*plan.Entry, options *lexicon.ApplyOptions) error {
	agreed := plan.IndexOf(entries)
	for _, r := range s.resources {
		if !s.Destroy && !r.hidden {
			r.entry = agreed.For(r.entry)
		}
	}
	for _, o := range s.orphans {
		o.entry = agreed.For(o.entry)
	}
	a := applier{s, options, &sync.Mutex{}}
	s.applying = true
	s.client.Report = options.Progress
	if s.Destroy {
		a.prune(ctx, true)
		a.amend(ctx, a.aftermath(ctx, amendment{}))
		return ctx.Err()
	}
	if err := a.prepare(ctx); err != nil {
		return err
	}
	intent := a.intent()
	a.prune(ctx, a.writeAll(ctx, intent))
	if !a.DryRun && ctx.Err() == nil {
		bounded.Each(s.resources, s.concurrency, func(_ int, r *resource) { a.refreshLedger(ctx, r) })
		s.evaluateOutputs(ctx)
		a.amend(ctx, a.aftermath(ctx, intent))
	}
	return ctx.Err()
}

// writeAll records what is about to be made, takes each resource's step, and reports whether all went well.
func (a applier) writeAll(ctx context.Context, intent amendment) bool {
	// A group that the template itself makes can hold the record only from then on.
	home := a.groups[fold(a.groupID)]
	if home == nil || a.group.Defined() {
		home = nil
		a.amend(ctx, intent)
	}
	for _, r := range a.resources {
		if home != nil && (r.isLate() || a.needsRecord(r)) {
			r.prefer(home)
		}
	}
	var failures atomic.Bool
	schedule(a.resources, a.concurrency, needsOf, func(r, failed *resource) bool {
		outcome := a.step(ctx, r, failed)
		if r == home && outcome.OK() {
			a.amend(ctx, intent)
		}
		if r.derived && r.liveName != "" {
			outcome.Ref.Name = r.liveName
		}
		if !outcome.OK() {
			failures.Store(true)
			r.failure = outcome
		}
		if !r.hidden {
			a.Report(r.entry, outcome)
		}
		if len(r.children) == 0 && ctx.Err() == nil && !a.DryRun { // or an interrupt would lose what was learnt
			a.refreshLedger(ctx, r)
		}
		return outcome.OK()
	})
	return !failures.Load()
}

// prepare makes sure of every parameter, then of the resource group.
func (a applier) prepare(ctx context.Context) error {
	missing := missingParameters(armexpr.Get(a.root.document, "parameters"), a.root.scope.Template, a.root.scope.Passed)
	needed := slices.ContainsFunc(a.resources, func(r *resource) bool {
		return isBelow(r.id, a.groupID) || (r.id == "" && strings.EqualFold(r.in.place.ID(), a.groupID))
	})
	switch {
	case len(missing) > 0:
		return fmt.Errorf("no value for the parameter %s: pass --parameter name=value", strings.Join(missing, ", "))
	case a.group.Defined() || !needed || a.groups[fold(a.groupID)] != nil:
		return nil
	case a.newGroupLocation() == "":
		return a.noLocation()
	case a.DryRun:
		return nil
	}
	// A PUT would wipe the tags of a group that somebody made since the plan.
	group, err := a.client.Get(ctx, a.groupID, resourcesVersion)
	if err == nil && !group.Defined() {
		_, err = a.createGroup(ctx)
	}
	a.group = group
	return err
}

// newGroupLocation is [session.groupLocation], or else where the expressions of some resource have put it.
func (a applier) newGroupLocation() string {
	location := a.groupLocation()
	for i := 0; location == "" && i < len(a.resources); i++ {
		location = a.resources[i].region
	}
	return location
}

func (a applier) createGroup(ctx context.Context) (value.Value, error) {
	if a.newGroupLocation() == "" {
		return value.Value{}, a.noLocation()
	}
	a.Progress("creating resource group %s", lastSegment(a.groupID))
	group := value.Record(value.F("location", value.String(a.newGroupLocation())))
	if err := a.client.Put(ctx, a.groupID, resourcesVersion, group); err != nil {
		return value.Value{}, fmt.Errorf("create resource group %s: %w", lastSegment(a.groupID), err)
	}
	return group, nil
}

func (a applier) step(ctx context.Context, r, failed *resource) plan.Outcome {
	e := r.entry
	if outcome, withheld := a.Withholds(e); withheld {
		return outcome
	}
	switch {
	case failed != nil && failed.hidden && failed.failure.Status == plan.Failed && strings.EqualFold(failed.id, r.id):
		return e.Fail(errors.New(failed.failure.Detail))
	case failed != nil:
		return e.Skipped(plan.DependencyFailed, "it needs "+failed.entry.Ref.String())
	case ctx.Err() != nil:
		return e.Skipped(plan.Cancelled, "")
	case r.hidden:
		if err := a.writeDraft(ctx, r); err != nil {
			return a.failure(ctx, e, err)
		}
		return e.Done(plan.Unchanged)
	case r.isLate() && !a.DryRun:
		if deployed, err := a.decide(ctx, r); err != nil {
			return a.failure(ctx, e, err)
		} else if !deployed {
			return e.Skipped(plan.Filtered, "its condition does not hold")
		}
	}
	inputsMoved := r.readsFrom(func(other *resource) bool { return other.changed() })
	markers := a.markers(r, r.state)
	idle := e.Action == plan.Noop && !r.state.alwaysWritten() && len(r.state.unknown) == 0 && !inputsMoved
	switch {
	case idle && a.DryRun, idle && stamped(r.live, markers):
		r.written = markersOn(r.live)
		return e.Done(plan.Unchanged)
	case a.DryRun && e.Action == plan.Create:
		return e.Done(plan.Created)
	case a.DryRun:
		return e.Done(plan.Updated)
	}
	status, err := a.write(ctx, r, false)
	if err != nil {
		return a.failure(ctx, e, err)
	}
	return e.Done(status)
}

func (a applier) failure(ctx context.Context, e *plan.Entry, err error) plan.Outcome {
	if ctx.Err() != nil {
		return e.Skipped(plan.Cancelled, "interrupted; an operation that Azure has accepted goes on")
	}
	return e.Fail(errors.New(a.Secrets.Redact(err.Error())))
}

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
