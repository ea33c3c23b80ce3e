package reconcile_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/reconcile"
)

// An example is source with «old→new» at each edit, the drift that leads to them, and how each field resolves.
type example struct {
	name, source, drift string
	want                reconcile.Resolution
	says                string
	// data is the name of a second file, a colon, and its marked text.
	data string
}

const (
	edits      = reconcile.EditDeclaration
	parameters = reconcile.ProposeParameter
)

func (c example) run(t *testing.T, options reconcile.Options) (descriptions string) {
	dir := t.TempDir()
	name, data, _ := strings.Cut(c.data, ":")
	dataBefore, dataAfter := sides(data)
	if name != "" {
		write(t, dir, name, dataBefore)
	}
	before, after := sides(prelude + "\n" + c.source)
	b := newProject(t, dir, before)
	proposal, err := reconcile.Propose(t.Context(), b, drifted(b, patch(t, c.drift)), nil, options)
	if err != nil || len(proposal.Rows) == 0 || proposal.Write() != nil {
		t.Fatalf("no proposal: %v", err)
	}
	for _, row := range proposal.Rows {
		if row.Resolution != c.want || !strings.Contains(row.Description, c.says) {
			t.Errorf("%s: %s: %s\nwant %s: … %s", row.Name(), row.Resolution, row.Description, c.want, c.says)
		}
		descriptions += row.Description
	}
	if got := read(t, dir, "a.ts"); got != after {
		t.Errorf("source is\n%s\nwant\n%s", got[len(prelude):], after[len(prelude):])
	}
	if name != "" && read(t, dir, name) != dataAfter {
		t.Errorf("%s is\n%s\nwant\n%s", filepath.Base(name), read(t, dir, name), dataAfter)
	}
	return descriptions
}

const (
	webApp     = `export const w = WebApp({ name: "w", image: "i"`
	pod        = "wDeployment.spec.template.spec."
	importTOML = `import v from "./v.toml"; export const a = R(v)`
	importJSON = `import v from "./v.json"; export const a = R(v)`
)

