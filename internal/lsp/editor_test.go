package lsp_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/lsp/lsptest"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
)

func TestMain(m *testing.M) { clitest.Main(m, kubetest.Stop) }

// An editor keeps the texts of its files, and fails its test on any error.
type editor struct {
	*lsptest.Editor
	t     *testing.T
	texts map[string]string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpack writes out the workspace of the tests, in a folder whose name needs escaping in a URI.
func unpack(t *testing.T) string {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "workspace.txtar"))
	check(t, err)
	dir := filepath.Join(t.TempDir(), "my estate")
	check(t, txtar.Write(archive, dir))
	check(t, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	return dir
}

func start(t *testing.T, dir string, env ...string) *editor {
	cmd := exec.Command("cantor", "serve", "lsp")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), append([]string{"KUBECONFIG=" + os.DevNull}, env...)...)
	started, err := lsptest.Start(context.Background(), cmd)
	check(t, err)
	t.Cleanup(func() { check(t, started.Close(context.Background())) })
	return &editor{Editor: started, t: t, texts: map[string]string{}}
}

func (e *editor) open(name string, rewrite ...string) {
	text, err := os.ReadFile(filepath.Join(e.Dir, name))
	check(e.t, err)
	e.texts[name] = strings.NewReplacer(rewrite...).Replace(string(text))
	check(e.t, e.Open(e.t.Context(), name, e.texts[name]))
}

// find returns the range of the first place at which a file has a text.
func (e *editor) find(name, text string) protocol.Range {
	e.t.Helper()
	before, _, found := strings.Cut(e.texts[name], text)
	if !found {
		e.t.Fatalf("%s does not hold %q:\n%s", name, text, e.texts[name])
	}
	end := func(text string) protocol.Position {
		lines := strings.Split(text, "\n")
		return protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
	}
	return protocol.Range{Start: end(before), End: end(before + text)}
}

func (e *editor) replace(name, old, now string) {
	check(e.t, e.Type(e.t.Context(), name, new(e.find(name, old)), now))
	e.texts[name] = strings.Replace(e.texts[name], old, now, 1)
}

func (e *editor) at(method, name, text string, result any) {
	e.t.Helper()
	params := map[string]any{"textDocument": map[string]any{"uri": e.URI(name)}, "position": e.find(name, text).Start}
	check(e.t, e.Call(e.t.Context(), method, params, result))
}

func (e *editor) hover(name, text string) string {
	var hover struct{ Contents struct{ Value string } }
	e.at("textDocument/hover", name, text, &hover)
	return hover.Contents.Value
}

func (e *editor) command(name string, result any, arguments ...any) {
	e.t.Helper()
	check(e.t, e.Call(e.t.Context(), "workspace/executeCommand", map[string]any{"command": name, "arguments": arguments}, result))
}

// wantDiagnostics requires one for each pattern, which is matched against "rule at text: message".
func (e *editor) wantDiagnostics(name string, patterns ...string) {
	e.t.Helper()
	e.hover(name, "") // it is answered once all environments are built
	var got []string
	for _, d := range e.Diagnostics(name) {
		line := utf16.Encode([]rune(strings.Split(e.texts[name], "\n")[d.Range.Start.Line]))
		got = append(got, fmt.Sprintf("%s at %s: %s", d.Code, string(utf16.Decode(line[d.Range.Start.Character:d.Range.End.Character])), d.Message))
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(got, regexp.MustCompile(pattern).MatchString) {
			e.t.Errorf("no diagnostic of %s matches %s", name, pattern)
		}
	}
	if len(got) != len(patterns) || e.t.Failed() {
		e.t.Fatalf("%s has %d diagnostics:\n%s", name, len(got), strings.Join(got, "\n"))
	}
}

// act carries out the code action at a text whose title has a prefix. It edits open files.
func (e *editor) act(name, text, title string) {
	e.t.Helper()
	var actions []struct {
		Title string
		Edit  struct {
			Changes map[string][]protocol.TextEdit
		}
	}
	params := map[string]any{"textDocument": map[string]any{"uri": e.URI(name)}, "range": e.find(name, text), "context": map[string]any{}}
	check(e.t, e.Call(e.t.Context(), "textDocument/codeAction", params, &actions))
	for _, action := range actions {
		if !strings.HasPrefix(action.Title, title) {
			continue
		}
		for file := range e.texts {
			for _, edit := range slices.Backward(action.Edit.Changes[e.URI(file)]) {
				lines := slices.Collect(strings.Lines(e.texts[file])) // an edit replaces whole lines
				e.texts[file] = strings.Join(slices.Replace(lines, int(edit.Range.Start.Line), int(edit.Range.End.Line), edit.NewText), "")
				check(e.t, e.Type(e.t.Context(), file, &edit.Range, edit.NewText))
			}
		}
		return
	}
	e.t.Fatalf("no action at %s starts with %q: %+v", text, title, actions)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, isUnwanted := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == isUnwanted {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
