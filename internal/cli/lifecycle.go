package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/report"
)

// A lifecycle is one run of a lifecycle command.
type lifecycle struct {
	*app
	*planFlags
	history *engine.History
}

func (a *app) lifecycleCommand() *cobra.Command {
	cmd := group("lifecycle", "Record and compare what environments held", `Lifecycle keeps snapshots and accepted deviations on the git branch chant/lifecycle,
without touching the work tree. It is a record and not state: no deletion reads it.`, `  cantor lifecycle snapshot prod
  cantor lifecycle diff prod --live --update-baseline`)
	cmd.AddCommand(
		a.lifecycleStep("plan [env]", "Show the plan, for each of the config's stacks", "  cantor lifecycle plan prod --json", (*lifecycle).plan),
		a.lifecycleStep("snapshot [env]", "Record what the live system holds", "  cantor lifecycle snapshot prod", (*lifecycle).snapshot),
		a.lifecycleStep("show [env]", "Show the last snapshot", "  cantor lifecycle show prod --json", (*lifecycle).show),
		a.lifecycleStep("log [env]", "List the recorded history", "  cantor lifecycle log prod", (*lifecycle).log),
		a.lifecycleDiffCommand(),
	)
	return cmd
}

// group returns a command that only holds others. An unknown one is an error, not a request for help.
func group(name, short, long, example string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Long: long, Example: example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}

func (a *app) lifecycleStep(use, short, example string, run func(*lifecycle, context.Context) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: example}
	l := &lifecycle{app: a, planFlags: addPlanFlags(cmd)}
	cmd.Flags().StringVar(&l.Dir, "src", "", "the `folder` to build, in place of sourceDir")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if l.history, err = a.history(cmd.Context(), l.liveFlags, args); err != nil {
			return err
		}
		return run(l, cmd.Context())
	}
	return cmd
}

func (l *lifecycle) plan(ctx context.Context) error {
	s, err := l.history.Plan(ctx)
	if err != nil {
		return err
	}
	return l.showPlan(l.planFlags, s)
}

func (l *lifecycle) snapshot(ctx context.Context) error {
	s, saved, err := l.history.Snapshot(ctx)
	if err != nil {
		return err
	}
	l.warnOfGaps(s.Plan)
	if len(saved) == 0 {
		l.warn("nothing live was observed, so no snapshot is stored")
	}
	if err := l.showSnapshots(saved); err != nil {
		return err
	}
	if s.Plan.Unreachable() {
		return exitFailed
	}
	return nil
}

func (l *lifecycle) show(ctx context.Context) error {
	snapshots, err := l.history.Last(ctx)
	if err != nil {
		return err
	}
	return l.showSnapshots(snapshots)
}

func (l *lifecycle) showSnapshots(snapshots []ledger.Snapshot) error {
	documents := []value.Value{}
	for _, s := range snapshots {
		documents = append(documents, s.Value)
	}
	return l.answer(l.json, documents, report.Snapshots(snapshots))
}

func (l *lifecycle) log(ctx context.Context) error {
	records, err := l.history.Log(ctx)
	if err != nil {
		return err
	}
	return l.answer(l.json, records, report.Log(records))
}
