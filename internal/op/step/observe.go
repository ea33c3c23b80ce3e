package step

import (
	"context"
	"fmt"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/report"
)

func (t *task) observe(ctx context.Context, b *project.Build, request lexicon.Request) (*engine.Session, error) {
	request.Warn = t.warn
	s, err := engine.Observe(ctx, b, request)
	if err != nil {
		return nil, t.diagnosed(err)
	}
	return s, nil
}

// observeSource compares each of the config's stacks, or the one project, with the live system.
func (t *task) observeSource(ctx context.Context) ([]*engine.Session, *plan.Plan, error) {
	options := t.options()
	p, err := t.open(options)
	if err != nil {
		return nil, nil, err
	}
	var sessions []*engine.Session
	for _, options := range p.Stacks(options) {
		b, err := t.load(ctx, options)
		if err != nil {
			return nil, nil, err
		}
		s, err := t.observe(ctx, b, lexicon.Request{OwnedOnly: t.args.Get("owned").True()})
		if err != nil {
			return nil, nil, err
		}
		sessions = append(sessions, s)
	}
	return sessions, engine.Join(sessions), nil
}

// reachable fails a plan that could not read one of its targets at all.
func reachable(p *plan.Plan) error {
	for _, e := range p.Entries {
		if !p.Unreachable || !e.Blind() {
			continue
		}
		err := fmt.Errorf("%s is unobserved (%s): %s", e.Name, e.Unobserved, e.UnobservedDetail)
		if e.Unobserved == plan.NoBinding {
			return refusal{err}
		}
		return err
	}
	return nil
}

func (t *task) ledger(ctx context.Context, p *project.Project) (*ledger.Ledger, error) {
	l, err := ledger.Open(p.Repository)
	if err != nil {
		return nil, refusal{err}
	}
	l.Warn = t.warn
	l.Fetch(ctx)
	return l, nil
}

func (t *task) snapshot(ctx context.Context) (value.Value, error) {
	sessions, p, err := t.observeSource(ctx)
	if err != nil {
		return value.Value{}, err
	}
	l, err := t.ledger(ctx, sessions[0].Build.Project)
	if err != nil {
		return value.Value{}, err
	}
	paths := []string{}
	for _, s := range sessions {
		saved, err := s.Snapshot(ctx, l)
		if err != nil {
			return value.Value{}, err
		}
		for _, snapshot := range saved {
			t.say("recorded %s", snapshot.Path)
			paths = append(paths, snapshot.Path)
		}
	}
	return value.Of(map[string]any{"snapshots": paths}), reachable(p)
}

func (t *task) diff(ctx context.Context) (value.Value, error) {
	if !t.args.Get("live").True() {
		return t.sinceSnapshot(ctx)
	}
	_, p, err := t.observeSource(ctx)
	if err != nil {
		return value.Value{}, err
	}
	view := report.View(p)
	if !t.args.Get("quiet").True() {
		t.show(report.Style{}.Plan(view))
	}
	result := map[string]any{"drifted": p.Changes(false), "unobserved": p.Blind()}
	if p.Blind() && !p.Changes(false) {
		result["drifted"] = "unknown"
	}
	for _, action := range []plan.Action{plan.Create, plan.Update, plan.Replace, plan.Delete} {
		result[string(action)] = view.Tally(action)
	}
	return value.Of(result), reachable(p)
}

func (t *task) sinceSnapshot(ctx context.Context) (value.Value, error) {
	options := t.options()
	p, err := t.open(options)
	if err != nil {
		return value.Value{}, err
	}
	var digests []value.Value
	for _, options := range p.Stacks(options) {
		b, err := t.load(ctx, options)
		if err != nil {
			return value.Value{}, err
		}
		digests = append(digests, ledger.Digest(b))
	}
	l, err := t.ledger(ctx, p)
	if err != nil {
		return value.Value{}, err
	}
	tip, err := l.Tip(ctx)
	if err != nil {
		return value.Value{}, err
	}
	snapshots, err := l.SnapshotsAt(ctx, tip, p.Environment)
	if err != nil {
		return value.Value{}, err
	}
	d := ledger.SinceSnapshots(snapshots, digests)
	t.say("since the last snapshot: %d added, %d changed, %d removed", len(d.Added), len(d.Changed), len(d.Removed))
	result := value.Of(d)
	result.Object().Set("drifted", value.Bool(len(d.Added)+len(d.Changed)+len(d.Removed) > 0))
	return result, nil
}
