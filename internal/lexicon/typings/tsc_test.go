package typings_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/provider/all"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Run(t, testscript.Params{}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func run(dir, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func mustRun(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	if out, err := run(dir, program, args...); err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
}

func TestTscAcceptsExamples(t *testing.T) {
	tsc := testenv.Program(t, "tsc")
	examples, err := os.ReadDir(filepath.Join(testenv.Root(), "examples"))
	must(t, err)
	isNoProject := func(e fs.DirEntry) bool {
		_, err := os.Stat(filepath.Join(testenv.Root(), "examples", e.Name(), "chant.config.ts"))
		return err != nil
	}
	for _, example := range slices.DeleteFunc(examples, isNoProject) {
		t.Run(example.Name(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "examples", example.Name()))))
			// Each config is held to its type, whether or not it says so.
			write(t, filepath.Join(dir, "typed-config.ts"), `import type { ChantConfig } from "@intentius/chant";
import config from "./chant.config";
config satisfies { [Key in keyof typeof config]: Key extends keyof ChantConfig ? unknown : never };`)
			mustRun(t, dir, "cantor", "update")
			mustRun(t, dir, tsc, "--strict")
		})
	}
}

// TestTsc checks one project that holds the embedded TypeScript, a use of every
// export, the starters, and mistakes that are marked with the error that they must give.
func TestTsc(t *testing.T) {
	t.Parallel()
	tsc, dir := testenv.Program(t, "tsc"), t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/project")))
	exports := fmt.Sprintf("export { %s } from %q;\n", strings.Join(slices.Collect(eval.CoreExports().Keys()), ", "), "@intentius/chant")
	write(t, filepath.Join(dir, "exports", "core.ts"), exports)
	for _, lex := range all.Lexicons() {
		exports := fmt.Sprintf("export { %s } from %q;\n", strings.Join(slices.Compact(slices.Sorted(lex.ExportNames())), ", "), "@intentius/chant-lexicon-"+lex.Name())
		write(t, filepath.Join(dir, "exports", lex.Name()+".ts"), exports)
		starter, err := fs.ReadFile(lex.Files(), "editor/starter.ts")
		if err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(dir, "starters", lex.Name()+".ts"), string(starter))
	}
	t.Run("composite cases", func(t *testing.T) { addCompositeCases(t, dir) })
	mustRun(t, dir, "cantor", "update", "--crd", "widgets.yaml")
	checkLibraries(t, filepath.Join(dir, typings.Dir))

	out, _ := run(dir, tsc, "--strict", "--skipLibCheck", "false", "--skipDefaultLibCheck", "--pretty", "false")
	mistakes, err := os.ReadFile(filepath.Join(dir, "mistakes.ts"))
	must(t, err)
	for i, line := range strings.Split(string(mistakes), "\n") {
		if _, want, marked := strings.Cut(line, "// error: "); marked {
			found := regexp.MustCompile(fmt.Sprintf(`(?m)^mistakes\.ts\(%d,.*\n( .*\n)*`, i+1))
			if !strings.Contains(found.FindString(out), want) {
				t.Errorf("mistakes.ts:%d: want an error with %q, got %q", i+1, want, found.FindString(out))
			}
			out = found.ReplaceAllString(out, "")
		}
	}
	if out != "" {
		t.Errorf("tsc:\n%s", out)
	}
}

func addCompositeCases(t *testing.T, dir string) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "chant", "composites"), "*", "*.json"))
	for _, path := range paths {
		var composite struct {
			Name  string
			Cases []struct{ Source string }
		}
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, json.Unmarshal(text, &composite))
		for i, c := range composite.Cases {
			write(t, filepath.Join(dir, "cases", fmt.Sprint(composite.Name, i, ".ts")), c.Source)
		}
	}
}

// checkLibraries has tsc check every written file, and of the generated ones those of k8s, which are the quickest.
func checkLibraries(t *testing.T, types string) {
	var everything strings.Builder
	must(t, filepath.WalkDir(types, func(path string, _ fs.DirEntry, err error) error {
		name, _ := filepath.Rel(types, path)
		if name = filepath.ToSlash(name); err != nil || !strings.HasSuffix(name, ".ts") || strings.Contains(name, "generated/") && !strings.HasPrefix(name, "k8s/") {
			return err
		}
		text, err := os.ReadFile(path)
		write(t, path, strings.TrimPrefix(string(text), typings.Unchecked))
		fmt.Fprintf(&everything, "/// <reference path=%q />\n", typings.Dir+"/"+name)
		return err
	}))
	write(t, filepath.Join(types, "..", "..", "libraries.ts"), everything.String())
}
