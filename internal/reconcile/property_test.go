package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/k8s"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func generateProject(random *rand.Rand) string {
	var scalar func(depth int) string
	scalar = func(depth int) string {
		forms := []string{"7", "-1", `"a"`, "'b c'", "`t`", "true", "k0", "k1", "k2", "table.x", "params.tag"}
		if depth > 0 {
			forms = append(forms, "`p-${@}:${@}`", "same(@)", "(@ + @)", "String(@)", "(k0 ? @ : @)", "(undefined ?? @)", "[@, @][1]", "`${@}`.toUpperCase()")
		}
		form := pick(random, forms...)
		for strings.Contains(form, "@") {
			form = strings.Replace(form, "@", scalar(depth-1), 1)
		}
		return form
	}
	text := prelude + "\nconst k0 = 'zero', k1 = 1, k2 = `two`, table = { x: 'x', y: 2 }, same = (v) => v;\n" +
		"const C = Composite(({ a, b = 'dflt', ...rest }) => ({ r: R({ a, b, fixed: 1, both: `${a}/${b}`, ...rest }) }), 'C');\n"
	for i := range 1 + random.IntN(3) {
		form := pick(random, "R({ a: @, o: { b: @, c: @ }, l: [@, @] })", "R({ ...table, a: @ }) // note", "R(mergeDefaults({ a: @, l: [@] }, { l: [@], b: @ }))",
			"C({ a: @ })", "C({\n  a: @,\n  b: @,\n  c: [@],\n})", "[@, @].map((a) => R({ a, k1 }))")
		for strings.Contains(form, "@") {
			form = strings.Replace(form, "@", scalar(2), 1)
		}
		text += fmt.Sprintf("export const e%d = %s\n", i, form)
	}
	return text
}

// Whatever the source and the drift, the rebuild equals live in every field, or no byte was edited.
func TestEditsAreExactOrAbsent(t *testing.T) {
	const rounds = 400
	dir, edited := t.TempDir(), 0
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := generateProject(random)
		b := newProject(t, dir, text)
		target := pick(random, b.Resources()...)
		var paths []value.Path
		for path := range target.Body.Get("spec").Leaves() {
			paths = append(paths, slices.Concat(value.Keys("spec"), path))
		}
		path := pick(random, paths...)
		old := target.Body.At(path).Text()
		now := pick(random, value.Value{}, value.Number(-2.5), value.String(old+"9"), value.String("q'\"`${k0}\\\n\r\u2028</script>"), value.String(strings.Replace(old, "a", "$&", 1)+"`"))
		live := map[string]value.Value{}
		p := drifted(b, func(name string, body value.Value) {
			if live[name] = body; name == target.Name {
				body.Put(path, now)
			}
		})
		proposal, err := reconcile.Propose(t.Context(), b, p, nil, reconcile.Options{})
		if err != nil || proposal.Write() != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if !slices.ContainsFunc(proposal.Rows, (*reconcile.Row).Edits) {
			if read(t, dir, "a.ts") != text {
				t.Fatalf("seed %d: a refusal edited the source", seed)
			}
			continue
		}
		edited++
		rebuilt := load(t, dir).Resources()
		for _, r := range rebuilt {
			if want := live[r.Name]; len(rebuilt) != len(live) || !value.Equal(r.Body, want) {
				t.Fatalf("seed %d: %s is\n%s\nwant\n%s\nin\n%s", seed, r.Name, r.Body.JSON(), want.JSON(), read(t, dir, "a.ts"))
			}
		}
	}
	if edited < rounds/3 {
		t.Errorf("only %d of %d drifts were edited, too few to show much", edited, rounds)
	}
}

// generateEnvironments returns a project in which three environments share some of their settings.
func generateEnvironments(random *rand.Rand) string {
	own := func() string {
		return pick(random, "base", "{ ...base }", "{ ...base, n: 7 }", "{\n  ...base,\n  o: { ...base.o, p: 8 },\n}", "of({})", "mergeDefaults(base, { o: { q: 9 } })")
	}
	text := prelude + `
const base = { n: 1, tag: "v1", o: { p: 1, q: 2 }, l: ["a", "b"], named: [{ name: "x", v: 1 }, { name: "y" }], vars: { A: "1", B: "2" } };
const of = (more) => ({ ...base, ...more });
const pairs = (vars) => Object.entries(vars).map(([name, v]) => ({ name, v }));
const C = Composite(({ more = [], vars, ...rest }) => ({ r: R({ fixed: { k: 1 }, named: [...pairs(vars), ...more], ...rest }) }), "C");
`
	text += fmt.Sprintf("const all = { dev: %s, stage: %s, prod: %s };\nconst s = all[env()];\n", own(), own(), own())
	for i := range 1 + random.IntN(2) {
		text += fmt.Sprintf("export const e%d = %s;\n", i, pick(random,
			"R(s)", "R({ ...s, extra: 1 })", "R({ n: s.n, image: `r:${s.tag}`, o: s.o, named: [{ name: 'own' }, ...s.named] })",
			"R({ n: env() === 'prod' ? 5 : 2, named: pairs(s.vars), l: s.l })", "C({ vars: s.vars, n: s.n })", "C({ vars: { Z: 'z' }, o: s.o })"))
	}
	return text
}