var additions = []example{
	{name: "key", source: `export const a = R({ n: 1«→, o: { p: "x" }» })`, drift: `a.spec.o={"p":"x"}`, want: edits},
	{name: "quoted keys", source: `export const a = R({ 'n': 1«→, 'm': 'x'» })`, drift: `a.spec.m="x"`, want: edits},
	{name: "like the lines around", source: "export const a = R({\n\tnamed: [\n\t\t{\n\t\t\tname: \"x\",\n\t\t},«→\n\t\t{\n\t\t\tname: \"y\",\n\t\t\tl: [1, 2],\n\t\t},»\n\t],\n})", drift: `a.spec.named.+={"name":"y","l":[1,2]}`, want: edits},
	{name: "in place of the last", source: "export const a = R({ named: [«{ name: \"x\" }→{ name: \"y\" }»], o: {\n  p: 1,\n  «q: 2→r: 3»,\n} })", drift: `a.spec.named.0={"name":"y"} & a.spec.o.q= & a.spec.o.r=3`, want: edits},
	{name: "asked for already", source: `const s = { n: 1«→, m: 2» }; export const a = R({ n: s.n, m: s.m })`, drift: `a.spec.m=2`, want: edits},
	{name: "map of variables", source: `const vars = { A: "1"«→, B: "2"» }; export const a = R({ named: Object.entries(vars).map(([name, value]) => ({ name, value })) })`, drift: `a.spec.named.+={"name":"B","value":"2"}`, want: edits},
	{name: "mapped list", source: "const hosts = [\"a\"«→, \"b\"»]; export const a = R({ rules: hosts.map((h) => ({ host: `${h}.test`, to: 80 })) })", drift: `a.spec.rules.+={"host":"b.test","to":80}`, want: edits},
	{name: "mapped records", source: `const ports = [{ n: "a", p: 1 }«→, { n: "b", p: 2 }»]; export const a = R({ named: ports.map((x) => ({ name: x.n, port: x.p })) })`, drift: `a.spec.named.+={"name":"b","port":2}`, want: edits},
	{name: "shared parent", source: `const l = { a: "1" }; export const a = R({ «l→l: { ...l, b: "2" }», m: l })`, drift: `a.spec.l.b="2"`, want: edits},
	{name: "helper's parent", source: `const meta = (n) => ({ n }); export const a = R({ o: «meta(1)→{ ...meta(1), m: 2 }» }), b = R({ o: meta(2) })`, drift: `a.spec.o.m=2`, want: edits},
	{name: "built-in variable", source: webApp + `«→, env: [{ name: "A", value: "1" }]» })`, drift: pod + `containers.0.env=[{"name":"A","value":"1"}]`, want: parameters, says: "parameter env of WebApp"},
	{name: "built-in toleration", source: webApp + `«→, defaults: { deployment: { spec: { template: { spec: { tolerations: [{ key: "k" }] } } } } }» })`, drift: pod + `tolerations=[{"key":"k"}]`, want: parameters, says: "parameter defaults"},
	{name: "built-in label", source: webApp + `«→, defaults: { service: { metadata: { labels: { team: "x" } } } }» })`, drift: `wService.metadata.labels.team="x"`, want: parameters},
	{name: "built-in container", source: webApp + `«→, defaults: { container: { resources: { limits: { gpu: "1" } }, workingDir: "/" } }» })`, drift: pod + `containers.0.workingDir="/" & ` + pod + `containers.0.resources.limits.gpu="1"`, want: parameters, says: "parameter defaults.container of WebApp"},
	{name: "no parameter", source: webApp + ` })`, drift: pod + `containers.0.ports.0.hostPort=80`, want: reconcile.RefuseFixed, says: "WebApp"},
	{name: "helper's defaults", source: `const of = (n, inner = {}, outer = {}) => R({ o: { n, ...inner }, ...outer }); export const a = of(1«→, { p: 1 }, { q: 2 }»), b = of(2«→, undefined, { r: 3 }»)`, drift: `a.spec.o.p=1 & a.spec.q=2 & b.spec.r=3`, want: edits},
	{name: "helper's options", source: `function of(n, { l } = {}) { return R({ n, l }) } export const a = of(1«→, { l: [1] }»)`, drift: `a.spec.l=[1]`, want: edits},
	{name: "helper's optional parameters", source: `const of = (l?: number[], more?: object) => R({ n: 1, l, ...more }); export const a = of(«→[1]»), b = of([2]«→, { p: 1 }»)`, drift: `a.spec.l=[1] & b.spec.p=1`, want: edits},
	{name: "helper's default value", source: `const of = (n = 1) => R({ n }); export const a = of(«→5»), b = of()`, drift: `a.spec.n=5`, want: edits},
	{name: "optional spread", source: `const C = Composite(({ more = [] }) => ({ r: R({ named: [{ name: "x" }, ...more] }) }), "C"); export const c = C({«→ more: [{ name: "y" }] »})`, drift: `cR.spec.named.+={"name":"y"}`, want: parameters, says: "more of C"},
	{name: "optional map", source: `const C = Composite((p) => ({ r: R({ named: Object.entries(p.vars ?? {}).map(([name, value]) => ({ name, value })) }) }), "C"); export const c = C({«→ vars: { A: "1" } »})`, drift: `cR.spec.named.+={"name":"A","value":"1"}`, want: parameters},
	{name: "variable gone from a map", source: `const C = Composite((p) => ({ r: R({ named: Object.entries(p.vars).map(([name, value]) => ({ name, value })) }) }), "C"); export const c = C({ vars: { «A: "1", →»B: "2" } })`, drift: `cR.spec.named.0=`, want: parameters},
	{name: "composite's own constant", source: `const own = { n: 1 }; const C = Composite(() => ({ r: R({ o: own }) }), "C"); export const c = C({})`, drift: `cR.spec.o.m=2`, want: reconcile.RefuseFixed},
	{name: "JSON", source: importJSON, data: "v.json:{\n    \"n\": 1«→,\n    \"o\": {\n        \"p\": [1]\n    }»\n}\n", drift: `a.spec.o={"p":[1]}`, want: edits},
	{name: "TOML keys", source: importTOML, data: "v.toml:\uFEFFn = 1 # one\r\n«gone = true\r\n→m = \"x\"\r\n»\r\n[o]\r\np = { q = 1«→, \"r.s\" = 2» }\r\nd.e = 1\r\n«→d.f = 2\r\n»", drift: `a.spec.m="x" & a.spec.gone= & a.spec.o.p={"q":1,"r.s":2} & a.spec.o.d.f=2`, want: edits},
	{name: "TOML tables", source: importTOML, data: "v.toml:n = 1\n«\n[[named]]\nname = 'x'\n→»\n[[named]]\nname = 'y'\n«→\n[[named]]\nname = 'z'\nl = [1]\n»\n[o.p]\nl = [\n  1, # one\n«→  2,\n»]\n", drift: `a.spec.named.+={"name":"z","l":[1]} & a.spec.named.0= & a.spec.o.p.l=[1,2]`, want: edits},
}

func TestAdditions(t *testing.T) {
	for _, c := range additions {
		t.Run(c.name, func(t *testing.T) { c.run(t, reconcile.Options{Unclaimed: true}) })
	}
}
