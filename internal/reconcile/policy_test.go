package reconcile

import (
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// mayEdit is the resolution of a field for which candidates are looked for.
const mayEdit Resolution = ""

func TestPolicy(t *testing.T) {
	type change = func(*circumstances)
	kind := func(k plan.Kind) change { return func(c *circumstances) { c.field.Kind = k } }
	origin := func(k provenance.Kind) change { return func(c *circumstances) { c.origin.Kind = k } }
	var (
		secret       = func(c *circumstances) { c.field.Secret = true }
		causeUnknown = func(c *circumstances) { c.field.Cause = plan.CauseUnknown }
		reordered    = func(c *circumstances) { c.field.Reordered = true }
		onlyLive     = func(c *circumstances) { c.field.Declared = value.Value{} }
		container    = func(c *circumstances) { c.field.Declared = value.Record() }
		named        = func(c *circumstances) { c.named = true }
		declares     = func(c *circumstances) { c.declares = true }
		ours         = func(c *circumstances) { c.addedByCantor = true }
		proposer     = func(c *circumstances) { c.hasProposer = true }
	)
	for _, test := range []struct {
		name    string
		changes []change
		want    Resolution
		says    string
	}{
		{"drift of a literal", nil, mayEdit, ""},
		{"drift of a parameter", []change{origin(provenance.Parameter)}, mayEdit, ""},
		{"gone", []change{kind(plan.Absent)}, mayEdit, ""},
		{"secret", []change{secret}, Refuse, "secret"},
		{"secret, even if named", []change{secret, named, proposer}, Refuse, "secret"},
		{"secret addition", []change{secret, kind(plan.Unclaimed), onlyLive, declares}, Refuse, "secret"},
		{"held", []change{kind(plan.Held), named}, Refuse, "held by hpa"},
		{"accepted", []change{kind(plan.Accepted)}, Refuse, "baseline"},
		{"unverifiable", []change{kind(plan.Unverifiable)}, Refuse, "cannot be read"},
		{"unknown cause", []change{causeUnknown}, Refuse, "--only web.replicas"},
		{"unknown cause, named", []change{causeUnknown, named}, mayEdit, ""},
		{"unknown origin", []change{origin(provenance.Unknown), named}, FallBack, "declare it yourself"},
		{"unknown origin, and its source may know", []change{origin(provenance.Unknown), proposer}, mayEdit, ""},
		{"fixed", []change{origin(provenance.Fixed)}, RefuseFixed, "must become a parameter"},
		{"fixed, and its source may know", []change{origin(provenance.Fixed), proposer}, mayEdit, ""},
		{"marker", []change{ours, proposer}, Refuse, "cantor adds"},
		{"map of markers", []change{ours, container}, Refuse, "no one literal"},
		{"order", []change{reordered}, Refuse, "order"},
		{"addition, not asked for", []change{kind(plan.Unclaimed), onlyLive, proposer}, FallBack, "declare it yourself"},
		{"addition", []change{kind(plan.Unclaimed), onlyLive, declares}, mayEdit, ""},
		{"addition to a resource that was edited", []change{kind(plan.Unclaimed), onlyLive, declares, causeUnknown}, mayEdit, ""},
		{"entry that source may have dropped", []change{onlyLive, declares, causeUnknown}, Refuse, "cause is unknown"},
		{"addition to what is fixed", []change{kind(plan.Unclaimed), onlyLive, declares, origin(provenance.Fixed)}, RefuseFixed, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			field := &plan.Field{Kind: plan.Changed, Cause: plan.CauseLive, Declared: value.Number(1), Hold: &plan.Hold{By: "hpa"}}
			c := circumstances{field: field, name: "web.replicas", origin: provenance.Origin{Kind: provenance.Direct}}
			for _, apply := range test.changes {
				apply(&c)
			}
			if got, why := c.refusal(); got != test.want || !strings.Contains(why, test.says) {
				t.Errorf("got %q: %s\nwant %q: … %s", got, why, test.want, test.says)
			}
		})
	}
}

func TestConclusion(t *testing.T) {
	made := []edit.Patch{{{Summary: "change 1 to 2"}}}
	missed := objection{Refuse, "missed"}
	shared := objection{RefuseShared, "shared"}
	for name, test := range map[string]struct {
		row  Row
		want Resolution
		says string
	}{
		"proven":                {Row{proven: true, candidates: made, objections: []objection{shared}}, EditDeclaration, "change 1 to 2"},
		"proven parameter":      {Row{proven: true, candidates: made, Origin: provenance.Origin{Kind: provenance.Parameter, Parameters: []string{"n"}}}, ProposeParameter, "parameter n"},
		"with bookkeeping":      {Row{proven: true, candidates: made, bookkeeping: []string{"web.checksum"}}, EditDeclaration, "also moves web.checksum"},
		"no candidate":          {Row{}, Refuse, "no edit"},
		"the first objection":   {Row{objections: []objection{missed, {Refuse, "later"}}}, Refuse, "missed"},
		"sharing outweighs":     {Row{objections: []objection{missed, shared}}, RefuseShared, "shared"},
		"being fixed outweighs": {Row{objections: []objection{shared, {RefuseFixed, "fixed"}}}, RefuseFixed, "fixed"},
		"refused before":        {Row{Resolution: FallBack, Description: "stays"}, FallBack, "stays"},
	} {
		t.Run(name, func(t *testing.T) {
			test.row.conclude()
			if test.row.Resolution != test.want || !strings.Contains(test.row.Description, test.says) {
				t.Errorf("got %q: %s\nwant %q: … %s", test.row.Resolution, test.row.Description, test.want, test.says)
			}
		})
	}
}
