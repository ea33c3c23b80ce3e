package plan

import "slices"

// A Ref names a resource in an apply's result.
type Ref struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func (r Ref) String() string { return r.Kind + " " + r.Name }

// Status is what became of a resource in an apply.
type Status string

// Statuses of an outcome.
const (
	Created      Status = "created"
	Updated      Status = "updated"
	Unchanged    Status = "unchanged"
	Deleted      Status = "deleted"
	AlreadyGone  Status = "gone"
	Retained     Status = "retained" // no longer managed, and kept by its own policy
	NotAttempted Status = "not attempted"
	Failed       Status = "failed"
)

// An Outcome is the one thing that happened to a resource in an apply.
type Outcome struct {
	Ref
	Status Status
	Reason Reason // with NotAttempted
	Detail string // with NotAttempted, or the error with Failed
	// Refused marks a failure that trying again cannot cure, such as a field conflict.
	Refused bool
	// Stack is the entry's. The engine fills it in.
	Stack string
}

// Done returns an outcome of e that needs no words.
func (e *Entry) Done(status Status) Outcome { return Outcome{Ref: e.Ref, Status: status} }

// Skipped returns the outcome of e when it is not attempted.
func (e *Entry) Skipped(reason Reason, detail string) Outcome {
	return Outcome{Ref: e.Ref, Status: NotAttempted, Reason: reason, Detail: detail}
}

// Fail returns the outcome of e when its apply fails.
func (e *Entry) Fail(err error) Outcome {
	return Outcome{Ref: e.Ref, Status: Failed, Detail: err.Error()}
}

// OK reports whether o is no failure. What the user chose to leave out is none.
func (o Outcome) OK() bool {
	if o.Status == NotAttempted {
		return o.Reason == Filtered
	}
	return o.Status != Failed
}

// A Result holds one outcome for each resource of an apply.
type Result struct {
	Outcomes []Outcome
	DryRun   bool
	// Outputs are those of the deployed templates afterwards, without their secrets.
	Outputs map[string]string
	// Undone is what a rollback did about each write. It is empty if there was none.
	Undone []Undoing
}

// An Undoing is the attempt to put one resource back as it was before an apply.
type Undoing struct {
	Ref
	// Obstacle says why the write still stands. It is empty if the resource was put back.
	Obstacle string
}

// Wrote reports whether o stands for a change on the target.
func (o Outcome) Wrote() bool {
	return o.Status == Created || o.Status == Updated || o.Status == Deleted || o.Status == Retained
}

// OK reports whether every outcome is.
func (r *Result) OK() bool {
	return !slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return !o.OK() })
}
