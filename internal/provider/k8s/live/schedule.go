package live

import (
	"context"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// schedule writes each target as soon as nothing holds it up, and waits for what has to be ready. See order.go.
func (a *applier) schedule(ctx context.Context, pending []*target) {
	all := pending
	pause := shortestPoll
	for ctx.Err() == nil {
		now := &moment{applier: a, targets: map[*target]standing{}, turns: map[*turn]standing{}}
		free := now.sortOut(pending)
		a.writeAll(ctx, free)
		left := filter(pending, func(t *target) bool { return a.outcome(t.entry).Status == "" })
		if len(left) < len(pending) {
			pending = left
			pause = shortestPoll
			continue
		}
		// What this apply has to see ready is watched all along, so that each has the whole timeout and no more.
		for _, t := range all {
			if a.outcome(t.entry).Status != "" && (t.runsOnce || a.Wait) {
				now.readiness(t)
			}
		}
		if len(now.watched) == 0 {
			break
		}
		a.announce(ctx, now.watched)
		if bounded.Sleep(ctx, pause) == nil {
			a.look(ctx, now.watched)
		}
		pause = min(2*pause, longestPoll)
	}
	if ctx.Err() != nil {
		a.abandonRollouts()
		return
	}
	for _, t := range pending {
		a.report(t.entry, t.entry.Skipped(plan.DependencyFailed, "it is among objects that wait for each other in a circle"))
	}
}

// A standing says whether something lets others go ahead. The zero standing does.
type standing struct {
	waits bool
	// failure is why it never will.
	failure string
}

func (s standing) and(other standing) standing {
	if s.failure == "" {
		s.failure = other.failure
	}
	s.waits = s.waits || other.waits
	return s
}

// A moment works out who may go, from what is known at one time.
type moment struct {
	*applier
	targets map[*target]standing
	turns   map[*turn]standing
	// watched are written, and not yet ready.
	watched []*target
	seen    map[*target]bool
}

// sortOut returns the targets that are free to go, and reports those that never will be.
func (m *moment) sortOut(pending []*target) (free []*target) {
	isHeldUp := map[*turn]bool{}
	for _, t := range pending {
		switch s := m.standingOf(t); {
		case s.failure != "":
			m.report(t.entry, t.entry.Skipped(plan.DependencyFailed, s.failure))
		case s.waits:
			isHeldUp[t.turn] = isHeldUp[t.turn] || t.stage() != stageGates
		default:
			free = append(free, t)
		}
	}
	// A webhook would turn requests away until the workload behind it has been written.
	return slices.DeleteFunc(free, func(t *target) bool {
		return t.stage() == stageGates && isHeldUp[t.turn] && !t.isAwaited && !t.isIdle()
	})
}

// standingOf says whether t may be written.
func (m *moment) standingOf(t *target) standing {
	if s, known := m.targets[t]; known || t.entry.Action == plan.Noop {
		return s // what changes nothing needs to wait for nothing
	}
	m.targets[t] = standing{waits: true} // in case of a circle
	var s standing
	for _, first := range m.prerequisites(t) {
		if m.outcome(first.entry).Status == "" {
			s = s.and(m.standingOf(first))
		}
	}
	for _, first := range t.awaits {
		s = s.and(m.readiness(first))
	}
	if t.turn != nil {
		s = s.and(m.end(t.turn.previous))
	}
	m.targets[t] = s
	return s
}

// end says whether a turn, and all before it, are over.
func (m *moment) end(past *turn) standing {
	if s, known := m.turns[past]; known || past == nil {
		return s
	}
	s := m.end(past.previous)
	for _, member := range past.members {
		if member.isHookRun() || m.Wait {
			s = s.and(m.readiness(member))
		} else {
			s = s.and(m.written(member))
		}
	}
	m.turns[past] = s
	return s
}

// written says whether t has been dealt with.
func (m *moment) written(t *target) standing {
	switch outcome := m.outcome(t.entry); {
	case outcome.Status == "":
		return standing{waits: true}
	case outcome.Status == plan.Failed:
		return standing{failure: fmt.Sprintf("it waits for %s, which failed: %s", t.key, outcome.Detail)}
	case !outcome.OK():
		return standing{failure: fmt.Sprintf("it waits for %s, which was not applied", t.key)}
	}
	return standing{}
}

// readiness says whether t is ready, and has it watched if it is not yet.
func (m *moment) readiness(t *target) standing {
	s := m.written(t)
	isLeftOut := t.entry.Action == plan.Unobserved
	switch {
	case s != standing{}:
		return s
	case t.isLeftUndone() && (t.isAwaited || t.runsOnce):
		return standing{failure: fmt.Sprintf("it waits for %s, whose change is left out", t.key)}
	case m.DryRun, t.hasRun, isLeftOut && (t.verdict == nil || !t.isAwaited), m.rolloutOf(t).isReady:
		return standing{}
	}
	if !m.seen[t] {
		if m.seen == nil {
			m.seen = map[*target]bool{}
		}
		m.seen[t] = true
		m.watched = append(m.watched, t)
	}
	return standing{waits: true}
}
