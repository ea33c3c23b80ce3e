package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
	saved     string // the file of a plan
}

func addApplyFlags(cmd *cobra.Command) *applyFlags {
	f := &applyFlags{liveFlags: addLiveFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVarP(&f.yes, "yes", "y", false, "go ahead without showing the plan or asking")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	flags.Var(lossFlag{&f.apply.Consent}, "allow-data-loss", "allow deleting or replacing what stores data: all of it, or with = only these `resources`")
	flags.Lookup("allow-data-loss").NoOptDefVal = "true"
	flags.DurationVar(&f.LockTimeout, "lock-timeout", engine.DefaultLockTimeout, "how long to wait for another apply of this stack")
	flags.BoolVar(&f.apply.DryRun, "dry-run", false, "report what would happen, and write nothing")
	flags.BoolVar(&f.apply.Wait, "wait", false, "wait until the resources are ready, or gone")
	flags.DurationVar(&f.apply.Timeout, "timeout", 5*time.Minute, "how long to wait for a resource to be ready, or gone")
	return f
}

// A lossFlag takes true, false, or the names of resources.
type lossFlag struct{ consent *plan.Consent }

func (f lossFlag) String() string { return strings.Join(f.consent.Losable, ",") }
func (f lossFlag) Type() string   { return "strings" }

func (f lossFlag) Set(text string) error {
	if all, err := strconv.ParseBool(text); err == nil {
		f.consent.AllowDataLoss = all
	} else {
		f.consent.Losable = append(f.consent.Losable, strings.Split(text, ",")...)
	}
	return nil
}

func (a *app) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [env]",
		Short: "Make the live system match source",
		Long: `Apply builds the project, shows the plan and asks. Then it takes the stack's lock, checks
that the plan still holds, writes what differs, and with --prune deletes what is provably
ours and no longer declared. Every resource gets exactly one outcome, which is printed
on failure and on interrupt too.`,
		Example: `  cantor apply prod
  cantor apply prod --yes --prune --wait
  cantor apply --plan prod.plan --prune
  cantor apply prod --revision v1.4.0 --wait --rollback-on-failure
  cantor apply -f manifests.yaml --stack shop --yes`,
		SuggestFor: []string{"deploy", "rollback"},
	}
	f := addApplyFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.Prune, "prune", false, "delete our resources that are no longer declared")
	flags.BoolVar(&f.apply.ForceConflicts, "force-conflicts", false, "take fields over from other managers")
	flags.StringVar(&f.saved, "plan", "", "carry out just the plan that plan --out saved in this `file`, without asking")
	flags.BoolVar(&f.AllOrNothing, "all-or-nothing", false, "write nothing if any resource is known to be refused")
	flags.BoolVar(&f.apply.RollBack, "rollback-on-failure", false, "wait, and put back what this apply changed if any of it fails")
	f.addChoiceFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A project that lists no environments would take the file's name for a new one, and deploy to it.
		if len(args) > 0 && f.saved == "" && isPlanFile(args[0]) {
			return fmt.Errorf("the argument names an environment; to carry out a saved plan, pass --plan %s", args[0])
		}
		return a.apply(cmd.Context(), f, args)
	}
	return cmd
}

func isPlanFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && filepath.Ext(path) == ".plan"
}

func (a *app) apply(ctx context.Context, f *applyFlags, args []string) error {
	s, err := a.planToApply(ctx, f, args)
	options := f.apply
	if _, moved := errors.AsType[*engine.MovedError](err); moved {
		return a.showResult(f, s.Refuse(options), err)
	}
	if err != nil {
		return err
	}
	options.Report = a.progressOf(len(s.Plan.Entries))
	if !f.yes && !options.DryRun && f.saved == "" {
		options.Confirm = func(ctx context.Context, p *plan.Plan) error { return a.confirm(ctx, p, f) }
	} else if names := s.Plan.TargetNames(); len(names) > 0 {
		a.progress("Working on %s", strings.Join(names, " and "))
	}
	result, applyErr := s.Apply(ctx, options)
	if result == nil {
		return applyErr
	}
	return a.showResult(f, result, applyErr)
}

func (a *app) planToApply(ctx context.Context, f *applyFlags, args []string) (*engine.Session, error) {
	if f.saved == "" {
		return a.plan(ctx, f.liveFlags, args)
	}
	request, err := f.request(args)
	if err != nil {
		return nil, err
	}
	saved, err := engine.ReadPlan(f.saved)
	if err != nil {
		return nil, err
	}
	return a.engine.Resume(ctx, saved, request)
}

func (a *app) showResult(f *applyFlags, result *plan.Result, applyErr error) error {
	a.say("")
	err := errors.Join(applyErr, a.answer(f.json, report.ViewResult(result), a.outStyle.Result(result)))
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
	} else if slices.ContainsFunc(p.Entries, func(e *plan.Entry) bool { return e.Action == plan.Delete && !e.Writes(f.Prune) }) {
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
			filled := min(barWidth*len(done)/total, barWidth) // a plan that is made again may have grown
			a.showStatus(fmt.Sprintf("%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), len(done), total))
			last = time.Now()
		} else if waited > logInterval {
			a.progress("%d of %d resources done", len(done), total)
			last = time.Now()
		}
	}
}
