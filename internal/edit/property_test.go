package edit_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

var dialect = codec.YAMLOptions{Booleans11: true}

// A writer makes YAML in the many ways that people lay it out.
type writer struct {
	*rand.Rand
	step, names int
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (w *writer) name(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *writer) maybe(text string) string { return pick(w.Rand, "", "", "", text) }

func (w *writer) lineEnd() string { return w.maybe(" "+w.name("#c")) + "\n" }

// after returns a value as it follows a colon or a dash at an indentation.
func (w *writer) after(indent, depth int, underKey bool) string {
	anchor := w.maybe(" " + w.name("&a"))
	inner := strings.Repeat(" ", indent+w.step)
	switch form := w.IntN(10); {
	case depth > 0 && form < 5 && !underKey && anchor == "":
		return " " + strings.TrimLeft(w.block(indent+2, depth-1, form < 1, true), " ")
	case depth > 0 && form < 2 && underKey:
		return anchor + w.lineEnd() + w.block(indent+pick(w.Rand, 0, w.step), depth-1, true, false)
	case depth > 0 && form < 5:
		return anchor + w.lineEnd() + w.block(indent+w.step, depth-1, false, false)
	case form == 5:
		return anchor + " " + pick(w.Rand, "|", "|-", ">", ">-", "|+") + w.lineEnd() + inner + "one\n" + w.maybe("\n") + inner + "two: x\n" + w.maybe("\n")
	case form == 6:
		return anchor + " " + pick(w.Rand, "{}", "[]", "{p: 1, q: [a, 'b']}", "[1, {r: s}]", "{\n"+inner+"p: 1,"+w.lineEnd()+inner+"q: 2"+w.lineEnd()+inner+"}") + w.lineEnd()
	}
	return anchor + pick(w.Rand, " 1", " é x", ` "q\"s"`, " 'it''s'", "", " ~", " true", " !!str 5", " two\n"+inner+"lines") + w.lineEnd()
}

func (w *writer) block(indent, depth int, list, afterDash bool) string {
	var text strings.Builder
	margin := strings.Repeat(" ", indent)
	for i := range 1 + w.IntN(3) {
		if i > 0 || !afterDash {
			text.WriteString(w.maybe(margin + w.name("#c") + "\n"))
		}
		if list {
			text.WriteString(margin + "-" + w.after(indent, depth, false))
		} else {
			text.WriteString(margin + fmt.Sprintf(pick(w.Rand, "%s:", "%s:", `"%s":`, "%s :"), w.name("k")) + w.after(indent, depth, true))
		}
	}
	return text.String()
}

func generate(random *rand.Rand) string {
	w := &writer{Rand: random, step: pick(random, 2, 4)}
	text := w.maybe("---\n") + w.block(0, 3, false, false) + w.maybe("---\nother: 1\n")
	if random.IntN(4) == 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	return w.maybe(source.BOM) + strings.ReplaceAll(text, "\n", pick(random, "\n", "\n", "\r\n"))
}

func pathsIn(v value.Value, at value.Path) []value.Path {
	paths := []value.Path{at}
	for i, item := range v.Items() {
		paths = append(paths, pathsIn(item, at.Index(i))...)
	}
	for _, f := range v.Fields() {
		paths = append(paths, pathsIn(f.Value, at.Key(f.Key))...)
	}
	return paths
}

var marks = regexp.MustCompile(`#c\d+|&a\d+`)

// checkEdit makes one random edit with v. The file must then read as the same edit of its data
// does, and keep its line ends, and each comment and anchor outside the value that was replaced.
func checkEdit(t *testing.T, text string, random *rand.Rand, v value.Value) {
	file := fileOf("a.yaml", text)
	want, err := codec.ParseYAML(file, dialect)
	if err != nil {
		t.Fatalf("the generator wrote bad YAML: %v\n%s", err, text)
	}
	path := pick(random, pathsIn(want[0], nil)...)
	old := want[0].At(path)
	var editors edit.Editors
	var patch edit.Patch
	var dropped string
	switch action := random.IntN(3); {
	case old.Object() != nil && (action == 0 || len(path) == 0):
		patch, err = editors.Set(edit.Top(file), path.Key("new").Key("deep"), v)
		want[0].Put(path.Key("new").Key("deep"), v)
	case old.Kind() == value.KindArray && action == 0:
		i := random.IntN(len(old.Items()) + 1)
		patch, err = editors.Insert(editors.ContainerAt(old.Span()), i, value.Path{edit.Append("new")}, v)
		want[0].Put(path, value.List(slices.Insert(old.Items(), i, v)...))
	case action == 1:
		patch, err = editors.Delete(edit.Top(file), path)
		dropped = patch[0].Anchor.Text()
		want[0].Put(path, value.Value{})
	default:
		if item, _ := editors.Delete(edit.Top(file), path); item != nil {
			dropped = text[old.Span().Start:item[0].Anchor.End]
		}
		patch, err = editors.Set(edit.Top(file), path, v)
		want[0].Put(path, v)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s", path, err, text)
	}
	edited := patch.Files()[0].Text()
	got, err := codec.ParseYAML(fileOf("a.yaml", edited), dialect)
	if err != nil || !value.Equal(value.List(got...), value.List(want...)) {
		t.Fatalf("%s at %s: %v\n%s\nbecame\n%s\nwant %s", patch.Describe(), path, err, text, edited, value.List(want...).JSON())
	}
	for _, mark := range marks.FindAllString(text, -1) {
		if !strings.Contains(edited, mark) && !strings.Contains(dropped, mark) {
			t.Fatalf("%s lost %s:\n%s\nbecame\n%s", patch.Describe(), mark, text, edited)
		}
	}
	if strings.Contains(text, "\r\n") && strings.Contains(strings.ReplaceAll(edited, "\r\n", ""), "\n") {
		t.Fatalf("line ends are mixed in %q", edited)
	}
}

func valuesWith(text string) []value.Value {
	s := value.String(text)
	return []value.Value{s, s, value.Number(-2.5), value.Of(nil), value.List(), value.List(s, value.List(s)), value.Record(value.F("m", value.List(s)), value.F("k "+source.Shorten(text, 50), s))}
}

var hostile = []string{"x", "", "yes", "1e3", "0o7", "a: b #c", "- x", "*a", " pad ", "one\ntwo\n", "one\n\n  two", "\n", "{x}, [y]", "\u2028\x7f", "'\"", "---", "<<", "2001-01-01"}

func TestYAMLEditsAreExact(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		checkEdit(t, generate(random), random, pick(random, valuesWith(pick(random, hostile...))...))
	}
}

