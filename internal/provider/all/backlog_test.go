package all_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// afterCalls describes the build of text when it follows so many calls of a built-in composite. Many start the interpreter's helpers.
func afterCalls(t *testing.T, calls int, text string) []string {
	const filler = `import { NamespaceEnv as Filler } from "@intentius/chant-lexicon-k8s"; for (let i = 0; i < %3d; i++) Filler({ name: "n" });`
	b, err := build(t.TempDir(), fmt.Sprintf(filler, calls)+"\n"+text, true)
	if b == nil {
		t.Fatal(err)
	}
	var lines []string
	for _, d := range b.Warnings {
		if d.Severity != source.Warning {
			lines = append(lines, fmt.Sprintf("%v, with %d notes", d, len(d.Notes)))
		}
	}
	for _, r := range b.Resources() {
		for path, leaf := range r.Body.Leaves() {
			lines = append(lines, fmt.Sprintf("%s %s = %s from %s", r.Name, path, leaf.JSON(), provenance.Of(leaf.Origin, r.Span, r.Call)))
		}
	}
	return lines
}

func checkHelpersChangeNothing(t *testing.T, text, want string) {
	t.Parallel()
	alone := afterCalls(t, 0, text)
	if all := strings.Join(alone, "\n"); !strings.Contains(all, want) {
		t.Fatalf("the build lacks %q:\n%s", want, all)
	}
	if diff := cmp.Diff(alone, afterCalls(t, 210, text)); diff != "" {
		t.Errorf("a large build differs (-small +large):\n%s", diff)
	}
}

func TestSourceCannotTellWhenACompositeRuns(t *testing.T) {
	const imports = `import { Composite, propagate, checksum, withDefaults } from "@intentius/chant";
import { WebApp, Deployment, ConfigMap } from "@intentius/chant-lexicon-k8s";
const app = (name, more = {}) => WebApp({ name, image: "i", ...more });
const said = (text) => new ConfigMap({ metadata: { name: "said" }, data: { text: "" + text } });
`
	for name, c := range map[string]struct{ text, want string }{
		"a copied argument changes afterwards": {
			`const labels = { v: "1" }; export const a = app("a", { labels }); labels.v = "2"; export const b = app("b", { labels });`,
			`aDeployment metadata.labels.v = "1"`,
		},
		"a shared argument grows afterwards": {
			`const env = []; export const a = app("a", { env }); env.push({ name: "LATE", value: "1" });`, `"LATE"`,
		},
		"a key is deleted afterwards": {
			`const p = { name: "a", image: "i", replicas: 7 }; export const a = WebApp(p); delete p.replicas;`, "replicas = 7",
		},
		"a getter counts its reads": {
			`let n = 0; export const a = WebApp({ name: "a", image: "i", get replicas() { return ++n; } }); export const s = said(n > 0);`, `"true"`,
		},
		"a member is read":    {`export const a = app("a"); export const s = said(a.deployment instanceof Deployment);`, `"true"`},
		"members are listed":  {`export const a = app("a"); export const s = said(Object.keys(a));`, `"deployment,service"`},
		"a member is changed": {`export const a = app("a"); a.deployment.props.spec.replicas = 9;`, "replicas = 9"},
		"a checksum is taken": {`export const a = app("a"); export const s = said(checksum(a));`, "data.text"},
		"it is nested": {
			`const Pair = Composite((p) => ({ x: app(p.name), y: withDefaults(WebApp, { image: "j" })({ name: "y" }) }), "Pair");
export const a = propagate(Pair({ name: "x" }), { paused: true });`, `aYDeployment`,
		},
		"more than a backlog holds":  {`export const all = Array.from({ length: 300 }, (_, i) => app("a" + i));`, `"a299"`},
		"its error is caught":        {`let m; try { app("a", { initContainers: 1 }); } catch { m = "caught"; } export const s = said(m);`, `"caught"`},
		"its error comes first":      {`export const a = app("a", { initContainers: 1 }); throw new Error("later");`, "has no method map"},
		"a later try sees no error":  {`export const a = app("a", { initContainers: 1 }); try { a.service; } catch {}`, "has no method map"},
		"an error follows good ones": {`export const a = app("a"); throw new Error("later");`, "later"},
	} {
		t.Run(name, func(t *testing.T) { checkHelpersChangeNothing(t, imports+c.text, c.want) })
	}
}

// frozenArguments wraps a composite. Helpers share its arguments between cores, so it must not change them.
const frozenArguments = `
function freeze(v) {
  if (Array.isArray(v) || (v && Object.getPrototypeOf(v) === Object.prototype)) Object.values(Object.freeze(v)).forEach(freeze);
  return v;
}
function %s(...args) { return Real(...freeze(args)); }`

func TestEveryCompositeRunsOnAHelper(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "chant", "composites"), "*", "*.json"))
	for _, path := range paths {
		var c composite
		if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &c) != nil {
			t.Fatalf("cannot read %s: %v", path, err)
		}
		text := strings.Replace(c.Cases[1].Source, c.Name, c.Name+" as Real", 1) + fmt.Sprintf(frozenArguments, c.Name)
		t.Run(c.Name, func(t *testing.T) { checkHelpersChangeNothing(t, text, " from ") })
	}
}
