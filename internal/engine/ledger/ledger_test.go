package ledger_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// clones returns a bare remote, and checkouts of it with their ledgers.
func clones(t *testing.T, n int) (remote string, dirs []string, ledgers []*ledger.Ledger) {
	root := t.TempDir()
	git(t, root, "init", "--bare", "remote")
	for i := range n {
		dirs = append(dirs, filepath.Join(root, fmt.Sprint(i)))
		git(t, root, "clone", "remote", dirs[i])
		l, err := ledger.Open(dirs[i])
		if err != nil {
			t.Fatal(err)
		}
		ledgers = append(ledgers, l)
	}
	return filepath.Join(root, "remote"), dirs, ledgers
}

func add(t *testing.T, l *ledger.Ledger, line string) {
	err := l.Update(t.Context(), "prod/releases.jsonl", "Release record", func(old []byte) ([]byte, error) {
		return ledger.AppendLine(old, []byte(line)), nil
	})
	if err != nil {
		t.Error(err)
	}
}

func requireLines(t *testing.T, repository string, want ...string) {
	t.Helper()
	got := strings.Fields(git(t, repository, "show", ledger.Branch+":prod/releases.jsonl"))
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the branch holds %v, want %v", got, want)
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	for _, shared := range []bool{true, false} {
		target, dirs, ledgers := clones(t, 2)
		if !shared {
			git(t, dirs[0], "remote", "remove", "origin")
			target, ledgers[1] = dirs[0], ledgers[0]
		}
		var wg sync.WaitGroup
		for i, line := range []string{"a", "b", "c", "d"} {
			wg.Go(func() { add(t, ledgers[i%2], line) })
		}
		wg.Wait()
		requireLines(t, target, "a", "b", "c", "d")
	}
}

func TestWorkDoneOfflineIsMerged(t *testing.T) {
	remote, dirs, ledgers := clones(t, 2)
	accept := func(l *ledger.Ledger, key string) {
		field := plan.Field{Path: value.Keys(key), Kind: plan.Unclaimed, Live: value.Number(1)}
		if _, err := l.Accept(t.Context(), &plan.Plan{Env: "prod", Entries: []*plan.Entry{{Name: "e", Lexicon: "k8s", Fields: []plan.Field{field}}}}, "", time.Now()); err != nil {
			t.Fatal(err)
		}
	}
	warnings := 0
	ledgers[0].Warn = func(string, ...any) { warnings++ }
	git(t, dirs[0], "remote", "set-url", "origin", remote+"-gone")
	add(t, ledgers[0], "a")
	accept(ledgers[0], "x")
	add(t, ledgers[1], "b")
	accept(ledgers[1], "y")
	git(t, dirs[0], "remote", "set-url", "origin", remote)
	add(t, ledgers[0], "c")

	requireLines(t, remote, "a", "b", "c")
	if baseline, err := ledger.Baseline(t.Context(), dirs[0], plan.Owner{Env: "prod"}, "", nil); err != nil || len(baseline["e"]) != 2 || warnings != 2 {
		t.Errorf("baseline %v, error %v, %d warnings; want both paths and a warning for each offline write", baseline, err, warnings)
	}
}
