package durable

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/step"
)

// Names on the server. Histories hold them, so they never change.
const (
	workflowType    = "cantorOp"
	stepActivity    = "cantorStep"
	previewActivity = "cantorPlan"
	eventMemo       = "event"
	failureType     = "StepFailure"
	opAttribute     = "OpName"
	phaseAttribute  = "Phase"
	inputVersion    = "v1"
)

const (
	// A step goes to another worker when its own has been silent for heartbeatTimeout.
	heartbeatInterval = 2 * time.Second
	heartbeatTimeout  = 12 * time.Second
	// maxHandovers ends a step that kills every worker that takes it.
	maxHandovers = 10
	// slack lets a step report its own time-out before the server does.
	slack = time.Minute
)

func workflowID(name string) string { return "chant-op-" + name }

// An input starts a workflow.
type input struct {
	Version string `json:"version"`
	Op      *op.Op `json:"op"`
	Env     string `json:"env,omitempty"`
	By      string `json:"by,omitempty"`
	// Params is the hash that the task queue's name has too.
	Params string `json:"params,omitempty"`
	// Source stands for what the run's own checkout builds. It is zero for a scheduled run, which takes the worker's.
	Source step.Source `json:"source,omitzero"`
	// Attributes are the search attributes that the namespace has.
	Attributes []string `json:"attributes,omitempty"`
	Scheduled  bool     `json:"scheduled,omitempty"`
}

// A request asks a worker to run a step, or to plan those that a gate guards.
type request struct {
	Op          string   `json:"op"`
	Env         string   `json:"env,omitempty"`
	Fingerprint string   `json:"fingerprint"`
	Step        string   `json:"step"`
	Guarded     []string `json:"guarded,omitempty"`
	Call        op.Call  `json:"call"`
	// Source is what the worker's checkout must build. It is zero once the run itself may have changed that.
	Source step.Source `json:"source,omitzero"`
}

// runOp is the workflow.
func runOp(ctx workflow.Context, in input) error {
	if in.Version != inputVersion {
		return temporal.NewNonRetryableApplicationError("this worker reads input of version "+inputVersion+", not "+in.Version, failureType, nil)
	}
	if in.Scheduled {
		return runScheduled(ctx, in)
	}
	h := &host{input: in}
	run := op.NewRun()
	first := op.Event{
		Time: h.Now(ctx), Type: op.RunStarted, Run: workflow.GetInfo(ctx).WorkflowExecution.RunID,
		Op: in.Op.Name, Env: in.Env, Executor: "temporal", Params: in.Params, By: in.By, Fingerprint: in.Op.Fingerprint(),
	}
	run.Add(first)
	err := h.Record(ctx, first)
	if err == nil {
		err = op.Execute(ctx, h, in.Op, run)
	}
	if err == nil && run.Status == op.Failed {
		return temporal.NewNonRetryableApplicationError(run.Error, failureType, nil)
	}
	return err
}

// runScheduled starts the run under the Op's own ID, which a schedule cannot use. So there is still one run at a time.
func runScheduled(ctx workflow.Context, in input) error {
	in.Scheduled = false
	in.By = "schedule"
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: workflowID(in.Op.Name)})
	err := workflow.ExecuteChildWorkflow(ctx, workflowType, in).Get(ctx, nil)
	if errors.As(err, new(*temporal.ChildWorkflowExecutionAlreadyStartedError)) {
		return nil
	}
	return err
}

// A host carries one run inside the workflow.
type host struct {
	input
	indexed map[string]string
}

func (*host) Now(ctx workflow.Context) time.Time {
	return workflow.Now(ctx).UTC().Truncate(time.Millisecond)
}

func (*host) Sleep(ctx workflow.Context, d time.Duration) error { return workflow.Sleep(ctx, d) }

func (*host) Together(ctx workflow.Context, calls []func(workflow.Context)) {
	all := workflow.NewWaitGroup(ctx)
	for _, call := range calls {
		all.Go(ctx, call)
	}
	all.Wait(ctx)
}

