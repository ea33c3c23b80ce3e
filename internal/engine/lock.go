package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

var errLockLost = errors.New("the apply has stopped")

// lock takes the lock of each target that has one, and that the plan writes to. The context
// that it returns ends if a lock is lost. release is nil if no lock was taken.
func (s *Session) lock(ctx context.Context) (locked context.Context, release func(), err error) {
	locked, cancel := context.WithCancelCause(ctx)
	var releases []func()
	release = func() {
		for _, one := range slices.Backward(releases) {
			one()
		}
		cancel(nil)
	}
	options := lexicon.LockOptions{
		Holder:  holder(),
		Timeout: s.request.LockTimeout,
		Lost:    func(cause error) { cancel(fmt.Errorf("%w: %w", errLockLost, cause)) },
	}
	// All applies lock in the same order, so that no two wait for each other.
	targets := s.targets()
	slices.SortStableFunc(targets, func(a, b *target) int { return cmp.Compare(a.Place, b.Place) })
	for _, t := range targets {
		locker, hasLock := t.session.(lexicon.Locker)
		if !hasLock || !slices.ContainsFunc(t.entries, s.willWrite) {
			continue
		}
		one, err := locker.Lock(ctx, options)
		if err != nil {
			release()
			return nil, nil, err
		}
		if one != nil {
			releases = append(releases, one)
		}
	}
	if len(releases) == 0 {
		release()
		return ctx, nil, nil
	}
	return locked, release, nil
}

func (s *Session) willWrite(e *plan.Entry) bool {
	_, withheld := s.consent.Withholds(e)
	isContested := len(e.Conflicts) > 0 && !s.consent.ForceConflicts
	return e.Writes(s.consent.Prune) && !withheld && !isContested
}

// holder describes this run to whoever has to wait for it, and tells it from every other.
func holder() string {
	host, _ := os.Hostname() // the rest still identifies the run
	who := cmp.Or(os.Getenv("GITHUB_ACTOR"), os.Getenv("GITLAB_USER_LOGIN"), os.Getenv("USER"), os.Getenv("USERNAME"), "cantor")
	details := []string{fmt.Sprint("pid ", os.Getpid())}
	if job := cmp.Or(os.Getenv("GITHUB_RUN_ID"), os.Getenv("CI_JOB_ID")); job != "" {
		details = append(details, "job "+job)
	}
	details = append(details, "run "+strings.ToLower(rand.Text()[:8]))
	return fmt.Sprintf("%s@%s (%s)", who, host, strings.Join(details, ", "))
}
