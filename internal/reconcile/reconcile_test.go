package reconcile_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/k8s"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// These tests stand a changed copy of the build in for the live system, to cover
// many shapes of source quickly. The scripts of the command use a real server.

const prelude = `import { Composite, createResource, mergeDefaults, withDefaults, env } from "@intentius/chant"; import { params } from "@intentius/chant/params"; ` +
	`import { WebApp, defaultLabels } from "@intentius/chant-lexicon-k8s"; ` +
	`const T = createResource("K8s::Test::T", "k8s", {}); const R = (spec: object) => new T({ apiVersion: "test.example/v1", spec });`

type fataler interface {
	Fatal(...any)
	Fatalf(string, ...any)
}

func write(t fataler, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
}

func read(t fataler, dir, name string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func load(t fataler, dir string) *project.Build {
	b, err := project.Load(context.Background(), project.Options{Lexicons: []lexicon.Lexicon{k8s.New()}, WorkDir: dir, NoValidate: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, read(t, dir, "a.ts"))
	}
	return b
}

func newProject(t fataler, dir, text string) *project.Build {
	write(t, dir, "chant.config.ts", `export default { environments: ["dev", "prod"], ownership: { env: "dev" }, buildParams: { tag: { type: "string", default: "v1" } } };`)
	write(t, dir, "a.ts", text)
	return load(t, dir)
}

// drifted compares each resource with a copy that change has altered. Lists called named or ordered are keyed.
func drifted(b *project.Build, change func(name string, live value.Value)) *plan.Plan {
	rules := plan.Rules{List: func(n plan.Node) plan.ListRule {
		if n.Path.Last() == "named" || n.Path.Last() == "ordered" {
			n.Type = &schema.Type{Keys: []string{"name"}}
		}
		rule := plan.SchemaList(n)
		rule.Ordered = rule.Ordered || n.Path.Last() == "ordered"
		return rule
	}}
	p := &plan.Plan{}
	for _, r := range b.Resources() {
		live, _ := value.DecodeJSON([]byte(r.Body.JSON()))
		change(r.Name, live)
		e := &plan.Entry{Name: r.Name, Declared: true, Span: r.Span, Call: r.Call, Fields: rules.Compare(r.Body, live, nil, r.Holds)}
		for i := range e.Fields {
			e.Fields[i].Cause = plan.CauseLive
		}
		p.Entries = append(p.Entries, e)
	}
	return p
}

// patch applies changes written as entity.a.0.b=json. An empty value removes, and the last step + appends.
func patch(t *testing.T, changes string) func(string, value.Value) {
	return func(name string, live value.Value) {
		for change := range strings.SplitSeq(changes, " & ") {
			target, text, _ := strings.Cut(change, "=")
			steps := strings.Split(target, ".")
			var path value.Path
			for _, step := range steps[1:] {
				if path = path.Key(step); len(step) == 1 && '0' <= step[0] && step[0] <= '9' {
					path = path[:len(path)-1].Index(int(step[0] - '0'))
				}
			}
			v, _ := value.DecodeJSON([]byte(text))
			if path.Last() == "+" {
				path = path[:len(path)-1]
				v = value.List(append(live.At(path).Items(), v)...)
			}
			if steps[0] == name && !live.Put(path, v) {
				t.Fatalf("cannot apply %s", change)
			}
		}
	}
}

var cases = []struct {
	name, source, drift string
	want                reconcile.Resolution
	// edited is the source afterwards, with «old→new» marking each edit; says is part of the description.
	says string
}{
	{"literal", `export const a = R({ n: «3→-5» /* three */, s: «'x'→'it\'s'» })`, `a.spec.n=-5 & a.spec.s="it's"`, reconcile.EditDeclaration, "changes the build of prod"},
	{"negative", `export const a = R({ n: «-3→4» as number })`, `a.spec.n=4`, reconcile.EditDeclaration, ""},
	{"one environment", `export const a = R({ n: env() === "prod" ? 9 : «1→2» })`, `a.spec.n=2`, reconcile.EditDeclaration, "a.ts:2:"},
	{"hostile text", "const v = «\"a\"→\"`${x}\\\"\\n\"»; export const a = R({ s: `«x→\\`\\${y}\\n»`, v })", "a.spec.s=\"`${y}\\n\" & a.spec.v=\"`${x}\\\"\\n\"", reconcile.EditDeclaration, ""},
	{"spread and helper", `const base = { n: «1→2» }; const f = (m: number) => mergeDefaults({ ...base }, { m }); export const a = R(f(«7→8»))`, `a.spec.n=2 & a.spec.m=8`, reconcile.EditDeclaration, ""},
	{"map", `export const a = [{ n: 1 }, { n: «2→6» }].map(({ n }) => R({ n }))`, `a_1.spec.n=6`, reconcile.EditDeclaration, ""},
	{"template part", "const repo = 'r', tag = «'1.0'→'1.0.1'»; export const a = R({ repo, image: `${repo}:${tag}` })", `a.spec.image="r:1.0.1"`, reconcile.EditDeclaration, ""},
	{"two template parts", "const repo = «'r'→'q'», tag = «1→2»; export const a = R({ image: `${repo}:${tag}` })", `a.spec.image="q:2"`, reconcile.EditDeclaration, ""},
	{"template text", "const name = 'web'; export const a = R({ name, host: `${name}«.a.test→.b.test»` })", `a.spec.host="web.b.test"`, reconcile.EditDeclaration, ""},
	{"number as text", `const port = «80→81»; export const a = R({ p: String(port), q: "x" + port })`, `a.spec.p="81" & a.spec.q="x81"`, reconcile.EditDeclaration, ""},
	{"shared alike", `const n = «1→2»; export const a = R({ n }), b = R({ n })`, `a.spec.n=2 & b.spec.n=2`, reconcile.EditDeclaration, ""},
	{"shared", `const n = 1; export const a = R({ n }), b = R({ n })`, `a.spec.n=2`, reconcile.RefuseShared, "b.spec.n"},
	{"shared unalike", `const n = 1; export const a = R({ n }), b = R({ n })`, `a.spec.n=2 & b.spec.n=3`, reconcile.RefuseShared, ""},
	{"changes the resources", `const n = 1; export const a = R({ n }), more = Array.from({ length: n }, () => R({}))`, `a.spec.n=2`, reconcile.Refuse, "which resources"},
	{"build parameter", "export const a = R({ s: `r:${params.tag}` })", `a.spec.s="r:v2"`, reconcile.Refuse, "build parameter tag"},
	{"computed", `export const a = R({ n: 2 * 3 })`, `a.spec.n=7`, reconcile.Refuse, "computed"},
	{"derived name", `export const a = R({})`, `a.metadata.name="b"`, reconcile.Refuse, "cantor adds"},
	{"unclaimed", `export const a = R({ n: 1 })`, `a.spec.m=2`, reconcile.FallBack, ""},
	{"key gone", "export const a = R({\n  n: 1, // stays\n«  m: 2,\n→»  o: { «p: 1, →»q: 2«, r: 3→» },\n})", `a.spec.m= & a.spec.o.p= & a.spec.o.r=`, reconcile.EditDeclaration, "remove"},
	{"shorthand gone", `const m = 1; export const a = R({ «m, →»n: m })`, `a.spec.m=`, reconcile.EditDeclaration, ""},
	{"element gone", `const x = { name: "x" }; export const a = R({ named: [«x, →»{ name: "y", n: «1→2» }] })`, `a.spec.named.1.n=2 & a.spec.named.0=`, reconcile.EditDeclaration, ""},
	{"element renumbered", `export const a = R({ named: [{ name: «80→81», to: "x" }] })`, `a.spec.named.0.name=81`, reconcile.EditDeclaration, ""},
	{"mapped element gone", `export const a = R({ named: ["x", «"y", →»"z"].map((name) => ({ name })) })`, `a.spec.named.1=`, reconcile.EditDeclaration, ""},
	{"plain list", `export const a = R({ l: ["a", «"b", →»/* c */ "c"], m: ["a", «→"x", »"b"«→, "y"»] })`, `a.spec.l=["a","c"] & a.spec.m=["a","x","b","y"]`, reconcile.EditDeclaration, ""},
	{"argument", `export const w = WebApp({ name: "w", image: "i", replicas: «3→5» })`, `wDeployment.spec.replicas=5`, reconcile.ProposeParameter, "replicas of WebApp (w)"},
	{"defaulted", `export const w = WebApp({ name: "w", image: "i"«→, replicas: 5, cpuLimit: "1"» })`, `wDeployment.spec.replicas=5 & wDeployment.spec.template.spec.containers.0.resources.limits.cpu="1"`, reconcile.ProposeParameter, "add"},
	{"defaulted on lines", "export const w = WebApp({\r\n  name: \"w\",\r\n  image: \"i\"«→,» // pinned«→\r\n  replicas: 0,»\r\n})", `wDeployment.spec.replicas=0`, reconcile.ProposeParameter, ""},
	{"one of two calls", `const c = { image: "i" }; export const w = WebApp({ ...c, name: "w"«→, replicas: 1», }), v = WebApp({ ...c, name: "v" })`, `wDeployment.spec.replicas=1`, reconcile.ProposeParameter, ""},
	{"argument's element gone", `export const w = WebApp({ name: "w", image: "i", env: [«{ name: "A", value: "1" }, →»{ name: "B", value: "2" }] })`, `wDeployment.spec.template.spec.containers.0.env.0=`, reconcile.ProposeParameter, ""},
	{"through defaults", `export const w = WebApp({ name: "w", image: "i", defaults: { deployment: { spec: { replicas: «9→4» } } } })`, `wDeployment.spec.replicas=4`, reconcile.ProposeParameter, "defaults.deployment.spec.replicas"},
	{"fixed", `export const w = WebApp({ name: "w", image: "i" })`, `wService.spec.type="NodePort"`, reconcile.RefuseFixed, "WebApp"},
	{"fixed by the outer", `const O = Composite(() => ({ w: WebApp({ name: "w", image: "i", replicas: 3 }) }), "O"); export const o = O({})`, `oWDeployment.spec.replicas=1`, reconcile.RefuseFixed, "composite O"},
	{"nested", `const O = Composite((p) => ({ w: WebApp({ name: "w", image: "i", replicas: p.size.n }) }), "O"); export const o = O({ size: { n: «3→1» } })`, `oWDeployment.spec.replicas=1`, reconcile.ProposeParameter, "size.n of O (o)"},
	{"nested default", `const O = Composite(({ x, ...rest }) => ({ w: WebApp({ ...rest, image: x }) }), "O"); export const o = O({ name: "w", x: "i"«→, replicas: 1» })`, `oWDeployment.spec.replicas=1`, reconcile.ProposeParameter, "of O"},
	{"deep default", `const C = Composite((p) => ({ r: R({ n: p?.a?.b ?? 1, m: p?.a?.c || 1 }) }), "C"); export const c = C(«→{ a: { b: 2, c: 3 } }»)`, `cR.spec.n=2 & cR.spec.m=3`, reconcile.ProposeParameter, ""},
	{"withDefaults", `const W = withDefaults(WebApp, { replicas: 4 }); export const w = W({ name: "w", image: "i"«→, replicas: 1» })`, `wDeployment.spec.replicas=1`, reconcile.ProposeParameter, ""},
	{"switch", `const C = Composite((p) => ({ r: R({ s: p.on ? "On" : "Off" }) }), "C"); export const c = C({ on: «true→false» })`, `cR.spec.s="Off"`, reconcile.ProposeParameter, ""},
	{"composite's own text", "const C = Composite((p) => ({ r: R({ s: `${p.n}-svc` }) }), 'C'); export const c = C({ n: 'a' })", `cR.spec.s="a-api"`, reconcile.Refuse, ""},
	{"default label", `export const l = defaultLabels({ team: «"a"→"b"» }), w = WebApp({ name: "w", image: "i" })`, `wService.metadata.labels.team="b" & wDeployment.metadata.labels.team="b"`, reconcile.EditDeclaration, ""},
}

// sides returns marked source before and after its edits.
func sides(marked string) (before, after string) {
	for {
		same, rest, found := strings.Cut(marked, "«")
		if before, after = before+same, after+same; !found {
			return before, after
		}
		change, rest, _ := strings.Cut(rest, "»")
		old, now, _ := strings.Cut(change, "→")
		before, after, marked = before+old, after+now, rest
	}
}

func TestResolutions(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			newline := "\n"
			if strings.Contains(c.source, "\r\n") {
				newline = "\r\n"
			}
			dir := t.TempDir()
			before, after := sides(prelude + newline + c.source)
			b := newProject(t, dir, before)
			proposal, err := reconcile.Propose(t.Context(), b, drifted(b, patch(t, c.drift)), nil, reconcile.Options{})
			if err != nil || len(proposal.Rows) == 0 || proposal.Write() != nil {
				t.Fatalf("no proposal: %v", err)
			}
			for _, row := range proposal.Rows {
				if row.Field.Kind == plan.Unclaimed && len(proposal.Rows) > 1 {
					continue // the other half of a renumbered element
				}
				if row.Resolution != c.want || !strings.Contains(row.Description, c.says) {
					t.Errorf("%s: %s: %s\nwant %s: … %s", row.Name(), row.Resolution, row.Description, c.want, c.says)
				}
			}
			if got := read(t, dir, "a.ts"); got != after {
				t.Errorf("source is\n%s\nwant\n%s", got[len(prelude):], after[len(prelude):])
			}
		})
	}
}

