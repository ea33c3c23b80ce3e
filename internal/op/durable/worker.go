package durable

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/step"
)

const (
	// stopTimeout lets a stopping worker end its steps' processes and hand the steps back.
	stopTimeout = 10 * time.Second
	// slowAttempts is how often a call is made that the server does not answer in the SDK's time.
	slowAttempts = 6
)

// Serve works on the task queues of some Ops, and keeps their schedules, until ctx ends.
func (x *Executor) Serve(ctx context.Context, ops []*op.Op) error {
	fatal := make(chan error, 1)
	served := map[[2]string]bool{}
	var stops []func()
	defer func() { stopAll(stops) }()
	for _, o := range ops {
		c, err := x.client(ctx, o)
		if err != nil {
			return err
		}
		// A run that was given no parameters takes the worker's.
		for _, queue := range []string{x.Profile.queue(o), x.queue(o)} {
			if key := [2]string{x.Profile.namespace(o), queue}; !served[key] {
				stop, err := x.work(c, queue, "worker", fatal)
				if err != nil {
					return err
				}
				served[key] = true
				stops = append(stops, stop)
				x.Say("serving the task queue %s in the namespace %s", queue, key[0])
			}
		}
		// A busy server is slow to describe a schedule that another worker has just made.
		if err := retryIfSlow(func() error { return x.schedule(ctx, c, o) }); err != nil {
			return fmt.Errorf("schedule %s: %w", o.Name, err)
		}
	}
	x.Say("worker ready")
	select {
	case <-ctx.Done():
		return nil
	case err := <-fatal:
		return err
	}
}

func retryIfSlow(call func() error) (err error) {
	for range slowAttempts {
		if err = call(); !errors.As(err, new(*serviceerror.DeadlineExceeded)) {
			break
		}
	}
	return err
}

func stopAll(stops []func()) {
	done := make(chan bool)
	for _, stop := range stops {
		go func() { stop(); done <- true }()
	}
	for range stops {
		<-done
	}
}

// identity names this process to the server.
func identity(role string) string {
	machine, _ := os.Hostname()
	return fmt.Sprintf("cantor-%s:%d@%s", role, os.Getpid(), machine)
}

func (x *Executor) work(c client.Client, queue, role string, fatal chan<- error) (stop func(), err error) {
	w := worker.New(c, queue, worker.Options{
		Identity: identity(role), WorkerStopTimeout: stopTimeout, MaxHeartbeatThrottleInterval: heartbeatInterval,
		// A busy machine can stall the workflow for longer than the default second.
		DeadlockDetectionTimeout: 8 * time.Second, DisableEagerActivities: true,
		LocalActivityWorkerOnly: role == "cancel",
		OnFatalError: func(err error) {
			select {
			case fatal <- err:
			default:
			}
		},
	})
	w.RegisterWorkflowWithOptions(runOp, workflow.RegisterOptions{Name: workflowType})
	w.RegisterActivityWithOptions(func(ctx context.Context, r request) (result op.Result, err error) {
		err = x.serve(ctx, r, role, func(ctx context.Context, o *op.Op, steps *step.Runner) (err error) {
			r.Call.Again = r.Call.Again || activity.GetInfo(ctx).Attempt > 1
			result, err = steps.Attempt(ctx, o.Step(r.Step), r.Call)
			return err
		})
		return result, err
	}, activity.RegisterOptions{Name: stepActivity})
	w.RegisterActivityWithOptions(func(ctx context.Context, r request) (q op.Question, err error) {
		err = x.serve(ctx, r, role, func(ctx context.Context, o *op.Op, steps *step.Runner) (err error) {
			q, err = steps.Preview(ctx, o, r.Guarded, r.Call)
			return err
		})
		return q, err
	}, activity.RegisterOptions{Name: previewActivity})
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start a worker on %s: %w", queue, err)
	}
	return w.Stop, nil
}

