package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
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
			outcome.Name = r.liveName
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
