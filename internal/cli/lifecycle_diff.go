package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/report"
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
			return l.between(ctx, first, second)
		}
		return l.sinceSnapshot(ctx)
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
			args, second = args[:len(args)-1], args[len(args)-1]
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
	if err := l.needHistory(); err != nil {
		return err
	}
	sessions, p, err := l.observeStacks(ctx)
	if err != nil {
		return err
	}
	accepted, err := l.ledger.Accept(ctx, p, time.Now())
	if err != nil {
		return err
	}
	l.progress("Accepted %s into the baseline of %s.", report.Count(accepted, "deviation"), p.Env)
	if accepted > 0 {
		return l.plan(ctx)
	}
	return l.showPlan(l.planFlags, sessions[0].Build, p, report.View(p))
}

func (l *lifecycle) sinceSnapshot(ctx context.Context) error {
	if err := l.needHistory(); err != nil {
		return err
	}
	snapshots, err := l.lastSnapshots(ctx, l.project.Environment)
	if err != nil {
		return err
	} else if len(snapshots) == 0 {
		l.warn("there is no snapshot of %s, so everything is new", l.project.Environment)
	}
	var digests []value.Value
	for _, options := range l.project.Stacks(*l.Options) {
		b, err := l.build(ctx, options)
		if err != nil {
			return err
		}
		digests = append(digests, ledger.Digest(b))
	}
	return l.showDifference(ledger.SinceSnapshots(snapshots, digests))
}

func (l *lifecycle) between(ctx context.Context, first, second string) error {
	if l.ledger == nil {
		return ledger.ErrNoRepository
	}
	var sides [2][]ledger.Snapshot
	for i, name := range []string{first, second} {
		var err error
		if sides[i], err = l.lastSnapshots(ctx, name); len(sides[i]) == 0 {
			if err = l.needHistory(); err == nil {
				sides[i], err = l.ledger.SnapshotsAt(ctx, l.ledger.Resolve(ctx, name), l.project.Environment)
			}
		}
		if err != nil {
			return err
		} else if len(sides[i]) == 0 {
			return fmt.Errorf("%s names no snapshot of %s: cantor lifecycle log lists them", name, l.project.Environment)
		}
	}
	return l.showDifference(ledger.Between(sides[0], sides[1]))
}

func (l *lifecycle) showDifference(d *ledger.Difference) (err error) {
	var b strings.Builder
	list := func(label string, names []string) {
		for _, name := range names {
			fmt.Fprintf(&b, "%s %s\n", label, source.Printable(name))
			for _, delta := range d.Deltas[name] {
				fmt.Fprintf(&b, "    %s\n", source.Printable(delta.Path+": "+report.Show(delta.OldValue)+" → "+report.Show(delta.NewValue)))
			}
		}
	}
	list("+ added", d.Added)
	list("~ changed", d.Changed)
	list("- removed", d.Removed)
	list("? unobserved", d.Unobserved)
	fmt.Fprintf(&b, "%d added, %d changed, %d removed, %d unchanged.\n", len(d.Added), len(d.Changed), len(d.Removed), len(d.Unchanged))
	if l.json {
		err = report.WriteJSON(l.stdout, d)
	} else {
		err = l.print(b.String())
	}
	switch {
	case err != nil || !l.detailed:
	case d.Blind:
		return exitUnobserved
	case len(d.Added)+len(d.Changed)+len(d.Removed) > 0:
		return exitChanges
	}
	return err
}
