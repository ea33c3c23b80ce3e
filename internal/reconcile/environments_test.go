package reconcile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/reconcile"
)

// The environment that has drifted is dev.
const (
	base   = `const base = { n: 1, o: { p: 1, q: 2 }, named: [{ name: "x", v: 1 }, { name: "y" }] }; `
	chosen = `; export const a = R(all[env()])`
)

var overrides = []example{
	{name: "spread", source: base + `const all = { prod: { ...base }, dev: { ...base«→, n: 5» } }` + chosen, drift: `a.spec.n=5`},
	{name: "nested", source: base + `const all = { prod: base, dev: { ...base«→, o: { ...base.o, p: 5, r: 6 }» } }` + chosen, drift: `a.spec.o.p=5 & a.spec.o.r=6`},
	{name: "removal", source: base + `const all = { prod: base, dev: { ...base«→, n: undefined» } }` + chosen, drift: `a.spec.n=`},
	{name: "list", source: base + `const all = { prod: base, dev: { ...base«→, named: [...base.named.filter((item) => item.name !== "y"), { name: "z" }]» } }` + chosen, drift: `a.spec.named.+={"name":"z"} & a.spec.named.1=`},
	{name: "element", source: base + `const all = { prod: base, dev: { ...base«→, named: base.named.map((item) => (item.name === "x" ? { ...item, v: 2 } : item))» } }` + chosen, drift: `a.spec.named.0.v=2`},
	{name: "reference", source: base + `const all = { prod: base, dev: «base→{ ...base, n: 5 }» }` + chosen, drift: `a.spec.n=5`},
	{name: "one value", source: base + `const all = { prod: { n: base.n }, dev: { n: «base.n→5» } }` + chosen, drift: `a.spec.n=5`},
	{name: "named constant", source: base + `const dev = { ...base«→, n: 5» }, all = { prod: base, dev }` + chosen, drift: `a.spec.n=5`},
	{name: "part of a string", source: "const b = { tag: '1' }, all = { prod: b, dev: { ...b, x: 'x'«→, tag: '2'» } }; export const a = R({ image: `r:${all[env()].tag}` })", drift: `a.spec.image="r:2"`},
	{name: "table of overrides", source: base + `const over = { prod: {}, dev: {«→ n: 5 »} }; export const a = R({ ...base, ...over[env()] })`, drift: `a.spec.n=5`},
	{name: "missing from the table", source: base + `const over = { prod: {}«→, dev: { o: { ...base.o, p: 5 } }» }; export const a = R({ ...base, ...(over[env()] ?? {}) })`, drift: `a.spec.o.p=5`},
	{name: "deep merge", source: base + `const over = { prod: {}, dev: {«→ o: { p: 5 } »} }; export const a = R(mergeDefaults(base, over[env()]))`, drift: `a.spec.o.p=5`},
	{name: "function", source: base + `const of = (more) => ({ ...base, ...more }), all = { prod: of({}), dev: of({«→ n: 5 »}) }` + chosen, drift: `a.spec.n=5`},
	{name: "fallback", source: `const counts = { prod: 9«→, dev: 5» }; const n = 1; export const a = R({ n: counts[env()] ?? n, m: env() === "prod" ? n : 0 })`, drift: `a.spec.n=5`},
	{name: "default of a pattern", source: `const all = { prod: {}, dev: {«→ n: 5 »} }; const { n = 1 } = all[env()]; export const a = R({ n })`, drift: `a.spec.n=5`},
	{name: "switch", source: base + `function of(e) { switch (e) { case "dev": return { ...base«→, n: 5» }; default: return base } } export const a = R(of(env()))`, drift: `a.spec.n=5`},
	{name: "choice", source: `const isTest = env() === "test"; export const a = R({ n: isTest ? 0 : «1→env() === "dev" ? 5 : 1» })`, drift: `a.spec.n=5`},
	{name: "file of overrides", source: base + `import dev from "./dev.json"; export const a = R({ ...base, ...{ dev }[env()] })`, data: `dev.json:{"n": 2«→, "o": {"p": 5, "q": 2}»}`, drift: `a.spec.o.p=5`},
	{name: "section of overrides", source: `import v from "./v.toml"; export const a = R({ ...v.base, ...v[env()] })`, data: "v.toml:[base]\nn = 1\n«→\n[dev]\nn = 5\n»", drift: `a.spec.n=5`},
	{name: "through a composite", source: `const b = { image: "i" }, all = { prod: b, dev: { ...b«→, replicas: 5» } }; export const w = WebApp({ name: "w", ...all[env()] })`, drift: `wDeployment.spec.replicas=5`, want: parameters},
	{name: "later spread", source: `const all = { prod: { a: {} }, dev: { a: {«→ n: 5 »} } }; export const a = R({ n: 1, ...all[env()].a })`, drift: `a.spec.n=5`},
	{name: "place for overrides in the base", source: `const b = { n: 1, a: {} }, s = { prod: b, dev: { ...b«→, a: { ...b.a, n: 5 }» } }[env()]; export const a = R({ n: s.n, ...s.a }), c = R({ n: s.n })`, drift: `a.spec.n=5`},
	{name: "setting in another file", source: `import v from "./v.json"; const s = v[env()]; export const a = R({ o: s«→, ...(env() === "dev" ? { o: { ...s, n: 5 } } : {})» }), b = R(s)`, data: `v.json:{"prod": {"n": 1}, "dev": {"n": 2}}`, drift: `a.spec.o.n=5`},
	{name: "setting of two resources", source: `const { n } = { prod: { n: 1 }, dev: { n: 2 } }[env()]; export const a = R({ n«→, ...(env() === "dev" ? { n: 5 } : {})» }), b = R({ n })`, drift: `a.spec.n=5`},
	{name: "settings that two resources spread", source: base + `const s = { prod: base, dev: base }[env()]; export const a = R({ ...s«→, ...(env() === "dev" ? { n: 5, o: { ...s.o, p: 6 } } : {})» }), b = R({ ...s })`, drift: `a.spec.n=5 & a.spec.o.p=6`},
	{name: "behind a setting", source: base + `const s = { prod: base, dev: { ...base } }[env()]; export const a = R({ ordered: [...s.named, { name: "z" }«→, ...(env() === "dev" ? [{ name: "m" }] : [])»] })`, drift: `a.spec.ordered.+={"name":"m"}`},
	{name: "behind a setting of its own", source: `const s = { prod: [], dev: [{ name: "x" }] }[env()]; export const a = R({ ordered: [...s, { name: "z" }«→, ...(env() === "dev" ? [{ name: "m" }] : [])»] })`, drift: `a.spec.ordered.+={"name":"m"}`},
	{name: "list of words in a file", source: `import v from "./v.toml"; export const a = R({ l: { ...v.base, ...v[env()] }.l.map((host) => ({ host })) })`, data: "v.toml:[base]\nl = [\"a\"]\n[dev]\nn = 1\n«→l = [\"a\", \"b\"]\n»[dev.o]\np = 1\n", drift: `a.spec.l=[{"host":"a"},{"host":"b"}]`},
	{name: "optional setting", source: `const all = { prod: {}, dev: {«→ more: [{ name: "y" }] »} }; export const a = R({ named: [{ name: "x" }, ...(all[env()].more ?? [])] })`, drift: `a.spec.named.+={"name":"y"}`},
}

