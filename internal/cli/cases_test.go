package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func writeFiles(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func cantor(t testing.TB, dir string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("cantor", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("cantor %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return out
}

// built returns the output of a build as data: a template, or a list of documents.
func built(t testing.TB, dir, lexicon string, args ...string) value.Value {
	t.Helper()
	out := cantor(t, dir, append([]string{"build", "src"}, args...)...)
	documents, err := codec.ParseYAML(&source.File{Name: "output", Text: string(out)}, codec.YAMLOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if lexicon == "k8s" {
		return value.List(documents...)
	}
	return documents[0]
}

func readJSON(t testing.TB, path string, into any) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestFormatCases(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "chant", "cases"), "*.json"))
	if len(paths) == 0 {
		t.Fatal("no cases found")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			t.Parallel()
			var c struct {
				Files   map[string]string
				Lexicon string
				Expect  value.Value
			}
			readJSON(t, path, &c)
			got := built(t, writeFiles(t, c.Files), c.Lexicon, "--no-validate")
			if diff := cmp.Diff(c.Expect.Any(), got.Any()); diff != "" {
				t.Errorf("output differs (-want +got):\n%s", diff)
			}
		})
	}
}
