package schema

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func sample() *Type {
	text := &Type{Kind: String}
	node := &Type{Kind: Object, Name: "Node"}
	disk := &Type{Kind: Object, Tag: "Disk", Fields: []Field{{Name: "kind", Type: text}, {Name: "size", Type: &Type{Kind: Integer}}}}
	node.Fields = []Field{
		{Name: "name", Type: &Type{Kind: String, Min: Limit(1), Max: Limit(5)}, Flags: Required | CreateOnly},
		{Name: "id", Type: text, Flags: ReadOnly},
		{Name: "mode", Type: &Type{Kind: String, Enum: []string{"Fast", "Safe"}}, Default: value.String("Safe")},
		{Name: "port", Type: &Type{Kind: Integer, Min: Limit(0), Max: Limit(65535)}, Default: value.Number(80)},
		{Name: "labels", Type: &Type{Kind: Map, Elem: text, Atomic: true}, Default: value.List(value.Bool(true))},
		{Name: "children", Type: &Type{Kind: Array, Elem: node, Keys: []string{"name"}, Unordered: true}},
		{Name: "memory", Type: &Type{Kind: String, Format: FormatQuantity}},
		{Name: "store", Type: &Type{Kind: Union, Discriminator: "kind", Variants: []*Type{disk}}},
		{Name: "hosts", Type: &Type{Kind: Union, Variants: []*Type{text, {Kind: Array, Elem: text}}}},
	}
	node.SortFields()
	return node
}

func pack(t *testing.T, names ...string) []byte {
	t.Helper()
	var w Writer
	for _, name := range names {
		if err := w.Add(name, sample(), []byte(name)); err != nil {
			t.Fatal(err)
		}
	}
	return w.Bytes()
}

func TestArchiveRoundTrip(t *testing.T) {
	data := pack(t, "b", "a")
	if !bytes.Equal(data, pack(t, "a", "b")) {
		t.Error("the order of adding changed the bytes")
	}
	archive := Open(string(data))
	if diff := cmp.Diff(&Entry{sample(), []byte("b")}, archive.Lookup("b")); diff != "" {
		t.Error(diff)
	}
	if got := slices.Collect(archive.Names()); !slices.Equal(got, []string{"a", "b"}) || archive.Lookup("c") != nil {
		t.Errorf("names = %q", got)
	}
}

func TestTruncatedArchiveIsAnError(t *testing.T) {
	data := pack(t, "a")
	for size := range len(data) {
		if _, err := Open(string(data[:size])).Load("a"); err == nil {
			t.Fatalf("%d of %d bytes loaded", size, len(data))
		}
	}
}

func TestTableFindsEveryRow(t *testing.T) {
	var rows [][]string
	for i := range 200 {
		rows = append(rows, []string{fmt.Sprint("k", i*2), fmt.Sprint(i * 2)})
	}
	table := NewTable(rows)
	for i := range 401 {
		row, ok := table.Lookup(fmt.Sprint("k", i))
		if want := i%2 == 0 && i < 400; ok != want || ok && row.Column(1) != fmt.Sprint(i) {
			t.Errorf("Lookup(k%d) = %q, %v", i, row, ok)
		}
	}
	if got := len(slices.Collect(table.WithPrefix("k39"))); got != 5 {
		t.Errorf("%d rows begin with k39, want 5", got)
	}
}

func object(pairs ...any) value.Value {
	var fields []value.Field
	for pair := range slices.Chunk(pairs, 2) {
		v, ok := pair[1].(value.Value)
		if !ok {
			v = value.Value{Data: pair[1]}
		}
		fields = append(fields, value.F(pair[0].(string), v))
	}
	return value.Record(fields...)
}

func TestValidate(t *testing.T) {
	tests := map[string]struct {
		v    value.Value
		opts Options
		want []string
	}{
		"valid":    {v: object("name", "a", "memory", 1.5, "hosts", "h", "store", object("kind", "disk", "size", 1.0))},
		"misspelt": {v: object("naem", "a"), want: []string{`unknown field naem|did you mean "name"?`}},
		"all at once": {v: object("id", "x", "port", 1e6, "children", value.List(object("name", "secret!"))), want: []string{
			"id is read-only|the service sets it; remove it", "port must be at most 65535|",
			"children[0].name must have at most 5 characters|", "required field name is missing|",
		}},
		"enum": {v: object("name", "a", "mode", "fast"), want: []string{`mode is "fast", but must be one of "Fast", "Safe"|did you mean "Fast"?`}},
		"kinds": {v: object("name", "a", "port", "80", "hosts", true), want: []string{
			"port must be an integer, not a string|", "hosts must be a string or an array, not a boolean|",
		}},
		"tag":   {v: object("name", "a", "store", object("kind", "Tape")), want: []string{`store.kind is "Tape", but must be one of "Disk"|`}},
		"loose": {v: object("name", 1.0, "port", "80", "mode", "fast"), opts: Options{LooseScalars: true, FoldEnums: true}},
		"skipped": {v: object("port", "later"), opts: Options{
			SkipPaths: []value.Path{value.Keys("name")}, Skip: func(v value.Value) bool { return v.Str() == "later" },
		}},
	}
	for name, test := range tests {
		var got []string
		for _, d := range Validate(test.v, sample(), test.opts) {
			got = append(got, d.Message+"|"+d.Hint)
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestValidNodesAllocateNothing(t *testing.T) {
	typ, child := sample(), object("name", "a", "port", 1.0, "mode", "Fast", "hosts", "h")
	v := object("name", "a", "children", value.List(slices.Repeat([]value.Value{child}, 100)...))
	if n := testing.AllocsPerRun(5, func() { _ = Validate(v, typ, Options{}) }); n > 3 {
		t.Errorf("%v allocations", n)
	}
}
