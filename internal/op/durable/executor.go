package durable

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/client"

	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/local"
	"github.com/cantor-iac/cantor/internal/op/step"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

const (
	shortestPoll = 50 * time.Millisecond
	longestPoll  = time.Second
	// workerPatience is how long a run waits for a worker that may be starting.
	workerPatience = 2 * time.Second
	// pollerLife is a little over the minute for which the server holds a worker's poll.
	pollerLife = 70 * time.Second
	// cancelPatience is how long a running step may take to stop.
	cancelPatience = 30 * time.Second
	// followedFile holds the ID of a run whose end this checkout has yet to report.
	followedFile = "temporal-run"
)

// An Executor runs the Ops of one project on Temporal.
type Executor struct {
	Profile *Profile
	// Env is the environment of steps that name none.
	Env string
	// Load reads an Op from the checkout, for an environment.
	Load func(name, env string) (*op.Op, *step.Runner, error)
	// Show hears of each event of a run that is followed, and Say of anything else.
	Show func(op.Event)
	Say  func(format string, args ...any)
	// Wait keeps Run waiting at a gate. NoWorker keeps it from running steps itself.
	Wait, NoWorker bool

	clients map[string]client.Client
	// verified is the last source that this checkout was found to have.
	verified *atomic.Pointer[step.Source]
}

// Close ends the connections.
func (x *Executor) Close() {
	for _, c := range x.clients {
		c.Close()
	}
}

func (x *Executor) client(ctx context.Context, o *op.Op) (client.Client, error) {
	namespace := x.Profile.namespace(o)
	if x.clients[namespace] == nil {
		c, err := x.Profile.dial(ctx, namespace)
		if err != nil {
			return nil, err
		}
		if x.clients == nil {
			x.clients = map[string]client.Client{}
			x.verified = &atomic.Pointer[step.Source]{}
		}
		x.clients[namespace] = c
	}
	return x.clients[namespace], nil
}

func (x *Executor) queue(o *op.Op) string {
	if x.Profile.params == "" {
		return x.Profile.queue(o)
	}
	return x.Profile.queue(o) + "-" + x.Profile.params
}

// last returns the last run of an Op, or nil. An approver need not be able to load the Op: it only names the namespace.
func (x *Executor) last(ctx context.Context, name string) (client.Client, *record, error) {
	o, _, err := x.Load(name, x.Env)
	if err != nil {
		o = &op.Op{Name: name}
	}
	c, err := x.client(ctx, o)
	if err != nil {
		return nil, nil, err
	}
	r, err := read(ctx, c, name, "")
	return c, r, err
}

// Run follows the unfinished run of o, or starts one. It returns when the run ends, waits at a gate or is interrupted.
func (x *Executor) Run(ctx context.Context, o *op.Op, by string) (*op.Run, error) {
	release, err := local.Lock(x.Profile.project.Root, o)
	if err != nil {
		return nil, err
	}
	defer release()
	c, err := x.client(ctx, o)
	if err != nil {
		return nil, err
	}
	note := filepath.Join(local.Dir(x.Profile.project.Root, o.Name), followedFile)
	followed, _ := os.ReadFile(note) // usually there is none
	r, err := x.unfinished(ctx, c, o, string(followed))
	shown := 0
	if err == nil && r == nil {
		r, err = x.start(ctx, c, o, by)
	} else if err == nil {
		x.Say("following run %s of %s", r.ID, o.Name)
		shown = len(r.Events)
	}
	if err == nil {
		err = atomicfile.Write(note, []byte(r.ID))
	}
	if err != nil {
		return nil, err
	}
	stopped := func(r *record) bool {
		isAtGate := r.Gate != nil && time.Now().Before(r.Gate.Deadline)
		return !r.open || (isAtGate && !x.Wait)
	}
	if r, err = x.follow(ctx, c, r, shown, stopped); ctx.Err() != nil && r.open {
		x.Say("interrupted: the run stays on Temporal, and goes on when it has a worker")
		r.Stop(op.Interrupted)
		return r.Run, nil
	}
	if err == nil && !r.open {
		err = os.Remove(note)
	}
	return r.Run, err
}

// unfinished returns the run to follow in place of a new one, or nil.
func (x *Executor) unfinished(ctx context.Context, c client.Client, o *op.Op, followed string) (*record, error) {
	r, err := read(ctx, c, o.Name, "")
	if err != nil || r == nil {
		return nil, err
	}
	mine := r.ID == followed
	same := r.Fingerprint == o.Fingerprint() && r.queue == x.queue(o)
	if !r.open {
		isOursToReport := mine && same && r.Env == x.Env
		// A worker finished it after the approval. Locally this command would have done that, so it reports the end.
		if isOursToReport && r.Status != op.Cancelled {
			return r, nil
		}
		return nil, nil
	}
	busy := r.Gate == nil && served(ctx, c, r.queue)
	// Once a run has been approved, any checkout may go on with it.
	isAnothers := !mine && r.Status != op.Approved && len(r.Approvals) == 0
	switch err := r.CheckEnv(x.Env); {
	case err != nil:
		return nil, err
	case busy && (!same || isAnothers):
		return nil, fmt.Errorf("%s %w", o.Name, local.ErrRunning)
	case !same:
		x.Show(op.Event{Type: op.RunCancelled, Message: op.Superseded})
		return nil, c.TerminateWorkflow(ctx, workflowID(o.Name), r.ID, op.Superseded)
	}
	return r, nil
}

