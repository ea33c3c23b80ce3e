package deploy

import (
	"context"
	"fmt"

	"github.com/cantor-iac/cantor/internal/plan"
)

// decide works out what the plan had to leave open, now that all that r needs is written. It reports whether r is to be deployed.
func (a applier) decide(ctx context.Context, r *resource) (bool, error) {
	h := a.liveHost(ctx)
	for _, conditional := range r.undecided {
		if holds, err := h.condition(conditional); err != nil || !holds {
			return false, err
		}
	}
	if r.id == "" {
		if _, err := a.identify(h, r); err != nil {
			return false, err
		}
		if other := a.byID[fold(r.id)]; other != nil && !other.isExisting() {
			return false, fmt.Errorf("it turns out to be %s, which %s declares", r.liveName, other.Name)
		}
	}
	a.amend(ctx, amendment{add: a.entriesOf(r), needsGroup: a.needsRecord(r)})
	return true, nil
}

// isLate reports whether the plan could not tell all that r is.
func (r *resource) isLate() bool { return r.undecided != nil || (r.derived && r.id == "") }

// writeDraft makes a resource as the first of its declarations has it, if it is not there. The last one then takes over.
func (a applier) writeDraft(ctx context.Context, draft *resource) error {
	last := a.byID[fold(draft.id)]
	if _, withheld := a.Withholds(last.entry); withheld || last.draft != draft || last.entry.Action != plan.Create || a.DryRun {
		return nil
	}
	draft.entry.Action = plan.Create
	draft.room = last.room
	_, err := a.write(ctx, draft, false)
	last.sent = draft.sent
	if err != nil {
		return err
	}
	last.writes.Add(1)
	last.settled = draft.settled
	last.live, err = a.read(ctx, last)
	return err
}
