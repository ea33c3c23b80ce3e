package edit_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// sides returns text before and after the edits that are marked in it as «old→new».
func sides(marked string) (before, after string) {
	for {
		same, rest, found := strings.Cut(marked, "«")
		before += same
		after += same
		if !found {
			return before, after
		}
		change, rest, _ := strings.Cut(rest, "»")
		old, now, _ := strings.Cut(change, "→")
		before += old
		after += now
		marked = rest
	}
}

// pathOf reads a.0.b, where +name appends an element and | leads into a string of YAML.
func pathOf(text string) (path value.Path) {
	for step := range strings.SplitSeq(text, ".") {
		index, err := strconv.Atoi(step)
		switch {
		case err == nil:
			path = path.Index(index)
		case strings.HasPrefix(step, "+"):
			path = append(path, edit.Append(step))
		case step == "|":
			path = append(path, edit.IntoYAML)
		default:
			path = path.Key(step)
		}
	}
	return path
}

// apply makes changes written as path=json, with & between them. An empty value deletes.
func apply(t *testing.T, root source.Span, changes string) string {
	t.Helper()
	var editors edit.Editors
	var all edit.Patch
	for change := range strings.SplitSeq(changes, " & ") {
		path, text, _ := strings.Cut(change, "=")
		patch, err := editors.Delete(root, pathOf(path))
		if text != "" {
			v, _ := value.DecodeJSON([]byte(text))
			patch, err = editors.Set(root, pathOf(path), v)
		}
		if err != nil || patch.Clashes(all) {
			t.Fatalf("%s clashes, or fails: %v", change, err)
		}
		all = append(all, patch...)
	}
	return all.Files()[0].Text()
}

func fileOf(name, text string) *source.File { return &source.File{Name: name, Path: name, Text: text} }

