package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/report"
)

// A lifecycle is one run of a lifecycle command.
type lifecycle struct {
	*app
	*planFlags
	project *project.Project
	ledger  *ledger.Ledger // nil outside a git checkout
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
		if l.project, l.ledger, err = a.openHistory(cmd.Context(), l.liveFlags, args); err != nil {
			return err
		}
		return run(l, cmd.Context())
	}
	return cmd
}

// openHistory opens the project and, in a git checkout, fetches its lifecycle branch. Elsewhere the ledger is nil.
func (a *app) openHistory(ctx context.Context, f *liveFlags, args []string) (*project.Project, *ledger.Ledger, error) {
	if err := f.selectEnv(args); err != nil {
		return nil, nil, err
	}
	p, err := project.Open(*f.Options)
	if err != nil {
		return nil, nil, err
	}
	l, err := ledger.Open(p.Repository)
	if err == nil {
		l.Warn = a.warn
		l.Fetch(ctx)
	}
	return p, l, nil
}

// needHistory refuses a command that has no branch or no environment to work on.
func (l *lifecycle) needHistory() error {
	if l.ledger == nil {
		return ledger.ErrNoRepository
	}
	return ledger.CheckName("environment", l.project.Environment)
}

// observeStacks compares each of the config's stacks, or the one project, with the live system.
func (l *lifecycle) observeStacks(ctx context.Context) ([]*engine.Session, *plan.Plan, error) {
	var sessions []*engine.Session
	for _, options := range l.project.Stacks(*l.Options) {
		f := *l.liveFlags
		f.Options = &options
		s, err := l.observe(ctx, &f, nil)
		if err != nil {
			return nil, nil, err
		}
		sessions = append(sessions, s)
	}
	return sessions, engine.Join(sessions), nil
}

func (l *lifecycle) lastSnapshots(ctx context.Context, env string) ([]ledger.Snapshot, error) {
	tip, err := l.ledger.Tip(ctx)
	if err != nil {
		return nil, err
	}
	return l.ledger.SnapshotsAt(ctx, tip, env)
}

func (l *lifecycle) plan(ctx context.Context) error {
	sessions, p, err := l.observeStacks(ctx)
	if err != nil {
		return err
	}
	view := report.View(p)
	if l.needHistory() == nil {
		snapshots, err := l.lastSnapshots(ctx, p.Env)
		if err != nil {
			l.warn("the last snapshot is unreadable: %v", err)
		}
		for i, e := range view.Entries {
			view.Entries[i].Evidence.InSnapshot = slices.ContainsFunc(snapshots, func(s ledger.Snapshot) bool { return s.Get("resources", e.Name).Defined() })
		}
	}
	return l.showPlan(l.planFlags, sessions[0].Build, p, view)
}

func (l *lifecycle) snapshot(ctx context.Context) error {
	if err := l.needHistory(); err != nil {
		return err
	}
	sessions, p, err := l.observeStacks(ctx)
	if err != nil {
		return err
	}
	var saved []ledger.Snapshot
	for _, s := range sessions {
		more, err := s.Snapshot(ctx, l.ledger)
		if err != nil {
			return err
		}
		saved = append(saved, more...)
	}
	l.warnOfGaps(p)
	if len(saved) == 0 {
		l.warn("nothing live was observed, so no snapshot is stored")
	}
	if err := l.showSnapshots(saved); err != nil {
		return err
	} else if p.Unreachable {
		return exitFailed
	}
	return nil
}

func (l *lifecycle) show(ctx context.Context) error {
	if err := l.needHistory(); err != nil {
		return err
	}
	snapshots, err := l.lastSnapshots(ctx, l.project.Environment)
	if err == nil && len(snapshots) == 0 {
		err = fmt.Errorf("there is no snapshot of %s: take one with cantor lifecycle snapshot", l.project.Environment)
	}
	if err != nil {
		return err
	}
	return l.showSnapshots(snapshots)
}

func (l *lifecycle) showSnapshots(snapshots []ledger.Snapshot) error {
	documents, text := []value.Value{}, ""
	for _, s := range snapshots {
		documents = append(documents, s.Value)
		rows := [][]string{{"NAME", "TYPE", "STATUS", "OWNERSHIP", "ID"}}
		for _, r := range s.Get("resources").Fields() {
			rows = append(rows, []string{r.Key, r.Value.Get("type").Str(), r.Value.Get("status").Str(), r.Value.Get("ownership").Str(), r.Value.Get("physicalId").Str()})
		}
		for _, r := range s.Get("unobserved").Fields() {
			rows = append(rows, []string{r.Key, r.Value.Get("type").Str(), "unobserved", "unknown", r.Value.Get("reason").Str()})
		}
		text += report.Table([][]string{{fmt.Sprintf("%s, taken %s at commit %.12s", s.Path, s.Get("timestamp").Str(), s.Get("commit").Str())}}) + report.Table(rows)
	}
	if l.json {
		return report.WriteJSON(l.stdout, documents)
	}
	return l.print(text)
}

func (l *lifecycle) log(ctx context.Context) error {
	if l.ledger == nil {
		return ledger.ErrNoRepository
	}
	records, err := l.ledger.Log(ctx, l.Env)
	if err != nil {
		return err
	} else if l.json {
		return report.WriteJSON(l.stdout, records)
	} else if len(records) == 0 {
		return l.print("Nothing has been recorded.\n")
	}
	var rows [][]string
	for _, r := range records {
		rows = append(rows, []string{r.Commit[:12], r.Date, r.Message, strings.Join(r.Files, " ")})
	}
	return l.print(report.Table(rows))
}
