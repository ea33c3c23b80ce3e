package op

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Status is where a run or a step stands.
type Status string

// Statuses. The last three end a run.
const (
	Running     Status = "running"
	Waiting     Status = "waiting"
	Approved    Status = "approved" // a run that has yet to go on
	Interrupted Status = "interrupted"
	Completed   Status = "completed"
	Failed      Status = "failed"
	Cancelled   Status = "cancelled"
)

// A Run is the sum of its events.
type Run struct {
	Version   string                 `json:"run"`
	ID        string                 `json:"runId"`
	Op        string                 `json:"op"`
	Env       string                 `json:"env,omitempty"`
	Executor  string                 `json:"executor"`
	Status    Status                 `json:"status"`
	Error     string                 `json:"error,omitempty"`
	Started   time.Time              `json:"started"`
	Updated   time.Time              `json:"updated"`
	Gate      *Ask                   `json:"gate,omitempty"`
	Steps     []*Progress            `json:"steps"`
	Approvals []Approval             `json:"approvals"`
	Outcomes  map[string]value.Value `json:"outcomes"`

	Fingerprint string  `json:"-"`
	Events      []Event `json:"-"`
}

// An Ask is the gate at which a run waits.
type Ask struct {
	Step        string    `json:"step"`
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Deadline    time.Time `json:"deadline"`
	Plan        string    `json:"plan,omitempty"`
}

// An Approval says who let a run pass a gate.
type Approval struct {
	Gate string    `json:"gate"`
	By   string    `json:"by"`
	Time time.Time `json:"time"`
}

// Progress is where one step stands.
type Progress struct {
	ID       string `json:"step"`
	Phase    string `json:"phase"`
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Attempts int    `json:"attempts,omitempty"`
	Error    string `json:"error,omitempty"`

	fingerprint string
	failures    int
	begun       bool // under the present approval
	digests     map[string]Digest
	values      map[string]string
}

// NewRun returns a run without events.
func NewRun() *Run {
	return &Run{Version: "v1", Steps: []*Progress{}, Approvals: []Approval{}, Outcomes: map[string]value.Value{}}
}

// Ended reports whether nothing more can happen in r.
func (r *Run) Ended() bool {
	return r.Status == Completed || r.Status == Failed || r.Status == Cancelled
}

// Reached reports whether a run of components has come to the one of this name.
func (r *Run) Reached(component string) bool {
	return strings.HasPrefix(r.Op, ComponentPrefix) && slices.ContainsFunc(r.Steps, func(p *Progress) bool {
		return strings.HasPrefix(p.Phase+"/", component+"/")
	})
}

// progress returns a step's record, which is blank if it has not begun.
func (r *Run) progress(id string) *Progress {
	if i := slices.IndexFunc(r.Steps, func(p *Progress) bool { return p.ID == id }); i >= 0 {
		return r.Steps[i]
	}
	return &Progress{}
}

// Add takes in the next event.
func (r *Run) Add(e Event) {
	r.Events = append(r.Events, e)
	r.Updated = e.Time
	r.Status = Running
	r.Gate = nil
	p := r.progress(e.Step)
	if p.ID == "" && e.Step != "" {
		r.Steps = append(r.Steps, p)
	}
	p.ID = e.Step
	p.Phase = e.Phase
	p.Name = e.Name
	p.fingerprint = e.Fingerprint
	switch e.Type {
	case RunStarted:
		r.ID = e.Run
		r.Op = e.Op
		r.Env = e.Env
		r.Executor = e.Executor
		r.Started = e.Time
		r.Fingerprint = e.Fingerprint
	case RunResumed:
		r.Fingerprint = e.Fingerprint
	case RunInterrupted:
		r.Stop(Interrupted)
	case RunCompleted:
		r.Stop(Completed)
	case RunFailed:
		r.Stop(Failed)
		r.Error = e.Message
	case RunCancelled:
		r.Stop(Cancelled)
	case StepStarted:
		p.Status = Running
		p.Attempts = e.Attempt
		p.begun = true
	case StepRetrying:
		p.Error = e.Message
		p.failures = e.Attempt
	case StepFailed:
		p.Status = Failed
		p.Error = e.Message
	case StepCompleted:
		p.Status = Completed
		p.Error = ""
		p.values = e.Values
		maps.Copy(r.Outcomes, e.Outcomes)
	case GateWaiting:
		p.Status = Waiting
		p.digests = e.Digests
		r.Status = Waiting
		r.Gate = &Ask{Step: e.Step, Name: e.Name, Description: e.Message, Deadline: e.Deadline, Plan: e.Plan}
	case GateApproved:
		p.Status = Completed
		r.Status = Approved
		r.Approvals = append(r.Approvals, Approval{e.Name, e.By, e.Time})
	case PlanChanged:
		p.Status = Waiting
		p.begun = false
		for _, gate := range e.Gates {
			r.progress(gate).Status = Waiting
		}
	}
}

// Stop gives a status to the run, and to the steps that it leaves unfinished.
func (r *Run) Stop(status Status) {
	r.Status = status
	r.Gate = nil
	for _, p := range r.Steps {
		if p.Status == Running || p.Status == Waiting && status == Cancelled {
			p.Status = status
		}
	}
}

// Approve returns the event that lets r, which may be nil, pass a gate. It is an error if r is not waiting there.
func (r *Run) Approve(name, gate, by string, now time.Time) (Event, error) {
	switch {
	case r == nil || r.Ended():
		return Event{}, fmt.Errorf("no run of %s is waiting at a gate, and an approval serves one run: start it first", name)
	case r.Gate == nil:
		return Event{}, fmt.Errorf("%s is %s, and not waiting at a gate", name, r.Status)
	case r.Gate.Name != gate:
		return Event{}, fmt.Errorf("%s is waiting at the gate %s, not %s", name, r.Gate.Name, gate)
	case now.After(r.Gate.Deadline):
		return Event{}, fmt.Errorf("the gate %s timed out at %s", gate, r.Gate.Deadline.Format(time.RFC3339))
	}
	p := r.progress(r.Gate.Step)
	return Event{Time: now, Type: GateApproved, Step: p.ID, Phase: p.Phase, Name: p.Name, Fingerprint: p.fingerprint, By: by}, nil
}

// Fits reports whether r can go on under the definition o. After an edit it can
// only if the finished steps are the same and no gate has asked about the others.
func (r *Run) Fits(o *Op) bool {
	return r.Fingerprint == o.Fingerprint() || !slices.ContainsFunc(r.Steps, func(p *Progress) bool {
		s := o.Step(p.ID)
		return p.Status != Running && p.Status != Interrupted && (s == nil || s.Kind == Gate || s.Fingerprint != p.fingerprint)
	})
}

// CheckEnv refuses to go on with r in another environment.
func (r *Run) CheckEnv(env string) error {
	if r.Env != env {
		return fmt.Errorf("an unfinished run of %s is for the environment %q, not %q: finish it, or end it with cantor run cancel", r.Op, r.Env, env)
	}
	return nil
}

// Superseded is why a run ends that no longer fits its Op.
const Superseded = "its Op or its build parameters have changed, so a new run starts from the first step"
