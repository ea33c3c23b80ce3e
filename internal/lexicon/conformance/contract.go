package conformance

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/creack/pty"
)

// These cases put a second writer between a plan and its apply.

// An answer is what happens at one prompt: something meanwhile, and then a reply.
type answer struct {
	meanwhile func()
	reply     string
}

// converse runs a command on a terminal, and requires exactly one prompt for each answer.
func (t *trial) converse(status int, answers []answer, args ...string) {
	t.Helper()
	ours, theirs, err := pty.Open()
	t.must(err)
	defer ours.Close()
	defer theirs.Close()
	r := t.prepare(args...)
	r.Stdin = theirs
	r.Stderr = nil
	stderr, err := r.StderrPipe()
	t.must(err)
	t.must(r.Start())
	reader := bufio.NewReader(io.TeeReader(stderr, &r.stderr))
	prompts := 0
	for {
		text, err := reader.ReadString(']')
		if err != nil {
			break
		}
		if !strings.HasSuffix(text, "[y/N]") {
			continue
		}
		next := answer{reply: "n"}
		if prompts < len(answers) {
			next = answers[prompts]
		}
		prompts++
		if next.meanwhile != nil {
			next.meanwhile()
		}
		_, err = ours.WriteString(next.reply + "\n")
		t.must(err)
	}
	t.finish(r, status)
	if prompts != len(answers) {
		t.Fatalf("it asked %d times, want %d", prompts, len(answers))
	}
}

func asksAgainWhenThePlanMoves(t *trial) {
	t.deploy(alpha, beta)
	t.declare(editedAlpha, beta)
	drift := func() { t.Edit("beta", "hotfix") }
	t.converse(1, []answer{{drift, "y"}, {nil, "n"}}, "apply", "--force-conflicts")
	t.wantLive("alpha", "one")
	t.wantLive("beta", "hotfix")

	// What the apply would not touch is no reason to ask again.
	t.declare(editedAlpha, Thing{Name: "beta", Text: "hotfix"})
	t.converse(0, []answer{{func() { t.Plant("stranger", "beta") }, "y"}}, "apply")
	t.wantLive("alpha", "edited")
}

func carriesOutASavedPlan(t *trial) {
	t.deploy(alpha, beta, login)
	t.declare(editedAlpha, beta, rotatedLogin)
	t.cantor(0, "plan", "--out", "saved.plan")
	text, err := os.ReadFile(filepath.Join(t.dir, "saved.plan"))
	t.must(err)
	t.wantNoSecret(string(text))
	refuses := func(because string) {
		t.Helper()
		t.Traffic()
		r := t.prepare("apply", "--plan", "saved.plan", "--force-conflicts")
		r.err = r.Start()
		t.wantOutcome(t.finish(r, 1), "alpha", "")
		t.wantText(r.stderr.String(), because)
		t.wantNoWrites()
	}

	t.Edit("beta", "hotfix")
	refuses("beta")
	t.Edit("beta", beta.Text)
	t.declare(Thing{Name: "alpha", Text: "unreviewed"}, beta, rotatedLogin)
	refuses("alpha")
	t.declare(editedAlpha, beta, Thing{Name: "login", Text: "another-Secret-3", Secret: true})
	refuses("secret")

	t.declare(editedAlpha, beta, rotatedLogin)
	t.cantor(0, "apply", "--plan", "saved.plan", "--force-conflicts")
	t.wantLive("alpha", "edited")
	refuses("alpha")
}

func neverCreatesOverAStranger(t *trial) {
	if _, ok := t.Target.(Piecemeal); !ok {
		t.Skip("the target itself refuses to create what exists")
	}
	t.deploy(alpha)
	t.declare(alpha, delta)
	t.weather(&storm{target: t.Target, eventOn: "delta", event: func() { t.Plant("delta", "alpha") }}, func() {
		t.wantOutcome(t.cantor(1, "apply", "--yes", "--force-conflicts"), "delta", "failed")
	})
	if text, _ := t.Read("delta"); text == delta.Text {
		t.Fatal("the create has overwritten what appeared after the plan")
	}
}

func writesAllOrNothing(t *trial) {
	t.deploy(alpha, Thing{Name: "vault", StoresData: true})
	t.declare(editedAlpha)
	result := t.cantor(1, "apply", "--yes", "--prune", "--all-or-nothing")
	t.want(t.wantOutcome(result, "alpha", "notAttempted"), "reason", "dependency-failed")
	t.want(t.wantOutcome(result, "vault", "notAttempted"), "reason", "not-prunable")
	t.wantNoWrites()
	t.cantor(1, "apply", "--yes", "--prune", "--all-or-nothing", "--allow-data-loss=nothing")
	t.cantor(0, "apply", "--yes", "--prune", "--all-or-nothing", "--allow-data-loss="+t.entry(t.cantor(0, "plan"), "vault").Get("name").Str())
	t.wantDeleted("vault")
}

// hidesGuessedSecrets puts a password where no schema expects one: first in source, and then only live.
func hidesGuessedSecrets(t *trial) {
	t.git("init", "-q")
	t.declare(Thing{Name: "alpha", Text: "postgres://app:" + planted + "@db/app"})
	t.search(anyStatus, "plan", "plan --json", "explain")
	t.cantor(0, "apply", "--yes")
	t.declare(alpha)
	t.search(anyStatus, "plan", "plan --report html")
	t.cantor(0, "apply", "--yes")

	t.Edit("alpha", "postgres://app:"+rotated+"@db/app")
	t.search(anyStatus, "plan --report markdown", "reconcile --write --json", "lifecycle snapshot", "lifecycle diff --live --update-baseline")
	t.wantNoSecret(t.git("log", "-p", "chant/lifecycle"))
	for name := range t.files {
		text, err := os.ReadFile(filepath.Join(t.dir, name))
		t.must(err)
		t.wantNoSecret(string(text))
	}
}