func (x *Executor) start(ctx context.Context, c client.Client, o *op.Op, by string) (*record, error) {
	in := x.input(ctx, c, o)
	in.By = by
	if _, steps, err := x.Load(o.Name, x.Env); err == nil {
		in.Source = steps.Source(ctx, rand.Text())
	}
	started, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: workflowID(o.Name), TaskQueue: x.queue(o), StaticSummary: o.Overview, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, workflowType, in)
	if errors.As(err, new(*serviceerror.WorkflowExecutionAlreadyStarted)) {
		return nil, fmt.Errorf("%s %w", o.Name, local.ErrRunning)
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", o.Name, err)
	}
	r := &record{Run: op.NewRun(), queue: x.queue(o), open: true}
	r.ID = started.GetRunID()
	r.Op = o.Name
	return r, nil
}

// served reports whether a cantor worker has polled a queue lately.
func served(ctx context.Context, c client.Client, queue string) bool {
	described, _ := c.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_ACTIVITY) // without an answer, none is known
	return slices.ContainsFunc(described.GetPollers(), func(p *taskqueue.PollerInfo) bool {
		return strings.HasPrefix(p.GetIdentity(), "cantor-worker:") && time.Since(p.GetLastAccessTime().AsTime()) < pollerLife && !departed(p.GetIdentity())
	})
}

// departed reports whether a worker is known to have ended, because it ran on this machine.
func departed(worker string) bool {
	var pid int
	var machine string
	here, _ := os.Hostname()
	if _, err := fmt.Sscanf(worker, "cantor-worker:%d@%s", &pid, &machine); err != nil || machine != here {
		return false
	}
	process, err := os.FindProcess(pid)
	return err != nil || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// follow shows a run's events, from one on, until it has stopped. If its queue has no worker, this process becomes one.
func (x *Executor) follow(ctx context.Context, c client.Client, r *record, shown int, stopped func(*record) bool) (*record, error) {
	began := time.Now()
	staffed := x.NoWorker
	fatal := make(chan error, 1)
	for pause := shortestPoll; ; pause = min(pause*3/2, longestPoll) {
		for ; shown < len(r.Events); shown++ {
			x.Show(r.Events[shown])
			pause = shortestPoll
		}
		if stopped(r) {
			return r, nil
		}
		if staffed = staffed || served(ctx, c, r.queue); !staffed && time.Since(began) > workerPatience {
			x.Say("no cantor worker serves the task queue %s, so this command does", r.queue)
			stop, err := x.work(c, r.queue, "run", fatal)
			if err != nil {
				return r, err
			}
			defer stop()
			staffed = true
			pause = shortestPoll
		}
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case err := <-fatal:
			return r, err
		case <-time.After(pause):
		}
		described, err := c.DescribeWorkflow(ctx, workflowID(r.Op), r.ID)
		if err != nil {
			return r, fmt.Errorf("follow %s, which goes on: %w", r.Op, err)
		}
		if described.HistoryLength == r.length {
			continue
		}
		if next, err := read(ctx, c, r.Op, r.ID); err != nil {
			return r, err
		} else if next != nil {
			r = next
		}
	}
}

// Signal approves the gate at which a run waits.
func (x *Executor) Signal(ctx context.Context, name, gate, by string) (*op.Run, error) {
	c, r, err := x.last(ctx, name)
	if err != nil {
		return nil, err
	}
	if r == nil {
		r = &record{}
	}
	approval, err := r.Approve(name, gate, by, time.Now().UTC())
	if err != nil {
		return nil, err
	}
	r.Add(approval)
	return r.Run, c.SignalWorkflow(ctx, workflowID(name), r.ID, gate, map[string]string{"approver": by})
}

// Cancel ends the unfinished run of an Op, and waits until its steps have stopped.
func (x *Executor) Cancel(ctx context.Context, name, by string) (*op.Run, error) {
	c, r, err := x.last(ctx, name)
	if err != nil {
		return nil, err
	}
	if r == nil || !r.open {
		return nil, fmt.Errorf("%s has no unfinished run", name)
	}
	if err := c.CancelWorkflowWithOptions(ctx, client.CancelWorkflowOptions{WorkflowID: workflowID(name), RunID: r.ID, Reason: by}); err != nil {
		return nil, err
	}
	// Only a worker can end a cancelled workflow. This one takes no steps, so nothing runs here.
	stop, err := x.work(c, r.queue, "cancel", nil)
	if err != nil {
		return nil, err
	}
	defer stop()
	quiet := *x
	quiet.NoWorker = true
	quiet.Show = func(op.Event) {}
	limited, cancel := context.WithTimeout(ctx, cancelPatience)
	defer cancel()
	r, err = quiet.follow(limited, c, r, 0, func(r *record) bool { return !r.open })
	if limited.Err() != nil && ctx.Err() == nil {
		r.Stop(op.Cancelled)
		err = c.TerminateWorkflow(ctx, workflowID(name), r.ID, "cancelled by "+by+", and no worker answered")
	}
	return r.Run, err
}
