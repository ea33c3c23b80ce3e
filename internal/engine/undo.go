package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// undo puts back what was applied to targets, the last first, and says what became of each write.
func (s *Session) undo(ctx context.Context, targets []*target, book *outcomes) (undone []plan.Undoing) {
	s.engine.progress("rolling back")
	for _, t := range slices.Backward(targets) {
		var mu sync.Mutex
		byEntry := map[*plan.Entry]plan.Undoing{}
		if undoer, ok := t.session.(lexicon.Undoer); ok {
			undoer.Undo(ctx, func(e *plan.Entry, u plan.Undoing) {
				mu.Lock()
				defer mu.Unlock()
				byEntry[e] = u
			})
		}
		for _, e := range t.entries {
			outcome := book.of(e)
			u, wasTried := byEntry[e]
			switch {
			case wasTried:
			case !outcome.Wrote():
				continue
			case e.Action == plan.Delete:
				u = plan.Undoing{Ref: e.Ref, Obstacle: "it has been deleted"}
			case ctx.Err() != nil:
				u = plan.Undoing{Ref: e.Ref, Obstacle: "interrupted"}
			default:
				u = plan.Undoing{Ref: e.Ref, Obstacle: t.Name + " cannot be put back; apply the earlier revision with --revision"}
			}
			u.Obstacle = s.engine.Redact(u.Obstacle)
			undone = append(undone, u)
			if u.Obstacle == "" && outcome.OK() {
				book.record(e, e.Skipped(plan.DependencyFailed, "it was written, and has been rolled back"))
			}
		}
	}
	return undone
}
