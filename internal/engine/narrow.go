package engine

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
)

// narrow takes back the deletions that a provider has proven safe, and that the request gives no ground for.
func (s *Session) narrow(ctx context.Context, t *target) error {
	r := &s.request
	deletions := slices.DeleteFunc(slices.Clone(t.entries), func(e *plan.Entry) bool { return e.Action != plan.Delete })
	for _, e := range deletions {
		switch {
		case r.declaresNothing(t.build):
			e.Blocked = ErrEmptyPrune.Error()
		case r.OnlyDeclared && !e.Declared:
			e.Action = plan.Adopt
			e.Notes = []string{"the step's file does not name it"}
		}
	}
	s.spareUnread(ctx, t, deletions)
	sharesStack := r.Extent == BesideSource && r.Stack == ""
	if sharesStack && r.Prune && len(deletions) > 0 {
		return s.spareSource(ctx, t, deletions)
	}
	return nil
}

// spareSource keeps a file that holds only a part of the project's stack from pruning the rest.
func (s *Session) spareSource(ctx context.Context, t *target, deletions []*plan.Entry) error {
	options := t.build.OwnSource()
	options.Dir = ""
	options.Only = t.Lexicon
	whole, err := s.engine.Plan(ctx, Request{Source: Source{Options: options}, Purpose: ToInspect})
	if err != nil {
		return err
	}
	declared := map[plan.Identity]bool{}
	for _, e := range whole.Plan.Entries {
		declared[e.Identity()] = e.Declared
	}
	for _, e := range deletions {
		if declared[e.Identity()] {
			e.Blocked = "the project's source still declares it; give this step a stack of its own"
		}
	}
	return whole.Reachable()
}
