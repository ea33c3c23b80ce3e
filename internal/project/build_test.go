package project_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/input/workloads"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/k8s"
)

const imports = `import { ConfigMap, Secret, Manifests } from "@intentius/chant-lexicon-k8s";` + "\n"

func projectOf(t *testing.T, files map[string]string) project.Options {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files["chant.config.ts"] = "export default {};"
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return project.Options{Lexicons: []lexicon.Lexicon{k8s.New()}, Sources: []input.Source{manifests.Source{}, workloads.Source{}}, WorkDir: dir}
}

func load(t *testing.T, options project.Options) *project.Build {
	t.Helper()
	b, err := project.Load(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestFailedBuildHasTheRestAndAllErrors(t *testing.T) {
	b, err := project.Load(t.Context(), projectOf(t, map[string]string{
		"a.ts": `throw new Error("first");`,
		"b.ts": imports + `export const kept = new ConfigMap({}), lost = Manifests("./nowhere.yaml");`,
	}))
	if err == nil || !strings.Contains(err.Error(), "first") || !strings.Contains(err.Error(), "nowhere.yaml") {
		t.Errorf("want both errors, got %v", err)
	}
	if b == nil || len(b.Resources()) != 1 || b.Resources()[0].Name != "kept" {
		t.Errorf("want the resource that could be built, got %v", b)
	}
}

func TestCancelledBuildStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	b, err := project.Load(ctx, projectOf(t, map[string]string{"a.ts": "while (true) {}"}))
	if b != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and %v", b, err)
	}
}

func TestOverlayAndMasksBelongToOneBuild(t *testing.T) {
	const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\ndata: {word: open-sesame}\n"
	options := projectOf(t, map[string]string{"a.ts": imports + `export const m = Manifests("./m.yaml");`, "m.yaml": manifest})
	first := load(t, options)

	edited := first.Again()
	edited.Overlay = map[string]string{filepath.Join(options.WorkDir, "b.ts"): imports + `export const s = new Secret({ stringData: { key: "open-sesame" } });`}
	second := load(t, edited)
	if len(second.Resources()) != 2 {
		t.Fatalf("an unsaved file was not built: %d resources", len(second.Resources()))
	}
	line := func(b *project.Build) string {
		return b.Resources()[0].Body.Get("data", "word").Span().Excerpt().Line()
	}
	if strings.Contains(line(second), "open-sesame") {
		t.Errorf("a secret's copy is shown: %s", line(second))
	}
	for _, b := range []*project.Build{first, load(t, first.Again())} {
		if !strings.Contains(line(b), "open-sesame") {
			t.Errorf("another build's secret is masked here: %s", line(b))
		}
	}
}

func TestBuildOnlyAsks(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	options := projectOf(t, map[string]string{"workload.toml": workloadWithPeer})
	options.Facts = &input.Facts{}
	b, _ := project.Load(t.Context(), options)
	if b == nil || len(b.Unanswered) != 1 || b.Unanswered[0].Subject != "/db" {
		t.Errorf("want one question about the peer, got %+v", b)
	}
}

const workloadWithPeer = `name = "front"
tier = "private"
image = { registry = "reg.test", repository = "front", tag = "1", digest = "" }
replicas = 1
restart_policy = "always"
resources = { memory_mb = 64, cpu_millis = 0 }
stop_policy = { signal = 15, grace_period = 1000 }
env = [{ name = "DB", value.from_mesh = { ident = "db", kind = "host" } }]
expose.mesh = { identity = "front", ports = [80] }
`
