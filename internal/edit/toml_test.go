package edit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

const everyTOMLForm = `# top
n = 1 # one
"a b".c = 'x'
"a b".d.e = true
list = [ 1, "]", # bracket
  2.5,
]
inline = { p = 1, q.r = 2, q.s = { t = [] }, u = [{ v = 1 }, { v = 2 }] }
text = """
[not.a.header]
"""

[ empty ]

[deep.er]
  k = 1

[[item]]
name = "x"
[item.sub]
k = 1

[other]
k = 1

[[item]] # second
name = "y"

[deep.est]
k = 1`

// Every addition and removal leaves a file that reads as the same change of its data does.
func TestTOMLEditsAreExact(t *testing.T) {
	for _, text := range []string{everyTOMLForm, source.BOM + strings.ReplaceAll(everyTOMLForm+"\n", "\n", "\r\n")} {
		file := fileOf("a.toml", text)
		data, err := codec.ParseTOML(file)
		if err != nil {
			t.Fatal(err)
		}
		check := func(patch edit.Patch, err error, path value.Path, v value.Value) {
			t.Helper()
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			want := data.Clone()
			want.Put(path, v)
			edited := patch.Files()[0].Text()
			got, err := codec.ParseTOML(fileOf("a.toml", edited))
			if err != nil || !value.Equal(withoutEmpty(got), withoutEmpty(want)) {
				t.Errorf("%s: %v\n%s", patch.Describe(), err, edited)
			}
			if strings.Contains(text, "\r\n") && strings.Contains(strings.ReplaceAll(edited, "\r\n", ""), "\n") {
				t.Errorf("%s: line ends are mixed", patch.Describe())
			}
		}
		var editors edit.Editors
		table := value.Record(value.F("it's", value.String("a\n\"b\"")), value.F("l", value.List(value.Number(1))))
		for _, path := range pathsIn(data, nil) {
			switch old := data.At(path); old.Kind() {
			case value.KindObject:
				for _, v := range []value.Value{value.Number(7), table} {
					patch, err := editors.Set(edit.Top(file), path.Key("new.key"), v)
					check(patch, err, path.Key("new.key"), v)
				}
			case value.KindArray:
				patch, err := editors.Set(edit.Top(file), append(slices.Clip(path), edit.Append("new")), table)
				check(patch, err, path, value.List(append(slices.Clone(old.Items()), table)...))
			}
			if len(path) > 0 {
				patch, err := editors.Delete(edit.Top(file), path)
				check(patch, err, path, value.Value{})
			}
		}
	}
}

// withoutEmpty drops empty tables, since one that only dotted keys spoke of goes with the last of them.
func withoutEmpty(v value.Value) value.Value {
	if v.Kind() != value.KindObject {
		return v
	}
	kept := value.Record()
	for _, f := range v.Fields() {
		if inner := withoutEmpty(f.Value); inner.Kind() != value.KindObject || !inner.Empty() {
			kept.Object().Set(f.Key, inner)
		}
	}
	return kept
}
