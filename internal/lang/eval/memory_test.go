package eval_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

func evaluate(in *eval.Interp, text string) error {
	_, err := in.Exports(eval.Script("a.ts", func() (*syntax.Module, error) {
		return syntax.ParseToRun(&source.File{Name: "a.ts", Text: text})
	}))
	return err
}

func TestMemoryIsWhatTheBuildHolds(t *testing.T) {
	const big = `const big = (i) => "x".repeat(1e6) + i;`
	for name, c := range map[string]struct {
		text    string
		refused bool
	}{
		"in a variable":     {`const all = []; for (let i = 0; i < 200; i++) all.push(big(i))`, true},
		"in closures":       {`let f; for (let i = 0; i < 200; i++) { const s = big(i), g = f; f = () => [s, g] }`, true},
		"in a Map":          {`const m = new Map(); for (let i = 0; i < 200; i++) m.set(i, big(i))`, true},
		"in a builtin":      {`Array.from({ length: 200 }, (_, i) => big(i))`, true},
		"in pending values": {`const f = (n) => n && [big(n), f(n - 1)].length; f(200)`, true},
		"garbage":           {`let s; for (let i = 0; i < 200; i++) s = big(i)`, false},
		"garbage of reduce": {`Array(200).fill(0).reduce((_, x, i) => big(i), "")`, false},
		"one shared value":  {`const s = big(0), all = []; for (let i = 0; i < 200; i++) { all.push(s); big(i) }`, false},
	} {
		in := eval.New(eval.Host{})
		in.LimitMemory(16 << 20)
		err := evaluate(in, big+c.text)
		if refused := err != nil && strings.Contains(err.Error(), "of memory"); refused != c.refused {
			t.Errorf("%s: got %v, want refused = %v", name, err, c.refused)
		}
	}
}

func TestCancellationCannotBeCaught(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := eval.New(eval.Host{Interrupted: ctx.Err, Getenv: func(string) (string, bool, error) {
		cancel()
		return "", false, nil
	}})
	err := evaluate(in, `process.env.STOP; for (;;) try { for (;;); } catch {}`)
	if !errors.Is(err, context.Canceled) || !in.Exhausted() {
		t.Errorf("got %v, want a cancelled build", err)
	}
}
