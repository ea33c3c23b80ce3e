package plan

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// Consent is what the user allows an apply to do.
type Consent struct {
	Prune         bool // always true for destroy
	AllowDataLoss bool
	// Losable names the resources whose data may be lost even without AllowDataLoss.
	Losable        []string
	ForceConflicts bool
}

// Claims are what the user asks a plan to take from others. Unlike a consent, they change what it shows.
type Claims struct {
	// TakeOver moves declared resources from whoever deployed them to us.
	TakeOver bool `json:"takeOver,omitempty"`
	// RemoveUnclaimed removes what others have added to declared resources.
	RemoveUnclaimed bool `json:"removeUnclaimed,omitempty"`
}

// AllowsLossOf reports whether the data of e may be lost.
func (c Consent) AllowsLossOf(e *Entry) bool {
	return c.AllowDataLoss || slices.ContainsFunc(c.Losable, e.IsNamed)
}

// Withholds returns the outcome of an entry that an apply must leave alone: one that is
// unobserved, blocked, held back, or beyond the user's consent. It does not judge conflicts.
func (c Consent) Withholds(e *Entry) (Outcome, bool) {
	switch {
	case e.Action == Unobserved && e.Unobserved == ReadFailed:
		return Outcome{Ref: e.Ref, Status: Failed, Detail: e.UnobservedDetail}, true
	case e.Action == Unobserved:
		return e.Skipped(e.Unobserved, e.UnobservedDetail), true
	case e.Action == Adopt:
		return e.Skipped(Filtered, "not provably ours, so never deleted"), true
	case e.Action == Delete && !e.Writes(c.Prune):
		return e.Skipped(Filtered, "no longer declared; --prune deletes it"), true
	case e.Action == Delete && e.Blocked != "":
		return e.Skipped(NotPrunable, e.Blocked), true
	case e.Blocked != "":
		return Outcome{Ref: e.Ref, Status: Failed, Detail: e.Blocked}, true
	case e.DataLoss && !c.AllowsLossOf(e):
		return e.Skipped(NotPrunable, e.Loss()+"; --allow-data-loss lets it be "+string(e.Action)+"d"), true
	case e.HeldBack != "":
		return e.Skipped(DependencyFailed, e.HeldBack), true
	}
	return Outcome{}, false
}

// Loss says what is at stake in an entry with DataLoss.
func (e *Entry) Loss() string {
	if len(e.Takes) == 0 {
		return "stores data"
	}
	return "loses " + phrase.Few(e.Takes)
}

// Refuses returns the outcome of an entry that the plan knows will not succeed on its target.
// What the user chose to leave out is no refusal, and neither is what is only held back.
func (c Consent) Refuses(e *Entry, on Target) (Outcome, bool) {
	if e.Action == Unobserved {
		isSearch := !e.Declared
		// A target that works out the changes by itself does not need our reading.
		needsNoReading := on.Whole && !on.Unreachable
		if needsNoReading || (isSearch && !c.Prune) {
			return Outcome{}, false
		}
	}
	outcome, withheld := c.Withholds(e)
	switch {
	case on.Whole && e.Action == Delete && !c.Prune:
		return e.Skipped(NotPrunable, "no longer declared, and its target cannot keep it; --prune deletes it"), true
	case withheld && outcome.Reason != DependencyFailed:
		outcome.Refused = e.Blocked != ""
		return outcome, !outcome.OK()
	case e.Rejected != "":
		return Outcome{Ref: e.Ref, Status: Failed, Detail: e.Rejected, Refused: true}, true
	case len(e.Conflicts) > 0 && !c.ForceConflicts:
		detail := "field conflict with " + strings.Join(e.Conflicts, ", ") + "; --force-conflicts overwrites their values"
		return Outcome{Ref: e.Ref, Status: Failed, Detail: detail, Refused: true}, true
	}
	return Outcome{}, false
}
