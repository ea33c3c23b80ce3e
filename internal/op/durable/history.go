package durable

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/cantor-iac/cantor/internal/op"
)

// A record is a run as its history has it.
type record struct {
	*op.Run
	queue string
	open  bool
	// length counts the history's entries.
	length int
	// signalled means that the gate has its signal, which no worker has taken in yet.
	signalled   bool
	cancelledBy string
	// scheduled holds the start of the step that each activity is for, by the ID of the entry that scheduled it.
	scheduled map[int64]op.Event
}

// read returns a run of an Op, the last if runID is empty, or nil if there is none.
func read(ctx context.Context, c client.Client, name, runID string) (*record, error) {
	r := &record{Run: op.NewRun(), open: true, scheduled: map[int64]op.Event{}}
	r.Op = name
	r.Executor = "temporal"
	r.Status = op.Running
	for events := c.GetWorkflowHistory(ctx, workflowID(name), runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); r.length++ {
		event, err := events.Next()
		if errors.As(err, new(*serviceerror.NotFound)) {
			return nil, nil
		}
		if err == nil {
			err = r.take(event)
		}
		if err != nil {
			return nil, fmt.Errorf("read the history of %s: %w", name, err)
		}
	}
	if r.signalled && r.open {
		r.Status = op.Approved
		r.Gate = nil
	}
	return r, nil
}

func (r *record) take(event *history.HistoryEvent) error {
	data := converter.GetDefaultDataConverter()
	at := event.GetEventTime().AsTime()
	end := func(e op.Event) {
		e.Time = at
		r.open = false
		if !r.Ended() {
			r.Add(e)
		}
	}
	switch event.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		started := event.GetWorkflowExecutionStartedEventAttributes()
		var in input
		if err := data.FromPayloads(started.GetInput(), &in); err != nil || in.Version != inputVersion || in.Op == nil {
			return fmt.Errorf("its workflow was not started by this version of cantor")
		}
		r.ID = started.GetOriginalExecutionRunId()
		r.Env = in.Env
		r.Fingerprint = in.Op.Fingerprint()
		r.Started = at
		r.Updated = at
		r.queue = started.GetTaskQueue().GetName()
	case enums.EVENT_TYPE_WORKFLOW_PROPERTIES_MODIFIED:
		var e op.Event
		if err := data.FromPayload(event.GetWorkflowPropertiesModifiedEventAttributes().GetUpsertedMemo().GetFields()[eventMemo], &e); err != nil {
			return err
		}
		r.Add(e)
		r.signalled = false
	case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
		r.noteScheduled(event)
	case enums.EVENT_TYPE_ACTIVITY_TASK_STARTED:
		r.addHandovers(event)
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
		r.signalled = r.signalled || r.Gate != nil && r.Gate.Name == event.GetWorkflowExecutionSignaledEventAttributes().GetSignalName()
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCEL_REQUESTED:
		r.cancelledBy = event.GetWorkflowExecutionCancelRequestedEventAttributes().GetCause()
		r.Gate = nil
		r.Status = op.Running
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:
		end(op.Event{Type: op.RunCancelled, By: r.cancelledBy})
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED:
		end(op.Event{Type: op.RunCancelled, Message: event.GetWorkflowExecutionTerminatedEventAttributes().GetReason()})
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:
		end(op.Event{Type: op.RunFailed, Message: event.GetWorkflowExecutionFailedEventAttributes().GetFailure().GetMessage()})
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT:
		end(op.Event{Type: op.RunFailed, Message: "the workflow timed out"})
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:
		end(op.Event{Type: op.RunCompleted})
	}
	return nil
}

func (r *record) noteScheduled(event *history.HistoryEvent) {
	attributes := event.GetActivityTaskScheduledEventAttributes()
	var asked request
	if attributes.GetActivityType().GetName() != stepActivity || converter.GetDefaultDataConverter().FromPayloads(attributes.GetInput(), &asked) != nil {
		return
	}
	for _, e := range slices.Backward(r.Events) {
		if e.Type == op.StepStarted && e.Step == asked.Step {
			r.scheduled[event.GetEventId()] = e
			return
		}
	}
}

// addHandovers logs each start of a step that the server gave to another worker. The workflow
// never hears of those: the history has only their number, once the last of them has ended.
func (r *record) addHandovers(event *history.HistoryEvent) {
	attributes := event.GetActivityTaskStartedEventAttributes()
	start, isStep := r.scheduled[attributes.GetScheduledEventId()]
	for again := int32(1); isStep && again < attributes.GetAttempt(); again++ {
		start.Time = event.GetEventTime().AsTime()
		start.Attempt++
		start.Message = "its worker was lost"
		r.Add(start)
	}
}

// Runs returns the last runs of an Op, newest first.
func (x *Executor) Runs(ctx context.Context, name string, limit int) ([]*op.Run, error) {
	c, last, err := x.last(ctx, name)
	if err != nil || last == nil {
		return nil, err
	}
	runs := []*op.Run{last.Run}
	if limit == 1 {
		return runs, nil
	}
	listed, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		PageSize: int32(limit), Query: fmt.Sprintf("WorkflowId = %q AND WorkflowType = %q", workflowID(name), workflowType),
	})
	if err != nil {
		return nil, fmt.Errorf("list the runs of %s: %w", name, err)
	}
	for _, info := range listed.GetExecutions() {
		if id := info.GetExecution().GetRunId(); id != last.ID && len(runs) < limit {
			if r, err := read(ctx, c, name, id); err != nil {
				return nil, err
			} else if r != nil {
				runs = append(runs, r.Run)
			}
		}
	}
	slices.SortFunc(runs, func(a, b *op.Run) int { return b.Started.Compare(a.Started) })
	return runs, nil
}
