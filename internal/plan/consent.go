package plan

// Consent is what the user allows an apply to do.
type Consent struct {
	Prune          bool // always true for destroy
	AllowDataLoss  bool
	ForceConflicts bool
}

// Withholds returns the outcome of an entry that an apply must leave alone: one
// that is unobserved, blocked, or beyond the user's consent. It does not judge conflicts.
func (c Consent) Withholds(e *Entry) (Outcome, bool) {
	switch {
	case e.Action == Unobserved && e.Unobserved == ReadFailed:
		return Outcome{Ref: e.Ref, Status: Failed, Detail: e.UnobservedDetail}, true
	case e.Action == Unobserved:
		return e.Skipped(e.Unobserved, e.UnobservedDetail), true
	case e.Action == Adopt:
		return e.Skipped(Filtered, "not provably ours, so never deleted"), true
	case e.Action == Delete && !c.Prune:
		return e.Skipped(Filtered, "no longer declared; --prune deletes it"), true
	case e.Action == Delete && e.Blocked != "":
		return e.Skipped(NotPrunable, e.Blocked), true
	case e.Blocked != "":
		return Outcome{Ref: e.Ref, Status: Failed, Detail: e.Blocked}, true
	case e.DataLoss && !c.AllowDataLoss:
		return e.Skipped(NotPrunable, "stores data; --allow-data-loss lets it be "+string(e.Action)+"d"), true
	}
	return Outcome{}, false
}
