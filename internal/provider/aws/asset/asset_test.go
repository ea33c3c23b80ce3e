package asset

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestZipIsReproducibleAndKeepsRunBits(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string, mode os.FileMode) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), mode); err != nil {
			t.Fatal(err)
		}
	}
	pack := func() []byte {
		files, err := Read(dir, dir, MaxCodeBytes)
		if err != nil {
			t.Fatal(err)
		}
		packed, err := Zip(files)
		if err != nil {
			t.Fatal(err)
		}
		return packed
	}
	write("bootstrap", "#!/bin/sh", 0o700)
	write("data", "1", 0o600)
	write("notes.md", "", 0o600)
	write(IgnoreFile, "\ufeff*.md\r\n", 0o600)
	first := pack()
	if err := os.Chtimes(filepath.Join(dir, "data"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(first, pack()) {
		t.Error("a file's time changes the zip")
	}
	archive, err := zip.NewReader(bytes.NewReader(first), int64(len(first)))
	if err != nil {
		t.Fatal(err)
	}
	if files := archive.File; len(files) != 2 || files[0].Mode() != 0o755 || files[1].Mode() != 0o644 {
		t.Errorf("the zip holds %v", files)
	}
	if _, err := Read(dir, dir, 3); err == nil {
		t.Error("the limit is not kept")
	}
}
