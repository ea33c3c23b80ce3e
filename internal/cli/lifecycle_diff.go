package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/report"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

func (a *app) lifecycleDiffCommand() *cobra.Command {
	var live, accept bool
	var first, second string
	cmd := a.lifecycleStep("diff [env]", "Compare source with the last snapshot or the live system, or two snapshots", `  cantor lifecycle diff prod
  cantor lifecycle diff prod --live --update-baseline
  cantor lifecycle diff prod --between chant/lifecycle~1 chant/lifecycle`, func(l *lifecycle, ctx context.Context) error {
		switch {
		case accept:
			return l.accept(ctx)
		case live:
			return l.plan(ctx)
		case first != "":
			return l.showDifference(l.history.Between(ctx, first, second))
		}
		return l.showDifference(l.history.SinceSnapshot(ctx))
	})
	flags := cmd.Flags()
	flags.BoolVar(&live, "live", false, "compare source with the live system")
	flags.BoolVar(&accept, "update-baseline", false, "with --live, accept the deviations at their present values")
	flags.StringVar(&first, "between", "", "compare two snapshots, given as `a b`: commits of chant/lifecycle, or environments")
	cmd.MarkFlagsMutuallyExclusive("live", "between")
	cmd.Args = cobra.MaximumNArgs(2)
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if first != "" && len(args) > 0 {
			// A flag takes one value, so the second snapshot arrives as the last argument.
			second = args[len(args)-1]
			args = args[:len(args)-1]
		}
		switch {
		case accept && !live:
			return errors.New("--update-baseline needs --live")
		case first != "" && second == "":
			return errors.New("--between takes two snapshots: --between a b")
		case len(args) > 1:
			return errors.New("name one environment")
		}
		return run(cmd, args)
	}
	return cmd
}

func (l *lifecycle) accept(ctx context.Context) error {
	s, accepted, err := l.history.Accept(ctx)
	if err != nil {
		return err
	}
	l.progress("Accepted %s into the baseline of %s.", phrase.Count(accepted, "deviation"), s.Plan.Env)
	return l.showPlan(l.planFlags, s)
}

func (l *lifecycle) showDifference(d *ledger.Difference, err error) error {
	if err != nil {
		return err
	}
	if err := l.answer(l.json, d, report.Difference(d)); err != nil {
		return err
	}
	switch {
	case l.detailed && d.Blind:
		return exitUnobserved
	case l.detailed && d.Any():
		return exitChanges
	}
	return nil
}
