package plan_test

import (
	"cmp"
	"testing"

	"github.com/cantor-iac/cantor/internal/plan"
)

func TestWhatAnApplyLeavesAlone(t *testing.T) {
	const goesAhead = ""
	prune := plan.Consent{Prune: true}
	everything := plan.Consent{Prune: true, AllowDataLoss: true, ForceConflicts: true}
	store := plan.Entry{Name: "orders", Action: plan.Delete, DataLoss: true}
	for _, c := range []struct {
		name    string
		entry   plan.Entry
		consent plan.Consent
		want    string
	}{
		{"a delete without --prune", plan.Entry{Action: plan.Delete}, plan.Consent{}, "filtered"},
		{"a delete with it", plan.Entry{Action: plan.Delete}, prune, goesAhead},
		{"an old deployer's record", plan.Entry{Action: plan.Delete, Superseded: true}, plan.Consent{}, goesAhead},
		{"what is not provably ours", plan.Entry{Action: plan.Adopt}, everything, "filtered"},
		{"a protected resource", plan.Entry{Action: plan.Delete, Blocked: "protected"}, everything, "not-prunable"},
		{"a blocked update", plan.Entry{Action: plan.Update, Blocked: "foreign"}, everything, "failed"},
		{"a store", store, prune, "not-prunable"},
		{"a store, with consent", store, everything, goesAhead},
		{"a store that is named", store, plan.Consent{Prune: true, Losable: []string{"orders"}}, goesAhead},
		{"a store beside one that is named", store, plan.Consent{Prune: true, Losable: []string{"cache"}}, "not-prunable"},
		{"a replacement that loses data", plan.Entry{Action: plan.Replace, DataLoss: true}, prune, "not-prunable"},
		{"a scale-down that loses data", plan.Entry{Action: plan.Update, DataLoss: true}, prune, "not-prunable"},
		{"what could not be read", plan.Entry{Action: plan.Unobserved, Unobserved: plan.ReadFailed}, everything, "failed"},
		{"what may not be read", plan.Entry{Action: plan.Unobserved, Unobserved: plan.NoCredentials}, everything, "no-credentials"},
		{"what relies on a refusal", plan.Entry{Action: plan.Update, HeldBack: "it selects web"}, everything, "dependency-failed"},
	} {
		outcome, withheld := c.consent.Withholds(&c.entry)
		if got := cmp.Or(string(outcome.Reason), string(outcome.Status)); got != c.want || withheld != (c.want != goesAhead) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhatCountsAsARefusal(t *testing.T) {
	wholeTarget := plan.Target{Whole: true}
	contested := plan.Entry{Action: plan.Update, Conflicts: []string{"kubectl"}}
	for _, c := range []struct {
		name    string
		entry   plan.Entry
		consent plan.Consent
		on      plan.Target
		want    bool
	}{
		{"a delete that the user leaves out", plan.Entry{Action: plan.Delete}, plan.Consent{}, plan.Target{}, false},
		{"the same, where the target cannot keep it", plan.Entry{Action: plan.Delete}, plan.Consent{}, wholeTarget, true},
		{"a conflict", contested, plan.Consent{}, plan.Target{}, true},
		{"a conflict that is forced", contested, plan.Consent{ForceConflicts: true}, plan.Target{}, false},
		{"what a dry run rejected", plan.Entry{Action: plan.Create, Rejected: "invalid"}, plan.Consent{}, plan.Target{}, true},
		{"what is only held back", plan.Entry{Action: plan.Update, HeldBack: "it selects web"}, plan.Consent{}, plan.Target{}, false},
	} {
		if _, got := c.consent.Refuses(&c.entry, c.on); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