// hotfix changes, adds or removes something below spec.
func hotfix(random *rand.Rand, body value.Value) {
	path := value.Keys("spec")
	for node := body.At(path); node.Container() && !node.Empty() && (len(path) == 1 || random.IntN(3) > 0); node = body.At(path) {
		if node.Kind() == value.KindArray {
			path = path.Index(random.IntN(len(node.Items())))
		} else if key := pick(random, node.Fields()...).Key; key != "name" {
			path = path.Key(key)
		} else {
			break
		}
	}
	fresh := fmt.Sprint("new", random.IntN(1000))
	switch node := body.At(path); {
	case random.IntN(4) == 0:
		body.Put(path, value.Value{})
	case node.Kind() == value.KindObject:
		body.Put(path.Key(fresh), value.String("it's\n${x}"))
	case path.Last() == "named" && node.Kind() == value.KindArray:
		body.Put(path, value.List(append(node.Items(), value.Record(value.F("name", value.String(fresh)), value.F("v", value.String("3"))))...))
	case node.Kind() == value.KindArray:
		body.Put(path, value.List(append(node.Items(), value.String(fresh))...))
	default:
		body.Put(path, value.String(node.Text()+"9"))
	}
}

// After random hotfixes and a reconcile, each field is home or has a reason, and no other environment has moved unless it is named.
func TestHotfixesComeHomeAndSpareOthers(t *testing.T) {
	const rounds = 80
	dir := t.TempDir()
	write(t, dir, "chant.config.ts", `export default { environments: ["dev", "stage", "prod"] };`)
	build := func(env string) *project.Build {
		b, err := project.Load(t.Context(), project.Options{Lexicons: []lexicon.Lexicon{k8s.New()}, WorkDir: dir, NoValidate: true, Env: env})
		if err != nil {
			t.Fatalf("%v\n%s", err, read(t, dir, "a.ts"))
		}
		return b
	}
	var fields, home, spared int
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 1))
		write(t, dir, "a.ts", generateEnvironments(random))
		others := map[string]value.Value{"dev": build("dev").Outputs[0].Document, "prod": build("prod").Outputs[0].Document}
		b := build("stage")
		live := map[string]value.Value{}
		p := drifted(b, func(name string, body value.Value) {
			for range 1 + random.IntN(3) {
				hotfix(random, body)
			}
			live[name] = body
		})
		options := reconcile.Options{Unclaimed: true, Isolate: random.IntN(3) == 0}
		proposal, err := reconcile.Propose(t.Context(), b, p, nil, options)
		if err != nil || proposal.Write() != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}

		var said string
		reasons := map[string]int{}
		for _, row := range proposal.Rows {
			fields++
			switch {
			case row.Edits():
				home++
				said += row.Description + "\n"
				if !strings.Contains(row.Description, "also changes") {
					spared++
				}
			case row.Description != "":
				reasons[row.Entry.Name]++
			}
		}
		after := drifted(build("stage"), func(name string, body value.Value) { body.Object().Set("spec", live[name].Get("spec")) })
		for _, e := range after.Entries {
			if len(e.Fields) > reasons[e.Name] {
				t.Fatalf("seed %d: %s differs in %d fields, such as %s, with %d reasons\n%s%s", seed, e.Name, len(e.Fields), e.Fields[0].Path, reasons[e.Name], said, read(t, dir, "a.ts"))
			}
		}
		for env, before := range others {
			isNamed := regexp.MustCompile(`also changes the build of .*` + env).MatchString(said)
			if hasMoved := !value.Equal(before, build(env).Outputs[0].Document); hasMoved != isNamed || (hasMoved && options.Isolate) {
				t.Fatalf("seed %d: %s has moved: %v, and is named: %v\n%s%s", seed, env, hasMoved, isNamed, said, read(t, dir, "a.ts"))
			}
		}
	}
	t.Logf("%d fields, %d home, %d of those with no other environment changed", fields, home, spared)
	if spared < fields/4 {
		t.Errorf("only %d of %d fields came home alone, too few to show much", spared, fields)
	}
}
