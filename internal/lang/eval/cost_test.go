package eval

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

// The limit on steps bounds time only while no step does much more work than another.
// What a step allocates stands for its work, because it is much the same in every run.
func TestNoStepIsCostly(t *testing.T) {
	const steps, mostBytes = 20_000, 128
	corpus, err := os.ReadFile("testdata/programs.js")
	if err != nil {
		t.Fatal(err)
	}
	bodies := []string{
		``, `/\d/.exec("a1")`, `[..."a1".matchAll(/(?<d>\d)/g)]`, `(1.25).toFixed(2)`, `(1e-300).toPrecision(5)`, `(1e300).toExponential(5)`, `(1e300).toString(2)`,
		`new Date("2020-01-01").toISOString()`, `null.x`, `"a".nope()`, `nope`, `class A { x = 1 }`, `new Error("x")`, `enum E { A }`, `(() => {})`, `({})`, `new Map()`,
	}
	for _, expression := range strings.Split(strings.TrimSpace(string(corpus)), "\n")[1:] {
		bodies = append(bodies, "["+expression+"]")
	}
	for _, body := range bodies {
		tree, err := syntax.Parse(&source.File{Name: "a.ts", Text: "for (;;) try { " + body + " } catch {}"})
		if err != nil {
			t.Fatal(err)
		}
		in := New(Host{})
		in.LimitSteps(steps)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = in.Exports(Script("a.ts", func() (*syntax.Module, error) { return tree, nil }))
		runtime.ReadMemStats(&after)
		if !in.Exhausted() {
			t.Errorf("%s ends with %v", body, err)
		} else if cost := int(after.TotalAlloc-before.TotalAlloc) / in.steps; cost > mostBytes {
			t.Errorf("%s allocates %d bytes a step, want at most %d", body, cost, mostBytes)
		}
	}
}