func TestOverridesSpareOtherEnvironments(t *testing.T) {
	for _, c := range overrides {
		t.Run(c.name, func(t *testing.T) {
			if c.want == "" {
				c.want = edits
			}
			if said := c.run(t, reconcile.Options{Unclaimed: true}); strings.Contains(said, "also changes") {
				t.Errorf("it says: %s", said)
			}
		})
	}
}

func TestIsolate(t *testing.T) {
	example{source: `export const a = R({ n: 1 })`, drift: `a.spec.n=5`, want: reconcile.RefuseShared, says: "would also change the build of prod"}.
		run(t, reconcile.Options{Isolate: true})
}

func TestOtherProjectsAreNamed(t *testing.T) {
	repository := t.TempDir()
	for _, dir := range []string{".git", "shop", "billing", "apart"} {
		if err := os.Mkdir(filepath.Join(repository, dir), 0o750); err != nil {
			t.Fatal(err)
		}
	}
	write(t, repository, "shared.ts", `export const n = 1`)
	const user = prelude + `import { n } from "../shared"; export const a = R({ n })`
	newProject(t, filepath.Join(repository, "billing"), user)
	newProject(t, filepath.Join(repository, "apart"), prelude+`export const a = R({ n: 1 })`)
	b := newProject(t, filepath.Join(repository, "shop"), user)
	proposal, err := reconcile.Propose(t.Context(), b, drifted(b, patch(t, `a.spec.n=2`)), nil, reconcile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if said := proposal.Rows[0].Description; !strings.HasSuffix(said, "this also changes the build of prod and the project billing (dev, prod)") {
		t.Errorf("it says: %s", said)
	}
}
