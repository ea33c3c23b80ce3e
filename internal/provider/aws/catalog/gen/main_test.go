package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func read(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCatalogIsCurrent(t *testing.T) {
	out := t.TempDir()
	if err := generate(testenv.Shared(t, "schemas", "cloudformation.tar.gz"), "../classes.tsv", out); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"classes.tsv", "types.tsv"} {
		if read(t, out, name) != read(t, "..", name) {
			t.Errorf("%s is not what the generator writes", name)
		}
	}
	// Compressed bytes may differ between versions of Go, so the entries are compared.
	fresh, embedded := schema.Open(read(t, out, "schemas.bin")), schema.Open(read(t, "..", "schemas.bin"))
	var want, got schema.Writer
	for name := range fresh.Names() {
		a, b := fresh.Lookup(name), embedded.Lookup(name)
		if b == nil || errors.Join(want.Add(name, a.Type, a.Meta), got.Add(name, b.Type, b.Meta)) != nil {
			t.Fatalf("schemas.bin lacks %s", name)
		}
	}
	if !bytes.Equal(want.Bytes(), got.Bytes()) {
		t.Error("schemas.bin is not what the generator writes")
	}
}

func TestZipAndNewTypes(t *testing.T) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	f, err := w.Create("aws-demo-thing.json")
	if err != nil {
		t.Fatal(err)
	}
	_, err = f.Write([]byte(`{"typeName": "AWS::Demo::Thing", "definitions": {"Part": {"properties": {"Id": {"type": "string"}}}},
		"properties": {"A": {"$ref": "#/definitions/Part"}, "B": {"$ref": "#/definitions/Part"}}, "readOnlyProperties": ["/properties/A/Id"]}`))
	dir := t.TempDir()
	input, names := filepath.Join(dir, "schemas.zip"), filepath.Join(dir, "classes.tsv")
	if err := errors.Join(err, w.Close(), os.WriteFile(input, packed.Bytes(), 0o644), os.WriteFile(names, nil, 0o644), generate(input, names, dir)); err != nil {
		t.Fatal(err)
	}
	if got := read(t, names); got != "DemoThing\tresource\tAWS::Demo::Thing\tno\tA_Id\n" {
		t.Errorf("classes = %q", got)
	}
	thing := schema.Open(read(t, dir, "schemas.bin")).Lookup("AWS::Demo::Thing").Type
	if thing.Child("A").Field("Id").Flags != schema.ReadOnly || thing.Child("B").Field("Id").Flags != 0 {
		t.Error("a flag must hold at its path, and at no other use of the definition")
	}
}
