package conformance

import "github.com/cantor-iac/cantor/internal/lang/value"

var (
	alpha = Thing{Name: "alpha", Text: "one"}
	beta  = Thing{Name: "beta", Text: "two"}
	gamma = Thing{Name: "gamma", Text: "three"}
	delta = Thing{Name: "delta", Text: "four"}

	editedAlpha = Thing{Name: "alpha", Text: "edited"}
)

var cases = []struct {
	name string
	run  func(*trial)
}{
	{"converge", converges},
	{"edit", appliesAnEdit},
	{"drift", tracesDrift},
	{"prune", prunesOnlyWhenAsked},
	{"stranger", sparesStrangers},
	{"environment", sparesOtherEnvironments},
	{"protect", sparesWhatIsProtected},
	{"data", asksBeforeLosingData},
	{"empty", prunesNothingForAnEmptyBuild},
	{"outage", takesUnreadForUnread},
	{"silence", givesUpOnSilence},
	{"pages", missesNothingOnLaterPages},
	{"confirm", asksAgainWhenThePlanMoves},
	{"saved", carriesOutASavedPlan},
	{"appeared", neverCreatesOverAStranger},
	{"whole", writesAllOrNothing},
	{"guesses", hidesGuessedSecrets},
	{"secrets", keepsSecrets},
	{"journals", keepsSecretsInRuns},
}

func converges(t *trial) {
	t.declare(alpha, beta)
	t.want(t.entry(t.cantor(2, "plan", "--detailed-exitcode"), "alpha"), "action", "create")
	t.cantor(1, "apply") // there is no terminal to ask on
	t.wantNoWrites()
	t.cantor(0, "apply", "--yes", "--dry-run")
	if _, exists := t.Read("alpha"); exists {
		t.Fatal("a dry run created alpha")
	}

	result := t.cantor(0, "apply", "--yes")
	t.want(t.wantOutcome(result, "alpha", "applied"), "action", "created")
	t.want(t.wantOutcome(result, "beta", "applied"), "action", "created")
	t.wantLive("alpha", "one")
	t.wantDeleted()

	t.want(t.entry(t.cantor(0, "plan", "--detailed-exitcode", "--strict"), "alpha"), "ownership", "owned")
	t.want(t.wantOutcome(t.cantor(0, "apply", "--yes", "--prune"), "alpha", "applied"), "action", "unchanged")
	t.wantNoWrites()
}

// soleChange returns the one changed field of an entry.
func (t *trial) soleChange(entry value.Value) value.Value {
	t.Helper()
	t.want(entry, "action", "update")
	var changed []value.Value
	for _, f := range entry.Get("fields").Items() {
		if f.Get("kind").Str() == "changed" {
			changed = append(changed, f)
		}
	}
	if len(changed) != 1 {
		t.Fatalf("want one changed field in %s", entry.JSON())
	}
	return changed[0]
}

func appliesAnEdit(t *trial) {
	t.deploy(alpha, beta)
	t.declare(Thing{Name: "alpha", Text: "edited"}, beta)
	field := t.soleChange(t.entry(t.cantor(2, "plan", "--detailed-exitcode"), "alpha"))
	t.want(field, "declared", "edited")
	t.want(field, "live", "one")
	if field.Get("cause").Str() == "live" {
		t.Fatal("an edit that is not yet applied is called drift")
	}
	t.wantNoWrites()

	result := t.cantor(0, "apply", "--yes")
	t.want(t.wantOutcome(result, "alpha", "applied"), "action", "updated")
	t.want(t.wantOutcome(result, "beta", "applied"), "action", "unchanged")
	t.wantLive("alpha", "edited")
	t.wantDeleted()
}

func tracesDrift(t *trial) {
	t.deploy(alpha, beta)
	t.Edit("alpha", "drifted")
	t.Traffic()
	field := t.soleChange(t.entry(t.cantor(2, "plan", "--detailed-exitcode"), "alpha"))
	t.want(field, "cause", "live")
	t.want(field, "live", "drifted")
	t.want(field, "origin.kind", "direct")
	t.wantNoWrites()

	t.declare(Thing{Name: "alpha", Text: "drifted"}, beta)
	t.cantor(0, "apply", "--yes")
	t.wantLive("alpha", "drifted")
	t.cantor(0, "plan", "--detailed-exitcode")
}

