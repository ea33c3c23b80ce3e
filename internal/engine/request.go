package engine

import (
	"errors"
	"time"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// A Request asks for a plan. Wherever a field is left at zero, the strictest guard holds.
type Request struct {
	Source
	Purpose Purpose
	Extent  Extent

	Parameters map[string]string // deploy-time parameters
	OwnedOnly  bool              // resources without our marker are filtered
	// Prune means that the apply will delete what is ours and no longer declared.
	Prune bool
	// OnlyDeclared narrows a destroy to what the source names.
	OnlyDeclared bool
	plan.Claims
	// Select narrows the plan to what these patterns name. The rest is filtered.
	Select []string
	// Revision names a commit to build in place of the work tree.
	Revision string
	// AllOrNothing means that an apply writes nothing if any refusal is known, so the plan looks for them all.
	AllOrNothing bool
	// LockTimeout is how long an apply waits for another of the same stack.
	LockTimeout time.Duration
	// SkipPolicies is for a file that an earlier step built, and answered for.
	SkipPolicies bool
	// Check may refuse a build before anything live is read.
	Check func(*project.Build) error

	// hidesConflicts means that nobody sees the plan's conflicts, so no advice on them is worked out.
	hidesConflicts bool

	// occasion is that of a saved plan, or else is set when the targets are first made.
	occasion lexicon.Occasion
	// templatesOnly leaves out the targets that take no template, and so have no outputs.
	templatesOnly bool
}

// DefaultLockTimeout is the LockTimeout of a front end whose user sets none.
const DefaultLockTimeout = 5 * time.Minute

// Purpose says what a plan is for, which decides how the project's policies bear on it.
type Purpose uint8

// Purposes. Only the first two give a session that can be applied.
const (
	// ToApply reads nothing unless the policies pass.
	ToApply Purpose = iota
	// ToDestroy asks no policy: what breaks one must still be removable.
	ToDestroy
	// ToReview plans anyway, and leaves the policies' objection in [Session.Refusal].
	ToReview
	// ToInspect asks no policy: it is for drift, history and status.
	ToInspect
)

// Extent says how much of their stack the files hold that stand in for a project's source.
type Extent uint8

// Extents.
const (
	// Fragment is all of a stack only if the request names that stack.
	Fragment Extent = iota
	// Whole is all that the target holds of ours, as a template is of its CloudFormation stack.
	Whole
	// BesideSource shares a stack with the project's source, so a prune spares what either declares.
	BesideSource
)

// isFragment reports whether the request's stack may hold anything beside what it declares.
func (r *Request) isFragment() bool {
	return r.ReplacesSource() && r.Extent == Fragment && r.Stack == ""
}

// deletes reports whether an apply of the request's plan carries out its deletions.
func (r *Request) deletes() bool { return r.Prune || r.Purpose == ToDestroy }

// applies reports whether the request's plan may be carried out.
func (r *Request) applies() bool { return r.Purpose == ToApply || r.Purpose == ToDestroy }

func (r *Request) check() error {
	if r.isFragment() && r.deletes() {
		return errors.New("a source flag such as -f with --prune needs an explicit --stack: all else in that stack would be deleted")
	}
	return nil
}
