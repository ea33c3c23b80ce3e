// Package local runs Ops in this process. A journal under .chant/ takes the place of a server.
package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/step"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// cancelFile, beside the journals, asks the process that holds the lock to stop. It holds who asked.
const cancelFile = "cancel"

// cancelPatience is how long a running step may take to stop.
const cancelPatience = time.Minute

// An Executor runs the Ops of one project.
type Executor struct {
	Steps *step.Runner
	// Params is the result of [op.HashParams].
	Params string
	// Show hears of each event as it happens.
	Show func(op.Event)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

func (x *Executor) dir(name string) string { return Dir(x.Steps.Root, name) }

// Run goes on with the unfinished run of o, or starts one. It returns when the run ends, waits at a gate or is interrupted.
func (x *Executor) Run(ctx context.Context, o *op.Op, by string) (*op.Run, error) {
	release, err := Lock(x.Steps.Root, o)
	if err != nil {
		return nil, err
	}
	defer release()
	request := filepath.Join(x.dir(o.Name), cancelFile)
	_ = os.Remove(request) // one left for an earlier run
	j, err := x.open(o, by)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	h := &host{Executor: x, op: o, journal: j}
	go func() {
		for h.Sleep(ctx, poll) == nil {
			if _, err := os.Stat(request); err == nil {
				stop()
			}
		}
	}()
	switch err := op.Execute(ctx, h, o, j.run); {
	case err == nil || errors.Is(err, op.ErrWaiting):
		return j.run, nil
	case ctx.Err() == nil:
		return nil, err
	}
	if by, err := os.ReadFile(request); err == nil {
		return j.run, x.add(j, op.Event{Type: op.RunCancelled, By: string(by)})
	}
	if j.run.Gate != nil {
		return j.run, nil
	}
	return j.run, x.add(j, op.Event{Type: op.RunInterrupted})
}

func (x *Executor) add(j *journal, e op.Event) error {
	e.Time = now()
	x.Show(e)
	return j.add(e)
}

// open returns the journal to go on with.
func (x *Executor) open(o *op.Op, by string) (*journal, error) {
	j, err := latest(x.dir(o.Name))
	if err != nil {
		return nil, err
	}
	if j.run != nil && !j.run.Ended() {
		switch err := j.run.CheckEnv(x.Steps.Env); {
		case err != nil:
			return nil, err
		case !j.run.Fits(o) || j.run.Events[0].Params != x.Params:
			if err := x.add(j, op.Event{Type: op.RunCancelled, Message: op.Superseded}); err != nil {
				return nil, err
			}
		case j.run.Gate != nil:
			return j, nil
		default:
			return j, x.add(j, op.Event{Type: op.RunResumed, By: by, Fingerprint: o.Fingerprint()})
		}
	}
	first := op.Event{Time: now(), Type: op.RunStarted, Op: o.Name, Env: x.Steps.Env, Executor: "local", Params: x.Params, By: by, Fingerprint: o.Fingerprint()}
	first.Run = first.Time.Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
	x.Show(first)
	return create(x.dir(o.Name), first)
}

// Runs returns the last runs of an Op, newest first.
func (x *Executor) Runs(_ context.Context, name string, limit int) ([]*op.Run, error) {
	found, err := numbers(x.dir(name))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	release, lockErr := lock(x.Steps.Root, name, 0)
	if lockErr == nil {
		defer release()
	}
	var runs []*op.Run
	for _, number := range found[:min(limit, len(found))] {
		j, err := read(journalPath(x.dir(name), number))
		if err != nil {
			return nil, err
		}
		if j.run.Status == op.Running && lockErr == nil {
			j.run.Stop(op.Interrupted)
		}
		runs = append(runs, j.run)
	}
	return runs, nil
}

// Signal records an approval of the gate at which a run waits.
func (x *Executor) Signal(_ context.Context, name, gate, by string) (*op.Run, error) {
	release, err := lock(x.Steps.Root, name, patience)
	if err != nil {
		return nil, fmt.Errorf("%w, and not waiting at a gate", err)
	}
	defer release()
	j, err := latest(x.dir(name))
	if err != nil {
		return nil, err
	}
	approval, err := j.run.Approve(name, gate, by, now())
	if err != nil {
		return nil, err
	}
	return j.run, j.add(approval)
}

// Cancel ends the unfinished run of an Op, and waits until its steps have stopped.
func (x *Executor) Cancel(_ context.Context, name, by string) (*op.Run, error) {
	release, err := lock(x.Steps.Root, name, 0)
	running := errors.Is(err, ErrRunning)
	if running {
		request := filepath.Join(x.dir(name), cancelFile)
		if err = atomicfile.Write(request, []byte(by)); err == nil {
			release, err = lock(x.Steps.Root, name, cancelPatience)
		}
	}
	if err != nil {
		return nil, err
	}
	defer release()
	j, err := latest(x.dir(name))
	switch {
	case err != nil:
		return nil, err
	case j.run != nil && running && j.run.Status == op.Cancelled:
		return j.run, nil
	case j.run == nil || j.run.Ended():
		return nil, fmt.Errorf("%s has no unfinished run", name)
	}
	return j.run, j.add(op.Event{Time: now(), Type: op.RunCancelled, By: by})
}

// A host carries one run.
type host struct {
	*Executor
	op      *op.Op
	journal *journal
}

func (*host) Now(context.Context) time.Time { return now() }

func (*host) Sleep(ctx context.Context, d time.Duration) error { return bounded.Sleep(ctx, d) }

func (*host) Together(ctx context.Context, calls []func(context.Context)) {
	var all sync.WaitGroup
	for _, call := range calls {
		all.Go(func() { call(ctx) })
	}
	all.Wait()
}

func (h *host) Record(_ context.Context, e op.Event) error {
	if err := h.journal.write(e); err != nil {
		return fmt.Errorf("write the journal: %w", err)
	}
	h.Show(e)
	return nil
}

func (h *host) Attempt(ctx context.Context, s *op.Step, call op.Call) (op.Result, error) {
	return h.Steps.Attempt(ctx, s, call)
}

func (h *host) Preview(ctx context.Context, _ *op.Step, guarded []string, call op.Call) (op.Question, error) {
	return h.Steps.Preview(ctx, h.op, guarded, call)
}

func (*host) Await(_ context.Context, _ *op.Step, deadline time.Time) (string, error) {
	if now().Before(deadline) {
		return "", op.ErrWaiting
	}
	return "", op.ErrExpired
}
