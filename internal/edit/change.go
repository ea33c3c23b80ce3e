package edit

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Change is what an edit does to data, whatever the notation. The same change can so be made in another place.
type Change struct {
	// At is the literal that changes.
	At source.Span
	// Path leads from there to Value. In a removal it leads to the entry as it is written.
	Path  value.Path
	Value value.Value
	// Removed is the entry that a removal takes out.
	Removed source.Span
}

// IsOverride reports whether c is written in terms of another value, and so holds only where that is in scope.
func (c Change) IsOverride() bool { return slices.ContainsFunc(c.Path, isDirective) }

// Changes returns what p does to data.
func (p Patch) Changes() (changes []Change) {
	for _, e := range p {
		if e.change != nil {
			changes = append(changes, *e.change)
		}
	}
	return changes
}

func (p Patch) making(change Change) Patch {
	if len(p) > 0 {
		p[0].change = &change
	}
	return p
}
