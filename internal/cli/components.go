package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/op/component"
	"github.com/cantor-iac/cantor/internal/op/step"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/report"
)

// A releases is one use of a components command.
type releases struct {
	*app
	liveFlags
	json    bool
	project *project.Project
	ledger  *ledger.Ledger // nil outside a git checkout
}

func (a *app) componentsCommand() *cobra.Command {
	cmd := group("components", "Record releases, and compare them with what is live", `Components keeps a record of which build went to which environment, on the git branch
chant/lifecycle. cantor run --components deploys them.`, `  cantor components release prod --component api --digest "$DIGEST"
  cantor components status prod --live`)
	cmd.AddCommand(a.releaseCommand(), a.releaseStatusCommand())
	return cmd
}

func (a *app) releasesStep(cmd *cobra.Command, do func(*releases, context.Context) error) {
	r := &releases{app: a, liveFlags: liveFlags{Options: buildFlags(cmd)}}
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().BoolVar(&r.json, "json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if r.project, r.ledger, err = a.openHistory(cmd.Context(), &r.liveFlags, args); err != nil {
			return err
		}
		return do(r, cmd.Context())
	}
}

func (a *app) releaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "release [env]", Short: "Record that a build of a component went to an environment",
		Example: "  cantor components release prod --component api --digest \"$DIGEST\" --run-id 1234",
	}
	release := ledger.Release{Version: 1}
	flags := cmd.Flags()
	flags.StringVar(&release.Component, "component", "", "the component's `name`")
	flags.StringVar(&release.Digest, "digest", "", "the `digest` of what was deployed")
	flags.StringVar(&release.GitSHA, "git-sha", "", "the `commit` that it was built from (default: HEAD)")
	flags.StringVar(&release.RunID, "run-id", "", "the `id` of the run that deployed it (default: CI's)")
	flags.StringVar(&release.Actor, "actor", "", "the `name` of who deployed it (default: CI's user, else the system's)")
	flags.StringVar(&release.Approver, "approver", "", "the `name` of who approved it")
	a.releasesStep(cmd, func(r *releases, ctx context.Context) error {
		if release.Component == "" || release.Digest == "" {
			return errors.New("a release needs --component and --digest")
		} else if r.ledger == nil {
			return ledger.ErrNoRepository
		}
		now := time.Now()
		release.Env, release.Timestamp = r.project.Environment, ledger.Timestamp(now)
		release.GitSHA, release.Actor = cmp.Or(release.GitSHA, r.ledger.Head(ctx)), cmp.Or(release.Actor, actor())
		release.RunID = cmp.Or(release.RunID, os.Getenv("GITHUB_RUN_ID"), os.Getenv("CI_PIPELINE_ID"), fmt.Sprintf("local-%d", now.UnixMilli()))
		if err := r.ledger.Release(ctx, release); err != nil {
			return err
		} else if r.json {
			return report.WriteJSON(r.stdout, release)
		}
		return r.print(report.Table([][]string{{fmt.Sprintf("Recorded %s of %s in %s.", release.Digest, release.Component, release.Env)}}))
	})
	return cmd
}

func (a *app) releaseStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "status [env]", Short: "Show the current release of each component",
		Long: `Status shows the release records of one environment, or of all. With --live it joins
them with the plan: reconciled, drifted, stale (recorded and not live), unrecorded,
or unknown, with the reason, when the live system could not be read.`,
		Example: "  cantor components status prod --live\n  cantor components status prod --compare-to staging --json",
	}
	live := cmd.Flags().Bool("live", false, "compare the records with the live system")
	other := cmd.Flags().String("compare-to", "", "compare the digests with those of another `environment`")
	only := cmd.Flags().String("component", "", "show one component, by `name`")
	a.releasesStep(cmd, func(r *releases, ctx context.Context) error { return r.status(ctx, *live, *other, *only) })
	return cmd
}

func (r *releases) current(ctx context.Context, env string) (map[string]ledger.Release, error) {
	if r.ledger == nil || env == "" {
		return map[string]ledger.Release{}, nil
	}
	return r.ledger.Releases(ctx, env)
}

// environments returns the one that is named, else all that the config or the ledger knows.
func (r *releases) environments(ctx context.Context) (envs []string, err error) {
	if r.Env != "" {
		return []string{r.Env}, nil
	} else if r.ledger != nil {
		envs, err = r.ledger.ReleaseEnvironments(ctx)
	}
	envs = append(envs, r.project.KnownEnvironments()...)
	if slices.Sort(envs); len(envs) == 0 {
		envs = []string{""}
	}
	return slices.Compact(envs), err
}

func (r *releases) rows(ctx context.Context, env string, live bool, only string) ([]*component.Row, error) {
	current, err := r.current(ctx, env)
	if err != nil {
		return nil, err
	}
	options, p := *r.Options, r.project
	// The ledger may hold an environment that the config has dropped. Reading it fails, which makes it unknown.
	if options.Env = env; len(p.Config.Environments()) == 0 || slices.Contains(p.Config.Environments(), env) {
		if p, err = project.Open(options); err != nil {
			return nil, err
		}
	}
	components, err := component.Discover(p)
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(component.Rows(env, components, current), func(row *component.Row) bool { return only != "" && row.Component != only })
	if live {
		component.Observe(ctx, step.NewRunner(p, options, "", r.say), rows, components)
	}
	return rows, ctx.Err()
}

func (r *releases) status(ctx context.Context, live bool, other, only string) error {
	if other != "" {
		if r.Env = r.project.Environment; r.Env == "" {
			return errors.New("--compare-to needs an environment to compare with it")
		} else if _, err := project.Open(project.Options{Lexicons: r.Lexicons, AllowEnv: r.AllowEnv, Env: other}); err != nil {
			return err
		}
	}
	envs, err := r.environments(ctx)
	if err != nil {
		return err
	}
	rows := []*component.Row{}
	for _, env := range envs {
		more, err := r.rows(ctx, env, live, only)
		if err != nil {
			return err
		}
		rows = append(rows, more...)
	}
	var result any = rows
	text := statusTable(rows)
	if other != "" {
		theirs, err := r.rows(ctx, other, false, only)
		if err != nil {
			return err
		}
		comparisons := component.Compare(r.Env, other, rows, theirs)
		result, text = map[string]any{"rows": rows, "comparisons": comparisons}, text+"\n"+comparisonTable(r.Env, other, comparisons)
	}
	if r.json {
		return report.WriteJSON(r.stdout, result)
	}
	return r.print(text)
}

// shortDigest is sha256: and twelve digits.
const shortDigest = "%.19s"

func statusTable(rows []*component.Row) string {
	table := [][]string{{"COMPONENT", "ENV", "DIGEST", "STATUS", "DETAIL"}}
	for _, row := range rows {
		digest := "-"
		if row.Recorded != nil {
			digest = fmt.Sprintf(shortDigest, row.Recorded.Digest)
		}
		table = append(table, []string{row.Component, row.Env, digest, string(row.Reconciliation), row.Detail})
	}
	return report.Table(table)
}

func comparisonTable(envA, envB string, comparisons []component.Comparison) string {
	table := [][]string{{"COMPONENT", strings.ToUpper(envA), strings.ToUpper(envB), "RELEASE"}}
	for _, c := range comparisons {
		verdict := "different"
		if c.Same {
			verdict = "same"
		}
		table = append(table, []string{c.Component, fmt.Sprintf(shortDigest, cmp.Or(c.DigestA, "-")), fmt.Sprintf(shortDigest, cmp.Or(c.DigestB, "-")), verdict})
	}
	return report.Table(table)
}
