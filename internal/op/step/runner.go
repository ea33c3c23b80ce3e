// Package step carries out the activities of Ops and components, for both executors.
// Whatever reads or changes a live system goes through package engine.
package step

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// maxStored bounds, in bytes, each text that goes into a journal or a workflow's history.
const maxStored = 128 << 10

// A Runner runs steps in one project. It is safe for concurrent use.
type Runner struct {
	// Options are those of the command line.
	Options project.Options
	// Root is the project's folder, from which the paths of steps lead.
	Root string
	// Env is the environment of steps that name none.
	Env     string
	Actor   string
	Display Display

	// source has built the project, and so knows the secrets that a shell step might print.
	source func() *engine.Engine
}

// A Display words what steps find, and shows it. Reports hide their own secrets.
type Display interface {
	// Say shows text, in whole lines.
	Say(text string)

	Diagnostics(source.Diagnostics) string
	Plan(*plan.Plan) string
	Result(*plan.Result) string
	Proposal(*reconcile.Proposal) string
	// ResultData returns an apply's result as its JSON has it, for later steps to read.
	ResultData(*plan.Result) value.Value
}

// NewRunner returns a runner for p, which was opened with options.
func NewRunner(p *project.Project, options project.Options, actor string, display Display) *Runner {
	if options.ParamsFile != "" {
		options.ParamsFile = p.Path(options.ParamsFile)
	}
	options.WorkDir = p.Root
	r := &Runner{Options: options, Root: p.Root, Env: p.Environment, Actor: actor, Display: display}
	r.source = sync.OnceValue(func() *engine.Engine {
		e := &engine.Engine{}
		options.Decrypt = true
		_, _ = e.Build(context.Background(), engine.Source{Options: options}) // one that fails has still found its secrets
		return e
	})
	return r
}

// A task is one attempt at a step.
type task struct {
	*Runner
	op.Call
	step   *op.Step
	args   value.Value
	engine *engine.Engine
}

func (r *Runner) newTask(s *op.Step, call op.Call) *task {
	t := &task{Runner: r, Call: call, step: s}
	t.engine = &engine.Engine{
		Diagnose: func(problems source.Diagnostics) { t.show(r.Display.Diagnostics(problems)) },
		Warn:     func(message string) { t.warn("%s", message) },
		Progress: func(message string) { t.say("%s", message) },
	}
	return t
}

// refuse returns a failure that trying again cannot cure.
func refuse(format string, args ...any) error { return lexicon.Final(fmt.Errorf(format, args...)) }

var errStale = errors.New("the plan has changed since it was approved")

// Attempt runs an activity once, within its time limit. The error is a [*op.Failure], or that of ctx.
func (r *Runner) Attempt(ctx context.Context, s *op.Step, call op.Call) (op.Result, error) {
	if err := ctx.Err(); err != nil {
		return op.Result{}, err
	}
	limit := s.Retry.Timeout
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	t := r.newTask(s, call)
	result, err := t.run(limited)
	switch {
	case err == nil:
		return t.keep(result)
	case ctx.Err() != nil:
		return op.Result{}, ctx.Err()
	case limited.Err() != nil:
		return op.Result{}, &op.Failure{Message: fmt.Sprintf("timed out after %s: %s", limit, t.message(err))}
	}
	t.showProblems(err)
	return op.Result{}, &op.Failure{Message: t.message(err), Final: engine.IsFinal(err), Stale: errors.Is(err, errStale)}
}

func (t *task) run(ctx context.Context) (value.Value, error) {
	k := kinds()[t.step.Name]
	if k.plan != nil {
		c, err := t.plan(ctx)
		if err != nil {
			return value.Value{}, err
		}
		return t.apply(ctx, c)
	}
	if err := t.resolve(ctx); err != nil {
		return value.Value{}, err
	}
	return k.run(t, ctx)
}

// keep returns the parts of a result that the run stores.
func (t *task) keep(result value.Value) (kept op.Result, err error) {
	if outcome := t.step.Outcome; outcome.Name != "" {
		if v := result.Follow(outcome.From); v.Defined() {
			kept.Outcomes = map[string]value.Value{outcome.Name: v.Map(func(leaf value.Value) value.Value {
				if leaf.Kind() == value.KindString {
					return value.String(source.Shorten(t.redact(leaf.Str()), maxStored))
				}
				return leaf
			})}
		} else {
			t.warn("the result of %s has no %s, so %s is not recorded", t.step.Name, outcome.From, outcome.Name)
		}
	}
	kept.Values = map[string]string{}
	for _, path := range t.step.Keeps {
		v := result.Follow(path)
		if !v.Defined() {
			v = result.Get("outputs").Follow(path)
		}
		if text := v.Text(); t.redact(text) != text || len(text) > maxStored {
			return kept, &op.Failure{Message: "a later step reads its " + path + ", which holds a secret or is too long to be stored", Final: true}
		} else if v.Defined() && !v.Container() {
			kept.Values[path] = text
		}
	}
	return kept, nil
}

func (t *task) redact(text string) string {
	return t.source().Redact(t.engine.Redact(text))
}

func (t *task) message(err error) string { return source.Shorten(t.redact(err.Error()), maxStored) }

func (t *task) say(format string, args ...any) {
	t.Display.Say("  " + source.Printable(t.redact(fmt.Sprintf(format, args...))) + "\n")
}

func (t *task) warn(format string, args ...any) { t.say("warning: "+format, args...) }

// show writes a report, which has hidden its own secrets.
func (t *task) show(text string) {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
	}
	t.Display.Say(b.String())
}

// showProblems shows in full what is wrong with source, of which a failure's message has only the first line.
func (t *task) showProblems(err error) {
	var problems source.Diagnostics
	problems.Add(err)
	saysMore := len(problems) > 1 || !problems[0].Span.IsZero()
	if saysMore && engine.IsFinal(err) {
		t.show(t.Display.Diagnostics(problems))
	}
}

func (t *task) text(key string) string { return t.args.Get(key).Str() }

// path returns the place that an argument names, which leads from cwd or else the project's folder.
func (t *task) path(name string) string {
	dir := t.Root
	for _, part := range []string{t.text("cwd"), name} {
		if part = filepath.FromSlash(part); filepath.IsAbs(part) {
			dir = part
		} else {
			dir = filepath.Join(dir, part)
		}
	}
	return dir
}

func (t *task) interval(usual time.Duration) time.Duration {
	if ms := t.args.Get("intervalMs").Num(); ms > 0 {
		return time.Duration(ms) * time.Millisecond
	}
	return usual
}
