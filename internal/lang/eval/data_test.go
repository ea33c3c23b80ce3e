package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// withOrigins writes out the nodes of v, with the places of their keys and values. It stops when out is full: v may contain itself.
func withOrigins(out *strings.Builder, v value.Value) string {
	if out.Len() < 1<<16 {
		fmt.Fprintf(out, "%s@%d-%d(", v.Text(), v.Span().Start, v.Span().End)
		for _, item := range v.Items() {
			withOrigins(out, item)
		}
		for _, f := range v.Fields() {
			fmt.Fprintf(out, "%s@%d-%d:", f.Key, f.Span().Start, f.Span().End)
			withOrigins(out, f.Value)
		}
		out.WriteString(")")
	}
	return out.String()
}

// Data that the parser turns into values equals the same data evaluated from a tree.
func FuzzData(f *testing.F) {
	programs := []string{
		`export const a = { s: "x\n", 'k.k': 1.5, t: true, f: false, n: null, l: [1, [], {}, [{ get: 0 }],], /* c */ }`,
		`export const a = { k: 1, other: 2, k: 3 }`,
		`const n = 1; export const a = { before: { k: 1 }, n, after: [{ k: -1 }, { k: 2 }], sum: [1 + 2], hole: [1, , 2], 7: 0 }`,
		`export const a = [1, 2].concat([3]), b = { k: "v" as string }.k, c = [{ k: 1 }] satisfies object`,
		`let x; export const a = ([x, {}, []] = [1, { k: 2 }, [3]]), b = ({} = { k: 1 })`,
		`const grow = (l) => (l.push(0), l.length); const f = () => [1], g = (l = [1]) => l; export const a = [grow(f()), grow(f()), grow(g()), grow(g())]`,
		`export function f({ l } = { l: [1] }) { return l } f().push(2); export const a = f()`,
		`export class C { l = [1] } new C().l.push(2); export const a = new C().l`,
		`export const a = []; for (let i = 0; i < 2; i++) { const l = [1]; l.push(i); a.push(l) }`,
		`export const a = [1], b = [2]; a.push(3); const o = { p: { k: 1 }, q: { k: 2 } }; o.p.more = 3; export default o`,
		"export const a = " + strings.Repeat("[", 150) + "1" + strings.Repeat("]", 150),
		`export const a = { k: 1 other: 2 }`,
		`export const a = [1, "open]`,
	}
	for _, expression := range corpus(f) {
		programs = append(programs, "export default ["+expression+"]")
	}
	for _, program := range programs {
		f.Add(program)
	}
	f.Fuzz(func(t *testing.T, program string) {
		want, wantErr := runWith(syntax.Parse, fuzzSteps, program)
		got, err := runWith(syntax.ParseToRun, fuzzSteps, program)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%s\ngives the error %v, want %v", program, err, wantErr)
		}
		if got, want := withOrigins(new(strings.Builder), got), withOrigins(new(strings.Builder), want); got != want {
			t.Errorf("%s\n got %s\nwant %s", program, got, want)
		}
	})
}
