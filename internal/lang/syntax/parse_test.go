package syntax_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

func parse(text string) (*syntax.Module, error) {
	return syntax.Parse(&source.File{Name: "a.ts", Text: text})
}

// dump writes a tree without its spans and empty fields.
func dump(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			return "_"
		}
		if id, ok := v.Interface().(*syntax.Ident); ok {
			return id.Name
		}
		return dump(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, f := range v.Fields() {
			switch {
			case f.IsZero(), field.Type == reflect.TypeFor[source.Span](), field.Name == "Hint", f.Kind() == reflect.Slice && f.Len() == 0:
			case f.Kind() == reflect.Bool:
				parts = append(parts, field.Name)
			default:
				parts = append(parts, dump(f))
			}
		}
		return v.Type().Name() + "(" + strings.Join(parts, " ") + ")"
	}
	return fmt.Sprint(v.Interface())
}

func tree(t *testing.T, text string) string {
	t.Helper()
	m, err := parse(text)
	if err != nil {
		t.Errorf("%s: %v", text, err)
		return ""
	}
	checkSpans(t, m)
	s := dump(reflect.ValueOf(m.Body))
	return s[1 : len(s)-1]
}

var trees = [][2]string{
	{"a + b * c ** d ** e", "ExprStmt(Binary(+ a Binary(* b Binary(** c Binary(** d e)))))"},
	{"a?.b.c(d)", "ExprStmt(Chain(Call(Member(Member(a b Optional) c) [d])))"},
	{"(a?.b).c", "ExprStmt(Member(Chain(Member(a b Optional)) c))"},
	{"a >>>= b >= c >> d", "ExprStmt(Assign(>>> a Binary(>= b Binary(>> c d))))"},
	{"[a, , b = c, ...d] = e", "ExprStmt(Assign(ArrayPattern([a _ DefaultPattern(b c)] d) e))"},
	{"({a = b, ...c} = d)", "ExprStmt(Assign(ObjectPattern([PatternProp(a DefaultPattern(a b))] c) d))"},
	{"x = /[/]\\//g / y", "ExprStmt(Assign(x Binary(/ RegexpLit([/]\\/ g) y)))"},
	{"t`a\\x\r\n${b}`", "ExprStmt(TemplateLit(t [TemplateText(a\\x\n a\\x\n) TemplateText()] [b]))"},
	{"new a.b(c).d", "ExprStmt(Member(New(Member(a b) [c]) d))"},
	{"for (const a of b) ;", "ForEach(Declares a b Block())"},
	{"x: for (a in b) continue x", "Labeled(x ForEach(In a b Continue(x)))"},
	{"enum E { A, 'b' = c }", "EnumDecl(E [EnumMember(A) EnumMember(b c)])"},
	{"class A { constructor(private b) {} }", "ClassDecl(Class(A [ClassMember(Property(constructor Function([b] Block() [b]) 6))]))"},
	{"import a, {b as c} from 'm' with {type: 'json'}", "Import(a [ImportName(b c)] StringLit(json) StringLit(m))"},
	{"export * as a from 'm'; export {b as default}", "ExportAll(a StringLit(m)) ExportNames([ExportName(b default)])"},
	{"export default function f() {}", "ExportDecl(FuncDecl(Function(f Block())) Default)"},
	{"await a; import('m'); import.meta; 1n", "ExprStmt(Unsupported(await)) ExprStmt(Unsupported(dynamic import())) ExprStmt(Unsupported(import.meta)) ExprStmt(Unsupported(a BigInt literal))"},
	{"async a => a", "ExprStmt(Function([a] a Arrow Unsupported(an async function)))"},
	{"function* f() { yield }", "FuncDecl(Function(f Block([ExprStmt(Unsupported(yield))]) Unsupported(a generator)))"},
	{"@d() export class A {}", "ExportDecl(ClassDecl(Class(A Unsupported(a decorator))))"},
	{"namespace N { export const a = 1 } with (a) b", "Unsupported(a namespace) Unsupported(a with statement)"},
}

