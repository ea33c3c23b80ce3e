package all_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/all"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/reconcile"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

type composite struct {
	Name, Lexicon, Call string
	Members             []string
	Props               []struct {
		Name, Type string
		Required   bool
		Default    value.Value
	}
	Cases []struct {
		Title, Source string
		Expect        value.Value
	}
}

// unreconciled lists the parameters whose drift is refused, with a part of the reason.
var unreconciled = map[string]string{
	"registerArgoCluster.name": "secret", "registerArgoCluster.server": "secret", "SqlDatabase.adminPassword": "secret",
	"RdsInstance.masterPassword": "secret", "RdsPostgres.masterPassword": "secret",
	"LambdaS3.bucketName": "secret",                               // with a trigger it is in the function's environment
	"RdsInstance.engine":  "fixed", "RdsPostgres.engine": "fixed", // it picks the log to export
	"AdotCollector.region": "joined", // twice in one text
}

func build(dir, text string, validate bool) (*project.Build, error) {
	for name, content := range map[string]string{"chant.config.json": `{"lexicons": []}`, "app.ts": text} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return nil, err
		}
	}
	return project.Load(context.Background(), project.Options{Lexicons: all.Lexicons(), WorkDir: dir, NoValidate: !validate})
}

func TestComposites(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "chant", "composites"), "*", "*.json"))
	if len(paths) < 70 {
		t.Fatalf("found %d composites", len(paths))
	}
	for _, path := range paths {
		var c composite
		if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &c) != nil {
			t.Fatalf("cannot read %s: %v", path, err)
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			c.checkProps(t, dir)
			for _, k := range c.Cases {
				b, err := build(dir, k.Source, true)
				if err != nil {
					t.Fatalf("%s: %v", k.Title, err)
				}
				for _, w := range b.Warnings {
					t.Log(w.Message)
				}
				if diff := cmp.Diff(withoutStrayLocations(k.Expect).Any(), b.Outputs[0].Document.Any()); diff != "" {
					t.Errorf("%s: output differs (-want +got):\n%s", k.Title, diff)
				}
				c.checkMembers(t, b)
				checkOrigins(t, b)
			}
			// The first case leaves the parameters at their defaults, and the second sets them.
			for _, k := range c.Cases[:2] {
				c.checkDrift(t, dir, k.Source)
			}
		})
	}
}

// withoutStrayLocations drops the location of an ARM resource whose schema has none.
func withoutStrayLocations(template value.Value) value.Value {
	for _, r := range template.Get("resources").Items() {
		if !catalog.Find(r.Get("type").Str()).Located() {
			r.Object().Delete("location")
		}
	}
	return template
}

// checkProps calls c with no props, and with all that it lists and one more, and reads the errors.
func (c composite) checkProps(t *testing.T, dir string) {
	leading := strings.Repeat(`"x", `, strings.Count(strings.ReplaceAll(c.Call, "(region: string)", ""), ", "))
	errorsFor := func(props string) string {
		_, err := build(dir, fmt.Sprintf("import { %s as C } from %q;\nexport const app = C(%s{%s});",
			c.Name, "@intentius/chant-lexicon-"+c.Lexicon, leading, props), true)
		return fmt.Sprint(err)
	}
	missing, every := errorsFor(""), "stray: 1"
	for _, p := range c.Props {
		every += ", " + p.Name + ": 1"
		if strings.Contains(missing, fmt.Sprintf("needs the prop %q", p.Name)) != p.Required {
			t.Errorf("%s: required is %v, but leaving it out gives: %s", p.Name, p.Required, missing)
		}
	}
	if got := errorsFor(every); strings.Count(got, "has no prop") != 1 || !strings.Contains(got, `no prop "stray"`) || !strings.Contains(got, "app.ts:2") {
		t.Errorf("want only the stray prop refused, at the call; got %s", got)
	}
}

