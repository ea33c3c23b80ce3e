package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// spareUnread blocks the deletion of what source that went unread declares, or may declare.
func (s *Session) spareUnread(ctx context.Context, t *target, deletions []*plan.Entry) {
	b := t.build
	if len(deletions) == 0 || s.request.Purpose == ToDestroy || b.ReadUnread {
		return
	}
	unread := slices.Concat(b.NotCheckedOut(ctx), b.Unread)
	if len(unread) == 0 {
		return
	}
	var declared map[plan.Identity]bool
	culprit := unread[0]
	if i := slices.IndexFunc(unread, func(u project.Unread) bool { return len(u.Files) == 0 }); i >= 0 {
		culprit = unread[i]
	} else {
		declared = declaredWithUnread(ctx, t)
	}
	subject := fmt.Sprintf("%s was not read (%s)", b.Name(culprit.Path), culprit.Why)
	if len(unread) > 1 {
		subject = fmt.Sprintf("%s (%s) and %d more were not read", b.Name(culprit.Path), culprit.Why, len(unread)-1)
	}
	for _, e := range deletions {
		switch {
		case declared == nil:
			e.Blocked = subject + ", and may declare it"
		case declared[e.Identity()]:
			e.Blocked = subject + ", and it is declared there"
		}
	}
}

// declaredWithUnread returns what t would hold if discovery passed over nothing, or nil if that cannot be told.
func declaredWithUnread(ctx context.Context, t *target) map[plan.Identity]bool {
	options := t.build.Again()
	options.ReadUnread = true
	options.NoValidate = true
	options.Only = t.Lexicon
	// Its warnings would only repeat those of the real build.
	whole, err := new(Engine).Plan(ctx, Request{Source: Source{Options: options}, Purpose: ToInspect, Parameters: t.request.Parameters})
	if err != nil || whole.Plan.Blind() {
		return nil
	}
	declared := map[plan.Identity]bool{}
	for _, e := range whole.Plan.Entries {
		declared[e.Identity()] = e.Declared
	}
	return declared
}
