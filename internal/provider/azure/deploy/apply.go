package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/lang/source"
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
}

// Outputs implements [lexicon.Session].
func (s *session) Outputs() map[string]string { return s.outputs }

// Apply implements [lexicon.Session].
func (s *session) Apply(ctx context.Context, entries []*plan.Entry, options *lexicon.ApplyOptions) error {
	agreed := plan.IndexOf(entries)
	for _, r := range s.resources {
		if !s.Destroy {
			r.entry = agreed.For(r.entry)
		}
	}
	for _, o := range s.orphans {
		o.entry = agreed.For(o.entry)
	}
	a := applier{s, options}
	s.applying = true
	if s.Destroy {
		a.prune(ctx, true)
		return ctx.Err()
	}
	if err := a.prepare(ctx); err != nil {
		return err
	}
	var failures atomic.Bool
	schedule(s.resources, s.concurrency, func(r *resource) []*resource { return r.needs }, func(r, failed *resource) bool {
		outcome := a.step(ctx, r, failed)
		if a.Report(r.entry, outcome); !outcome.OK() {
			failures.Store(true)
		}
		return outcome.OK()
	})
	a.prune(ctx, !failures.Load())
	if !a.DryRun && ctx.Err() == nil {
		bounded.Each(s.resources, s.concurrency, func(_ int, r *resource) { a.refreshLedger(ctx, r) })
		s.outputs = a.evaluateOutputs(ctx)
	}
	return ctx.Err()
}

// prepare makes sure of every parameter, then of the resource group.
func (a applier) prepare(ctx context.Context) error {
	var missing []string
	for _, f := range armexpr.Get(a.Output.Document, "parameters").Fields() {
		if !a.scope.Parameters[fold(f.Key)].Value.Defined() {
			missing = append(missing, f.Key)
		}
	}
	needed := slices.ContainsFunc(a.resources, func(r *resource) bool { return isBelow(r.id, a.groupID) })
	switch {
	case len(missing) > 0:
		return fmt.Errorf("no value for the parameter %s: pass --parameter name=value", strings.Join(missing, ", "))
	case a.group.Defined() || !needed || a.byID[fold(a.groupID)] != nil:
		return nil
	case a.groupLocation() == "":
		return a.noLocation()
	case a.DryRun:
		return nil
	}
	// A PUT would wipe the tags of a group that somebody made since the plan.
	group, err := a.client.Get(ctx, a.groupID, resourcesVersion)
	if err == nil && !group.Defined() {
		a.Progress("creating resource group %s", lastSegment(a.groupID))
		err = a.client.Put(ctx, a.groupID, resourcesVersion, value.Record(value.F("location", value.String(a.groupLocation()))))
	}
	if err != nil {
		return fmt.Errorf("create resource group %s: %w", lastSegment(a.groupID), err)
	}
	a.group = group
	return nil
}

func (a applier) step(ctx context.Context, r, failed *resource) plan.Outcome {
	e := r.entry
	if outcome, withheld := a.Withholds(e); withheld {
		return outcome
	}
	inputsMoved := r.readsFrom(func(other *resource) bool { return other.changed.Load() })
	markers := a.markers(r, r.state)
	idle := e.Action == plan.Noop && !r.state.alwaysWritten() && len(r.state.unknown) == 0 && !inputsMoved
	switch {
	case failed != nil:
		return e.Skipped(plan.DependencyFailed, "it needs "+failed.entry.Ref.String())
	case ctx.Err() != nil:
		return e.Skipped(plan.Cancelled, "")
	case idle && a.DryRun, idle && stamped(r.live, markers):
		r.written = markers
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
		if refusal, ok := errors.AsType[*armclient.Error](err); !ok || refusal.Status != http.StatusPreconditionFailed {
			break
		}
	}
	return status, err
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
		if err := a.client.PutOver(ctx, r.id, r.version, c.body(markers), live); err != nil {
			return "", err
		}
		r.changed.Store(true)
	}
	if !ledgerOnly {
		r.state = recorded
		r.written = markers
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
	return &resource{Resource: &declared, address: r.address, entry: r.entry}
}

// refreshLedger rewrites a holder whose children have since lost fields or been
// deleted. A stale record could later pass a stranger's child off as ours.
func (a applier) refreshLedger(ctx context.Context, r *resource) {
	if !r.written.Defined() || value.Equal(r.written, a.markers(r, r.state)) {
		return
	}
	if _, err := a.write(ctx, r, true); err != nil {
		a.Report(r.entry, a.failure(ctx, r.entry, fmt.Errorf("update the record of its children: %w", err)))
	}
}

func (a applier) evaluateOutputs(ctx context.Context) map[string]string {
	into := map[string]string{}
	scope := a.liveScope(ctx)
	for _, f := range armexpr.Get(a.Output.Document, "outputs").Fields() {
		v := armexpr.Get(f.Value, "value")
		result, err := scope.Evaluate(v.Str())
		if v.Kind() == value.KindString {
			v = result.Value
		}
		switch {
		case err != nil: // what it refers to has its own outcome
		case result.Secret || strings.HasPrefix(fold(armexpr.Get(f.Value, "type").Str()), "secure") || a.Secrets.Within(v):
			into[f.Key] = source.Masked
		case v.Container():
			into[f.Key] = v.JSON()
		default:
			into[f.Key] = v.Text()
		}
	}
	return into
}
