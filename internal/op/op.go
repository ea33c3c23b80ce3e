// Package op is what both executors share: the definition of an Op, its discovery,
// the order in which its steps run, and the events that record a run.
package op

import (
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An Op is a named sequence of phases. Its JSON is its outline, which is safe to
// store: the arguments of its steps are left out.
type Op struct {
	Name string `json:"name"`
	// Root holds the phases as its steps, and the Op's onFailure.
	Root       *Step             `json:"root"`
	Attributes map[string]string `json:"searchAttributes,omitempty"`

	Overview, Schedule   string      `json:"-"`
	TaskQueue, Namespace string      `json:"-"`
	Depends              []string    `json:"-"`
	Props                value.Value `json:"-"`
	Span                 source.Span `json:"-"`
}

// Kind says what a step is.
type Kind string

// Kinds of step.
const (
	Phase    Kind = "phase"
	Activity Kind = "activity"
	Gate     Kind = "gate"
)

// A Step is an activity, a gate, or a phase that holds further steps.
type Step struct {
	// ID is the step's position: 2.1 is the first step of the second phase, and f1 the first onFailure phase.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Name is a phase's name, an activity's function, or a gate's signal.
	Name string `json:"name"`
	// Phase names the phases around it.
	Phase string `json:"phase,omitempty"`
	// Unit names the component that it belongs to, if any.
	Unit string `json:"unit,omitempty"`

	Steps     []*Step `json:"steps,omitempty"`
	Parallel  bool    `json:"parallel,omitempty"`
	OnFailure []*Step `json:"onFailure,omitempty"`

	Retry Retry `json:"retry,omitzero"`
	// Fingerprint changes when the step is edited.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Applies marks an activity that carries out a plan, which the gate before it shows.
	Applies bool `json:"applies,omitempty"`
	// Keeps lists the paths in an activity's result that later steps read.
	Keeps []string `json:"keeps,omitempty"`

	Args        value.Value `json:"-"`
	Outcome     Outcome     `json:"-"`
	Description string      `json:"description,omitempty"`
	Span        source.Span `json:"-"`
}

// An Outcome names the part of a step's result that the run records.
type Outcome struct{ Name, From string }

// All returns s and every step within it, in the order of their declaration.
func (s *Step) All() []*Step {
	all := []*Step{s}
	for _, steps := range [][]*Step{s.Steps, s.OnFailure} {
		for _, inner := range steps {
			all = append(all, inner.All()...)
		}
	}
	return all
}

// Step returns the step with an ID, or nil.
func (o *Op) Step(id string) *Step {
	for _, s := range o.Root.All() {
		if s.ID == id {
			return s
		}
	}
	return nil
}

// Retry is how long an attempt may take and how it is repeated. Waits double. A gate has only the Timeout.
type Retry struct {
	Timeout  time.Duration `json:"timeout"`
	Attempts int           `json:"attempts,omitempty"`
	Wait     time.Duration `json:"wait,omitempty"`
	MaxWait  time.Duration `json:"maxWait,omitempty"`
}

// WaitAfter returns the pause that follows a failed attempt, counted from 1.
func (r Retry) WaitAfter(attempt int) time.Duration {
	wait := r.Wait
	for ; attempt > 1 && wait < r.MaxWait; attempt-- {
		wait *= 2
	}
	return min(wait, r.MaxWait)
}

func profiles() map[string]Retry {
	return map[string]Retry{
		"fastIdempotent": {5 * time.Minute, 3, 5 * time.Second, time.Hour},
		"longInfra":      {20 * time.Minute, 3, 30 * time.Second, time.Hour},
		"k8sWait":        {15 * time.Minute, 3, 10 * time.Second, time.Hour},
		"argoSync":       {30 * time.Minute, 5, 10 * time.Second, time.Minute},
		"humanGate":      {48 * time.Hour, 1, time.Second, time.Hour},
		"policyCheck":    {5 * time.Minute, 1, time.Second, time.Hour},
	}
}
