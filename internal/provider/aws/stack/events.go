package stack

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
)

// An event is one step in the life of a resource.
type event struct {
	path, physicalID, reason string
	status                   types.ResourceStatus
	at                       time.Time
}

// A feed is the events of one stack.
type feed struct {
	stackID, paths string
	seen           map[string]bool
	// Events before since are history. For a nested stack, it is when the parent began to change it.
	since time.Time
}

// A watcher follows one operation on a stack and on those nested in it.
type watcher struct {
	*run
	feeds  []*feed
	events []event
	// started means that the stack itself has reported on this operation.
	started     bool
	stackReason string
}

// startWatching notes the events that are already there. Clocks differ, so they are told apart by ID.
func (r *run) startWatching(ctx context.Context, stackID string) (*watcher, error) {
	root := &feed{stackID: stackID, seen: map[string]bool{}}
	out, err := call(ctx, r.stackPace, r.stacks.DescribeStackEvents, &cloudformation.DescribeStackEventsInput{StackName: &stackID})
	if err != nil {
		// Without events a failure has no cause, and an orphan would go unseen.
		return nil, err
	}
	for _, e := range out.StackEvents {
		// A later page may be longer than this one, and reach further back.
		if root.seen[aws.ToString(e.EventId)] = true; aws.ToString(out.NextToken) != "" {
			root.since = aws.ToTime(e.Timestamp)
		}
	}
	return &watcher{run: r, feeds: []*feed{root}}, nil
}

