package op

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// EventType says what happened in a run.
type EventType string

// Types of event.
const (
	RunStarted     EventType = "run-started"
	RunResumed     EventType = "run-resumed"
	RunInterrupted EventType = "run-interrupted"
	RunCompleted   EventType = "run-completed"
	RunFailed      EventType = "run-failed"
	RunCancelled   EventType = "run-cancelled"
	StepStarted    EventType = "step-started"
	StepRetrying   EventType = "step-retrying"
	StepCompleted  EventType = "step-completed"
	StepFailed     EventType = "step-failed"
	GateWaiting    EventType = "gate-waiting"
	GateApproved   EventType = "gate-approved"
	PlanChanged    EventType = "plan-changed"
)

// An Event is one line of a journal, or one entry of a workflow's history. It holds no secret.
type Event struct {
	Time time.Time `json:"time"`
	Type EventType `json:"event"`

	// The first event names the run.
	Run      string `json:"runId,omitempty"`
	Op       string `json:"op,omitempty"`
	Env      string `json:"env,omitempty"`
	Executor string `json:"executor,omitempty"`
	Params   string `json:"params,omitempty"` // see [HashParams]

	Step        string `json:"step,omitempty"`
	Phase       string `json:"phase,omitempty"`
	Name        string `json:"name,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Attempt     int    `json:"attempt,omitempty"`
	Message     string `json:"message,omitempty"`
	By          string `json:"by,omitempty"`

	Deadline time.Time `json:"deadline,omitzero"`
	Question
	// Gates are those whose approval a changed plan takes back.
	Gates []string `json:"gates,omitempty"`
	Result
}

// A Question is what a gate asks about.
type Question struct {
	Plan string `json:"plan,omitempty"` // as it is shown
	// Digests identify the plan of each step that the gate guards, by the step's ID.
	Digests map[string]Digest `json:"digests,omitempty"`
}

// A Digest stands for a plan, and holds none of its secrets. The engine makes and reads it.
type Digest []string

// A Result is what a run keeps of a step.
type Result struct {
	Outcomes map[string]value.Value `json:"outcomes,omitempty"`
	// Values are the parts that later steps read, by their paths.
	Values map[string]string `json:"values,omitempty"`
}

func (e Event) String() string {
	step := e.Phase + ": " + e.Name
	switch e.Type {
	case RunStarted:
		return "started run " + e.Run + " of " + e.Op
	case StepStarted:
		if e.Message != "" {
			return fmt.Sprintf("%s started, attempt %d: %s", step, e.Attempt, e.Message)
		}
		if e.Attempt > 1 {
			return fmt.Sprintf("%s started, attempt %d", step, e.Attempt)
		}
		return step + " started"
	case StepRetrying:
		return fmt.Sprintf("%s failed, and is tried again in %s: %s", step, e.Deadline.Sub(e.Time).Round(time.Millisecond), e.Message)
	case StepFailed:
		return step + " failed: " + e.Message
	case StepCompleted:
		step += " done"
		for _, name := range slices.Sorted(maps.Keys(e.Outcomes)) {
			step += ", " + name + "=" + e.Outcomes[name].JSON()
		}
		return step
	case GateWaiting:
		return strings.TrimSuffix(e.Phase+": waiting at the gate "+e.Name+": "+e.Message, ": ")
	case GateApproved:
		return step + " approved by " + e.By
	case PlanChanged:
		return step + ": the plan has changed since it was approved, so the gate asks again"
	}
	text := strings.ReplaceAll(string(e.Type), "-", " ")
	if e.By != "" {
		text += " by " + e.By
	}
	return strings.TrimSuffix(text+": "+e.Message, ": ")
}
