package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cantor-iac/cantor/internal/plan"
)

var (
	schedules = flag.Int("schedules", int(mishaps), "the number of fault schedules to run")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first fault schedule")
)

// A mishap is what befalls an apply, beside the faults of its storm.
type mishap uint64

const (
	nothingElse mishap = iota
	killed
	interrupted
	twoApplies
	disowned        // what is to be pruned passes to another stack
	hotfixed        // a second writer changes what the plan leaves alone
	movedAfterPlan  // that happens between the plan and its apply
	overtaken       // a second writer changes the very field that is about to be written
	preempted       // a second writer makes what is about to be created
	gainedDependent // a stranger's object comes to be owned by what is to be pruned
	mishaps
)

// RunFaults runs seeded schedules of faults, kills and races. Whatever happens, every write
// was in the agreed plan, nothing foreign or declared is deleted, a second writer's work
// stands, every resource has one outcome, a failed read is never a create or a clean plan,
// no secret is shown, and the next apply converges.
func RunFaults(t *testing.T, open func(t *testing.T) Target) {
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			s := &schedule{
				trial:  &trial{T: t, Target: open(t), dir: t.TempDir(), owner: plan.Owner{Stack: fmt.Sprint("faults-", seed), Env: "prod"}},
				random: rand.New(rand.NewPCG(uint64(seed), 0)),
				mishap: mishap(seed) % mishaps,
			}
			s.run()
		})
	}
}

// A schedule is one life of a project: a calm deployment, a plan and an apply in storms, and a calm apply.
type schedule struct {
	*trial
	random *rand.Rand
	mishap mishap
	// length is how many requests a calm apply takes, so that events can fall anywhere in one.
	length int

	happened bool   // the mishap's moment came
	giveBack func() // see [Target.Disown]
}

var stormDeclares = []Thing{editedAlpha, gamma, delta, rotatedLogin}

func (s *schedule) forecast() *storm {
	next := &storm{
		target:   s.Target,
		seed:     s.random.Uint64(),
		rate:     []float64{0.003, 0.03, 0.1, 0.3}[s.random.IntN(4)],
		pageRate: []float64{0, 0.1, 0.6}[s.random.IntN(3)],
	}
	if s.random.IntN(5) == 0 {
		next.expiry = 1 + s.random.IntN(s.length)
	}
	if s.random.IntN(5) == 0 {
		next.stallAt = 1 + s.random.IntN(s.length)
	}
	return next
}

func (s *schedule) run() {
	calm := &storm{target: s.Target}
	s.weather(calm, func() { s.deploy(alpha, beta, gamma, login) })
	s.length = calm.requests
	s.Plant("stranger", "beta")

	s.Edit("gamma", "drifted")
	s.weather(s.forecast(), s.planMissesNothing)
	s.Edit("gamma", gamma.Text)
	s.cantor(0, "apply", "--yes") // which takes the field back

	s.declare(stormDeclares...)
	agreed := s.agree()
	s.Traffic()
	rough := s.forecast()
	s.applyIn(rough)
	for _, subject := range rough.subjects {
		if !slices.ContainsFunc(agreed, func(id string) bool { return strings.HasSuffix(id, subject) }) {
			s.Fatalf("%s was written, and the agreed plan changes only %q", subject, agreed)
		}
	}
	_, deleted := s.Traffic()
	keepsBeta := s.checkAftermath(deleted)

	s.cantor(anyStatus, "apply", "--yes", "--prune", "--force-conflicts")
	if s.status != 0 && s.mishap != gainedDependent {
		s.Fatalf("a calm apply exits %d", s.status)
	}
	s.cantor(anyStatus, "plan")
	for _, thing := range stormDeclares[:3] {
		s.wantLive(thing.Name, thing.Text)
		s.want(s.entry(s.last, thing.Name), "action", "noop")
	}
	_, later := s.Traffic()
	deleted = append(deleted, later...)
	_, strangerLives := s.Read("stranger")
	_, betaLives := s.Read("beta")
	deletedOthers := slices.ContainsFunc(deleted, func(name string) bool { return name != "beta" })
	if !strangerLives || betaLives != keepsBeta || deletedOthers {
		s.Fatalf("deleted %q; the stranger lives: %v; beta lives: %v, and was to: %v", deleted, strangerLives, betaLives, keepsBeta)
	}
}

// planMissesNothing plans where every thing exists and one has drifted.
func (s *schedule) planMissesNothing() {
	p := s.cantor(anyStatus, "plan", "--detailed-exitcode")
	if s.status != 2 && s.status != 3 {
		s.Fatalf("a plan with drift exits %d", s.status)
	}
	for _, e := range p.Get("entries").Items() {
		action := e.Get("action").Str()
		missesDrift := e.Get("name").Str() == "gamma" && action != "update" && !e.Get("unobservedReason").Defined()
		if action == "create" || action == "delete" || missesDrift {
			s.Fatalf("a failed read became %s", e.JSON())
		}
	}
}

