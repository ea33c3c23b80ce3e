package plan_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

func agreedPlan() *plan.Plan {
	return &plan.Plan{Entries: []*plan.Entry{
		{Name: "web", ID: "Deployment/web", Action: plan.Update, Ownership: plan.Owned, Exists: true, PhysicalID: "1", Fields: []plan.Field{
			{Path: value.Keys("containers").Keyed("main", 0).Key("image"), Kind: plan.Changed, Declared: value.String("2"), Live: value.String("1")},
			{Path: value.Keys("password"), Kind: plan.Changed, Secret: true, Declared: value.String("new-secret"), Live: value.String("old-secret")},
			{Path: value.Keys("note"), Kind: plan.Unclaimed, Live: value.String("by hand")},
		}},
		{Name: "old", ID: "ConfigMap/old", Action: plan.Delete, Ownership: plan.Owned, Exists: true},
	}}
}

func TestWhatBreaksTheAgreement(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(web, old *plan.Entry)
		want   string
	}{
		{"a status", func(web, _ *plan.Entry) { web.Status = "Ready" }, ""},
		{"a field that the apply leaves alone", func(web, _ *plan.Entry) { web.Fields[2].Live = value.String("again") }, ""},
		{"the value to be overwritten", func(web, _ *plan.Entry) { web.Fields[0].Live = value.String("hotfix") }, "web: containers[#main].image is to change, but"},
		{"the secret to be overwritten", func(web, _ *plan.Entry) { web.Fields[1].Live = value.String("rotated") }, "web: the secret in password"},
		{"one more field", func(web, _ *plan.Entry) { web.Fields[2].Kind = plan.Removed }, "web: now note is to change"},
		{"a replacement", func(web, _ *plan.Entry) { web.Action = plan.Replace }, "web: now it is to be replaced"},
		{"a namesake", func(web, _ *plan.Entry) { web.PhysicalID = "2" }, "web: it is to be updated, but"},
		{"a new owner", func(web, _ *plan.Entry) { web.MovesFrom = "blog" }, "web: now it is to be taken from another owner"},
		{"a new dependent", func(_, old *plan.Entry) { old.Takes = []string{"claim"} }, "old: now it takes claim with it"},
		{"less to do", func(_, old *plan.Entry) { old.Action = plan.Adopt }, "old: it no longer holds"},
	} {
		now := agreedPlan()
		c.change(now.Entries[0], now.Entries[1])
		got := strings.Join(now.Terms(true).Moves(agreedPlan().Terms(true), false), "\n")
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAStoredPlanHasTheSameTermsAndNoSecret(t *testing.T) {
	stored, err := json.Marshal(agreedPlan())
	if err != nil || strings.Contains(string(stored), "-secret") {
		t.Fatalf("stored as %s: %v", stored, err)
	}
	var read plan.Plan
	if err := json.Unmarshal(stored, &read); err != nil {
		t.Fatal(err)
	}
	if got, want := read.Terms(true).Public().Keys(), agreedPlan().Terms(true).Public().Keys(); !slices.Equal(got, want) {
		t.Errorf("got the terms %q, want %q", got, want)
	}
}
