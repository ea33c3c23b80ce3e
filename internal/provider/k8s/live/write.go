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

// pause spreads out the rounds of writers that keep getting in each other's way.
func pause(ctx context.Context, round int) error {
	return bounded.Sleep(ctx, rand.N(time.Duration(round*round)*5*time.Millisecond+1))
}

// write brings one object in line with its declaration.
func (a *applier) write(ctx context.Context, t *target) (plan.Status, error) {
	status := plan.Unchanged
	for round := range maxRounds {
		j := t.verdict
		if j.Action == plan.Create && status == plan.Unchanged {
			status = plan.Created
		} else if j.Action != plan.Noop && status == plan.Unchanged {
			status = plan.Updated
		}
		err := a.carryOut(ctx, t)
		if round < maxRounds-1 && !a.DryRun && t.outranCRD(err) && pause(ctx, round) == nil {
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
	code := cluster.Status(err).Code
	return t.crd != nil && t.crd.entry.Action != plan.Noop &&
		(code == http.StatusNotFound || code == http.StatusUnprocessableEntity || code == http.StatusInternalServerError)
}

func (a *applier) reassess(ctx context.Context, t *target) (err error) {
	t.read = t.write
	if t.live, err = a.client.Get(ctx, t.read, t.key.Namespace, t.key.Name); err != nil {
		return err
	}
	a.recordSecrets(t.live)
	t.verdict = a.assess(ctx, t, &plan.Entry{Name: t.Name})
	if outcome, withheld := a.Withholds(t.verdict.Entry); withheld {
		return refusal("changed since the plan was made: " + outcome.Detail)
	}
	if t.verdict.Action == plan.Replace && t.entry.Action != plan.Replace {
		return refusal("changed since the plan was made, and would now have to be replaced")
	}
	return nil
}

func (a *applier) carryOut(ctx context.Context, t *target) error {
	switch j := t.verdict; {
	case j.Action == plan.Noop && !j.stale:
		return nil
	case len(j.conflicts) > 0 && !a.ForceConflicts:
		return conflictError(j.conflicts)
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
	case j.Action == plan.Replace, j.rehearsed, t.read != t.write:
		// The plan has checked the first two. The third waits for a CRD that is not really written.
	case j.Action == plan.Create:
		body, _ := t.firstBody(nil)
		_, err = a.client.Apply(ctx, t.write, body, cluster.WriteOptions{Manager: a.manager, DryRun: true})
		namespace := a.byKey[object.Key{GroupKind: object.Namespace, Name: t.key.Namespace}]
		if cluster.IsNotFound(err) && namespace != nil && namespace.entry.Action == plan.Create {
			return nil
		}
	default:
		_, err = a.predict(ctx, j.view, j.view.body(j.Fields, false))
	}
	return err
}

func (a *applier) send(ctx context.Context, t *target, body value.Value, version string, force bool) error {
	body.Get("metadata").Object().Set("resourceVersion", value.String(version))
	live, err := a.client.Apply(ctx, t.write, body, cluster.WriteOptions{Manager: a.manager, Force: force})
	if err == nil {
		t.live, t.read = live, t.write
	}
	return err
}

func (a *applier) create(ctx context.Context, t *target) error {
	body, setsHeld := t.firstBody(t.replaced)
	err := a.send(ctx, t, body, noVersion, false)
	if cluster.Status(err).Code != http.StatusConflict && err != nil && strings.Contains(err.Error(), "resourceVersion") {
		err = a.send(ctx, t, body, "", false) // an aggregated server may not take a version for a new object
	}
	if err == nil && setsHeld || cluster.Status(err).Code == http.StatusConflict {
		return errLookAgain // the next round hands the held fields over, or judges what has appeared
	}
	return err
}

func (a *applier) replace(ctx context.Context, t *target) error {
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
	j, v := t.verdict, *t.verdict.view
	version := object.Meta(v.live, "resourceVersion")
	if managers := v.handOver(); managers.Defined() {
		patch := value.Of(map[string]any{"metadata": map[string]any{"resourceVersion": version, "managedFields": managers}})
		patched, err := a.client.Merge(ctx, t.write, v.live, patch, cluster.WriteOptions{Manager: a.manager})
		if cluster.IsNotFound(err) {
			return errLookAgain
		} else if err != nil {
			return fmt.Errorf("move field ownership: %w", err)
		}
		version = object.Meta(patched, "resourceVersion")
	}
	body := v.body(j.Fields, true)
	if j.Action == plan.Noop {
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
			return conflictError(contested)
		}
	}
	return a.send(ctx, t, body, version, true)
}