// Record writes the event as a memo, so that history can be read with no worker running.
func (h *host) Record(ctx workflow.Context, e op.Event) error {
	if e.Type == op.StepCompleted && step.MayChangeSource(e.Name) {
		h.Source = step.Source{}
	}
	attributes := map[string]string{}
	switch e.Type {
	case op.RunStarted:
		maps.Copy(attributes, h.Op.Attributes)
		attributes[opAttribute] = h.Op.Name
		h.indexed = map[string]string{}
	case op.StepStarted, op.GateWaiting:
		attributes[phaseAttribute] = e.Phase
	}
	for name, v := range e.Outcomes {
		attributes[name] = cmp.Or(v.Text(), v.JSON())
	}
	var updates []temporal.SearchAttributeUpdate
	for _, name := range h.Attributes {
		if text, set := attributes[name]; set && text != h.indexed[name] && len(text) <= maxAttribute {
			h.indexed[name] = text
			updates = append(updates, temporal.NewSearchAttributeKeyKeyword(name).ValueSet(text))
		}
	}
	if len(updates) > 0 {
		if err := workflow.UpsertTypedSearchAttributes(ctx, updates...); err != nil {
			return err
		}
	}
	return workflow.UpsertMemo(ctx, map[string]any{eventMemo: e})
}

// execute runs an activity. The flow repeats a step that fails; the server only replaces a worker that is lost.
func (h *host) execute(ctx workflow.Context, activity string, s *op.Step, limit time.Duration, r request, result any) error {
	r.Op = h.Op.Name
	r.Env = h.Env
	r.Fingerprint = h.Op.Fingerprint()
	r.Step = s.ID
	r.Source = h.Source
	err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary: s.Phase + ": " + s.Name, StartToCloseTimeout: limit + slack, HeartbeatTimeout: heartbeatTimeout, WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 1, MaximumAttempts: maxHandovers},
	}), activity, r).Get(ctx, result)
	failure := &op.Failure{}
	switch cause, ok := errors.AsType[*temporal.ApplicationError](err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		return nil
	case !ok || cause.Type() != failureType || cause.Details(failure) != nil:
		return &op.Failure{Message: "no worker could finish it: " + err.Error(), Final: true}
	}
	return failure
}

func (h *host) Attempt(ctx workflow.Context, s *op.Step, call op.Call) (result op.Result, err error) {
	err = h.execute(ctx, stepActivity, s, s.Retry.Timeout, request{Call: call}, &result)
	return result, err
}

func (h *host) Preview(ctx workflow.Context, gate *op.Step, guarded []string, call op.Call) (q op.Question, err error) {
	var limit time.Duration
	for _, id := range guarded {
		limit += h.Op.Step(id).Retry.Timeout
	}
	if len(guarded) > 0 {
		err = h.execute(ctx, previewActivity, gate, limit, request{Guarded: guarded, Call: call}, &q)
	}
	// From here on a change of source is the gate's to notice.
	h.Source = step.Source{}
	// Whoever signalled before now has not seen this plan.
	for early := workflow.GetSignalChannel(ctx, gate.Name); early.Len() > 0; {
		early.ReceiveAsync(nil)
	}
	return q, err
}

func (h *host) Await(ctx workflow.Context, gate *op.Step, deadline time.Time) (string, error) {
	signals := workflow.GetSignalChannel(ctx, gate.Name)
	timer, stop := workflow.WithCancel(ctx)
	defer stop()
	if signalled, err := workflow.AwaitWithTimeout(timer, deadline.Sub(h.Now(ctx)), func() bool { return signals.Len() > 0 }); err != nil {
		return "", err
	} else if !signalled {
		return "", op.ErrExpired
	}
	var payload any
	signals.ReceiveAsync(&payload)
	return approver(payload), nil
}

// approver reads a gate's signal: {approver}, a name, or nothing.
func approver(payload any) string {
	if fields, ok := payload.(map[string]any); ok {
		payload = fields["approver"]
	}
	name, _ := payload.(string)
	return cmp.Or(name, "unknown")
}

// maxAttribute is the longest text, in bytes, that every visibility store indexes.
const maxAttribute = 255

// attributeNames returns the search attributes that o would set.
func attributeNames(o *op.Op) []string {
	names := slices.AppendSeq([]string{opAttribute, phaseAttribute}, maps.Keys(o.Attributes))
	for _, s := range o.Root.All() {
		if s.Outcome.Name != "" {
			names = append(names, s.Outcome.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