func TestJSONImport(t *testing.T) {
	dir := t.TempDir()
	before, after := sides("\uFEFF{\r\n  \"n\": «1→2»,\r\n  \"s\": «\"a\"→\"\\\"\"»«,\r\n  \"gone\": true→»\r\n}\r\n")
	write(t, dir, "v.json", before)
	b := newProject(t, dir, prelude+`import v from "./v.json" with { type: "json" }; export const a = R(v)`)
	proposal, err := reconcile.Propose(t.Context(), b, drifted(b, patch(t, `a.spec.n=2 & a.spec.s="\"" & a.spec.gone=`)), nil, reconcile.Options{})
	if err != nil || proposal.Write() != nil {
		t.Fatal(err)
	}
	if got := read(t, dir, "v.json"); got != after {
		t.Errorf("got %q, want %q", got, after)
	}
	if info, err := os.Stat(filepath.Join(dir, "v.json")); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the file's mode changed: %v", info.Mode())
	}
}

func TestFileThatChangedIsRefused(t *testing.T) {
	dir := t.TempDir()
	b := newProject(t, dir, prelude+`export const a = R({ n: 1 })`)
	proposal, err := reconcile.Propose(t.Context(), b, drifted(b, patch(t, `a.spec.n=2`)), nil, reconcile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "a.ts", "// mine")
	if err := proposal.Write(); err == nil || read(t, dir, "a.ts") != "// mine" {
		t.Errorf("Write gave %v and left %q", err, read(t, dir, "a.ts"))
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("files left behind: %v", left)
	}
}