func TestYAML(t *testing.T) {
	for _, c := range []struct{ name, text, changes string }{
		{"plain", "a: «1→2» # one\nb: «x→nginx:1.2»\n", `a=2 & b="nginx:1.2"`},
		{"version stays plain", "tag: «1.2.3→1.2.4»\n", `tag="1.2.4"`},
		{"text that looks like more", "a: «x→\"1.20\"»\nb: «x→\"no\"»\nc: «x→\"a: b\"»\nd: «x→\"1:30\"»\ne: «x→\"\"»\n", `a="1.20" & b="no" & c="a: b" & d="1:30" & e=""`},
		{"quotes", "a: «'x'→'it''s'»\nb: «\"x\"→\"y\"»\nc: «'x'→\"y\\n\"»\n", `a="it's" & b="y" & c="y\n"`},
		{"anchor and tag", "a: &n «1→2»\nb: !!str «1→x»\nc: «!!str 1→2»\n", `a=2 & b="x" & c=2`},
		{"anchor with no blank after it", "a: &n«:1 é→ x»\nb: [&m, «1→2»]\nc: {d: &o«→ 3», e: 1}\n", `a="x" & b.1=2 & c.d=3`},
		{"null", "a:«→ 1» # why\nb: «~→2»\n", `a=1 & b=2`},
		{"block scalar", "a: | # script\n    one\n    «two→2»\nb: 1\n", `a="one\n2\n"`},
		{"block loses its end", "a: «|→|-»\n  one\n", `a="one"`},
		{"block to number", "a: «| # c\n  one→1 # c»\nb: 1\n", `a=1`},
		{"add", "a:\n    b: 1 # one\n«→    c:\n        d: 2\n        e: 3\nf: 4\n»# end\n", `f=4 & a.c.d=2 & a.c.e=3`},
		{"add with CRLF and a BOM", "\uFEFFa:\r\n  b: 1\r\n«→  c: |\r\n    x\r\n    y\r\n»", `a.c="x\ny\n"`},
		{"add at an open end", "a: 1«→\nb: 2»", `b=2`},
		{"add after an open block", "a: «|→|-»\n  x«→\nb: 2»", `b=2`},
		{"add after kept lines", "a: |+\n  x\n\n«→b: 2\n»", `b=2`},
		{"add above deep comments", "a:« {}→»\n«→  b: \"x\\ny\"\n»     # c: 1\n", `a.b="x\ny"`},
		{"fill an empty map", "a:« {}→» # none\n«→  b: 1\n  c: 2\n»d: 1\n", `a.b=1 & a.c=2`},
		{"fill a null", "a:\n«→  b: 1\n»c: 1\n", `a.b=1`},
		{"fill an empty list", "l:\n- 1\na:« []→»\n«→- name: x\n  value: z\n»", `a.+x={"name":"x","value":"z"}`},
		{"one new element from two", "a: 1\n«→images:\n  - name: x\n    newTag: v2\n»", `images.+x.name="x" & images.+x.newTag="v2"`},
		{"inline patch", "a: 1\n«→patches:\n  - patch: |\n      spec:\n        a: 1\n        b: 2\n»", `patches.+p.patch.|.spec.a=1 & patches.+p.patch.|.spec.b=2`},
		{"empty file", "# nothing\n«→a:\n  b: 1\n»", `a.b=1`},
		{"empty document", "---\n«{}→a: 1»\n", `a=1`},
		{"flow", "a: {b: 1«→, c: \"x,y\"»}\nl: [«1, →»2«→, 3»]\n", `a.c="x,y" & l.0= & l.+n=3`},
		{"JSON", "{\n  \"a\": 1«→,\n  \"b\": \"x\"»\n}\n", `b="x"`},
		{"through an alias", "a: &x\n  b: 1\n  c: 2\nd:« *x→»\n«→  b: 5\n  c: 2\n»", `d.b=5`},
		{"over a merge", "a: &x\n  b: {c: 1}\nd:\n  <<: *x\n«→  b:\n    c: 1\n    e: 2\n»", `d.b.e=2`},
		{"remove", "a: 1\n«b:\n  c: 2\n→»«d: 3 →»# stays\ne: 4\n", `b= & d=`},
		{"remove beside a dash", "l:\n- «a: 1\n  →»b: 2\n«- c: 3\n→»", `l.0.a= & l.1=`},
		{"remove the last", "a:«→ {}» # c«\n  b: 1→»\nc: 1\n", `a.b=`},
		{"replace a list", "a:\n«  - 1\n  - 2→  - 3»\nb: 1\n", `a=[3]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, want := sides(c.text)
			if got := apply(t, edit.Top(fileOf("a.yaml", before)), c.changes); got != want {
				t.Errorf("got\n%q\nwant\n%q", got, want)
			}
		})
	}
}

func TestYAMLWithinABlock(t *testing.T) {
	before, want := sides("patch: |-\n  spec:\n    n: «1→2» # c\n«→    m: 3\n»target: x\n")
	documents, err := codec.ParseYAML(fileOf("a.yaml", before), codec.YAMLOptions{})
	if err == nil {
		documents, err = codec.ParseEmbeddedYAML(documents[0].Get("patch"), codec.YAMLOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := apply(t, documents[0].Span(), "spec.n=2 & spec.m=3"); got != want {
		t.Errorf("got\n%q\nwant\n%q", got, want)
	}
}

func TestSetInOtherNotations(t *testing.T) {
	for name, text := range map[string]string{
		"a.ts":   "x = { a: { b: «1→2»«→, c: { d: 'x' }» }, 'e': «null→{ f: 1 }» }",
		"a.json": `{"a": {"b": «1→2»«→, "c": {"d": "x"}»}, "e": «null→{"f":1}»}`,
	} {
		before, want := sides(text)
		root := fileOf(name, before).Span(strings.Index(before, "{"), len(before))
		if got := apply(t, root, `a.b=2 & a.c.d="x" & e.f=1`); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, file := range map[string]*source.File{
		"explicit key":   fileOf("a.yaml", "? a\n: 1\n"),
		"standard input": {Name: "standard input", Text: "a: 1\n"},
	} {
		if _, err := new(edit.Editors).Set(edit.Top(file), value.Keys("b"), value.Number(1)); err == nil {
			t.Errorf("%s was edited", name)
		}
	}
}

func TestImport(t *testing.T) {
	for before, after := range map[string]string{
		"import { env as e } from 'core'\n":     "import { env as e } from 'core'\n",
		"import { a } from 'core'\n":            "import { a, env } from 'core'\n",
		"// top\r\nimport * as b from 'b';\r\n": "// top\r\nimport { env } from 'core';\r\nimport * as b from 'b';\r\n",
	} {
		file := &source.File{Name: "a.ts", Path: "a.ts", Text: before}
		module, err := syntax.Parse(file)
		if err != nil {
			t.Fatal(err)
		}
		_, patch := new(edit.Editors).Import(module, "core", "env")
		if got := (&edit.FileChange{File: file, Edits: patch}).Text(); got != after {
			t.Errorf("got %q, want %q", got, after)
		}
	}
}
