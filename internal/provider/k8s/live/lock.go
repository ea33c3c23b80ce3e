package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// The lock is a Lease in the common namespace, where any two revisions of a project meet, and
// another in the project's own, for credentials that reach no further. An apply takes each
// that it may, always in the same order, and so excludes every apply that may take either.

const (
	leaseDuration = 15 * time.Second
	renewInterval = leaseDuration / 5
	lockPoll      = 250 * time.Millisecond
	// clockSkew is how far a holder's clock may be behind ours before its renewals are taken for old ones.
	clockSkew = time.Minute
	// microTime is the format of a Lease's instants.
	microTime = "2006-01-02T15:04:05.000000Z"
)

// A lease is one Lease that we hold, or wait for.
type lease struct {
	*session
	resource  *cluster.Resource
	namespace string
	holder    string
	held      value.Value // as we last wrote it
}

// Lock implements [lexicon.Locker].
func (s *session) Lock(ctx context.Context, options lexicon.LockOptions) (release func(), err error) {
	leases := s.api.Preferred(object.Lease)
	if s.Owner.Stack == "" || leases == nil {
		return nil, nil
	}
	kept, stop := context.WithCancel(context.WithoutCancel(ctx))
	var keepers sync.WaitGroup
	release = func() {
		stop()
		keepers.Wait()
	}
	deadline := time.Now().Add(options.Timeout)
	var closed error
	taken := 0
	for _, namespace := range slices.Backward(s.homes()) {
		l := &lease{session: s, resource: leases, namespace: namespace, holder: options.Holder}
		switch err := l.acquire(ctx, deadline); {
		case err == nil:
			taken++
			keepers.Go(func() { l.keep(kept, options.Lost) })
		case isNoPlace(err):
			closed = err
		default:
			release()
			return nil, err
		}
	}
	if taken == 0 {
		release()
		s.warn(fmt.Sprintf("going on without a lock, so another apply may run at the same time: no Lease could be made: %v", closed))
		return nil, nil
	}
	return release, nil
}

func holderOf(lease value.Value) string { return lease.Get("spec", "holderIdentity").Str() }

func (l *lease) acquire(ctx context.Context, deadline time.Time) error {
	var lastVersion, announced string
	var lastChange time.Time
	for {
		found, err := l.client.Get(ctx, l.resource, l.namespace, l.bookkeepingName())
		if err != nil {
			return fmt.Errorf("take the lock: %w", err)
		}
		if version := object.Meta(found, "resourceVersion"); version != lastVersion {
			lastVersion = version
			lastChange = time.Now()
		}
		// It names us if the answer to an earlier write was lost.
		holder := holderOf(found)
		if holder == "" || holder == l.holder || hasExpired(found, lastChange) {
			err := l.write(context.WithoutCancel(ctx), found)
			if err == nil {
				return nil
			}
			if lostRace := cluster.IsStale(err) || (found.Defined() && cluster.IsNotFound(err)); !lostRace {
				return fmt.Errorf("take the lock: %w", err)
			}
			continue
		}
		who := fmt.Sprintf("%s has held the lock of this stack since %s (%s)", holder, found.Get("spec", "acquireTime").Str(), object.KeyOf(found))
		if !time.Now().Before(deadline) {
			return errors.New(who + "; --lock-timeout sets how long to wait")
		}
		if holder != announced {
			announced = holder
			l.Progress("waiting: %s", who)
		}
		if err := bounded.Sleep(ctx, min(lockPoll, time.Until(deadline))); err != nil {
			return err
		}
	}
}

// hasExpired reports whether the holder of a Lease that we saw change at lastChange has stopped renewing it.
func hasExpired(found value.Value, lastChange time.Time) bool {
	duration := time.Duration(found.Get("spec", "leaseDurationSeconds").Num()) * time.Second
	renewed, err := time.Parse(time.RFC3339, found.Get("spec", "renewTime").Str())
	isLongPast := err == nil && time.Since(renewed) > duration+clockSkew
	return isLongPast || time.Since(lastChange) > duration
}

// write takes or renews the Lease, provided that it still is as found.
func (l *lease) write(ctx context.Context, found value.Value) error {
	now := time.Now().UTC().Format(microTime)
	acquired := now
	if holderOf(found) == l.holder {
		acquired = found.Get("spec", "acquireTime").Str()
	}
	body := l.bookkeepingObject(l.resource, l.namespace)
	body.Object().Set("spec", value.Of(map[string]any{
		"holderIdentity": l.holder, "leaseDurationSeconds": leaseDuration.Seconds(), "acquireTime": acquired, "renewTime": now,
	}))
	send := l.client.Create
	if found.Defined() {
		send = l.client.Update
		for _, key := range []string{"resourceVersion", "uid"} {
			body.Get("metadata").Object().Set(key, found.Get("metadata", key))
		}
	}
	written, err := send(ctx, l.resource, body, bookkeeper)
	if err == nil {
		l.held = written
	}
	return err
}

// keep renews the Lease until ctx ends, and then deletes it.
func (l *lease) keep(ctx context.Context, lost func(error)) {
	renewed := time.Now()
	for bounded.Sleep(ctx, renewInterval) == nil {
		err := l.renew(ctx)
		_, isTaken := errors.AsType[takenError](err)
		switch {
		case err == nil:
			renewed = time.Now()
		case isNoPlace(err):
			return // its namespace is going, as in a destroy
		case isTaken, time.Since(renewed) > leaseDuration-renewInterval && ctx.Err() == nil:
			lost(fmt.Errorf("the lock was lost: %w", err))
			return
		}
	}
	l.release(ctx)
}

// A takenError names the new holder of a Lease that was ours.
type takenError string

func (e takenError) Error() string { return string(e) + " has taken it" }

// reread returns the Lease as it is now, or an error if it is somebody else's.
func (l *lease) reread(ctx context.Context) (value.Value, error) {
	found, err := l.client.Get(ctx, l.resource, l.namespace, l.bookkeepingName())
	if holder := holderOf(found); holder != "" && holder != l.holder {
		return found, takenError(holder)
	}
	return found, err
}

func (l *lease) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, renewInterval)
	defer cancel()
	found, err := l.reread(ctx)
	if err != nil {
		return err
	}
	return l.write(ctx, found)
}

func (l *lease) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	err := l.client.Delete(ctx, l.resource, l.held, false)
	if cluster.IsStale(err) { // a renewal went through although its answer was not seen
		if l.held, err = l.reread(ctx); err == nil && l.held.Defined() {
			err = l.client.Delete(ctx, l.resource, l.held, false)
		}
	}
	if cluster.IsForbidden(err) { // credentials that may only create and update
		freed := l.held.Clone()
		freed.Get("spec").Object().Delete("holderIdentity")
		_, err = l.client.Update(ctx, l.resource, freed, bookkeeper)
	}
	if _, isTaken := errors.AsType[takenError](err); err != nil && !isTaken && !cluster.IsNotFound(err) {
		l.warn(fmt.Sprintf("the lock was not released, and expires in %s: %v", leaseDuration, err))
	}
}
