package plan

// Ownership says whose a live resource is.
type Ownership string

// Kinds of ownership.
const (
	Owned        Ownership = "owned"
	Foreign      Ownership = "foreign"
	UnknownOwner Ownership = "unknown"
)

// An Owner is a stack in an environment. Either may be empty.
type Owner struct{ Stack, Env string }

// Marks are the ownership markers on a live resource.
type Marks struct {
	Managed bool // the managed-by marker is there
	Owner
}

// Undeclared decides about a live resource that source does not declare. proven
// is the rest of the target's proof, beyond the markers.
//
//	no marker, or another stack or environment named   not ours: no entry
//	our markers and the proof                          delete
//	anything else                                      adopt
func (us Owner) Undeclared(m Marks, proven bool) (action Action, listed bool) {
	switch {
	case !m.Managed, m.Stack != "" && m.Stack != us.Stack, m.Env != "" && m.Env != us.Env:
		return "", false
	case m.Owner == us && proven:
		return Delete, true
	}
	return Adopt, true
}

// Claim records on e whose a declared, existing resource is.
//
//	another environment                    foreign, and its apply fails
//	no marker                              foreign until an apply takes it over
//	another stack of this environment      ours, and it moves
func (us Owner) Claim(e *Entry, m Marks) {
	switch {
	case m.Env != "" && m.Env != us.Env:
		e.Ownership, e.Blocked = Foreign, "belongs to environment "+m.Env
	case !m.Managed:
		e.Ownership = Foreign
	case m.Stack != "" && us.Stack != "" && m.Stack != us.Stack:
		e.Ownership = Owned
		e.Notes = append(e.Notes, "moves from stack "+m.Stack+" to "+us.Stack)
	default:
		e.Ownership = Owned
	}
}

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