func prunesOnlyWhenAsked(t *trial) {
	t.deploy(alpha, beta)
	t.declare(alpha)
	t.want(t.entry(t.cantor(2, "plan", "--detailed-exitcode"), "beta"), "action", "delete")
	// A target that cannot leave the resource out refuses the whole apply.
	t.wantOutcome(t.cantor(anyStatus, "apply", "--yes"), "beta", "notAttempted")
	t.cantor(0, "apply", "--yes", "--prune", "--dry-run")
	t.wantDeleted()

	t.want(t.wantOutcome(t.cantor(0, "apply", "--yes", "--prune"), "beta", "pruned"), "deleted", "true")
	t.wantDeleted("beta")
	t.cantor(0, "plan", "--detailed-exitcode")
}

func sparesStrangers(t *trial) {
	t.deploy(alpha, beta)
	t.Plant("stranger", "beta")
	t.Traffic()
	t.declare(alpha)
	t.cantor(0, "apply", "--yes", "--prune", "--allow-data-loss")
	t.wantDeleted("beta")
	t.cantor(0, "plan", "--detailed-exitcode")
	t.cantor(0, "destroy", "--yes", "--allow-data-loss")
	t.wantDeleted("alpha")
	if _, exists := t.Read("stranger"); !exists {
		t.Fatal("the stranger is gone")
	}
}

func sparesOtherEnvironments(t *trial) {
	t.deploy(alpha, beta)
	t.declare(Thing{Name: "alpha", Text: "staged"})
	t.cantor(1, "apply", "staging", "--yes", "--prune", "--force-conflicts", "--allow-data-loss")
	t.cantor(anyStatus, "destroy", "staging", "--yes", "--allow-data-loss")
	t.cantor(anyStatus, "destroy", "--stack", "another", "--yes", "--allow-data-loss")
	t.wantNoWrites()
	t.wantLive("alpha", "one")
}

func sparesWhatIsProtected(t *trial) {
	t.deploy(alpha, Thing{Name: "beta", Text: "two", Protected: true})
	t.declare(alpha)
	t.want(t.wantOutcome(t.cantor(1, "apply", "--yes", "--prune", "--allow-data-loss"), "beta", "notAttempted"), "reason", "not-prunable")
	t.wantDeleted()
	t.cantor(1, "destroy", "--yes", "--allow-data-loss")
	t.wantLive("beta", "two")
}

func asksBeforeLosingData(t *trial) {
	t.deploy(alpha, Thing{Name: "vault", StoresData: true})
	t.declare(alpha)
	t.want(t.wantOutcome(t.cantor(1, "apply", "--yes", "--prune"), "vault", "notAttempted"), "reason", "not-prunable")
	t.wantDeleted()
	t.cantor(0, "apply", "--yes", "--prune", "--allow-data-loss")
	t.wantDeleted("vault")
}

func prunesNothingForAnEmptyBuild(t *trial) {
	t.deploy(alpha, beta)
	t.declare()
	t.cantor(1, "apply", "--yes", "--prune")
	t.wantNoWrites()
	t.wantOutcome(t.cantor(0, "destroy", "--yes"), "alpha", "pruned")
	t.wantDeleted("alpha", "beta")
}

func takesUnreadForUnread(t *trial) {
	t.deploy(alpha, beta)
	t.declare(alpha)
	t.Outage()
	p := t.cantor(3, "plan", "--detailed-exitcode")
	t.entry(p, "alpha")
	for _, e := range p.Get("entries").Items() {
		t.want(e, "action", "unobserved")
	}
	t.cantor(1, "plan")
	t.wantOutcome(t.cantor(1, "apply", "--yes", "--prune"), "alpha", "")
	t.wantNoWrites()
}
