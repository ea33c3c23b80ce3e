package eval_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func corpus(t testing.TB) []string {
	text, err := os.ReadFile("testdata/programs.js")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
}

// observe shows what JSON would hide: undefined, NaN, and which kind of error was thrown.
func observe(expression string) string {
	return `(() => { try { return JSON.stringify([` + expression + `], (k, v) => v === undefined || v !== v || v === 1/0 || v === -1/0 ? "(" + v + ")" : v) } catch (e) { return e.name } })()`
}

func agreeWithNode(t *testing.T, expressions []string) {
	var script strings.Builder
	script.WriteString("console.log(JSON.stringify([\n")
	for _, e := range expressions {
		script.WriteString(observe(e) + ",\n")
	}
	var stderr bytes.Buffer
	node := exec.Command(testenv.Program(t, "node"))
	node.Stdin, node.Stderr = strings.NewReader(script.String()+"]))"), &stderr
	out, err := node.Output()
	var want []string
	if err != nil || json.Unmarshal(out, &want) != nil || len(want) != len(expressions) {
		t.Fatalf("node: %v\n%.2000s", err, &stderr)
	}
	for i, e := range expressions {
		exports, err := run("export default " + observe(e))
		if got := exports.Get("default").Str(); err != nil || got != want[i] {
			t.Errorf("%s\n got %s %v\nwant %s", e, got, err, want[i])
		}
	}
}

func TestCorpusAgreesWithNode(t *testing.T) { agreeWithNode(t, corpus(t)) }

// grammar maps each kind of expression (number, string, list, object, any) to its forms. The first few end the recursion.
var grammar = map[string][]string{
	"N": {"0", "1", "(-1)", "2", "2.5", "7", "(<N> + <N>)", "(<A> - <A>)", "(<A> * <N>)", "(<N> / <N>)", "(<N> % <N>)", "(<A> | <A>)", "(<N> << <N>)", "(<N> >>> <N>)",
		"Number(<A>)", "parseInt(<A>)", "parseFloat(<S>)", "<S>.length", "<L>.length", "<S>.indexOf(<S>, <N>)", "<S>.lastIndexOf(<S>)", "<S>.charCodeAt(<N>)",
		"<L>.indexOf(<A>, <N>)", "<L>.findIndex((x) => x == <A>)", "Math.round(<N>)", "Math.max(<N>, <A>)", "Math.floor(<N>)", "new Set(<L>).size", "1e21", "(0/0)"},
	"S": {`""`, `"a"`, `"10"`, `"é,b"`, `" 1e2 "`, `"Ab-ab"`, "(<S> + <A>)", "`${<A>}:${<N>}`", "String(<A>)", "(typeof <A>)", "<S>.slice(<N>, <N>)", "<S>.substring(<N>, <N>)",
		"<S>.substr(<N>, <N>)", "<S>.toUpperCase()", "<S>.trim()", "<S>.padStart(7, <S>)", "<S>.replace(<S>, <S>)", "<S>.replaceAll(<S>, '[$&]')", "<S>.replace(/(a)|\\d/gi, '<$1>')",
		"<L>.join(<S>)", "JSON.stringify([<A>], null, <N>)", "(<N>).toFixed(1)", "(<N>).toPrecision(3)", "<S>.charAt(<N>)", "encodeURIComponent(<S>)"},
	"L": {"[]", "[1, 2, 3]", `["b", "a"]`, "[null, 0]", "[[1], 10, 9]", "[undefined]", "[<A>, ...<L>]", "<L>.map((x, i) => x + i)", "<L>.filter((x) => x > <N>)", "<L>.slice(<N>, <N>)",
		"<L>.concat(<A>)", "<L>.flat()", "<L>.sort()", "<L>.reverse()", "<L>.splice(<N>, <N>)", "<L>.fill(<A>, <N>)", "<S>.split(<S>)", "<S>.split(/[,a]/)", "[...<S>]",
		"Object.keys(<O>)", "Object.values(<O>)", "Object.entries(<O>)", "[...new Set(<L>)]", "(([a = <A>, ...r]) => [r, a])(<L>)"},
	"O": {"({})", "({ a: 1 })", "({ b: [], 2: 0 })", "({ a: null })", "({ 1: 1, a: 'x' })", "({ c: undefined })", "({ ...<O>, [<S>]: <A> })", "({ a: <A>, ...<A> })",
		"Object.fromEntries(<L>.map((x, i) => [x, i]))", "(({ a = <A>, ...r }) => ({ r, a }))(<O>)", "Object.assign(<O>, <O>)"},
	"A": {"null", "undefined", "true", "false", "3", `"3"`, "<N>", "<S>", "<L>", "<O>", "<N>", "<S>", "(<A> + <A>)", "(<A> == <A>)", "(<A> === <A>)", "(<A> < <A>)", "(<A> >= <A>)", "(!<A>)",
		"(<A> ?? <A>)", "(<A> || <A>)", "(<A> && <A>)", "(<A> ? <A> : <A>)", "<L>[<N>]", "<L>.at(<N>)", "<O>.a", "<A>?.a?.b", "<A>.a", "<L>.includes(<A>)", "<S>.startsWith(<S>, <N>)",
		"<L>.reduce((a, b) => a + b)", "(() => { let t = <A>; for (const x of <L>) { if (!x) continue; t += x } return t })()"},
}

const terminals = 6

func TestGeneratedProgramsAgreeWithNode(t *testing.T) {
	random, hole := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`<[NSLOA]>`)
	var generate func(kind string, depth int) string
	generate = func(kind string, depth int) string {
		forms := grammar[kind]
		if depth == 0 {
			forms = forms[:terminals]
		}
		form := forms[random.IntN(len(forms))]
		if kind == "N" || kind == "A" {
			form = fmt.Sprintf("(%s)", form)
		}
		return hole.ReplaceAllStringFunc(form, func(h string) string { return generate(h[1:2], depth-1) })
	}
	expressions := make([]string, 5000)
	for i := range expressions {
		expressions[i] = generate([]string{"N", "S", "L", "O", "A"}[i%5], 1+i%4)
	}
	agreeWithNode(t, expressions)
}
