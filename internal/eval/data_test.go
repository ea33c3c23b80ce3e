package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/syntax"
	"github.com/cantor-iac/cantor/internal/value"
)

// withOrigins writes out every node of v, with the places of its key and its value.
func withOrigins(v value.Value) string {
	text := fmt.Sprintf("%s@%d-%d(", v.Text(), v.Span().Start, v.Span().End)
	for _, item := range v.Items() {
		text += withOrigins(item)
	}
	for _, f := range v.Fields() {
		text += fmt.Sprintf("%s@%d-%d:%s", f.Key, f.Span().Start, f.Span().End, withOrigins(f.Value))
	}
	return text + ")"
}

func TestDataReadByTheParserEqualsDataEvaluated(t *testing.T) {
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
	for _, expression := range corpus(t) {
		programs = append(programs, "export default ["+expression+"]")
	}
	for _, program := range programs {
		want, wantErr := runWith(syntax.Parse, program)
		got, err := runWith(syntax.ParseToRun, program)
		if withOrigins(got) != withOrigins(want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("%s\n got %s, %v\nwant %s, %v", program, withOrigins(got), err, withOrigins(want), wantErr)
		}
	}
}
