package cli_test

import (
	"context"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Each stated limit ends in a positioned error, with the address space capped at 2 GiB.
func TestLimitsEndInAnError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the cap on memory needs Linux")
	}
	const emit = `; export const c = new ConfigMap({ data: a });`
	for name, c := range map[string]struct{ text, want string }{
		"endless loop":      {`while (true) {}`, "steps"},
		"endless catching":  {`for (;;) try { null.x } catch {}`, "steps"},
		"endless recursion": {`const f = (n) => [1].map(() => f(n + 1)); f(0)`, "calls nest deeper"},
		"doubling string":   {`let s = "x"; for (;;) s += s`, "string is longer"},
		"doubling list":     {`let a = [1]; for (;;) a = a.concat(a)`, "collection is larger"},
		"hoarded strings":   {`const all = []; for (let i = 0; ; i++) all.push("x".repeat(1e7) + i)`, "memory"},
		"hoarded objects":   {`let a = {}; for (;;) a = { a, b: {}, c: [] }`, "memory|steps"},
		"doubling tree":     {`let a = {}; for (let i = 0; i < 90; i++) a = { l: a, r: a }` + emit, "output passes the limit"},
		"many large":        {`const data = { a: "x".repeat(1e7) }; export const c = Array.from({ length: 99 }, () => new ConfigMap({ data }))`, "output passes the limit"},
		"many entities":     {`export const c = Array(3e5).fill(new ConfigMap({}))`, "entities"},
		"cycle":             {`const a = {}; a.a = a` + emit, "contains itself"},
		"deep value":        {`let a = {}; for (let i = 0; i < 1e5; i++) a = { a }` + emit, "nests deeper"},
		"deep source":       {"const a = " + strings.Repeat("[(", 200_000), "nest"},
		"long chain":        {"const a = 1" + strings.Repeat("+1", 500_000), "nest"},
		"large file":        {strings.Repeat(" ", 33<<20), "larger than the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, "sh", "-c", "ulimit -v 2097152; exec cantor build --no-validate")
			cmd.Dir = writeFiles(t, map[string]string{"a.ts": `import { ConfigMap } from "@intentius/chant-lexicon-k8s";` + "\n" + c.text})
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 1 || !regexp.MustCompile(`a\.ts:.*(`+c.want+`)`).Match(out) {
				t.Errorf("exit status %d, want 1 and an error about %q:\n%.1500s", cmd.ProcessState.ExitCode(), c.want, out)
			}
		})
	}
}