// FuzzYAMLValue writes any text into generated files.
func FuzzYAMLValue(f *testing.F) {
	for i, text := range hostile {
		f.Add(uint64(i), text)
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		if utf8.ValidString(text) {
			random := rand.New(rand.NewPCG(seed, 0))
			checkEdit(t, generate(random), random, pick(random, valuesWith(text)...))
		}
	})
}

// FuzzYAMLFile edits any file. The editor may refuse, and a proof may reject its edit, but it must not fail or touch another file.
func FuzzYAMLFile(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(generate(rand.New(rand.NewPCG(seed, 0))))
	}
	f.Add("? a\n: [b: c, &d , *d]\n<<: {e: |\n}")
	f.Add("a: &b:c#d 7\n  e ý")
	f.Fuzz(func(t *testing.T, text string) {
		file := fileOf("a.yaml", text)
		documents, err := codec.ParseYAML(file, dialect)
		if err != nil || len(documents) == 0 || !utf8.ValidString(text) {
			return
		}
		var editors edit.Editors
		paths := pathsIn(documents[0], nil)
		for _, path := range paths[:min(len(paths), 50)] {
			replaced, _ := editors.Set(edit.Top(file), path, value.String("a\nb"))
			added, _ := editors.Set(edit.Top(file), path.Key("new"), value.List(value.Number(1)))
			removed, _ := editors.Delete(edit.Top(file), path)
			for _, patch := range []edit.Patch{replaced, added, removed} {
				for _, change := range patch.Files() {
					if change.File != file || !utf8.ValidString(change.Text()) {
						t.Fatalf("%s gave %q", patch.Describe(), change.Text())
					}
				}
			}
		}
	})
}
