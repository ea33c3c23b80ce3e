package step

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/plan"
)

// covered reports whether every gate before the step showed this plan. What an
// earlier attempt left undone is covered by the approval of the whole.
func (t *task) covered(c *change) bool {
	return !slices.ContainsFunc(t.Approved, func(approved op.Digest) bool { return !c.Covers(approved, t.salt(), t.Again) })
}

// salt is that of the seals in a gate's digest. A gate that looks again must find the same digest, so it is the run's own.
func (t *task) salt() string { return t.Run + "/" + t.step.ID }

// Preview plans the steps that a gate guards, and changes nothing.
func (r *Runner) Preview(ctx context.Context, o *op.Op, guarded []string, call op.Call) (op.Question, error) {
	q := op.Question{Digests: map[string]op.Digest{}}
	for _, id := range guarded {
		t := r.newTask(o.Step(id), call)
		limited, cancel := context.WithTimeout(ctx, t.step.Retry.Timeout)
		c, err := t.plan(limited)
		cancel()
		q.Plan += fmt.Sprintf("Plan of %s: %s\n", source.Printable(t.step.Phase), t.step.Name)
		switch {
		case ctx.Err() != nil:
			return q, ctx.Err()
		case errors.Is(err, fs.ErrNotExist) && slices.Contains(call.Pending, id):
			q.Plan += "There is none yet, because its input comes after the gate. The approval covers whatever that holds.\n"
		case err != nil:
			t.showProblems(err)
			q.Plan += "It cannot be planned, so the gate will ask again: " + source.Printable(t.message(err)) + "\n"
			q.Digests[id] = op.Digest{}
		default:
			q.Plan += r.Display.Plan(c.Plan)
			if c.Plan.Count(plan.Delete) > 0 && !c.Deletes() {
				q.Plan += "This step does not delete.\n"
			}
			q.Digests[id] = c.Digest(t.salt())
		}
	}
	if len(q.Plan) > maxStored {
		q.Plan = source.Shorten(q.Plan, maxStored) + "\nThe rest is left out here: cantor plan shows all of it.\n"
	}
	return q, nil
}
