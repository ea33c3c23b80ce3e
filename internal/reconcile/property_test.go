package reconcile_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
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