func TestTrees(t *testing.T) {
	for _, c := range trees {
		if got := tree(t, c[0]); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

// Each source must give the same tree as its plainer form.
var equivalents = [][2]string{
	{"\uFEFF#!/bin/x\r\na\r\n++b /* \n */ c", "a; ++b; c"},
	{"function f() { return\na }", "function f() { return; a }"},
	{"[1_000, 0xff, 0o17, 0b11, .5, 1., 1e3, 1E-2]", "[1000, 255, 15, 3, 0.5, 1, 1000, 0.01]"},
	{`'\x41\u0042\u{43}\uD83D\uDE00\q` + "\\\r\n'; \\u0061é", "'ABC😀q'; aé"},
	{"a! as B<C<D>>[] satisfies E; <F>g; h as const", "a; g; h"},
	{"f<A, B<C>>(x); new M<string, number[]>; g<T>`a`; h?.<T>(); k<T>;", "f(x); new M(); g`a`; h?.(); k"},
	{"a < b || c > d; a < b > c; f(a < b, c >= d); a < b >> c", "(a < b) || (c > d); (a < b) > c; f((a < b), (c >= d)); a < (b >> c)"},
	{"<const T extends U = V,>(a?: T, {b}: W = c, ...d: X[]): a is Y => a", "(a, {b} = c, ...d) => a"},
	{"a ? (b) : c => d; a ? (b): c => d : e", "a ? b : (c => d); a ? (b => d) : e"},
	{"a?.5:1", "a ? 0.5 : 1"},
	{"let a: Map<string, Set<B>>= c, d!: E", "let a = c, d"},
	{"function f(a: A): B; function f(this: T, a): asserts a is B {}", "function f(a) {}"},
	{"type A<T> = T extends [infer H extends string, ...infer R] ? `${H}-${A<R>}` : T extends (...a: any) => infer R ? R : never", ""},
	{"type Same<T, U> = (<V>() => V extends T ? 1 : 2) extends <V>() => V extends U ? 1 : 2 ? true : false", ""},
	{"type M = { -readonly [K in keyof T as `g${K}`]+?: T[K] } | (new () => X) | (A | B)[] | [a?: 1, ...b: -2[]] | typeof import('m').x", ""},
	{"export interface I<in out T> extends A<T>, B { (a): b; new (a): b; [k: string]: c, m?<T>(): void\n get x(): y; readonly: z }", ""},
	{"declare const a: A; declare function f(): void; declare module 'm' { export const b: B } declare global { var c } namespace T { export type A = B }", ""},
	{"import type A from 'm'; import {type B} from 'm'; export type {C} from 'm'; export type * from 'm'", ""},
	{"import {type A, type, type as b} from 'm'", "import {type as type, type as b} from 'm'"},
	{"abstract class A<T> extends B<T> implements C, D { abstract m(): void; declare d: D; [k: string]: any; private static readonly a?: A = 1; #p!: P; override get g(): G { return #p in this } static {} }",
		"class A extends B { static a = 1; #p; get g() { return '#p' in this } static {} }"},
	{"x = { get: 1, set, async() {}, class: type }; type\nof", "x = { 'get': 1, set, 'async'() {}, 'class': type }; type; of"},
	{"do a; while (b) c; try {} catch (e: unknown) {} finally {}", "do a; while (b); c; try {} catch (e) {} finally {}"},
	{"switch (a) { case (b): c; default: break }", "switch (a) { case b: c; default: break; }"},
}

func TestEquivalents(t *testing.T) {
	for _, c := range equivalents {
		if got, want := tree(t, c[0]), tree(t, c[1]); got != want {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"x = { a: 1\n b: 2 }":     `2:2: expected "," or "}", found "b"`,
		"x = { a = 1 }":           `1:7: expected ":"`,
		"f(1,":                    "1:5: expected an expression, found the end of the file",
		"x = 'a\n'":               "1:5: string is not closed",
		"x = `a${b}":              "1:5: template is not closed",
		"/* a":                    "1:1: comment is not closed",
		`'\u12'`:                  "1:2: malformed escape",
		"x = 0644":                "1:5: a number cannot begin with 0",
		"x = 512Mi":               "1:5: malformed number",
		"x = “a”":                 "1:5: unexpected character '“'",
		"const a;":                `1:8: expected "=" and a value`,
		"f() = 1":                 "1:1: expected a variable or a property",
		"a ?? b || c":             "1:6: expected parentheses",
		"x = (a: A, b: ) => a":    "1:15: expected a type",
		"return":                  "1:1: return is outside a function",
		"for (;;) () => {break}":  "1:17: break is outside a loop",
		"if (a) {\nexport let b":  `2:1: expected "}" before this export`,
		"x = { a: 1 'hunter2' };": `1:12: expected "," or "}", found a string`,
	} {
		if _, err := parse(text); err == nil || !strings.HasPrefix(err.Error(), "a.ts:"+want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range [][2]string{
		{"", "("}, {"", "["}, {"", "{"}, {"x=", "{a:"}, {"", "!"}, {"", "a+"}, {"", "a**"}, {"a", ".b"}, {"a", "()"}, {"", "a,"},
		{"", "a=>"}, {"", "a="}, {"", "new "}, {"", "`${"}, {"", "if(a);else "}, {"", "(a="}, {"", "a<"}, {"let ", "["},
		{"let a:", "("}, {"let a:", "A<"}, {"let a:", "{a:"}, {"let a:", "()=>"}, {"", "class A extends "}, {"", "namespace a{"},
		{"", "declare "}, {"", "await "},
	} {
		_, err := parse(c[0] + strings.Repeat(c[1], 3*syntax.MaxDepth))
		if err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%s%s…: got %v", c[0], c[1], err)
		}
	}
	// Each level is read first as an arrow's parameters: 2^100 readings without a memory.
	tree(t, strings.Repeat("(a=", 100)+"1"+strings.Repeat(")", 100))
	tree(t, strings.Repeat("a.b, c;", 3*syntax.MaxDepth))
}

func TestSpans(t *testing.T) {
	m, err := parse("\uFEFFx = { 'é': (1 as N), b: `p\r\n${(q) + 2}r` } // c")
	if err != nil {
		t.Fatal(err)
	}
	props := m.Body[0].(*syntax.ExprStmt).X.(*syntax.Assign).Value.(*syntax.ObjectLit).Props
	template := props[1].Value.(*syntax.TemplateLit)
	for want, span := range map[string]source.Span{
		"'é'": props[0].KeySpan, "1": props[0].Value.Pos(), "'é': (1 as N)": props[0].Span, "// c": m.Comments[0],
		"p\r\n": template.Texts[0].Span, "(q) + 2": template.Exprs[0].Pos(), "r": template.Texts[1].Span,
	} {
		if span.Text() != want {
			t.Errorf("got %q, want %q", span.Text(), want)
		}
	}
}

// checkSpans requires every node to lie within its parent.
func checkSpans(t *testing.T, parent syntax.Node) {
	syntax.Inspect(parent, func(n syntax.Node) bool {
		if n == parent {
			return true
		}
		if !parent.Pos().Contains(n.Pos()) || n.Pos().Start >= n.Pos().End {
			t.Errorf("%T at %v is empty or outside its %T", n, n.Pos(), parent)
		}
		checkSpans(t, n)
		return false
	})
}

func TestIsIdentifier(t *testing.T) {
	for name, want := range map[string]bool{"a1": true, "$é": true, "": false, "1a": false, "a-b": false, "class": false, "public": false} {
		if syntax.IsIdentifier(name) != want {
			t.Errorf("IsIdentifier(%q) is not %v", name, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range append(trees, equivalents...) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := parse(text)
		if d, ok := errors.AsType[*source.Diagnostic](err); ok {
			if d.Span.IsZero() || int(d.Span.End) > len(text) {
				t.Errorf("%v has no place in the file", d)
			}
			return
		}
		checkSpans(t, m)
	})
}

func FuzzQuote(f *testing.F) {
	f.Add("a\"'`${b}\\\r\n\x00\u2028\u202e😀\U000e0001")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("source is UTF-8")
		}
		m, err := parse(fmt.Sprintf("[%s, %s, %s]", syntax.Quote(text, '"'), syntax.Quote(text, '\''), syntax.Quote(text, '`')))
		if err != nil {
			t.Fatal(err)
		}
		x := m.Body[0].(*syntax.ExprStmt).X.(*syntax.ArrayLit).Elems
		if x[0].(*syntax.StringLit).Value != text || x[1].(*syntax.StringLit).Value != text || x[2].(*syntax.TemplateLit).Texts[0].Cooked != text {
			t.Errorf("%s does not hold %q", m.Text(), text)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat(`export const web = new Deployment({
  metadata: { name: "web", labels: { ...labels, "app.kubernetes.io/name": "web" } },
  spec: {
    replicas: 3,
    template: { spec: { containers: [{ name: "web", image: config.image, ports: [{ containerPort: 8080 }], tty: false }] } },
  },
});
`, 200)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
