package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/report"
)

type applyFlags struct {
	*liveFlags
	apply     engine.ApplyOptions
	yes, json bool
}

func addApplyFlags(cmd *cobra.Command) *applyFlags {
	f := &applyFlags{liveFlags: addLiveFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not show the plan and ask first")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	flags.BoolVar(&f.apply.AllowDataLoss, "allow-data-loss", false, "allow deleting or replacing what stores data")
	flags.BoolVar(&f.apply.DryRun, "dry-run", false, "report what would happen, and write nothing")
	flags.BoolVar(&f.apply.Wait, "wait", false, "wait until the resources are ready, or gone")
	flags.DurationVar(&f.apply.Timeout, "timeout", 5*time.Minute, "how long --wait waits")
	return f
}

func (a *app) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [env]",
		Short: "Make the live system match source",
		Long: `Apply builds the project, shows the plan and asks, writes what differs, and with
--prune deletes what is provably ours and no longer declared. Every resource gets
exactly one outcome, which is printed on failure and on interrupt too.`,
		Example: `  cantor apply prod
  cantor apply prod --yes --prune --wait
  cantor apply -f manifests.yaml --stack shop --yes`,
	}
	f := addApplyFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.Prune, "prune", false, "delete our resources that are no longer declared")
	flags.BoolVar(&f.apply.ForceConflicts, "force-conflicts", false, "take fields over from other managers")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.apply(cmd.Context(), f, args) }
	return cmd
}

func (a *app) apply(ctx context.Context, f *applyFlags, args []string) error {
	s, err := a.plan(ctx, f.liveFlags, args)
	if err != nil {
		return err
	}
	options := f.apply
	options.Report = a.progressOf(len(s.Plan.Entries))
	if !f.yes && !options.DryRun {
		options.Confirm = func(ctx context.Context, p *plan.Plan) error { return a.confirm(ctx, p, f) }
	} else if names := s.Plan.TargetNames(); len(names) > 0 {
		a.progress("Working on %s", strings.Join(names, " and "))
	}
	result, applyErr := s.Apply(ctx, options)
	if result == nil {
		return applyErr
	}
	a.say("")
	err = errors.Join(applyErr, a.answer(f.json, report.ViewResult(result), a.outStyle.Result(result)))
	if err == nil && !result.OK() {
		return exitFailed
	}
	return err
}

// confirm shows the plan and asks.
func (a *app) confirm(ctx context.Context, p *plan.Plan, f *applyFlags) error {
	a.say(a.errStyle.Plan(report.View(p)))
	if !isTerminal(a.stdin) {
		return errors.New("there is no terminal to ask on: pass --yes to go ahead")
	}
	question := "Apply this plan?"
	if f.Purpose == engine.ToDestroy {
		question = "Delete all of this?"
	} else if !f.Prune && p.Count(plan.Delete) > 0 {
		question = "Apply this plan, without its deletions (they need --prune)?"
	}
	a.say("\n" + question + " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // no answer is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
	case reply := <-answer:
		if reply == "y" || reply == "yes" {
			return nil
		}
	}
	return errors.New("cancelled: nothing was changed")
}

const (
	barWidth     = 30
	logInterval  = 5 * time.Second
	drawInterval = 50 * time.Millisecond
)

// progressOf counts outcomes: as a bar on a terminal, and in a log as a line every few seconds.
func (a *app) progressOf(total int) func(*plan.Entry, plan.Outcome) {
	done := map[*plan.Entry]bool{}
	last := time.Now()
	terminal := isTerminal(a.stderr)
	return func(e *plan.Entry, _ plan.Outcome) {
		done[e] = true
		if waited := time.Since(last); terminal && waited > drawInterval {
			filled := barWidth * len(done) / total
			a.showStatus(fmt.Sprintf("%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), len(done), total))
			last = time.Now()
		} else if waited > logInterval {
			a.progress("%d of %d resources done", len(done), total)
			last = time.Now()
		}
	}
}
