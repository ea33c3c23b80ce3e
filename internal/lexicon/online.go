package lexicon

import (
	"context"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// An Observer reads a target and compares it with a build.
type Observer interface {
	// Observe writes nothing. What it cannot read is an unobserved entry; an error
	// is for a request that makes no sense, such as an unknown --parameter.
	Observe(ctx context.Context, r *Request) (*Observation, error)
}

// A Request asks for the plan of one target.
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
	plan.Claims
	Occasion Occasion
	// Applying means that the plan is for an apply with these same credentials.
	Applying bool
	// Thorough asks for every refusal that the target will tell beforehand, whatever the asking costs.
	Thorough bool
	// Patience is how long to wait for a deployment that is under way on a target which serializes them itself.
	Patience time.Duration
	// Siblings bind the lexicon's other targets in this plan.
	Siblings []*Context
	// Promised holds the text of each [Offer] that this target needs and that the apply changes first.
	Promised map[string]string
	// Baseline is to be given each entry, with Accept, before its action is settled.
	Baseline plan.Baseline
	// Warn shows a warning. It is safe for concurrent use.
	Warn func(format string, args ...any)
	// Progress shows a line of progress, likewise.
	Progress func(format string, args ...any)
}

// An Observation is one target's share of a plan.
type Observation struct {
	// Target tells the place from every other, and is fit to show: context kind-prod (https://…).
	Target string
	// Place, Whole and Revision are as in [plan.Target].
	Place    string
	Whole    bool
	Revision plan.Revision
	// Entries hold one for each declared resource, and one for each undeclared
	// resource to delete or adopt, or for a search for them that failed.
	Entries []*plan.Entry
	// Offers are the values that the target publishes, and Needs those of others that it looks
	// up. Their names tell them from those of every other place. Most targets have neither.
	Offers map[string]Offer
	Needs  []string
	// Session is nil if nothing could be read.
	Session Session
}

// A Session is a connection to a target, and the reading of it from which a plan was made.
type Session interface {
	plan.Matcher
	// Apply carries out entries, which are the plan as it was agreed: copies of the
	// observed ones, which the engine may have narrowed. See [plan.Index].
	//
	// It reports each one's outcome, starting from [plan.Consent.Withholds]. An entry left
	// unreported is counted as cancelled after an interrupt, else as failed with the returned error.
	Apply(ctx context.Context, entries []*plan.Entry, options *ApplyOptions) error
	// Outputs returns the deployed template's outputs, where there is one. Apply refreshes them.
	Outputs() map[string]string
}

// ApplyOptions say how to carry out a plan. Their functions are safe for concurrent use.
type ApplyOptions struct {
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

// A Locker is a session whose target can keep other applies of the same stack and environment out.
type Locker interface {
	// Lock waits for the lock, and returns what releases it. That is nil if there is no lock to be had.
	Lock(ctx context.Context, options LockOptions) (release func(), err error)
}

// LockOptions say who asks for a lock, and for how long.
type LockOptions struct {
	Holder  string // as others are told
	Timeout time.Duration
	// Lost is called if the lock passes to somebody else before it is released.
	Lost func(cause error)
}

// A Recorder is a session whose target keeps a record of the stack's last apply.
type Recorder interface {
	// Record is called after [Session.Apply], and does nothing unless that left a write standing.
	Record(ctx context.Context, revision func() plan.Revision) error
}

// An Undoer is a session that can put back what its apply has written.
type Undoer interface {
	// Undo reports on each entry that the apply wrote.
	Undo(ctx context.Context, report func(*plan.Entry, plan.Undoing))
}

// A RollBacker is a lexicon whose target can undo a deployment that failed.
type RollBacker interface {
	RollBack(ctx context.Context, c *Context, progress func(format string, args ...any)) error
}

// A Waiter is a lexicon that can wait for a resource, declared or not, to become ready.
type Waiter interface {
	// Await polls until the resource is ready, has failed, or ctx ends. It may be yet to appear.
	Await(ctx context.Context, c *Context, w Wait) error
}

// A Wait names a resource to wait for.
type Wait struct {
	// Kinds are the types that it may have, each by any name that the target has for it.
	Kinds []string
	Group string // narrows Kinds, if it is not empty
	Name  string
	// Rules may hold the lists ready and terminal, which replace the target's own idea of those.
	Rules value.Value

	LongestPause time.Duration
	Progress     func(format string, args ...any)
}

// A FinalError is a failure that trying again cannot cure.
type FinalError struct{ Err error }

func (e *FinalError) Error() string { return e.Err.Error() }
func (e *FinalError) Unwrap() error { return e.Err }

// Final marks err, which may be nil, as a [FinalError].
func Final(err error) error {
	if err == nil {
		return nil
	}
	return &FinalError{err}
}