// serve does one request with heartbeats, on the Op as the checkout now has it.
func (x *Executor) serve(parent context.Context, r request, role string, do func(context.Context, *op.Op, *step.Runner) error) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	go func() {
		for {
			activity.RecordHeartbeat(ctx)
			select {
			case <-time.After(heartbeatInterval):
			case <-activity.GetWorkerStopChannel(ctx):
				cancel()
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	o, steps, err := x.Load(r.Op, r.Env)
	switch {
	case err != nil:
		err = &op.Failure{Message: identity(role) + " cannot load the Op: " + err.Error(), Final: true}
	case o.Fingerprint() != r.Fingerprint:
		err = &op.Failure{Message: "the checkout of " + identity(role) + " has another version of the Op than the run", Final: true}
	case !x.hasSource(ctx, steps, r):
		err = &op.Failure{Final: true, Message: identity(role) + " has another commit, or builds other resources, than the run was started with: " +
			"update its checkout and its variables, or stop it so that the run does the work itself"}
	default:
		if s := o.Step(r.Step); role == "worker" {
			x.Say("%s: %s: %s", o.Name, s.Phase, s.Name)
		}
		err = do(ctx, o, steps)
	}
	if failure, ok := errors.AsType[*op.Failure](err); ok {
		return temporal.NewNonRetryableApplicationError(failure.Message, failureType, nil, failure)
	}
	if err != nil && parent.Err() == nil {
		return errors.New("the worker was stopped")
	}
	return err
}

// hasSource reports whether this checkout is the one that a run was started from. It looks once for each run.
func (x *Executor) hasSource(ctx context.Context, steps *step.Runner, r request) bool {
	if r.Source.Seal == "" {
		return true
	}
	if known := x.verified.Load(); known != nil && *known == r.Source {
		return true
	}
	if !steps.Source(ctx, r.Source.Salt).Matches(r.Source) {
		return false
	}
	x.verified.Store(&r.Source)
	return true
}

// attributes registers the search attributes of o, and returns those that can be set.
func (x *Executor) attributes(ctx context.Context, c client.Client, o *op.Op) []string {
	operator := c.OperatorService()
	namespace := x.Profile.namespace(o)
	listed, err := operator.ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: namespace})
	if err != nil {
		x.Say("warning: no search attributes are set, because they cannot be listed: %v", err)
		return nil
	}
	return slices.DeleteFunc(attributeNames(o), func(name string) bool {
		var err error
		if kind, known := listed.GetCustomAttributes()[name]; !known {
			_, err = operator.AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
				Namespace: namespace, SearchAttributes: map[string]enums.IndexedValueType{name: enums.INDEXED_VALUE_TYPE_KEYWORD},
			})
		} else if kind != enums.INDEXED_VALUE_TYPE_KEYWORD {
			err = fmt.Errorf("its type is %s, not Keyword", kind)
		}
		if err == nil || errors.As(err, new(*serviceerror.AlreadyExists)) {
			return false
		}
		x.Say("warning: the search attribute %s is not set: %v", name, err)
		return true
	})
}

func (x *Executor) input(ctx context.Context, c client.Client, o *op.Op) input {
	return input{Version: inputVersion, Op: o, Env: x.Env, Params: x.Profile.params, Attributes: x.attributes(ctx, c, o)}
}

// schedule makes the server's schedule match the Op's. It leaves a pause in place, and another program's schedule alone.
func (x *Executor) schedule(ctx context.Context, c client.Client, o *op.Op) error {
	id := o.Name + "-schedule"
	handle := c.ScheduleClient().GetHandle(ctx, id)
	if o.Schedule == "" {
		if found, err := handle.Describe(ctx); err == nil && isOurs(found) {
			x.Say("removing the schedule %s, which %s no longer has", id, o.Name)
			return handle.Delete(ctx)
		}
		return nil
	}
	in := x.input(ctx, c, o)
	in.Scheduled = true
	spec := client.ScheduleSpec{CronExpressions: []string{o.Schedule}}
	action := &client.ScheduleWorkflowAction{ID: id, Workflow: workflowType, Args: []any{in}, TaskQueue: x.queue(o)}
	_, err := c.ScheduleClient().Create(ctx, client.ScheduleOptions{ID: id, Spec: spec, Action: action, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		err = handle.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(now client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			if !isOurs(&now.Description) {
				return nil, fmt.Errorf("the schedule %s starts a workflow that is not cantor's: delete it first", id)
			}
			now.Description.Schedule.Spec = &spec
			now.Description.Schedule.Action = action
			return &client.ScheduleUpdate{Schedule: &now.Description.Schedule}, nil
		}})
	}
	if err == nil {
		x.Say("%s runs on the schedule %s", o.Name, o.Schedule)
	}
	return err
}

func isOurs(d *client.ScheduleDescription) bool {
	action, ok := d.Schedule.Action.(*client.ScheduleWorkflowAction)
	return ok && action.Workflow == workflowType
}