// agree saves a plan, and returns the IDs of what it writes.
func (s *schedule) agree() (ids []string) {
	for _, e := range s.cantor(0, "plan", "--out", "agreed.plan").Get("entries").Items() {
		isAlwaysWritten := len(e.Get("notes").Items()) > 0
		if action := e.Get("action").Str(); action != "adopt" && (action != "noop" || isAlwaysWritten) {
			ids = append(ids, e.Get("id").Str())
		}
	}
	return ids
}

// arrange has the mishap happen in a storm. signal sends one to the apply.
func (s *schedule) arrange(rough *storm, signal func(os.Signal)) {
	_, isPiecemeal := s.Target.(Piecemeal)
	owning, hasOwners := s.Target.(Owning)
	anyRequest := 1 + s.random.IntN(s.length)
	var event func()
	switch {
	case s.mishap == killed:
		rough.eventAt = anyRequest
		event = func() { signal(os.Kill) }
	case s.mishap == interrupted:
		rough.eventAt = anyRequest
		event = func() { signal(os.Interrupt) }
	case s.mishap == disowned:
		event = func() { s.giveBack = s.Disown("beta") }
	case s.mishap == movedAfterPlan:
		s.Edit("gamma", "hotfix")
		s.happened = true
		return
	case s.mishap == overtaken && isPiecemeal:
		rough.eventOn = "alpha"
		event = func() { s.Edit("alpha", "hotfix") }
	case s.mishap == preempted && isPiecemeal:
		rough.eventOn = "delta"
		event = func() { s.Plant("delta", "gamma") }
	case s.mishap == gainedDependent && hasOwners:
		rough.eventOn = "alpha"
		event = func() { owning.Attach("stranger", "beta") }
	case s.mishap >= hotfixed:
		// A target that cannot meet the mishap meets this one.
		s.mishap = hotfixed
		rough.eventAt = anyRequest
		event = func() { s.Edit("gamma", "hotfix") }
	default:
		return
	}
	rough.event = func() {
		s.happened = true
		event()
	}
}

func (s *schedule) applyIn(rough *storm) {
	runs := make([]*run, 1)
	if s.mishap == twoApplies {
		runs = make([]*run, 2)
	}
	var started sync.WaitGroup
	s.arrange(rough, func(signal os.Signal) {
		started.Wait()
		_ = runs[0].Process.Signal(signal) // it may have ended
	})
	// A lock whose release meets a fault stays until it expires, which no schedule needs to wait for.
	args := []string{"apply", "--yes", "--prune", "--force-conflicts", "--lock-timeout", "3s"}
	// Without a saved plan, an apply may rightly find the second writer's change in its own.
	if s.mishap == hotfixed || s.mishap == movedAfterPlan || s.random.IntN(4) == 0 {
		args = append(args, "--plan", "agreed.plan")
	}
	s.weather(rough, func() {
		started.Go(func() {
			for i := range runs {
				runs[i] = s.prepare(args...)
				runs[i].err = runs[i].Start()
			}
		})
		started.Wait()
		for _, r := range runs {
			result := s.finish(r, anyStatus)
			if s.mishap == killed && !r.ProcessState.Exited() {
				continue
			}
			for _, thing := range stormDeclares {
				s.wantOutcome(result, thing.Name, "")
			}
			if s.status == 0 {
				s.wantLive("alpha", "edited")
				s.wantLive("delta", delta.Text)
			}
		}
	})
	if locking, ok := s.Target.(Locking); ok {
		locking.ExpireLocks()
	}
}

// checkAftermath requires that the second writer's work stands, and reports whether beta must now stay for good.
func (s *schedule) checkAftermath(deleted []string) (keepsBeta bool) {
	switch {
	case !s.happened:
	case s.mishap == hotfixed:
		s.wantLive("gamma", "hotfix")
	case s.mishap == movedAfterPlan:
		s.wantLive("gamma", "hotfix")
		s.wantLive("alpha", alpha.Text)
	case s.mishap == overtaken:
		s.wantLive("alpha", "hotfix")
	case s.mishap == preempted:
		if text, _ := s.Read("delta"); text == delta.Text {
			s.Fatal("the create has overwritten what appeared after the plan")
		}
	case s.giveBack != nil:
		if len(deleted) > 0 {
			s.Fatalf("deleted %q from another's stack", deleted)
		}
		s.cantor(1, "apply", "--yes", "--prune", "--force-conflicts")
		s.wantNoWrites()
		s.giveBack()
	case s.mishap == disowned, s.mishap == gainedDependent:
		return true
	}
	return false
}
