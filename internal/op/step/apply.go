package step

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/report"
)

// A change is a plan, and how a step would apply it.
type change struct {
	*engine.Session
	request lexicon.Request
	options lexicon.Apply
	// idle means that the step has nothing to do, whatever the plan holds.
	idle bool
}

func (t *task) plan(ctx context.Context) (*change, error) {
	if err := t.resolve(ctx); err != nil {
		return nil, err
	}
	c, err := kinds()[t.step.Name].plan(t, ctx)
	if err != nil {
		return nil, err
	}
	c.options.Prune = c.options.Prune || c.request.Prune
	c.options.DryRun = t.args.Get("dryRun").True()
	c.options.AllowDataLoss = c.options.AllowDataLoss || t.args.Get("allowDataLoss").True()
	c.options.ForceConflicts = t.args.Get("force").True() || t.args.Get("forceConflicts").True()
	return c, nil
}

// digest identifies where a change goes and all that it would do. Secrets count only as changed or not.
func (c *change) digest() op.Digest {
	secrets := c.Build.Secrets
	hidden := func(v value.Value) string { return secrets.Hide(v).Canonical() }
	where := slices.Concat(c.Plan.Targets, []string{c.Plan.Env, c.Build.Owner().Stack})
	for _, name := range slices.Sorted(maps.Keys(c.request.Parameters)) {
		where = append(where, name, secrets.Redact(c.request.Parameters[name]))
	}
	declared := map[string]*lexicon.Resource{}
	for _, o := range c.Build.Outputs {
		where = append(where, hidden(c.Build.Context.Profile(o.Lexicon)))
		for _, r := range o.Resources {
			declared[r.Name] = r
		}
	}
	digest := op.Digest{op.Hash(where...)}
	for _, e := range report.View(c.Plan).Entries {
		takesOver := e.Evidence.Declared && (e.Ownership == plan.Foreign || len(e.Notes) > 0)
		if e.Action == plan.Adopt || e.Action == plan.Noop && !takesOver || e.Action == plan.Delete && !c.options.Prune {
			continue
		}
		parts := []string{e.ID, string(e.Action), e.Blocked}
		for _, d := range e.Deltas {
			parts = append(parts, d.Path, hidden(d.OldValue), hidden(d.NewValue))
		}
		if r := declared[e.Name]; r != nil && e.Action != plan.Delete {
			parts = append(parts, hidden(r.Body), hidden(r.Envelope))
		}
		digest = append(digest, op.Hash(parts...))
	}
	slices.Sort(digest)
	return digest
}

// covered reports whether every gate before the step showed this plan. What an
// earlier attempt left undone is covered by the approval of the whole.
func (t *task) covered(c *change) bool {
	if len(t.Approved) == 0 {
		return true
	}
	now := c.digest()
	for _, approved := range t.Approved {
		unseen := slices.ContainsFunc(now, func(hash string) bool { _, seen := slices.BinarySearch(approved, hash); return !seen })
		if unseen || !t.Again && len(now) != len(approved) {
			return false
		}
	}
	return true
}

// Preview plans the steps that a gate guards, and changes nothing.
func (r *Runner) Preview(ctx context.Context, o *op.Op, guarded []string, call op.Call) (op.Question, error) {
	q := op.Question{Digests: map[string]op.Digest{}}
	for _, id := range guarded {
		t := &task{Runner: r, Call: call, step: o.Step(id)}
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
			q.Plan += "It cannot be planned, so the gate will ask again: " + source.Printable(t.message(err)) + "\n"
			q.Digests[id] = op.Digest{}
		default:
			view := report.View(c.Plan)
			q.Plan += report.Style{}.Plan(view)
			if view.Tally(plan.Delete) > 0 && !c.options.Prune {
				q.Plan += "This step does not delete.\n"
			}
			q.Digests[id] = c.digest()
		}
	}
	if len(q.Plan) > maxStored {
		q.Plan = source.Shorten(q.Plan, maxStored) + "\nThe rest is left out here: cantor plan shows all of it.\n"
	}
	return q, nil
}

func (t *task) apply(ctx context.Context, c *change) (value.Value, error) {
	if err := reachable(c.Plan); err != nil {
		return value.Value{}, err
	} else if !t.covered(c) {
		return value.Value{}, errStale
	} else if c.idle {
		return value.Record(), nil
	}
	t.say("working on %s", strings.Join(c.Plan.Targets, " and "))
	c.options.Progress = t.say
	result, err := c.Apply(ctx, c.options)
	t.show(report.Style{}.Result(result))
	if err = errors.Join(err, failureIn(result)); err != nil {
		return value.Value{}, err
	}
	view := value.Of(report.ViewResult(result))
	view.Object().Set("outputs", c.Outputs())
	view.Object().Set("digest", value.String(c.content()))
	return view, nil
}

// failureIn sums up what went wrong in an apply. One refusal makes the whole final.
func failureIn(result *plan.Result) error {
	const shown = 3
	var reasons []string
	final, failures := false, 0
	for _, o := range result.Outcomes {
		if o.OK() {
			continue
		}
		final = final || o.Refused || o.Reason == plan.NotPrunable || o.Reason == plan.NoBinding
		if failures++; o.Reason != plan.DependencyFailed && len(reasons) < shown {
			reasons = append(reasons, fmt.Sprintf("%s: %s", o.Ref, o.Detail))
		}
	}
	if failures == 0 {
		return nil
	}
	err := fmt.Errorf("%s not applied: %s", report.Count(failures, "resource"), strings.Join(reasons, "; "))
	if final {
		return refusal{err}
	}
	return err
}

// Observe returns the plan of a step that applies one.
func (r *Runner) Observe(ctx context.Context, s *op.Step) (*plan.Plan, error) {
	t := &task{Runner: r, step: s, args: withoutWires(s.Args)}
	c, err := kinds()[s.Name].plan(t, ctx)
	if err != nil {
		return nil, err
	}
	if !c.request.Prune {
		c.Plan.Entries = slices.DeleteFunc(c.Plan.Entries, func(e *plan.Entry) bool { return !e.Declared })
	}
	return c.Plan, nil
}

// ObserveSource returns the plan of the project's source.
func (r *Runner) ObserveSource(ctx context.Context) (*plan.Plan, error) {
	_, p, err := (&task{Runner: r}).observeSource(ctx)
	return p, err
}
