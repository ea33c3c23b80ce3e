package op

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Host is what an executor does for a flow. C is its kind of context. An error
// that is no [*Failure] stops the flow where it stands, and onFailure does not run.
type Host[C any] interface {
	Now(c C) time.Time
	Sleep(c C, d time.Duration) error
	// Together calls each function at once, and returns when all have.
	Together(c C, calls []func(C))
	// Record stores an event. It is never called twice at once.
	Record(c C, e Event) error
	// Attempt runs an activity once.
	Attempt(c C, s *Step, call Call) (Result, error)
	// Preview plans the steps that a gate guards.
	Preview(c C, gate *Step, guarded []string, call Call) (Question, error)
	// Await returns who approved. Past the deadline it returns [ErrExpired].
	Await(c C, gate *Step, deadline time.Time) (by string, err error)
}

// A Call is what an activity is told about its run.
type Call struct {
	Run      string `json:"runId"`
	Approver string `json:"approver,omitempty"`
	// Approved holds the plans that gates showed for this step.
	Approved []Digest `json:"approved,omitempty"`
	// Again means that an earlier attempt may have carried out part of the approved plan.
	Again bool `json:"again,omitempty"`
	// Pending lists, for a gate, the guarded steps whose input may be yet to be made. Only they can be approved without a plan.
	Pending []string `json:"pending,omitempty"`
	// Values are the kept results of earlier steps, by step and path.
	Values map[string]map[string]string `json:"values,omitempty"`
}

// A Failure is the end of one attempt at a step.
type Failure struct {
	Message string `json:"message"`
	// Final means that trying again cannot help.
	Final bool `json:"final,omitempty"`
	// Stale means that nothing was done, because the plan is not the approved one.
	Stale bool `json:"stale,omitempty"`
}

func (f *Failure) Error() string { return f.Message }

// Ways in which a flow stops at a gate.
var (
	ErrWaiting = errors.New("the run is waiting at a gate")
	ErrExpired = errors.New("the gate timed out")

	errAskAgain = errors.New("a gate must ask again")
)

// A flow walks an Op. It skips what the run has finished, so resuming is walking
// again. It is deterministic, because a Temporal worker replays it.
type flow[C any] struct {
	host Host[C]
	op   *Op

	mu  sync.Mutex
	run *Run
}

// Execute carries run on until it ends, which is no error, or until the host stops it.
func Execute[C any](c C, host Host[C], o *Op, run *Run) error {
	f := &flow[C]{host: host, op: o, run: run}
	err := errAskAgain
	for errors.Is(err, errAskAgain) {
		err = f.phase(c, o.Root)
	}
	if err == nil {
		return f.record(c, &Step{}, Event{Type: RunCompleted})
	}
	if failed(err) {
		return f.record(c, &Step{}, Event{Type: RunFailed, Message: err.Error()})
	}
	return err
}

func failed(err error) bool { return errors.As(err, new(*Failure)) }

func (f *flow[C]) record(c C, s *Step, e Event) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	e.Step = s.ID
	e.Phase = s.Phase
	e.Name = s.Name
	e.Fingerprint = s.Fingerprint
	if e.Time.IsZero() {
		e.Time = f.host.Now(c)
	}
	f.run.Add(e)
	return f.host.Record(c, e)
}

func (f *flow[C]) progress(s *Step) Progress {
	f.mu.Lock()
	defer f.mu.Unlock()
	return *f.run.progress(s.ID)
}

func (f *flow[C]) step(c C, s *Step) error {
	switch p := f.progress(s); {
	case s.Kind == Phase:
		return f.phase(c, s)
	case p.Status == Completed:
		return nil
	case p.Status == Failed:
		return failureOf(s, p.Error)
	case s.Kind == Gate:
		return f.gate(c, s)
	}
	return f.activity(c, s)
}

func failureOf(s *Step, message string) error {
	return &Failure{Message: fmt.Sprintf("%s: %s: %s", s.Phase, s.Name, message)}
}

func (f *flow[C]) fail(c C, s *Step, message string) error {
	if err := f.record(c, s, Event{Type: StepFailed, Message: message}); err != nil {
		return err
	}
	return failureOf(s, message)
}

func (f *flow[C]) phase(c C, s *Step) error {
	cause := f.steps(c, s)
	if failed(cause) {
		for _, remedy := range slices.Backward(s.OnFailure) {
			if err := f.phase(c, remedy); err != nil && !failed(err) {
				return err
			}
		}
	}
	return cause
}

// steps runs a phase's steps. The gates of a parallel phase come before the rest of it.
func (f *flow[C]) steps(c C, phase *Step) error {
	var calls []func(C)
	errs := make([]error, len(phase.Steps))
	for i, s := range phase.Steps {
		if phase.Parallel && s.Kind != Gate {
			calls = append(calls, func(c C) { errs[i] = f.step(c, s) })
		} else if err := f.step(c, s); err != nil {
			return err
		}
	}
	f.host.Together(c, calls)
	stops := func(err error) bool { return err != nil && !failed(err) && !errors.Is(err, errAskAgain) }
	for _, outranks := range []func(error) bool{stops, failed} {
		if i := slices.IndexFunc(errs, outranks); i >= 0 {
			return errs[i]
		}
	}
	return errors.Join(errs...)
}

