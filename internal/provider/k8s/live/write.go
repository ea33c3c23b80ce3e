package live

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	// maxRounds is how often an object that keeps changing is read and judged again.
	maxRounds = 12
	// noVersion is a resourceVersion that no object has. An apply that names it
	// creates an object that is not there, and fails on one that is.
	noVersion = "1"

	movedLead = "changed since the plan was made: "
)

// errLookAgain ends a round that leaves something to do.
var errLookAgain = errors.New("the object keeps changing while it is being written; try again")

// A refusal is a failure that trying again cannot cure.
type refusal string

func (r refusal) Error() string { return string(r) }

func isRefusal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	code := cluster.Status(err).Code
	return refused || code == http.StatusBadRequest || code == http.StatusForbidden || code == http.StatusUnprocessableEntity
}

// A trail is what an apply has done to a target.
type trail struct {
	before   value.Value // the object that the first write found
	after    value.Value // as the last write left it; undefined if there was none
	replaced *view       // the object that was deleted to make way for this one
	isUndone bool
	// hasRun means that the work has completed in this version, and been removed.
	hasRun bool
}

// stands reports whether the apply has written t, and has not taken that back.
func (t *target) stands() bool { return (t.after.Defined() || t.replaced != nil) && !t.isUndone }

// pause spreads out the rounds of writers that keep getting in each other's way.
func pause(ctx context.Context, round int) error {
	return bounded.Sleep(ctx, rand.N(time.Duration(round*round)*5*time.Millisecond+1))
}

var statusByAction = map[plan.Action]plan.Status{
	plan.Create: plan.Created, plan.Update: plan.Updated, plan.Replace: plan.Updated, plan.Noop: plan.Unchanged,
}

// write brings one object in line with its declaration.
func (a *applier) write(ctx context.Context, t *target) (plan.Status, error) {
	status := statusByAction[t.entry.Action]
	t.before = t.live
	for round := range maxRounds {
		err := a.carryOut(ctx, t)
		mayRetry := round < maxRounds-1 && !a.DryRun
		if mayRetry && t.outranCRD(err) && pause(ctx, round) == nil {
			continue
		}
		if !errors.Is(err, errLookAgain) && !cluster.IsStale(err) {
			return status, err
		}
		if err := errors.Join(pause(ctx, round), a.reassess(ctx, t)); err != nil {
			return status, err
		}
	}
	return status, errLookAgain
}

// outranCRD reports whether err may only mean that the server does not yet serve what t's CRD has just come to say.
func (t *target) outranCRD(err error) bool {
	crdChanges := t.crd != nil && t.crd.entry.Action != plan.Noop
	code := cluster.Status(err).Code
	return crdChanges && (code == http.StatusNotFound || code == http.StatusUnprocessableEntity || code == http.StatusInternalServerError)
}

// reassess reads t again, and refuses if it now needs more than the plan showed.
func (a *applier) reassess(ctx context.Context, t *target) (err error) {
	t.read = t.write
	if t.live, err = a.client.Get(ctx, t.read, t.key.Namespace, t.key.Name); err != nil {
		return err
	}
	a.recordSecrets(t.live)
	agreed := t.entry
	t.verdict = a.assess(ctx, t, &plan.Entry{Name: agreed.Name, ID: agreed.ID, Ref: agreed.Ref})
	now := t.verdict.Clone()
	if outcome, withheld := a.Withholds(now); withheld {
		return refusal(movedLead + outcome.Detail)
	}
	isOurNewObject := t.after.Defined() && uidOf(t.after) == uidOf(t.live) && uidOf(t.live) != uidOf(t.before)
	needsNoReplacing := agreed.Action == plan.Replace && now.Action == plan.Create
	switch {
	case isOurNewObject && now.Action == plan.Noop, needsNoReplacing:
		return nil
	case agreed.Action == plan.Create && now.Exists && !appliedBy(t.live, a.manager):
		return errors.New(movedLead + "somebody else has made an object of that name")
	}
	// The engine has judged what is secret since, so both sides go by their real values.
	agreed = agreed.Clone()
	for _, e := range []*plan.Entry{agreed, now} {
		for i := range e.Fields {
			e.Fields[i].Secret = false
		}
	}
	if more := now.Exceeds(agreed); more != "" {
		return errors.New(movedLead + more)
	}
	return nil
}

func (a *applier) carryOut(ctx context.Context, t *target) error {
	switch j := t.verdict; {
	case j.Action == plan.Noop && !j.stale:
		return nil
	case len(j.conflicts) > 0 && !a.ForceConflicts:
		return conflictError(t.entry, j.conflicts)
	case a.DryRun:
		return a.rehearse(ctx, t)
	case j.Action == plan.Create:
		return a.create(ctx, t)
	case j.Action == plan.Replace:
		return a.replace(ctx, t)
	}
	return a.update(ctx, t)
}

