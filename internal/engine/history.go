package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// A History is a project beside its lifecycle branch: snapshots, accepted deviations and releases.
type History struct {
	Project *project.Project

	engine  *Engine
	request Request
	ledger  *ledger.Ledger // nil outside a git checkout
}

// History opens a request's project and, in a git checkout, fetches its lifecycle branch.
func (e *Engine) History(ctx context.Context, r Request) (*History, error) {
	p, err := e.Open(r.Options)
	if err != nil {
		return nil, err
	}
	r.Purpose = ToInspect
	h := &History{Project: p, engine: e, request: r}
	if l, noCheckout := ledger.Open(p.Repository); noCheckout == nil {
		l.Warn = e.warn
		l.Fetch(ctx)
		h.ledger = l
	}
	return h, nil
}

func (h *History) needCheckout() error {
	if h.ledger == nil {
		return lexicon.Final(ledger.ErrNoRepository)
	}
	return nil
}

// needEnvironment refuses work that has no branch or no environment to be recorded under.
func (h *History) needEnvironment() error {
	if err := h.needCheckout(); err != nil {
		return err
	}
	return lexicon.Final(ledger.CheckName("environment", h.Project.Environment))
}

func (h *History) lastSnapshots(ctx context.Context, env string) ([]ledger.Snapshot, error) {
	tip, err := h.ledger.Tip(ctx)
	if err != nil {
		return nil, err
	}
	return h.ledger.SnapshotsAt(ctx, tip, plan.Owner{Stack: h.Project.Owner().Stack, Env: env})
}

// Plan plans each of the config's stacks, and notes which resources the last snapshot holds.
func (h *History) Plan(ctx context.Context) (*Session, error) {
	s, err := h.engine.Plan(ctx, h.request)
	if err != nil || h.needEnvironment() != nil {
		return s, err
	}
	snapshots, err := h.lastSnapshots(ctx, s.Plan.Env)
	if err != nil {
		h.engine.warn("the last snapshot is unreadable: %v", err)
	}
	for _, e := range s.Plan.Entries {
		e.InSnapshot = slices.ContainsFunc(snapshots, func(s ledger.Snapshot) bool { return s.Get("resources", e.Name).Defined() })
	}
	return s, nil
}

// Snapshot records what the live system holds, and returns what it stored.
func (h *History) Snapshot(ctx context.Context) (*Session, []ledger.Snapshot, error) {
	if err := h.needEnvironment(); err != nil {
		return nil, nil, err
	}
	s, err := h.engine.Plan(ctx, h.request)
	if err != nil {
		return nil, nil, err
	}
	var saved []ledger.Snapshot
	for _, root := range s.Roots {
		unit := root.Build.Unit
		if err := ledger.CheckName("stack", unit); err != nil && unit != "" {
			return nil, nil, err
		}
		for _, snapshot := range ledger.Snapshots(root.Build, root.Plan, unit, h.ledger.Head(ctx), time.Now()) {
			if snapshot, err = h.ledger.Save(ctx, snapshot); err != nil {
				return nil, nil, err
			}
			saved = append(saved, snapshot)
		}
	}
	return s, saved, nil
}

// Last returns the newest snapshots of the environment.
func (h *History) Last(ctx context.Context) ([]ledger.Snapshot, error) {
	if err := h.needEnvironment(); err != nil {
		return nil, err
	}
	snapshots, err := h.lastSnapshots(ctx, h.Project.Environment)
	if err == nil && len(snapshots) == 0 {
		return nil, fmt.Errorf("there is no snapshot of %s: take one with cantor lifecycle snapshot", h.Project.Environment)
	}
	return snapshots, err
}

// Log lists what has been recorded: for the environment that the request names, else for all.
func (h *History) Log(ctx context.Context) ([]ledger.Record, error) {
	if err := h.needCheckout(); err != nil {
		return nil, err
	}
	return h.ledger.Log(ctx, h.request.Env)
}

// Accept adds the present deviations to the baseline. It returns their number, and the plan as it then stands.
func (h *History) Accept(ctx context.Context) (*Session, int, error) {
	if err := h.needEnvironment(); err != nil {
		return nil, 0, err
	}
	s, err := h.engine.Plan(ctx, h.request)
	if err != nil {
		return nil, 0, err
	}
	accepted, err := h.ledger.Accept(ctx, s.Plan, h.Project.Owner().Stack, time.Now())
	if err == nil && accepted > 0 {
		s, err = h.Plan(ctx)
	}
	return s, accepted, err
}

// SinceSnapshot compares source with what it was at the last snapshot. It reads no live system.
func (h *History) SinceSnapshot(ctx context.Context) (*ledger.Difference, error) {
	if err := h.needEnvironment(); err != nil {
		return nil, err
	}
	snapshots, err := h.lastSnapshots(ctx, h.Project.Environment)
	if err != nil {
		return nil, err
	}
	if len(snapshots) == 0 {
		h.engine.warn("there is no snapshot of %s, so everything is new", h.Project.Environment)
	}
	sources, err := h.engine.roots(h.request)
	if err != nil {
		return nil, err
	}
	var digests []value.Value
	for _, source := range sources {
		b, err := h.engine.Build(ctx, source)
		if err != nil {
			return nil, err
		}
		digests = append(digests, ledger.Digest(b))
		if b.Secrets.HasGuesses() {
			digests = append(digests, ledger.FirstDigest(b))
		}
	}
	return ledger.SinceSnapshots(snapshots, digests), nil
}

// Between compares two snapshots. Each is named by an environment, or by a commit of the branch.
func (h *History) Between(ctx context.Context, first, second string) (*ledger.Difference, error) {
	if err := h.needCheckout(); err != nil {
		return nil, err
	}
	before, err := h.named(ctx, first)
	if err != nil {
		return nil, err
	}
	after, err := h.named(ctx, second)
	if err != nil {
		return nil, err
	}
	return ledger.Between(before, after), nil
}

func (h *History) named(ctx context.Context, name string) ([]ledger.Snapshot, error) {
	if snapshots, err := h.lastSnapshots(ctx, name); len(snapshots) > 0 {
		return snapshots, err
	}
	if err := h.needEnvironment(); err != nil {
		return nil, err
	}
	env := h.Project.Environment
	snapshots, err := h.ledger.SnapshotsAt(ctx, h.ledger.Resolve(ctx, name), h.Project.Owner())
	if err == nil && len(snapshots) == 0 {
		return nil, fmt.Errorf("%s names no snapshot of %s: cantor lifecycle log lists them", name, env)
	}
	return snapshots, err
}
