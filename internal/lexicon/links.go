package lexicon

import "context"

// A Forecaster is a session that can tell, before an apply, what its outputs will be afterwards.
// Of any other, the present outputs count while its plan has no changes, and none otherwise.
type Forecaster interface {
	// Forecast leaves out the outputs that are known only after the apply.
	Forecast() map[string]string
}

// An Offer is a value that a target publishes under a name, for others to look up by themselves.
type Offer struct {
	// Text is what it will be after the apply, or "" if that is not known yet.
	Text string
	// Changes means that the apply publishes it anew, or with another value.
	Changes bool
}

// A MergeFinder is a lexicon whose target takes a whole template. The first release
// deployed all of a config's stacks as one, which they must not duplicate or empty.
type MergeFinder interface {
	// FindMerged says where that deployment is and what to do about it, or returns "".
	// whole binds the environment's own target, and parts are the stacks.
	FindMerged(ctx context.Context, whole *Context, parts []*Request) (string, error)
}