// rehearse has the server check a write without carrying it out.
func (a *applier) rehearse(ctx context.Context, t *target) (err error) {
	switch j := t.verdict; {
	case j.Action == plan.Replace, j.rehearsed: // the plan has checked it
	case t.read != t.write: // it waits for a CRD that is not really written
	case j.Action == plan.Create:
		err = a.rehearseCreate(ctx, t)
	case len(t.usurps) > 0 || t.inheritsAddress: // its address is not really let go of
	default:
		_, err = a.predict(ctx, j.view, j.view.body(j.Fields, false))
	}
	if err != nil && a.cure(t, err) != nil {
		return nil
	}
	return err
}

func (a *applier) send(ctx context.Context, t *target, body value.Value, version string, force bool) error {
	body.Get("metadata").Object().Set("resourceVersion", value.String(version))
	live, err := a.client.Apply(ctx, t.write, body, cluster.WriteOptions{Manager: a.manager, Force: force})
	if err == nil {
		t.live = live
		t.after = live
		t.read = t.write
	}
	return err
}

func (a *applier) create(ctx context.Context, t *target) error {
	body, setsHeld := t.firstBody(t.replaced)
	err := a.send(ctx, t, body, noVersion, false)
	hasAppeared := cluster.Status(err).Code == http.StatusConflict
	if err != nil && !hasAppeared && strings.Contains(err.Error(), "resourceVersion") {
		err = a.send(ctx, t, body, "", false) // an aggregated server may not take a version for a new object
	}
	if hasAppeared || (err == nil && setsHeld) {
		return errLookAgain // the next round judges what has appeared, or hands the held fields over
	}
	return err
}

func (a *applier) replace(ctx context.Context, t *target) error {
	// The plan has looked, but an apply may since have waited for minutes.
	old := &deletion{entry: t.entry, resource: t.write, key: t.key, live: t.live}
	if why := a.newFallout(old, a.takeCensus(ctx, []*deletion{old}), a.doomedNow()); why != "" {
		return refusal(movedLead + why)
	}
	if err := a.client.Delete(ctx, t.write, t.live, false); err != nil && !cluster.IsNotFound(err) {
		return err
	}
	t.replaced = t.verdict.view
	if err := a.awaitGone(ctx, t.write, t.live); err != nil {
		return fmt.Errorf("deleted in order to be replaced, but %w; apply again once it is gone", err)
	}
	return a.create(ctx, t)
}

func (a *applier) update(ctx context.Context, t *target) error {
	j := t.verdict
	v := *j.view
	if j.needsPatch {
		patched, err := a.patch(ctx, &v, j.Fields, false)
		if err != nil {
			return err
		}
		t.after = patched
		return errLookAgain // the next round claims the fields
	}
	version := object.Meta(v.live, "resourceVersion")
	if managers := v.handOver(); managers.Defined() {
		patched, err := a.setManagers(ctx, t, v.live, managers)
		if cluster.IsNotFound(err) {
			return errLookAgain
		}
		if err != nil {
			return fmt.Errorf("move field ownership: %w", err)
		}
		version = object.Meta(patched, "resourceVersion")
	}
	body := v.body(j.Fields, true)
	changesContent := func(f plan.Field) bool { return f.Kind.Updates() && f.Path[0].Key != "metadata" }
	if !slices.ContainsFunc(j.Fields, changesContent) {
		keepOrder(body, v.live, v.shape)
	}
	// An apply would create an object that has been deleted meanwhile. The UID prevents that.
	body.Get("metadata").Object().Set("uid", v.live.Get("metadata", "uid"))
	err := a.send(ctx, t, body, version, a.ForceConflicts)
	if slices.ContainsFunc(cluster.Status(err).Causes, func(c cluster.Cause) bool { return c.Field == "metadata.uid" }) {
		return errLookAgain
	}
	contested := cluster.Conflicts(err)
	if len(contested) == 0 {
		return err
	}
	// Force takes fields only from our own managers, and from others where no value changes.
	if contested = filter(contested, needsConsent); len(contested) > 0 {
		whole := v.body(j.Fields, false)
		if v.predicted, err = a.predict(ctx, &v, whole); err != nil {
			return err
		}
		if len(v.conflicts(whole, contested)) > 0 || !v.knowsAll(contested) {
			return conflictError(t.entry, contested)
		}
	}
	return a.send(ctx, t, body, version, true)
}

// setManagers replaces the managedFields of the version o of t, and changes nothing else.
func (a *applier) setManagers(ctx context.Context, t *target, o, managers value.Value) (value.Value, error) {
	patch := value.Of(map[string]any{"metadata": map[string]any{"resourceVersion": object.Meta(o, "resourceVersion"), "managedFields": managers}})
	return a.client.Merge(ctx, t.write, o, patch, cluster.WriteOptions{Manager: a.manager})
}
