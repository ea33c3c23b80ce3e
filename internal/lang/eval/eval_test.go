package eval_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// run evaluates a module and returns its exports.
func run(text string) (value.Value, error) { return runWith(syntax.ParseToRun, eval.MaxSteps, text) }

// fuzzSteps ends an endless loop before the fuzzer takes it for a hang.
const fuzzSteps = 200_000

func runWith(parse func(*source.File) (*syntax.Module, error), steps int, text string) (value.Value, error) {
	in := eval.New(eval.Host{
		Import: func(string, source.Span) (*eval.Module, error) { return eval.Record("core", eval.CoreExports()), nil },
		Getenv: func(string) (string, bool, error) { return "", false, errors.New("not allowed") },
		Env:    func() string { return "" },
	})
	in.LimitSteps(steps)
	in.LimitMatching(time.Second / 2)
	exports, err := in.Exports(eval.Script("a.ts", func() (*syntax.Module, error) {
		return parse(&source.File{Name: "a.ts", Text: text})
	}))
	return value.Record(exports...), err
}

var typeScript = []struct{ text, want string }{
	{`enum E { A, B = 5, C, D = "d", F = B * 2 } export default [E.A, E.C, E[5], E.D, E.F]`, `[0,6,"B","d",10]`},
	{`class P { constructor(public x: number, private y = 2) {} sum(): number { return this.x + this.y } } export default new P(1).sum()`, `3`},
	{`import { Builder } from "c"; class B extends Builder { n = 1; add(): this { this.n++; return this } } export default new B().add().n`, `2`},
	{`import { type T, Unused } from "c"; interface I {} const f = <T,>(x: T) => x!; export default f<number>(1) satisfies number`, `1`},
	{`async function never() { await 1 } export default 1`, `1`},
}

func TestTypeScript(t *testing.T) {
	for _, c := range typeScript {
		exports, err := run(c.text)
		if got := exports.Get("default").JSON(); err != nil || got != c.want {
			t.Errorf("%s\ngives %s, %v; want %s", c.text, got, err, c.want)
		}
	}
}

var mistakes = []struct{ text, want string }{
	{"const size = 1;\nsise + 1", "a.ts:2:1: error: sise is not defined"},
	{"const size = 1;\nsise + 1", `did you mean "size"?`},
	{"const o = {};\no.a.b", `a.ts:2:5: error: cannot read "b": o.a is undefined`},
	{"'a'.toUppercase()", `did you mean "toUpperCase"?`},
	{"const a = 1; a = 2", "a is a constant"},
	{"let a; let a", "a is already declared"},
	{"function f() { throw new Error('no tier') }\nf()", "a.ts:1:16: error: no tier"},
	{"function f() { throw new Error('no tier') }\nf()", "a.ts:2:1: note: called from here"},
	{"Math.random()", "Math.random is not available"},
	{"new Date()", "the current time is not available"},
	{"try { Date.now() } catch {}", "the current time is not available"},
	{"fetch('x')", "a build is pure"},
	{"require('fs')", "use import and export"},
	{"await 1", "await is not supported"},
	{"function* g() {}\ng()", "a generator is not supported"},
	{"try { /(a+)+$/.test('a'.repeat(50) + '!') } catch {}", "regular expressions passed the limit"},
	{"try { /[a--b]/v } catch {}", "set notation of the v flag is not supported"},
	{"try { (1).toLocaleString?.() } catch {}", "the member toLocaleString of a number is not supported"},
	{"try { Object.defineProperty({}, 'a', {}) } catch {}", "Object.defineProperty is not supported"},
	{"try { process.platform } catch {}", "process.platform is not supported"},
	{"typeof Intl", "Intl is not available"},
	{"try { new Uint8Array(1) } catch {}", "Uint8Array is not available"},
	{"try { new String('a') } catch {}", "leave out new"},
	{"try { 'a'.localeCompare('b', 'sv') } catch {}", `the locale "sv" is not supported`},
	{"try { 'a'.localeCompare('b', undefined, { caseFirst: 'upper' }) } catch {}", "the option caseFirst"},
	{"try { '😀'.slice(0, 1) } catch {}", "half of a surrogate pair"},
	{"try { new Date('Jan 5 2030') } catch {}", "write dates as ISO 8601"},
	{"try { Buffer.from('a', 'utf16le') } catch {}", `the encoding "utf16le" is not supported`},
	{"try { ({ __proto__: { a: 1 } }) } catch {}", "changing what an object inherits"},
	{"try { class A extends Map {} } catch {}", "a class that extends a function is not supported"},
	{"const x = 1; { x; const x = 2 }", "x is used before its declaration"},
	{"try { process.env.HOME } catch {}", "not allowed"},
	{"({...process.env})", "cannot be listed"},
	{`import { Composite } from "c"; Composite(() => ({ a: undefined }), "C")({})`, `member "a" of composite C is undefined`},
	{`import { heldElsewhere } from "c"; heldElsewhere({ by: "hpa" })`, `needs "reason"`},
	{`import { withDefault } from "c"; withDefault()`, `did you mean "withDefaults"?`},
	{"import { createResource } from 'c'; const r = new (createResource('A::B', 'x', { Arn: 'Arn' }))({}); `${r.Arn}`", "cannot be made into a string"},
	{"import { createResource } from 'c'; const r = new (createResource('A::B', 'x', { Arn: 'Arn' }))({}); `${r.arn}`", `B has no attribute "arn"`},
	{"const f = () => f(); try { f() } catch {}", "calls nest deeper than the limit"},
	{"let s = 'x'; for (;;) s += s", "string is longer than the limit"},
	{"let a = [1]; for (;;) a = [...a, ...a]", "collection is larger than the limit"},
	{"'x'.repeat(2 ** 30)", "string is longer than the limit"},
	{"Array(2 ** 30)", "collection is larger than the limit"},
	{"const a = []; a.push(a); `${a}`", "deeper than the limit"},
	{"const a = {}; a.a = a; JSON.stringify(a)", "contains itself"},
	{"let a = [1]; for (let i = 0; i < 60; i++) a = [a, a]; JSON.stringify(a)", "than the limit"},
}

func TestMistakesAreExplained(t *testing.T) {
	for _, c := range mistakes {
		_, err := run(c.text)
		if d, ok := errors.AsType[*source.Diagnostic](err); !ok || d.Span.IsZero() || !strings.Contains(d.Format(), c.want) {
			t.Errorf("%s\ngives %v; want a positioned error with %q", c.text, err, c.want)
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, c := range typeScript {
		f.Add(c.text)
	}
	for _, program := range corpus(f) {
		f.Add(program)
	}
	f.Add(`import { Composite, withDefaults, mergeDefaults, createResource } from "c"; const R = createResource("A::B", "x", {});
const C = Composite(({ a = [1], ...p }) => ({ r: new R(mergeDefaults({ a, n: p.n ?? 1 }, p.d?.r)) }), "C"); export const x = withDefaults(C, { n: 2 })()`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := runWith(syntax.ParseToRun, fuzzSteps, text); err != nil && strings.Contains(err.Error(), "internal error in cantor") {
			t.Fatal(err)
		}
	})
}
