package input

import (
	"context"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Proposer knows where a source's files can say what the live system has. It
// only guesses: reconcile proves each candidate by a rebuild.
type Proposer interface {
	// Propose returns one suggestion for each change. It gets all of a request's changes at once.
	Propose(ctx context.Context, editors *edit.Editors, changes []Change) []Suggestion
}

// A Keeper is a [Proposer] that edits only some of its files, because others may share the rest.
type Keeper interface {
	Owns(at source.Span) bool
}

// A Change is a field that should take its live value.
type Change struct {
	Entity *entity.Entity
	// Path leads through the entity's props. A step to an element of a keyed list
	// has its key, and the index -1 if the element is only live.
	Path value.Path
	// Old is the declared value, with its origin. It is undefined for an addition.
	Old value.Value
	// New is the live value. It is undefined for a field that is gone.
	New value.Value
	// Tail counts the declared elements that a new one must come before.
	Tail int
}

// A Suggestion is the ways in which one change may be made, the best first.
type Suggestion struct {
	Candidates []edit.Patch
	// Refusal is why the change cannot be made. It is shown if no candidate is proven.
	Refusal string
	// Fixed means that the refusal is because no parameter reaches the field.
	Fixed bool
	// Shared means that it is because the one edit that gives the value would move other fields too.
	Shared bool
	// Origin, if set, is shown in place of the field's own. An addition can so name the parameter that carries it.
	Origin *value.Origin
}
