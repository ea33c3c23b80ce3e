package lexicon

import (
	"context"
	"time"

	"github.com/cantor-iac/cantor/internal/plan"
)

// An Observer reads a target and compares it with a build.
type Observer interface {
	// Observe writes nothing. What it cannot read is an unobserved entry; an error
	// is for a request that makes no sense, such as an unknown --parameter.
	Observe(ctx context.Context, r *Request) (*Observation, error)
}

// A Request asks for the plan of one lexicon.
type Request struct {
	*Context
	Output *Output // never nil, but it may hold no resources

	Parameters map[string]string // --parameter
	OwnedOnly  bool              // --owned: an unmarked resource is filtered
	// Destroy asks for the deletion of all that passes the proof, declared or not.
	Destroy bool
	// Prune means that deletions will be asked for. If the lexicon cannot prune,
	// as without a stack, Observe returns an error.
	Prune bool
	// Partial means that the output is only a part of its stack, so that what it lacks need not be looked for.
	Partial bool
	// Baseline is to be given each entry, with Accept, before its action is settled.
	Baseline plan.Baseline
	// Warn shows a warning. It is safe for concurrent use.
	Warn func(format string, args ...any)
}

// An Observation is one lexicon's share of a plan.
type Observation struct {
	Target string // for people: context kind-prod (https://…)
	// Entries hold one for each declared resource, and one for each undeclared
	// resource to delete or adopt, or for a search for them that failed.
	Entries []*plan.Entry
	// Unreachable means that nothing could be read.
	Unreachable bool
	// Outputs are the deployed template's outputs, where there is one. Apply refreshes them.
	Outputs map[string]string

	// Apply carries out the entries and reports each one's outcome, starting from
	// [plan.Consent.Withholds]. An entry left unreported is counted as cancelled
	// after an interrupt, else as failed with the returned error. It may be nil if
	// the target is unreachable.
	Apply func(ctx context.Context, a *Apply) error
}

// Apply says how to carry out a plan. Its functions are safe for concurrent use.
type Apply struct {
	plan.Consent
	DryRun  bool
	Wait    bool
	Timeout time.Duration // for Wait
	// NoReplace refuses a replacement that the target would make by itself.
	NoReplace bool

	// Report records an entry's outcome. A later report replaces an earlier one,
	// as when what was applied never becomes ready.
	Report func(*plan.Entry, plan.Outcome)
	// Progress shows a line of progress.
	Progress func(format string, args ...any)
}
