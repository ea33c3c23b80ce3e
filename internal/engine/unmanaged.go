package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// Unmanaged lists the strays on every target of a request. It writes nothing.
func (e *Engine) Unmanaged(ctx context.Context, r Request) (*lexicon.Inventory, error) {
	r.Purpose = ToInspect
	r.hidesConflicts = true
	r.WithoutSecrets = true // only names are compared
	s, err := e.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	targets := s.targets()
	surveys := make([]lexicon.Survey, len(targets))
	bounded.Each(targets, len(targets), func(i int, t *target) { surveys[i] = t.survey(ctx) })
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}

	// Several targets may share a place, and then each would call the others' resources strays.
	known := map[whereabouts]bool{}
	for _, t := range targets {
		for _, entry := range t.entries {
			if entry.Declared {
				known[t.whereaboutsOf(entry)] = true
			}
		}
	}
	inventory := &lexicon.Inventory{Unreachable: s.Plan.Unreachable()}
	for i, t := range targets {
		for _, stray := range surveys[i].Strays {
			anywhere := t.whereaboutsOf(&plan.Entry{ID: stray.ID, Universal: true})
			if here := (whereabouts{t.place(), stray.ID}); !known[here] && !known[anywhere] {
				known[here] = true
				inventory.Strays = append(inventory.Strays, lexicon.LocatedStray{Stray: stray, Target: t.Target})
			}
		}
		for _, why := range surveys[i].Unread {
			inventory.Unread = append(inventory.Unread, e.Redact(fmt.Sprintf("%s: %s", cmp.Or(t.Name, t.Lexicon), why)))
		}
	}
	slices.SortStableFunc(inventory.Strays, func(a, b lexicon.LocatedStray) int {
		return cmp.Or(cmp.Compare(a.Target.Name, b.Target.Name), cmp.Compare(a.ID, b.ID))
	})
	return inventory, nil
}

func (t *target) survey(ctx context.Context) lexicon.Survey {
	if surveyor, ok := t.session.(lexicon.Surveyor); ok {
		return surveyor.Survey(ctx)
	}
	why := "it cannot be searched"
	if i := slices.IndexFunc(t.entries, (*plan.Entry).Blind); i >= 0 && t.session == nil {
		why = fmt.Sprintf("%s (%s)", t.entries[i].UnobservedDetail, t.entries[i].Unobserved)
	}
	return lexicon.Survey{Unread: []string{why}}
}
