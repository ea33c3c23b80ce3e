package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/source"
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
	history *engine.History
}

func (a *app) componentsCommand() *cobra.Command {
	cmd := group("components", "Record releases, and compare them with what is live", `Components keeps a record of which build went to which environment, on the git branch
chant/lifecycle. cantor run --components deploys them.`, `  cantor components release prod --component api --digest "$DIGEST"
  cantor components status prod --live`)
	cmd.AddCommand(a.releaseCommand(), a.releaseStatusCommand())
	return cmd
}

func (a *app) releasesStep(cmd *cobra.Command, do func(*releases, context.Context) error) {
	r := &releases{app: a}
	buildFlags(cmd, &r.Source)
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().BoolVar(&r.json, "json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if r.history, err = a.history(cmd.Context(), &r.liveFlags, args); err != nil {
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
	var release ledger.Release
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
		}
		release.Actor = cmp.Or(release.Actor, actor())
		release.RunID = cmp.Or(release.RunID, os.Getenv("GITHUB_RUN_ID"), os.Getenv("CI_PIPELINE_ID"), fmt.Sprintf("local-%d", time.Now().UnixMilli()))
		recorded, err := r.history.Release(ctx, release)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("Recorded %s of %s in %s.", recorded.Digest, recorded.Component, recorded.Env)
		return r.answer(r.json, recorded, source.Printable(text)+"\n")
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

// environments returns the one that is named, else all that the config or the ledger knows.
func (r *releases) environments(ctx context.Context) ([]string, error) {
	if r.Env != "" {
		return []string{r.Env}, nil
	}
	envs, err := r.history.Environments(ctx)
	if len(envs) == 0 {
		envs = []string{""}
	}
	return envs, err
}

func (r *releases) rows(ctx context.Context, env string, live bool, only string) ([]*component.Row, error) {
	options := r.Options
	options.Env = env
	if !live {
		return component.Status(ctx, r.history, options, only, nil)
	}
	return component.Status(ctx, r.history, options, only, func(p *project.Project, options project.Options) *step.Runner {
		return step.NewRunner(p, options, "", stepDisplay{r.app})
	})
}

func (r *releases) status(ctx context.Context, live bool, other, only string) error {
	if other != "" {
		if r.Env = r.history.Project.Environment; r.Env == "" {
			return errors.New("--compare-to needs an environment to compare with it")
		}
		if _, err := r.engine.Open(project.Options{Lexicons: r.Lexicons, AllowEnv: r.AllowEnv, Env: other}); err != nil {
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
		result = map[string]any{"rows": rows, "comparisons": comparisons}
		text += "\n" + comparisonTable(r.Env, other, comparisons)
	}
	return r.answer(r.json, result, text)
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
