package plan

import "github.com/cantor-iac/cantor/internal/lang/value"

// Kind is the way in which a field differs.
type Kind string

// Kinds of difference. Only the first three lead to an update.
const (
	Changed      Kind = "changed"
	Absent       Kind = "absent"       // declared, not live
	Removed      Kind = "removed"      // we set it, and source no longer does
	Unclaimed    Kind = "unclaimed"    // live, never declared, and no default
	Held         Kind = "held"         // source leaves it to something else
	Accepted     Kind = "accepted"     // it has the value that the baseline accepts
	Unverifiable Kind = "unverifiable" // write-only, or not resolvable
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

// CauseOf decides the cause of a difference where no deployed template is kept.
// If nobody else wrote the field, source must have moved. If source is as it was
// last applied, the live side must have.
func CauseOf(weAloneOwnIt, digestMatches bool) Cause {
	switch {
	case weAloneOwnIt:
		return CauseSource
	case digestMatches:
		return CauseLive
	}
	return CauseUnknown
}

// A Field is one difference. Its values are the real ones: see [Field.Public].
type Field struct {
	// Path leads through the resource's body. A keyed step also holds the declared position.
	Path  value.Path `json:"path"`
	Kind  Kind       `json:"kind"`
	Cause Cause      `json:"cause,omitempty"`

	Declared value.Value `json:"declared,omitzero"` // with its origin; undefined if it is only live
	Live     value.Value `json:"live,omitzero"`     // in the declared side's form wherever the lexicon can give that
	Baseline value.Value `json:"baseline,omitzero"` // the accepted value, if the baseline has this path

	Owner    string `json:"owner,omitempty"`    // who wrote the live value, where the target records it
	Secret   bool   `json:"secret,omitempty"`   // both sides are secret, whatever they hold
	Replaces bool   `json:"replaces,omitempty"` // the field cannot change in place
	Marker   bool   `json:"marker,omitempty"`   // it is an ownership marker
	Detail   string `json:"detail,omitempty"`
	Hold     *Hold  `json:"hold,omitempty"`

	// Reordered means that a list has the right elements in another order. Declared and Live list their keys.
	Reordered bool `json:"reordered,omitempty"`
	// Tail counts the declared elements that come after this one, if it is only live and its list's order matters.
	Tail int `json:"-"`
	// Ordered means that it is such an element.
	Ordered bool `json:"-"`
}

// A Hold is a field that source leaves to something else.
type Hold struct {
	Path   value.Path `json:"path"` // by position
	By     string     `json:"by"`
	Reason string     `json:"reason"`

	// Generated means that Initial is made anew by each build, as a random password is.
	Generated bool `json:"generated,omitempty"`

	// Initial is not stored, since it may be a secret, or differ from build to build.
	Initial value.Value   `json:"-"`
	Origin  *value.Origin `json:"-"`
}

// NotSupplied is the reason of the hold that import writes where it leaves a secret out. Such
// a field has a value only on the live resource, so the resource cannot be made anew without it.
const NotSupplied = "a secret that was not supplied"

// A Trimmer is a matcher that can tell what somebody added from the defaults that the target then filled in.
type Trimmer interface {
	// Trim returns the live value of f, an unclaimed field of e, without those defaults.
	Trim(e *Entry, f *Field) value.Value
}

// A Matcher knows which spellings a target takes for the same value, such as 1000m and 1.
type Matcher interface {
	// Matches reports whether f, a field of e, would not differ if source declared this value for it.
	Matches(e *Entry, f *Field, declared value.Value) bool
}
