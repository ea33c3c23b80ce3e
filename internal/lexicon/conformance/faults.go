package conformance

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cantor-iac/cantor/internal/plan"
)

var (
	schedules = flag.Int("schedules", 10, "the number of fault schedules to run")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first fault schedule")
)

// Texts that nothing but build may show.
const (
	planted = "pl4nted-Secret-one"
	rotated = "pl4nted-Secret-two"
)

var (
	gamma = Thing{Name: "gamma", Text: "three"}
	login = Thing{Name: "login", Text: planted, Secret: true}
)

// A Disowner is a target on which one thing can pass to another owner.
type Disowner interface {
	// Disown marks a thing as another stack's.
	Disown(name string)
}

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
	weather := func(length int) *storm {
		s := &storm{target: t.Target, seed: random.Uint64(), rate: []float64{0.03, 0.1, 0.3}[random.IntN(3)]}
		if random.IntN(5) == 0 {
			s.expiry = 1 + random.IntN(length)
		}
		return s
	}
	// A first run counts the requests, so that events can fall anywhere in a later one.
	calm := &storm{target: t.Target}
	calm.during(func() { t.deploy(alpha, beta, gamma, login) })
	t.Plant("stranger", "beta")

	t.Edit("gamma", "drifted")
	weather(calm.requests).during(t.planMissesNothing)
	t.Edit("gamma", gamma.Text)

	t.Traffic()
	declared := []Thing{{Name: "alpha", Text: "edited"}, gamma, {Name: "delta", Text: "four"}, {Name: "login", Text: rotated, Secret: true}}
	t.declare(declared...)
	s := weather(calm.requests)
	disowned := t.applyIn(s, seed%5, 1+random.IntN(calm.requests), declared)
	_, deleted := t.Traffic()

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

// applyIn applies in a storm, together with one kind of mishap at a request. It reports whether beta was disowned.
func (t *trial) applyIn(s *storm, mishap uint64, request int, declared []Thing) (disowned bool) {
	args := []string{"apply", "--yes", "--prune", "--force-conflicts"}
	runs := []*run{t.prepare(args...)}
	var started sync.WaitGroup
	signal := func(signal os.Signal) {
		s.eventAt, s.event = request, func() {
			started.Wait()
			_ = runs[0].Process.Signal(signal) // it may have ended
		}
	}
	switch disowner, can := t.Target.(Disowner); {
	case mishap == 1:
		signal(os.Kill)
	case mishap == 2:
		signal(os.Interrupt)
	case mishap == 3:
		runs = append(runs, t.prepare(args...))
	case mishap == 4 && can:
		s.event = func() { disowner.Disown("beta"); disowned = true }
	}
	s.during(func() {
		started.Go(func() {
			for _, r := range runs {
				r.err = r.Start()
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
	return disowned
}

// wantNoSecret searches text for the planted secrets, in plain and at each alignment of base64.
func (t *trial) wantNoSecret(text string) {
	t.Helper()
	for _, secret := range []string{planted, rotated} {
		forms := []string{secret}
		for skip := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secret[skip:skip+15])))
		}
		if i := slices.IndexFunc(forms, func(form string) bool { return strings.Contains(text, form) }); i >= 0 {
			t.Fatalf("the output shows the secret %s", forms[i])
		}
	}
}

// keepsSecrets changes a secret in source, and reads every report and record.
func keepsSecrets(t *trial) {
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", t.dir}, args...)...).Output()
		t.must(err)
		return string(out)
	}
	git("init", "-q")
	t.deploy(alpha, login)
	t.Edit("alpha", "drifted")
	t.declare(alpha, Thing{Name: "login", Text: rotated, Secret: true})
	for _, command := range []string{
		"plan", "plan --json", "plan --report markdown", "plan --report html", "explain", "explain --json", "reconcile", "reconcile --json",
		"graph --detail 3", "graph --format html", "list", "lint", "lint --format sarif", "lifecycle snapshot", "lifecycle diff --live --update-baseline",
		"apply", "apply --dry-run", "apply --yes --force-conflicts", "lifecycle snapshot", "lifecycle show --json",
	} {
		r := t.command(strings.Fields(command)...)
		r.err = r.Start()
		if t.await(r); r.stdout.Len() == 0 && command != "apply" {
			t.Fatalf("%s printed nothing to search", command)
		}
	}
	t.wantNoSecret(git("log", "-p", "chant/lifecycle"))
}
