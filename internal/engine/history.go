package engine

import (
	"context"
	"slices"
	"time"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/plan"
)

// Snapshot records what the session observed, and returns what it stored.
func (s *Session) Snapshot(ctx context.Context, l *ledger.Ledger) ([]ledger.Snapshot, error) {
	if err := ledger.CheckName("environment", s.Plan.Env); err != nil {
		return nil, err
	} else if err := ledger.CheckName("stack", s.Build.Unit); err != nil && s.Build.Unit != "" {
		return nil, err
	}
	snapshots := ledger.Snapshots(s.Build, s.Plan, s.Build.Unit, l.Head(ctx), time.Now())
	for _, snapshot := range snapshots {
		if err := l.Save(ctx, snapshot); err != nil {
			return nil, err
		}
	}
	return snapshots, nil
}

// Join returns the plans of separately built roots as one, to be shown. What one
// root declares is not undeclared because another does not.
func Join(sessions []*Session) *plan.Plan {
	joined := &plan.Plan{Env: sessions[0].Plan.Env}
	listed := map[string]bool{}
	for _, s := range sessions {
		for _, e := range s.Plan.Entries {
			listed[e.ID] = listed[e.ID] || e.Declared
		}
	}
	for _, s := range sessions {
		for _, e := range s.Plan.Entries {
			if e.Declared || !listed[e.ID] {
				joined.Entries, listed[e.ID] = append(joined.Entries, e), true
			}
		}
		joined.Targets = slices.Compact(append(joined.Targets, s.Plan.Targets...))
		joined.Unreachable = joined.Unreachable || s.Plan.Unreachable
	}
	sortEntries(joined)
	return joined
}
