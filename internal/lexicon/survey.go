package lexicon

import (
	"context"

	"github.com/cantor-iac/cantor/internal/plan"
)

// A Surveyor is a session that can list what lives beside the declared resources: in their namespaces, stack or group.
type Surveyor interface {
	// Survey writes nothing. It leaves out what is declared, what a controller or the platform made,
	// what is marked for another stack or environment, and cantor's own locks and records.
	Survey(ctx context.Context) Survey
}

// A Survey is what one target holds that nothing declares.
type Survey struct {
	Strays []Stray
	// Unread says, in a sentence each, where the search could not look.
	Unread []string
}

// A Stray is a live resource that nothing declares.
type Stray struct {
	ID   string // as a plan would name it
	Type string // likewise
	// CreatedBy is who made it, in the target's own words. It is empty where the target does not say.
	CreatedBy string
	// Note says what else there is to know, such as that it was once ours.
	Note string
}

// An Inventory is what lives beside a project's resources, and is declared by nothing.
type Inventory struct {
	Strays []LocatedStray
	// Unread says where the search could not look. With any, the list may be incomplete.
	Unread []string
	// Unreachable means that some target could not be read at all.
	Unreachable bool
}

// A LocatedStray is a live resource that nothing declares, and where it lives.
type LocatedStray struct {
	Stray
	Target plan.Target
}