// call returns what s is told, and the gates that have approved its plan.
func (f *flow[C]) call(s *Step) (call Call, gates []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	call = Call{Run: f.run.ID, Again: f.run.progress(s.ID).begun, Values: map[string]map[string]string{}}
	for _, p := range f.run.Steps {
		if digest, guards := p.digests[s.ID]; guards {
			call.Approved = append(call.Approved, digest)
			gates = append(gates, p.ID)
		}
		if len(p.values) > 0 {
			call.Values[p.ID] = p.values
		}
	}
	for _, e := range f.run.Events {
		if e.Type == GateApproved && f.op.Step(e.Step).Unit == s.Unit {
			call.Approver = e.By
		}
	}
	return call, gates
}

func (f *flow[C]) activity(c C, s *Step) error {
	for attempt := f.progress(s).failures + 1; ; attempt++ {
		call, gates := f.call(s)
		if err := f.record(c, s, Event{Type: StepStarted, Attempt: attempt}); err != nil {
			return err
		}
		result, err := f.host.Attempt(c, s, call)
		failure, isFailure := errors.AsType[*Failure](err)
		switch {
		case err == nil:
			return f.record(c, s, Event{Type: StepCompleted, Result: result})
		case !isFailure:
			return err
		case failure.Stale:
			if err := f.record(c, s, Event{Type: PlanChanged, Gates: gates}); err != nil {
				return err
			}
			return errAskAgain
		case failure.Final || attempt >= s.Retry.Attempts:
			return f.fail(c, s, failure.Message)
		}
		now := f.host.Now(c)
		wait := s.Retry.WaitAfter(attempt)
		if err := f.record(c, s, Event{Time: now, Type: StepRetrying, Attempt: attempt, Message: failure.Message, Deadline: now.Add(wait)}); err != nil {
			return err
		} else if err := f.host.Sleep(c, wait); err != nil {
			return err
		}
	}
}

// gate asks, and waits. Nothing runs beside a gate, so it reads the run without the lock.
func (f *flow[C]) gate(c C, s *Step) error {
	asked := f.run.Gate
	if asked == nil || f.host.Now(c).Before(asked.Deadline) {
		call, _ := f.call(s)
		var guarded []string
		guarded, call.Pending = f.guarded(s)
		question, err := f.host.Preview(c, s, guarded, call)
		if failed(err) {
			return f.fail(c, s, err.Error())
		}
		if err != nil {
			return err
		}
		e := Event{Type: GateWaiting, Message: s.Description, Question: question, Deadline: f.host.Now(c).Add(s.Retry.Timeout)}
		if asked != nil {
			e.Deadline = asked.Deadline
		}
		if asked == nil || !maps.EqualFunc(question.Digests, f.progress(s).digests, slices.Equal) {
			if err := f.record(c, s, e); err != nil {
				return err
			}
		}
	}
	by, err := f.host.Await(c, s, f.run.Gate.Deadline)
	if errors.Is(err, ErrExpired) {
		return f.fail(c, s, fmt.Sprintf("the gate timed out: nobody approved within %s", s.Retry.Timeout))
	}
	if err != nil {
		return err
	}
	return f.record(c, s, Event{Type: GateApproved, By: by})
}

// guarded returns the unfinished steps that apply a plan between a gate and the next. Gates in a row guard the same steps.
// Of those, one is pending if another step comes first, and the gate has not yet had a plan of it.
func (f *flow[C]) guarded(gate *Step) (ids, pending []string) {
	order := f.op.Root.inOrder()
	inRow := true
	for _, s := range order[slices.Index(order, gate)+1:] {
		switch {
		case s.Unit != gate.Unit || lane(s) != lane(gate):
		case s.Kind == Gate && !inRow:
			return ids, pending
		case s.Kind == Activity:
			if s.Applies && f.progress(s).Status != Completed {
				ids = append(ids, s.ID)
				if _, shown := f.progress(gate).digests[s.ID]; !inRow && !shown {
					pending = append(pending, s.ID)
				}
			}
			inRow = false
		}
	}
	return ids, pending
}

// lane is the same for the steps that one failure leads to, and empty for those that need none.
func lane(s *Step) string { return s.ID[:strings.LastIndex(s.ID, "f")+1] }

// inOrder returns s and the steps within it, in the order in which they begin.
func (s *Step) inOrder() []*Step {
	order := []*Step{s}
	for _, early := range []bool{true, false} {
		for _, inner := range s.Steps {
			if early == (s.Parallel && inner.Kind == Gate) {
				order = append(order, inner.inOrder()...)
			}
		}
	}
	for _, remedy := range slices.Backward(s.OnFailure) {
		order = append(order, remedy.inOrder()...)
	}
	return order
}