// checkMembers checks the names and order of the members.
func (c composite) checkMembers(t *testing.T, b *project.Build) {
	var want, got []string
	for _, e := range b.Entities {
		if member, ok := strings.CutPrefix(e.Name, "app"); ok {
			got = append(got, strings.ToLower(member[:1])+member[1:])
		}
	}
	for _, member := range c.Members {
		if name, optional := strings.CutSuffix(member, "?"); !optional || slices.Contains(got, name) {
			want = append(want, name)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("members are %v, want %v", got, want)
	}
}

func checkOrigins(t *testing.T, b *project.Build) {
	for _, r := range b.Resources() {
		for path, v := range value.List(r.Envelope, r.Body).Leaves() {
			if o := provenance.Of(v.Origin, r.Span, r.Call); v.Defined() && (o.Kind == provenance.Unknown || o.File != "app.ts") {
				t.Errorf("%s %s: origin is %s, in %q", r.Name, path[1:], o, o.File)
			}
		}
	}
}

// withOtherValue wraps the composite so that one prop has another value than the case gives it.
const withOtherValue = `
function %[1]s(...args) {
  const props = args.pop(), v = props.%[2]s ?? %[3]s, choices = %[4]s;
  const other = choices.find((c) => c !== v) ?? (typeof v === "boolean" ? !v : typeof v === "number" ? v + 1 : "2" + v);
  return Real(...args, v === null ? props : { ...props, %[2]s: other });
}`

// checkDrift stands a build with another value of each plain prop in for the live system, and expects reconcile to write that value.
func (c composite) checkDrift(t *testing.T, dir, text string) {
	declared, err := build(dir, text, false)
	if err != nil {
		t.Fatal(err)
	}
	liveDir := t.TempDir()
	for _, p := range c.Props {
		if c.Lexicon == "azure" && strings.HasSuffix(strings.ToLower(p.Name), "name") && p.Name != "adminUsername" {
			continue // under another name it is another resource
		}
		fallback, choices := "null", "[]"
		if p.Default.Defined() && !strings.Contains(p.Default.Text(), "<") {
			fallback = p.Default.JSON()
		}
		if strings.HasPrefix(p.Type, `"`) {
			choices = "[" + strings.ReplaceAll(p.Type, "|", ",") + "]"
		} else if !slices.Contains([]string{"string", "number", "boolean", "string | Intrinsic", "number | string", "string | number"}, p.Type) {
			continue
		}
		live, err := build(liveDir, strings.Replace(text, c.Name, c.Name+" as Real", 1)+fmt.Sprintf(withOtherValue, c.Name, p.Name, fallback, choices), false)
		if err != nil {
			t.Fatalf("%s: %v", p.Name, err)
		}
		proposal, err := reconcile.Propose(t.Context(), declared, changes(declared, live), nil, reconcile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range proposal.Rows {
			reason, refused := unreconciled[c.Name+"."+p.Name]
			if (row.Resolution != reconcile.ProposeParameter || !row.Edits()) && (!refused || !strings.Contains(row.Description, reason)) {
				t.Errorf("drift on %s: %s: %s: %s", p.Name, row.Name(), row.Resolution, row.Description)
				break
			}
		}
	}
}

// changes returns the drift from declared to live, or none if they differ in more than the values of fields.
func changes(declared, live *project.Build) *plan.Plan {
	p := &plan.Plan{}
	if len(declared.Resources()) != len(live.Resources()) {
		return p
	}
	for i, r := range declared.Resources() {
		fields := plan.Rules{}.Compare(r.Body, value.Of(live.Resources()[i].Body.Any()), nil, nil)
		for j, f := range fields {
			if fields[j].Cause = plan.CauseLive; f.Kind != plan.Changed || f.Live.Container() {
				return &plan.Plan{}
			}
		}
		p.Entries = append(p.Entries, &plan.Entry{Name: r.Name, Declared: true, Span: r.Span, Call: r.Call, Fields: fields})
	}
	return p
}

// An argument replaces a default array or object, so drift on one part of it must write all of it.
func TestDriftWithinADefault(t *testing.T) {
	for _, c := range []struct{ lexicon, call, argument string }{
		{"k8s", `ArgoAppFor("a", { repo: "r", path: "p"%s })`,
			`syncPolicy: { automated: { prune: true, selfHeal: true }, syncOptions: ["CreateNamespace=true"] }`},
		{"k8s", `BatchJob({ name: "a", image: "i"%s })`, `rbacRules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get", "watch"] }]`},
		{"k8s", `CronWorkload({ name: "a", image: "i", schedule: "s"%s })`,
			`rbacRules: [{ apiGroups: [""], resources: ["nodes"], verbs: ["get", "list"] }]`},
		{"k8s", `WebApp({ name: "a", image: "i", ingressHost: "h"%s })`, `ingressPaths: [{ path: "/shop" }]`},
		{"azure", `VnetDefault({ name: "a"%s })`, `subnetPrefixes: ["10.0.1.0/24", "10.0.9.0/24"]`},
	} {
		name, _, _ := strings.Cut(c.call, "(")
		text := fmt.Sprintf("import { %s } from \"@intentius/chant-lexicon-%s\";\nexport const app = %s;", name, c.lexicon, c.call)
		want := fmt.Sprintf(text, ", "+c.argument)
		declared, err := build(t.TempDir(), fmt.Sprintf(text, ""), true)
		live, liveErr := build(t.TempDir(), want, true)
		if err != nil || liveErr != nil {
			t.Fatal(err, liveErr)
		}
		proposal, err := reconcile.Propose(t.Context(), declared, changes(declared, live), nil, reconcile.Options{})
		if err != nil || len(proposal.Files) != 1 {
			t.Errorf("%s: no edit: %v", name, err)
		} else if got := proposal.Files[0].Text(); got != want {
			t.Errorf("source is\n%s\nwant\n%s", got, want)
		}
	}
}
