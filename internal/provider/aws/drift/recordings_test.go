package drift

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// A recording is one read of a real resource, with its verdicts.
type recording struct{ value.Value }

func recordings(t *testing.T) []recording {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "cloudcontrol", "reads.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var all []recording
	for line := range bytes.Lines(data) {
		all = append(all, recording{parse(t, string(line))})
	}
	return all
}

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := value.DecodeJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func (r recording) kind() *catalog.Type { return catalog.Lookup(r.Get("type").Str()) }

func (r recording) sides(kind *catalog.Type, live value.Value) Resource {
	return Resource{Type: kind, PhysicalID: r.Get("physicalId").Str(), Declared: new(template.Scope).Resolve(r.Get("declared")), Live: live}
}

func (r recording) compare(live value.Value) []plan.Field {
	return r.resolved(Compare(r.sides(r.kind(), live)))
}

// resolved leaves out the properties that were declared, and that the recording lacks.
func (r recording) resolved(fields []plan.Field) []plan.Field {
	return slices.DeleteFunc(fields, func(f plan.Field) bool { return slices.Contains(r.Get("unresolved").Strings(), f.Path[0].Key) })
}

func TestRecordedVerdicts(t *testing.T) {
	var clean, drifted, noisy int
	for _, r := range recordings(t) {
		fields := r.compare(r.Get("live"))
		for verdict, is := range map[string]func(plan.Kind) bool{"drift": plan.Kind.Updates, "unclaimed": func(k plan.Kind) bool { return k == plan.Unclaimed }} {
			for _, property := range r.Get(verdict).Strings() {
				if !slices.ContainsFunc(fields, func(f plan.Field) bool { return f.Path[0].Key == property && is(f.Kind) }) {
					t.Errorf("%s: %s of %s is not found", r.kind().Name, verdict, property)
				}
			}
		}
		if !r.Get("drift").Empty() {
			continue
		}
		var falseDrift, noise bool
		for _, f := range fields {
			switch {
			case f.Kind.Updates():
				falseDrift = true
				t.Logf("false drift\t%s\t%s\t%.200s\t%.200s", r.kind().Name, f.Path, f.Declared.JSON(), f.Live.JSON())
			case f.Kind == plan.Unclaimed && !slices.Contains(r.Get("unclaimed").Strings(), f.Path[0].Key):
				noise = true
				t.Logf("noise\t%s\t%s\t%.200s", r.kind().Name, f.Path, f.Live.JSON())
			}
		}
		if clean++; falseDrift {
			drifted++
		}
		if noise {
			noisy++
		}
	}
	t.Logf("of %d clean resources, %d show false drift and %d show unclaimed noise", clean, drifted, noisy)
	if drifted*100 > clean || noisy*10 > clean {
		t.Errorf("false drift on %d and noise on %d of %d clean resources", drifted, noisy, clean)
	}
}

// The recorded properties were deployed, so the schemas must let them through.
func TestRecordedPropertiesAreValid(t *testing.T) {
	for _, r := range recordings(t) {
		options := schema.Options{Subject: r.kind().Name, Skip: template.Deferred, LooseScalars: true, FoldEnums: true}
		for _, d := range schema.Validate(r.Get("declared"), r.kind().Schema, options) {
			// Recordings leave out what was not resolved, and what is secret.
			if !bytes.Contains([]byte(d.Message), []byte("required field")) {
				t.Error(d.Message)
			}
		}
	}
}
