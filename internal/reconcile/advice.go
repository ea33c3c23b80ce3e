package reconcile

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
)

// Resolvable returns the names of the entries that have drifted, and all of whose drift has a proven edit.
// It is for advice, so it builds no other environment, and leaves the plan as it is.
func Resolvable(ctx context.Context, part Part) map[string]bool {
	s := newSolver(ctx, part)
	s.matcher = nil // nothing is to be trimmed
	for _, e := range part.Plan.Entries {
		if e.Declared {
			s.addRows(e, Options{})
		}
	}
	s.matcher = part.Matcher
	s.rows = slices.DeleteFunc(s.rows, func(r *Row) bool { return !r.Field.Kind.Updates() })
	s.guess(ctx)
	s.solve(ctx)

	resolvable := map[string]bool{}
	for _, r := range s.rows {
		soFar, isSeen := resolvable[r.Entry.Name]
		resolvable[r.Entry.Name] = (soFar || !isSeen) && r.proven && r.Field.Cause == plan.CauseLive
	}
	return resolvable
}
