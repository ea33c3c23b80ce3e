package step

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/plan"
)

// sourceRequest asks about each of the config's stacks, or the one project.
func (t *task) sourceRequest() engine.Request {
	return engine.Request{
		Source:    engine.Source{Options: t.options()},
		Purpose:   engine.ToInspect,
		OwnedOnly: t.args.Get("owned").True(),
	}
}

func (t *task) snapshot(ctx context.Context) (value.Value, error) {
	history, err := t.engine.History(ctx, t.sourceRequest())
	if err != nil {
		return value.Value{}, err
	}
	s, saved, err := history.Snapshot(ctx)
	if err != nil {
		return value.Value{}, err
	}
	paths := []string{}
	for _, snapshot := range saved {
		t.say("recorded %s", snapshot.Path)
		paths = append(paths, snapshot.Path)
	}
	return value.Of(map[string]any{"snapshots": paths}), s.Reachable()
}

func (t *task) diff(ctx context.Context) (value.Value, error) {
	if !t.args.Get("live").True() {
		return t.sinceSnapshot(ctx)
	}
	s, err := t.engine.Plan(ctx, t.sourceRequest())
	if err != nil {
		return value.Value{}, err
	}
	p := s.Plan
	if !t.args.Get("quiet").True() {
		t.show(t.Display.Plan(p))
	}
	result := map[string]any{"drifted": p.Changes(false), "unobserved": p.Blind()}
	if p.Blind() && !p.Changes(false) {
		result["drifted"] = "unknown"
	}
	for _, action := range []plan.Action{plan.Create, plan.Update, plan.Replace, plan.Delete} {
		result[string(action)] = p.Count(action)
	}
	return value.Of(result), s.Reachable()
}

func (t *task) sinceSnapshot(ctx context.Context) (value.Value, error) {
	history, err := t.engine.History(ctx, t.sourceRequest())
	if err != nil {
		return value.Value{}, err
	}
	d, err := history.SinceSnapshot(ctx)
	if err != nil {
		return value.Value{}, err
	}
	t.say("since the last snapshot: %d added, %d changed, %d removed", len(d.Added), len(d.Changed), len(d.Removed))
	result := value.Of(d)
	result.Object().Set("drifted", value.Bool(d.Any()))
	return result, nil
}

// Observe returns the entries that a step which applies a plan answers for.
func (r *Runner) Observe(ctx context.Context, s *op.Step) ([]*plan.Entry, error) {
	t := r.newTask(s, op.Call{})
	t.args = withoutWires(s.Args)
	c, err := kinds()[s.Name].plan(t, ctx)
	if err != nil {
		return nil, err
	}
	isOthersToPrune := func(e *plan.Entry) bool { return !e.Declared && !c.Deletes() }
	return slices.DeleteFunc(slices.Clone(c.Plan.Entries), isOthersToPrune), nil
}

// ObserveSource returns the plan of the project's source.
func (r *Runner) ObserveSource(ctx context.Context) (*plan.Plan, error) {
	t := r.newTask(nil, op.Call{})
	s, err := t.engine.Plan(ctx, t.sourceRequest())
	if err != nil {
		return nil, err
	}
	return s.Plan, nil
}
