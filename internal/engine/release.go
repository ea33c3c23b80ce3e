package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
)

// Release records that a build went to an environment, and returns the record with what it filled in.
func (h *History) Release(ctx context.Context, r ledger.Release) (ledger.Release, error) {
	if err := h.needCheckout(); err != nil {
		return r, err
	}
	r.Version = 1
	r.Env = cmp.Or(r.Env, h.Project.Environment)
	r.GitSHA = cmp.Or(r.GitSHA, h.ledger.Head(ctx))
	r.Timestamp = ledger.Timestamp(time.Now())
	return r, h.ledger.Release(ctx, r)
}

// Releases returns the current release of each component in an environment.
func (h *History) Releases(ctx context.Context, env string) (map[string]ledger.Release, error) {
	if h.ledger == nil || env == "" {
		return map[string]ledger.Release{}, nil
	}
	return h.ledger.Releases(ctx, env)
}

// Environments returns all that the config or a release record names, in order.
func (h *History) Environments(ctx context.Context) ([]string, error) {
	names := h.Project.KnownEnvironments()
	if h.ledger != nil {
		recorded, err := h.ledger.ReleaseEnvironments(ctx)
		if err != nil {
			return nil, err
		}
		names = append(names, recorded...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
