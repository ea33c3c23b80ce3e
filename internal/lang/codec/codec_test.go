package codec

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	yaml11 "sigs.k8s.io/yaml"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func file(text string) *source.File { return &source.File{Name: "f", Text: text} }

func leafTexts(v value.Value) (texts []string) {
	for _, leaf := range v.Leaves() {
		texts = append(texts, leaf.Span().Text())
	}
	return texts
}

func TestSpansCoverWholeScalars(t *testing.T) {
	scalars := []string{`é plain`, `"a \" b"`, `'it''s'`, "|\n  one\n\n   # two", ">- # note\n  a\n  b", "two\n  lines", `&x !!str 12`, `&y:z#1 é`, `[&a, b]`, `{a: &b}`, `[ ]`, `{}`}
	var text string
	for i, s := range scalars {
		text += fmt.Sprintf("empty%d:\nk%d: %s\n# comment\n", i, i, s)
	}
	for _, newline := range []string{"\n", "\r\n"} {
		docs, err := ParseYAML(file(source.BOM+strings.ReplaceAll(text, "\n", newline)), YAMLOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range scalars {
			if got := docs[0].Get(fmt.Sprint("k", i)).Span().Text(); got != strings.ReplaceAll(want, "\n", newline) {
				t.Errorf("span is %q, want %q", got, want)
			}
		}
	}
	v, err := ParseJSON(file(source.BOM + `{"a": [1.50, "x\n"], "b": { }}`))
	if want := []string{`1.50`, `"x\n"`, `{ }`}; err != nil || !slices.Equal(leafTexts(v), want) || v.Fields()[1].KeySpan.Text() != `"b"` {
		t.Errorf("got %q, %v", leafTexts(v), err)
	}
}

func TestParseYAML(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 8))
	}
	options := YAMLOptions{Booleans11: true, Tag: func(tag string, v value.Value) (value.Value, error) {
		return value.Record(value.F(tag[1:], v)), nil
	}}
	for text, want := range map[string]string{
		"---\n# none\n---\na: 1\n---\n- b\n":                `[{"a":1},["b"]]`,
		"[on, 'on', 2001-01-01, 0644, 9007199254740993, ~]": `[[true,"on","2001-01-01",420,9007199254740993,null]]`,
		"a: &a {x: 1, z: 2}\nb: {z: 3, <<: *a, x: 4}":       `"b":{"z":3,"x":4}`,
		"a: !Ref 12\nb: !If [c, !Ref d]":                    `[{"a":{"Ref":"12"},"b":{"If":["c",{"Ref":"d"}]}}]`,
		"a: 1\nb: 2\na: 3":                                  `f:3:1: duplicate key "a"`,
		"a: &a [*a]":                                        `f:1:8: alias *a is inside its own anchor`,
		"a: 1\nb: *secret":                                  `f:2:4: invalid YAML: alias of an unknown anchor`,
		"a: 1\nb: c: d":                                     `f:2:1: invalid YAML: mapping values`,
		"a: {{ .Values.x }}":                                `f:1:5: a key must be text`,
		bomb:                                                `aliases expand past the limit`,
		strings.Repeat("[", 300) + strings.Repeat("]", 300): `nests deeper than the limit`,
	} {
		docs, err := ParseYAML(file(text), options)
		got := value.List(docs...).JSON()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestStringsThatOtherReadersResolveAreQuoted(t *testing.T) {
	for _, s := range []string{"on", "True", "~", "- x", "@x", "-1", " x", "1:30", "1_000", "0o7", "1e3", ".inf", "=", "<<", "2001-12-14 21:59:43.10 -5", "1.2.3"} {
		if got := string(AppendYAML(nil, value.String(s))); got != `"`+s+"\"\n" {
			t.Errorf("%q is written as %s", s, got)
		}
	}
}

func randomText(r *rand.Rand) (s string) {
	pieces := []string{"a", "b c", "on", "No", "null", "0", "1", "e", "x", "\n", "\n", "\n", " ", "\t", "\r", "---", "...", "é", "😀", "\u0085", "\u2028", "\uFEFF", "\u00a0", "\x00", "\x7f", strings.Repeat("k", 600)}
	if r.IntN(2) == 0 { // what YAML 1.1 takes for booleans, numbers, times and its own keys
		pieces = strings.Fields("y N yEs OFF Null ~ 0 1 7 59 0x 0b 0o F _ _ . . : : - + e E inf NaN 2001-12-14 T t Z 21:59:43 = << , \u0663")
	}
	for range r.IntN(6) {
		if r.IntN(4) == 0 {
			s += string(rune(' ' + r.IntN(95)))
		} else {
			s += pieces[r.IntN(len(pieces))]
		}
	}
	return s
}

func randomValue(r *rand.Rand, depth int) value.Value {
	switch kind := r.IntN(8); {
	case kind == 0:
		return value.Of([]any{nil, true, 1e21, -1e-7, 0.5, 12, value.BigInt("9007199254740993")}[r.IntN(7)])
	case kind < 3 && depth < 4:
		items := make([]value.Value, r.IntN(4))
		for i := range items {
			items[i] = randomValue(r, depth+1)
		}
		return value.List(items...)
	case kind < 5 && depth < 4:
		o := &value.Object{}
		for range r.IntN(4) {
			o.Set(randomText(r), randomValue(r, depth+1))
		}
		return value.Of(o)
	}
	return value.String(randomText(r))
}

func TestYAMLRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 10_000 {
		want := value.Record(value.F(randomText(r), randomValue(r, 0)))
		text := string(AppendYAML(nil, want))
		docs, err := ParseYAML(file(text), YAMLOptions{Booleans11: i%2 == 0})
		if err != nil || len(docs) != 1 || !value.Equal(docs[0], want) {
			t.Fatalf("%s was written as\n%s\nand read as %s, %v", want.JSON(), text, value.List(docs...).JSON(), err)
		}
		// Kubernetes reads YAML 1.1, with this library.
		converted, err := yaml11.YAMLToJSONStrict([]byte(text))
		if got, _ := value.DecodeJSON(converted); err != nil || !value.Equal(got, want) {
			t.Fatalf("%s was written as\n%s\nand read in YAML 1.1 as %s, %v", want.JSON(), text, converted, err)
		}
	}
}
