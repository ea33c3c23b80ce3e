package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

const (
	defaultTimeout     = 5 * time.Minute
	establishedTimeout = time.Minute
	shortestPoll       = 20 * time.Millisecond
	longestPoll        = 2 * time.Second
)

// readiness says whether o is ready and, if not, what it waits for. An error means that it has failed.
func readiness(o value.Value) (ready bool, waitingFor string, err error) {
	var u unstructured.Unstructured
	if err := u.UnmarshalJSON([]byte(o.JSON())); err != nil {
		return false, "", err
	}
	result, err := status.Compute(&u)
	if err != nil {
		return false, "", err
	}
	if result.Status == status.FailedStatus {
		return false, "", errors.New(result.Message)
	}
	return result.Status == status.CurrentStatus, result.Message, nil
}

// poll calls done at growing intervals, and reports whether it said so in time.
func poll(ctx context.Context, timeout time.Duration, done func() bool) bool {
	deadline := time.Now().Add(timeout)
	for interval := shortestPoll; !done(); interval = min(2*interval, longestPoll) {
		left := time.Until(deadline)
		if left <= 0 || bounded.Sleep(ctx, min(interval, left)) != nil {
			return false
		}
	}
	return true
}

func (a *applier) timeout() time.Duration { return cmp.Or(a.Timeout, defaultTimeout) }

func (a *applier) awaitEstablished(ctx context.Context, t *target) (err error) {
	crd := t.live
	if !poll(ctx, establishedTimeout, func() (ready bool) {
		if ready, _, err = readiness(crd); ready || err != nil {
			return true
		}
		crd, err = a.client.Get(ctx, t.write, "", t.key.Name)
		return err != nil || !crd.Defined()
	}) {
		return fmt.Errorf("applied, but not established within %s", establishedTimeout)
	}
	return err
}

// awaitReady waits for what was applied, and reports as failed what does not become ready.
func (a *applier) awaitReady(ctx context.Context, targets []*target) {
	pending := filter(targets, func(t *target) bool {
		status := a.outcome(t.entry).Status
		return status == plan.Created || status == plan.Updated || status == plan.Unchanged
	})
	waitingFor := map[*target]string{}
	first, announced := true, 0
	poll(ctx, a.timeout(), func() bool {
		if !first {
			cluster.Each(groupBy(pending, func(t *target) *cluster.Resource { return t.read }), func(_ int, group []*target) { a.fetch(ctx, group, false) })
		}
		first = false
		pending = filter(pending, func(t *target) bool {
			if t.readErr != nil {
				waitingFor[t] = a.explainRead(t.read, t.readErr)
				return true
			}
			ready, detail, err := false, "", errors.New("it has been deleted")
			if t.live.Defined() {
				ready, detail, err = readiness(t.live)
			}
			if waitingFor[t] = detail; err != nil {
				a.report(t.entry, a.failure(t.entry, t.key, refusal("applied, but failed: "+err.Error())))
			}
			return !ready && err == nil
		})
		if len(pending) > 0 && len(pending) != announced {
			announced = len(pending)
			a.Progress("waiting for %d to be ready, such as %s (%s)", len(pending), pending[0].key, waitingFor[pending[0]])
		}
		return len(pending) == 0
	})
	when := "within " + a.timeout().String()
	if ctx.Err() != nil {
		when = "when interrupted"
	}
	for _, t := range pending {
		a.report(t.entry, a.failure(t.entry, t.key, fmt.Errorf("applied, but not ready %s: %s", when, waitingFor[t])))
	}
}

func (a *applier) awaitGone(ctx context.Context, r *cluster.Resource, o value.Value) error {
	key, now := r.Key(o), o
	if poll(ctx, a.timeout(), func() bool {
		seen, err := a.client.Get(ctx, r, key.Namespace, key.Name)
		if err == nil {
			now = seen
		}
		return uidOf(now) != uidOf(o)
	}) {
		return nil
	}
	return fmt.Errorf("it is not gone yet (finalizers: %s)", cmp.Or(phrase.Few(now.Get("metadata", "finalizers").Strings()), "none"))
}

// awaitDeleted waits for deleted objects to disappear, and reports as failed those that linger.
func (a *applier) awaitDeleted(ctx context.Context, deleted []*candidate) {
	ctx, cancel := context.WithTimeout(ctx, a.timeout())
	defer cancel()
	cluster.Each(deleted, func(_ int, c *candidate) {
		if c.key.GroupKind == object.Namespace {
			a.Progress("waiting for %s to be gone", c.key)
		}
		if err := a.awaitGone(ctx, c.resource, c.live); err != nil {
			a.report(c.entry, a.failure(c.entry, c.key, fmt.Errorf("deleted, but %w", err)))
		}
	})
}
