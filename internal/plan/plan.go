// Package plan is the one comparison of declared with live, the policy of
// ownership and deletion, and the shapes of a plan and of an apply's result.
// It does no I/O and names no provider.
package plan

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Action is what an apply would do to a resource.
type Action string

// Actions of an entry.
const (
	Create     Action = "create"
	Update     Action = "update"
	Replace    Action = "replace"
	Delete     Action = "delete"
	Adopt      Action = "adopt"
	Noop       Action = "noop"
	Unobserved Action = "unobserved"
)

// Reason says why a resource was not observed, or not attempted.
type Reason string

// Reasons. The last three belong to an apply alone, and ReadFailed to a plan alone.
const (
	NoCredentials    Reason = "no-credentials"
	NoBinding        Reason = "no-binding"
	ReadFailed       Reason = "read-failed"
	UnsupportedKind  Reason = "unsupported-kind"
	Filtered         Reason = "filtered"
	DependencyFailed Reason = "dependency-failed"
	NotPrunable      Reason = "not-prunable"
	Cancelled        Reason = "cancelled"
)

// Kind is the way in which a field differs.
type Kind string

// Kinds of difference. Only the first three lead to an update.
const (
	Changed      Kind = "changed"
	Absent       Kind = "absent"  // declared, not live
	Removed      Kind = "removed" // we set it, and source no longer does
	Unclaimed    Kind = "unclaimed"
	Held         Kind = "held"
	Accepted     Kind = "accepted"
	Unverifiable Kind = "unverifiable"
)

// Updates reports whether a field of this kind leads to an update.
func (k Kind) Updates() bool { return k == Changed || k == Absent || k == Removed }

// Cause says which side of a difference moved.
type Cause string

// Causes of a difference.
const (
	CauseSource  Cause = "source"
	CauseLive    Cause = "live"
	CauseUnknown Cause = "unknown"
)

// A Field is one difference. Its values are the real ones: reports hide secrets.
type Field struct {
	// Path leads through the resource's body. A keyed step also holds the declared position.
	Path     value.Path
	Kind     Kind
	Cause    Cause
	Declared value.Value // with its origin; undefined if it is only live
	Live     value.Value // in the declared side's form wherever the lexicon can give that
	Baseline value.Value // the accepted value, if the baseline has this path
	Owner    string      // who wrote the live value, where the target records it
	Secret   bool        // both sides are secret, whatever they hold
	Replaces bool        // the field cannot change in place
	Detail   string
	Hold     *Hold

	// Reordered means that a list has the right elements in another order. Declared and Live list their keys.
	Reordered bool
	// Same reports whether another declared value would equal Live. If nil, equal data does.
	Same func(declared value.Value) bool
}

// A Hold is a field that source leaves to something else.
type Hold struct {
	Path       value.Path // by position
	By, Reason string
	Initial    value.Value
	Origin     *value.Origin
}

// An Entry is one resource in a plan.
type Entry struct {
	Name      string // the entity's; of an undeclared resource, the one that the target knows
	Lexicon   string
	Type      string
	ID        string // ends with the live name
	Ref       Ref    // as an apply's result names it
	Action    Action
	Ownership Ownership
	Fields    []Field

	Declared bool
	Exists   bool        // it was read and is there
	Span     source.Span // the declaration; filled in by the engine
	Call     *value.Call // likewise

	// Unobserved is set with the action Unobserved, or beside another action
	// that is certain although the live properties could not be read.
	Unobserved       Reason
	UnobservedDetail string

	// Blocked says why an apply will not carry out the action, whatever its flags.
	Blocked string
	// DataLoss means that the action needs --allow-data-loss.
	DataLoss bool
	// Conflicts names the other managers whose fields the action takes only with --force-conflicts.
	Conflicts []string
	// Notes are anything else that the reader should know, such as a move between stacks.
	Notes []string

	// For snapshots.
	Status, PhysicalID, LastUpdated string
}

// Unread marks e as unobserved.
func (e *Entry) Unread(reason Reason, detail string) {
	e.Action, e.Ownership, e.Fields = Unobserved, UnknownOwner, nil
	e.Unobserved, e.UnobservedDetail = reason, detail
}

// Settle sets the action of a declared resource that exists, from its fields.
func (e *Entry) Settle() {
	e.Action = Noop
	for _, f := range e.Fields {
		if f.Kind.Updates() && f.Replaces {
			e.Action = Replace
			return
		} else if f.Kind.Updates() {
			e.Action = Update
		}
	}
}

// Changes reports whether an apply has something to do to e. Strict counts unclaimed fields too.
func (e *Entry) Changes(strict bool) bool {
	switch e.Action {
	case Create, Update, Replace, Delete:
		return true
	}
	return strict && slices.ContainsFunc(e.Fields, func(f Field) bool { return f.Kind == Unclaimed })
}

// Blind reports whether something about e could not be read. What the user left out does not count.
func (e *Entry) Blind() bool { return e.Unobserved != "" && e.Unobserved != Filtered }

// A Plan is the comparison of a whole build with its targets.
type Plan struct {
	Env     string
	Targets []string // what was read, for people
	Entries []*Entry
	// Unreachable means that some target could not be read at all.
	Unreachable bool
}

// Changes reports whether any entry [Entry.Changes].
func (p *Plan) Changes(strict bool) bool {
	return slices.ContainsFunc(p.Entries, func(e *Entry) bool { return e.Changes(strict) })
}

// Blind reports whether anything could not be read.
func (p *Plan) Blind() bool { return p.Unreachable || slices.ContainsFunc(p.Entries, (*Entry).Blind) }

// CauseOf decides the cause of a difference where no deployed template is kept.
func CauseOf(weAloneOwnIt, digestMatches bool) Cause {
	switch {
	case weAloneOwnIt:
		return CauseSource
	case digestMatches:
		return CauseLive
	}
	return CauseUnknown
}
