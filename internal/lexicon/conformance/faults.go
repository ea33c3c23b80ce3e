package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/cantor-iac/cantor/internal/plan"
)

var (
	schedules = flag.Int("schedules", 10, "the number of fault schedules to run")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first fault schedule")
)

// RunFaults runs seeded schedules of faults, kills and races. Whatever happens,
// nothing foreign or declared is deleted, every resource has one outcome, a failed
// read is never a create or a clean plan, no secret is shown, and the next apply converges.
func RunFaults(t *testing.T, open func(t *testing.T) Target) {
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			schedule(&trial{T: t, Target: open(t), dir: t.TempDir(), owner: plan.Owner{Stack: fmt.Sprint("faults-", seed), Env: "prod"}}, uint64(seed))
		})
	}
}

func schedule(t *trial, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	forecast := func(length int) *storm {
		s := &storm{target: t.Target, seed: random.Uint64(), rate: []float64{0.03, 0.1, 0.3}[random.IntN(3)], pageRate: []float64{0, 0.1, 0.6}[random.IntN(3)]}
		if random.IntN(5) == 0 {
			s.expiry = 1 + random.IntN(length)
		}
		if random.IntN(5) == 0 {
			s.stallAt = 1 + random.IntN(length)
		}
		return s
	}
	// A first run counts the requests, so that events can fall anywhere in a later one.
	calm := &storm{target: t.Target}
	t.weather(calm, func() { t.deploy(alpha, beta, gamma, login) })
	t.Plant("stranger", "beta")

	t.Edit("gamma", "drifted")
	t.weather(forecast(calm.requests), t.planMissesNothing)
	t.Edit("gamma", gamma.Text)

	t.Traffic()
	declared := []Thing{{Name: "alpha", Text: "edited"}, gamma, {Name: "delta", Text: "four"}, rotatedLogin}
	t.declare(declared...)
	s := forecast(calm.requests)
	disowned, giveBack := t.applyIn(s, seed%5, 1+random.IntN(calm.requests), declared)
	_, deleted := t.Traffic()
	if giveBack != nil {
		if len(deleted) > 0 {
			t.Fatalf("deleted %q from another's stack", deleted)
		}
		t.cantor(1, "apply", "--yes", "--prune", "--force-conflicts")
		t.wantNoWrites()
		giveBack()
		disowned = false
	}

	t.cantor(0, "apply", "--yes", "--prune", "--force-conflicts")
	t.cantor(anyStatus, "plan")
	for _, thing := range declared[:3] {
		t.wantLive(thing.Name, thing.Text)
		t.want(t.entry(t.last, thing.Name), "action", "noop")
	}
	_, later := t.Traffic()
	deleted = append(deleted, later...)
	_, strangerLives := t.Read("stranger")
	if _, betaLives := t.Read("beta"); !strangerLives || betaLives != disowned || slices.ContainsFunc(deleted, func(name string) bool { return name != "beta" }) {
		t.Fatalf("deleted %q; the stranger lives: %v; beta lives: %v, and was disowned: %v", deleted, strangerLives, betaLives, disowned)
	}
}

// planMissesNothing plans where every thing exists and one has drifted.
func (t *trial) planMissesNothing() {
	p := t.cantor(anyStatus, "plan", "--detailed-exitcode")
	if t.status != 2 && t.status != 3 {
		t.Fatalf("a plan with drift exits %d", t.status)
	}
	for _, e := range p.Get("entries").Items() {
		action, unread := e.Get("action").Str(), e.Get("unobservedReason").Defined()
		if action == "create" || action == "delete" || e.Get("name").Str() == "gamma" && action != "update" && !unread {
			t.Fatalf("a failed read became %s", e.JSON())
		}
	}
}

// applyIn applies in a storm, together with one kind of mishap at a request. It reports
// whether beta was disowned, and passes on the result of [Target.Disown].
func (t *trial) applyIn(s *storm, mishap uint64, request int, declared []Thing) (disowned bool, giveBack func()) {
	args := []string{"apply", "--yes", "--prune", "--force-conflicts"}
	runs := make([]*run, 1)
	var started sync.WaitGroup
	signal := func(signal os.Signal) {
		s.eventAt, s.event = request, func() {
			started.Wait()
			_ = runs[0].Process.Signal(signal) // it may have ended
		}
	}
	switch mishap {
	case 1:
		signal(os.Kill)
	case 2:
		signal(os.Interrupt)
	case 3:
		runs = make([]*run, 2)
	case 4:
		s.event = func() { disowned, giveBack = true, t.Disown("beta") }
	}
	t.weather(s, func() {
		started.Go(func() {
			for i := range runs {
				runs[i] = t.prepare(args...)
				runs[i].err = runs[i].Start()
			}
		})
		started.Wait()
		for _, r := range runs {
			result := t.finish(r, anyStatus)
			if mishap == 1 && !r.ProcessState.Exited() {
				continue
			}
			for _, thing := range declared {
				t.wantOutcome(result, thing.Name, "")
			}
			if t.status == 0 {
				t.wantLive("alpha", "edited")
				t.wantLive("delta", "four")
			}
		}
	})
	return disowned, giveBack
}
