package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/component"
	"github.com/cantor-iac/cantor/internal/op/durable"
	"github.com/cantor-iac/cantor/internal/op/local"
	"github.com/cantor-iac/cantor/internal/op/step"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/report"
)

const exitWaiting exitCode = 4

// An executor runs Ops: in this process, or on Temporal.
type executor interface {
	Run(ctx context.Context, o *op.Op, by string) (*op.Run, error)
	Runs(ctx context.Context, name string, limit int) ([]*op.Run, error)
	Signal(ctx context.Context, name, gate, by string) (*op.Run, error)
	Cancel(ctx context.Context, name, by string) (*op.Run, error)
}

// An operation is one use of run or worker.
type operation struct {
	*app
	source                     engine.Source
	json, temporal, components bool
	wait, noWorker             bool
	profile, actor             string

	project  *project.Project
	executor executor
	// shownPlan is the plan that a gate last showed.
	shownPlan string
}

func (a *app) operation(cmd *cobra.Command, do func(*operation, context.Context, []string) error) *operation {
	o := &operation{app: a}
	projectFlags(cmd, &o.source)
	cmd.Flags().StringVarP(&o.profile, "profile", "p", "", "the `profile` in temporal.profiles")
	cmd.Flags().BoolVar(&o.temporal, "temporal", false, "use Temporal, and not the local journal")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if o.project, err = project.Open(o.source.Options); err != nil {
			return err
		}
		o.actor = cmp.Or(o.actor, actor())
		if !o.temporal && o.profile != "" {
			return errors.New("--profile needs --temporal")
		}
		if !o.temporal {
			params, err := op.HashParams(o.project)
			if err != nil {
				return err
			}
			o.executor = &local.Executor{Steps: step.NewRunner(o.project, o.source.Options, o.actor, stepDisplay{a}), Params: params, Show: o.show}
			return do(o, cmd.Context(), args)
		}
		profile, err := durable.SelectProfile(o.project, o.profile)
		if err != nil {
			return err
		}
		x := &durable.Executor{Profile: profile, Env: o.project.Environment, Load: o.load, Show: o.show, Say: o.progress, Wait: o.wait, NoWorker: o.noWorker}
		defer x.Close()
		o.executor = x
		return do(o, cmd.Context(), args)
	}
	return o
}

// runStep adds the flags that run and its subcommands share.
func (a *app) runStep(cmd *cobra.Command, do func(*operation, context.Context, []string) error) *operation {
	o := a.operation(cmd, do)
	cmd.Flags().BoolVar(&o.json, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&o.components, "components", false, "the name is that of a component, or all")
	cmd.Flags().StringVar(&o.actor, "actor", "", "the `name` to record (default: CI's user, else the system's)")
	return o
}

// actor names who is running the command.
func actor() string {
	name := cmp.Or(os.Getenv("CANTOR_ACTOR"), os.Getenv("GITHUB_ACTOR"), os.Getenv("GITLAB_USER_LOGIN"), os.Getenv("USER"))
	if current, err := user.Current(); name == "" && err == nil {
		name = current.Username
	}
	return cmp.Or(name, "unknown")
}

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run op",
		Short: "Run an Op, or deploy components",
		Long: `Run carries out the phases of an Op from a *.op.ts file. It needs no server: a
journal under .chant/ lets a run that was killed go on after its last finished step.
At a gate it shows the plan and exits 4; after run signal, the next run goes on.`,
		Example: `  cantor run deploy
  cantor run signal deploy approve-deploy
  cantor run deploy --temporal
  cantor run --components all --env prod`,
		Args: needs("the name of an Op (cantor run list shows them), or with --components a component or all"),
	}
	o := a.runStep(cmd, (*operation).run)
	cmd.Flags().BoolVar(&o.wait, "wait", false, "with --temporal, stay at a gate until it is approved")
	cmd.Flags().BoolVar(&o.noWorker, "no-worker", false, "with --temporal, never run steps in this process")
	cmd.AddCommand(a.runSubcommands()...)
	return cmd
}

// needs requires one argument for each description.
func needs(what ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(what) {
			return fmt.Errorf("%s takes %s", cmd.CommandPath(), strings.Join(what, ", then "))
		}
		return nil
	}
}

// load reads an Op, or the deployment of a component, from source as it is now.
func (o *operation) load(name, env string) (*op.Op, *step.Runner, error) {
	options := o.source.Options
	if env != o.project.Environment {
		options.Env = env
	}
	p, err := project.Open(options)
	if err != nil {
		return nil, nil, err
	}
	found, err := definition(p, name)
	if err != nil {
		return nil, nil, err
	}
	steps := step.NewRunner(p, options, o.actor, stepDisplay{o.app})
	return found, steps, steps.Prepare(found)
}

func definition(p *project.Project, name string) (*op.Op, error) {
	if name, ok := strings.CutPrefix(name, op.ComponentPrefix); ok {
		components, err := component.Discover(p)
		if err != nil {
			return nil, err
		}
		return component.Deployment(p, components, name)
	}
	ops, err := op.Discover(p)
	if err != nil {
		return nil, err
	}
	found, err := op.Find(ops, name)
	return found.Op, err
}

func (o *operation) run(ctx context.Context, args []string) error {
	name := args[0]
	if (o.wait || o.noWorker) && !o.temporal {
		return errors.New("--wait and --no-worker need --temporal")
	}
	if o.components {
		name = op.ComponentPrefix + name
		if o.project.CheckSelected() != nil {
			return fmt.Errorf("%w (pass --env)", o.project.CheckSelected())
		}
	}
	found, _, err := o.load(name, o.project.Environment)
	if err != nil {
		return err
	}
	run, err := o.executor.Run(ctx, found, o.actor)
	if err != nil {
		return err
	}
	if run.Gate != nil && run.Gate.Plan != o.shownPlan {
		o.say(run.Gate.Plan)
	}
	if err := o.conclude(run); err != nil {
		return err
	}
	switch run.Status {
	case op.Completed:
		return nil
	case op.Waiting:
		return exitWaiting
	}
	return exitFailed
}

// show reports an event as it happens.
func (o *operation) show(e op.Event) {
	if e.Type == op.GateWaiting {
		o.shownPlan = e.Plan
		o.say(e.Plan)
	}
	if e.Type != op.RunCompleted && e.Type != op.RunFailed {
		o.progress("%s", e)
	}
}

// conclude prints where a run stands.
func (o *operation) conclude(run *op.Run) error {
	if o.json {
		return report.WriteJSON(o.stdout, run)
	}
	return o.print(o.summary(run))
}

// summary gives the next command the flags that it needs.
func (o *operation) summary(run *op.Run) string {
	var flags []string
	if o.temporal {
		flags = append(flags, "--temporal")
	}
	if o.profile != "" {
		flags = append(flags, "--profile", o.profile)
	}
	if run.Env != "" && run.Env != o.project.Config.Get("ownership", "env").Str() {
		flags = append(flags, "--env", run.Env)
	}
	return runSummary(run, flags...)
}