// fresh returns the events of f that are new, the oldest first.
func (w *watcher) fresh(ctx context.Context, f *feed) ([]types.StackEvent, error) {
	var events []types.StackEvent
	err := eachPage(func(token *string) (*string, error) {
		out, err := call(ctx, w.stackPace, w.stacks.DescribeStackEvents, &cloudformation.DescribeStackEventsInput{StackName: &f.stackID, NextToken: token})
		if err != nil {
			return nil, err
		}
		next := out.NextToken
		for _, e := range out.StackEvents {
			if f.seen[aws.ToString(e.EventId)] || aws.ToTime(e.Timestamp).Before(f.since) {
				next = nil
			} else {
				events = append(events, e)
			}
		}
		return next, nil
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(events)
	slices.SortStableFunc(events, func(a, b types.StackEvent) int { return aws.ToTime(a.Timestamp).Compare(aws.ToTime(b.Timestamp)) })
	return events, nil
}

func (w *watcher) poll(ctx context.Context) error {
	for i := 0; i < len(w.feeds); i++ {
		f := w.feeds[i]
		events, err := w.fresh(ctx, f)
		if err != nil && i == 0 {
			return err
		}
		for _, e := range events {
			f.seen[aws.ToString(e.EventId)] = true
			w.record(f, e)
		}
	}
	return nil
}

func (w *watcher) record(f *feed, raw types.StackEvent) {
	e := event{
		path: f.paths + aws.ToString(raw.LogicalResourceId), physicalID: aws.ToString(raw.PhysicalResourceId),
		reason: aws.ToString(raw.ResourceStatusReason), status: raw.ResourceStatus, at: aws.ToTime(raw.Timestamp),
	}
	isStack := aws.ToString(raw.ResourceType) == catalog.StackType
	namesItself := e.physicalID == f.stackID || aws.ToString(raw.LogicalResourceId) == aws.ToString(raw.StackName)
	switch own := isStack && namesItself; {
	case own && f.paths != "":
		// A nested stack's progress already shows as a resource of its parent.
		return
	case own:
		e.path = "stack " + w.binding.stack
		w.started = true
		wentWrong := strings.Contains(string(e.status), "ROLLBACK") || strings.HasSuffix(string(e.status), "_FAILED")
		// The first reason is the cause; later ones describe the rollback.
		if wentWrong && w.stackReason == "" {
			w.stackReason = e.reason
		}
	default:
		w.events = append(w.events, e)
		if isStack && e.physicalID != "" && !slices.ContainsFunc(w.feeds, func(other *feed) bool { return other.stackID == e.physicalID }) {
			began := w.events[slices.IndexFunc(w.events, func(other event) bool { return other.path == e.path })].at
			w.feeds = append(w.feeds, &feed{stackID: e.physicalID, paths: e.path + "/", seen: map[string]bool{}, since: began})
		}
	}
	if strings.HasSuffix(string(e.status), "_FAILED") {
		w.Progress("%s: %s: %s", e.path, e.status, e.reason)
	} else {
		w.Progress("%s: %s", e.path, e.status)
	}
}

// wait follows the execution of a change set or, without one, the deletion of the stack, to its end.
func (w *watcher) wait(ctx context.Context, changeSetID string) (*types.Stack, error) {
	const (
		maxQuiet    = 8 // looks at a stack that has not yet reacted
		maxFailures = 5
	)
	var pause poller
	for quiet, failures := 0, 0; ; {
		stack, err := w.describeStack(ctx, w.feeds[0].stackID)
		if err == nil && stack == nil {
			return &types.Stack{StackStatus: types.StackStatusDeleteComplete}, nil
		}
		if err == nil {
			wasStarted := w.started
			// The events are read after the status, so that none that led to it is missed.
			if err = w.poll(ctx); stack.StackStatus == types.StackStatusDeleteComplete {
				return stack, nil
			}
			worthWaiting := busy(stack.StackStatus) || quiet < maxQuiet
			switch {
			case err != nil:
			case strings.HasSuffix(string(stack.StackStatus), "_IN_PROGRESS") && worthWaiting:
				if w.started = w.started || busy(stack.StackStatus); !w.started {
					quiet++
				}
			case wasStarted, quiet >= maxQuiet, !w.started && w.executed(ctx, changeSetID):
				return stack, nil
			default:
				// The status may be from before the operation.
				quiet++
			}
		}
		if failures++; err == nil {
			failures = 0
		} else if failures >= maxFailures || ctx.Err() != nil {
			return nil, err
		}
		if err := pause.wait(ctx); err != nil {
			return nil, err
		}
	}
}

func (w *watcher) executed(ctx context.Context, changeSetID string) bool {
	if changeSetID == "" {
		return false
	}
	set, err := w.describeChangeSet(ctx, changeSetID, nil)
	return err == nil && set.ExecutionStatus == types.ExecutionStatusExecuteComplete
}

// causes returns the failures that no other explains, the earliest first.
func (w *watcher) causes() []event {
	var failed []event
	for _, e := range w.events {
		if strings.HasSuffix(string(e.status), "_FAILED") && !strings.Contains(e.reason, "cancelled") {
			failed = append(failed, e)
		}
	}
	causes := slices.DeleteFunc(slices.Clone(failed), func(e event) bool {
		return slices.ContainsFunc(failed, func(inner event) bool { return strings.HasPrefix(inner.path, e.path+"/") })
	})
	slices.SortStableFunc(causes, func(a, b event) int { return a.at.Compare(b.at) })
	return causes
}

func (w *watcher) last(path string) event {
	for _, e := range slices.Backward(w.events) {
		if e.path == path {
			return e
		}
	}
	return event{}
}

// deletedLater reports whether another try deleted the resource that failed could not.
func (w *watcher) deletedLater(failed event) bool {
	return w.last(failed.path).status == types.ResourceStatusDeleteComplete
}

// busy reports whether an operation is running on a stack.
func busy(status types.StackStatus) bool {
	return strings.HasSuffix(string(status), "_IN_PROGRESS") && status != types.StackStatusReviewInProgress
}

// advise says how to get a stack out of a state in which it takes no update, or "".
func advise(status types.StackStatus, stack, env string) string {
	switch status {
	case types.StackStatusRollbackComplete, types.StackStatusRollbackFailed, types.StackStatusCreateFailed:
		return fmt.Sprintf("its creation failed, and it cannot be updated; delete it with `cantor destroy %s`, then apply again", env)
	case types.StackStatusUpdateRollbackFailed:
		return fmt.Sprintf("fix what stopped the rollback, then run `aws cloudformation continue-update-rollback --stack-name %s`", stack)
	case types.StackStatusUpdateFailed:
		return fmt.Sprintf("its last update failed and was not rolled back; run `aws cloudformation rollback-stack --stack-name %s`", stack)
	case types.StackStatusDeleteFailed:
		return fmt.Sprintf("remove what stops the deletion, such as the objects in a bucket, then run `cantor destroy %s` again", env)
	case types.StackStatusImportRollbackFailed:
		return "its import could not be rolled back; see its events in the CloudFormation console"
	}
	if busy(status) {
		return "another operation is in progress; wait for it to finish"
	}
	return ""
}
