package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

const (
	defaultTimeout     = 5 * time.Minute
	establishedTimeout = time.Minute
	shortestPoll       = 20 * time.Millisecond
	longestPoll        = time.Second
	// mostAnnounced is how many of the objects that are waited for get a line of their own.
	mostAnnounced = 5
)

// A rollout is what is known of one object's way to being ready.
type rollout struct {
	since    time.Time
	isReady  bool
	isJudged bool
	state    string // what it lacks, in the words of its status
	// announced is what the user was last told of it, and askedPods when its pods were last asked why.
	announced string
	askedPods time.Time
}

func (a *applier) rolloutOf(t *target) *rollout {
	if a.rollouts[t] == nil {
		a.rollouts[t] = &rollout{since: time.Now()}
	}
	return a.rollouts[t]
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
	isSettled := func() (ready bool) {
		if ready, _, err = readiness(crd); ready || err != nil {
			return true
		}
		crd, err = a.client.Get(ctx, t.write, "", t.key.Name)
		return err != nil || !crd.Defined()
	}
	if !poll(ctx, establishedTimeout, isSettled) {
		return fmt.Errorf("applied, but not established within %s", establishedTimeout)
	}
	return err
}

// look judges watched objects, and reports as failed those that have failed or run out of time.
// The first time it goes by what their write answered, or the plan read.
func (a *applier) look(ctx context.Context, watched []*target) {
	last := map[*target]value.Value{}
	for _, t := range watched {
		last[t] = t.live
	}
	again := filter(watched, func(t *target) bool { return a.rolloutOf(t).isJudged })
	cluster.Each(groupBy(again, func(t *target) *cluster.Resource { return t.read }), func(_ int, group []*target) { a.fetch(ctx, group, false) })
	for _, t := range watched {
		if ctx.Err() != nil {
			return
		}
		w := a.rolloutOf(t)
		w.isJudged = true
		var err error
		switch {
		case t.readErr != nil:
			t.live = last[t]
			w.state = a.explainRead(t.read, t.readErr)
		case t.live.Defined():
			w.isReady, w.state, err = t.readiness(t.live)
		default:
			w.isReady, err = a.judgeVanished(ctx, t, last[t])
		}
		switch {
		case w.isReady && t.runsOnce:
			a.note(ctx, func(r *recorded) { r.Runs[t.entry.ID] = t.version })
		case w.isReady:
		case err != nil:
			a.failRollout(ctx, t, "applied, but failed: "+err.Error())
		case time.Since(w.since) >= a.timeout():
			why := joinReasons(w.state, a.troubleOfPods(ctx, t.live))
			a.report(t.entry, a.failure(t.entry, t.key, fmt.Errorf("applied, but not ready within %s: %s", a.timeout(), why)))
		}
	}
}

// judgeVanished tells a Job that its time to live removed between two looks from an object that somebody deleted.
func (a *applier) judgeVanished(ctx context.Context, t *target, last value.Value) (ready bool, err error) {
	if t.key.GroupKind == object.Job {
		if final := a.client.LastState(ctx, t.read, last); final.Defined() {
			if ready, _, err = readiness(final); ready || err != nil {
				return ready, err
			}
		}
	}
	return false, errors.New("it has been deleted")
}

// failRollout reports t as failed, with what its pods say.
func (a *applier) failRollout(ctx context.Context, t *target, why string) {
	a.report(t.entry, a.failure(t.entry, t.key, refusal(joinReasons(why, a.troubleOfPods(ctx, t.live)))))
}

func joinReasons(own, ofPods string) string {
	if ofPods == "" {
		return own
	}
	return own + "; " + ofPods
}

// announce says what is waited for and why, whenever that changes.
func (a *applier) announce(ctx context.Context, watched []*target) {
	const podsInterval = 3 * time.Second
	watched = filter(watched, func(t *target) bool { return a.rolloutOf(t).isJudged })
	for _, t := range watched[:min(len(watched), mostAnnounced)] {
		w := a.rolloutOf(t)
		if strings.HasPrefix(w.announced, w.state) && time.Since(w.askedPods) < podsInterval {
			continue
		}
		w.askedPods = time.Now()
		why := joinReasons(w.state, a.troubleOfPods(ctx, t.live))
		if why == w.announced {
			continue
		}
		w.announced = why
		if len(watched) > mostAnnounced {
			why += fmt.Sprintf(" (%d objects are not ready)", len(watched))
		}
		a.Progress("waiting for %s: %s", t.key, why)
	}
}

// abandonRollouts reports what an interrupt has found written, and not yet ready.
func (a *applier) abandonRollouts() {
	for t, w := range a.rollouts {
		if outcome := a.outcome(t.entry); !w.isReady && w.isJudged && outcome.OK() {
			a.report(t.entry, a.failure(t.entry, t.key, fmt.Errorf("applied, but not ready when interrupted: %s", w.state)))
		}
	}
}

func (a *applier) awaitGone(ctx context.Context, r *cluster.Resource, o value.Value) error {
	key := r.Key(o)
	now := o
	isGone := func() bool {
		if seen, err := a.client.Get(ctx, r, key.Namespace, key.Name); err == nil {
			now = seen
		}
		return uidOf(now) != uidOf(o)
	}
	if poll(ctx, a.timeout(), isGone) {
		return nil
	}
	return fmt.Errorf("it is not gone yet (finalizers: %s)", cmp.Or(phrase.Few(now.Get("metadata", "finalizers").Strings()), "none"))
}

// awaitDeleted waits for objects that are being deleted to disappear, and calls lingers for each that does not.
func (a *applier) awaitDeleted(ctx context.Context, deleted []*candidate, lingers func(*candidate, error)) {
	ctx, cancel := context.WithTimeout(ctx, a.timeout())
	defer cancel()
	cluster.Each(deleted, func(_ int, c *candidate) {
		if c.key.GroupKind == object.Namespace || object.Terminating(c.live) {
			a.Progress("waiting for %s to be gone", c.key)
		}
		if err := a.awaitGone(ctx, c.resource, c.live); err != nil {
			lingers(c, err)
		}
	})
}
