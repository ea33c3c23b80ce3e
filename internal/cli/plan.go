package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project/graph"
	"github.com/cantor-iac/cantor/internal/report"
)

type planFlags struct {
	*liveFlags
	json, detailed, strict bool
	report                 string
}

func addPlanFlags(cmd *cobra.Command) *planFlags {
	f := &planFlags{liveFlags: addLiveFlags(cmd)}
	f.addReportFlags(cmd)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "count unclaimed fields as changes")
	cmd.Flags().BoolVar(&f.OwnedOnly, "owned", false, "leave out resources that carry no ownership marker")
	return f
}

func (f *planFlags) addReportFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print the plan as JSON")
	flags.BoolVar(&f.detailed, "detailed-exitcode", false, "exit 2 if there are changes, 3 if something was unobserved")
	flags.StringVar(&f.report, "report", "", "print the plan as a report: markdown, html or gitlab-mr")
	cmd.MarkFlagsMutuallyExclusive("json", "report")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains([]string{"", "markdown", "html", "gitlab-mr"}, f.report) {
			return fmt.Errorf("unknown report %q: use markdown, html or gitlab-mr", f.report)
		}
		return nil
	}
}

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [env]",
		Short: "Compare source with the live system",
		Long: `Plan builds the project, reads the live system, and shows what apply --prune would
do: each differing field with its cause, who set it, and the source line behind it.
It writes nothing. What it cannot read is unobserved, never absent.`,
		Example: `  cantor plan prod
  cantor plan prod --detailed-exitcode --strict
  cantor plan prod --out prod.plan
  cantor plan prod --report markdown > comment.md
  cantor plan --chart ./cache --release cache --values prod.yaml -n shop
  cantor plan -k overlays/prod`,
		SuggestFor: []string{"drift", "status"},
	}
	f := addPlanFlags(cmd)
	f.addChoiceFlags(cmd)
	out := cmd.Flags().String("out", "", "save the plan in a `file`, for apply --plan")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.Purpose = engine.ToReview
		f.AllOrNothing = *out != ""
		s, err := a.plan(cmd.Context(), f.liveFlags, args)
		if err != nil {
			return err
		}
		// The plan is still shown, but one that apply would refuse is no success.
		refusal := s.Refusal
		if *out != "" && refusal == nil {
			refusal = s.Save(*out)
		}
		return cmp.Or(refusal, a.showPlan(f, s))
	}
	return cmd
}

func (a *app) showPlan(f *planFlags, s *engine.Session) (err error) {
	p := s.Plan
	view := report.View(p)
	switch {
	case f.json:
		err = report.WriteJSON(a.stdout, view)
	case f.report == "markdown":
		err = a.print(report.Markdown(view))
	case f.report == "html":
		err = report.PlanHTML(a.stdout, view, graph.Of(s.Build(), 0))
	case f.report == "gitlab-mr":
		a.warnOfGaps(p) // the counts have no place for them
		err = report.WriteJSON(a.stdout, report.GitLab(view))
	default:
		err = a.print(a.outStyle.Plan(view))
	}
	if err != nil {
		return err
	}
	return f.exit(p)
}

func (a *app) warnOfGaps(p *plan.Plan) {
	for _, gap := range report.View(p).Gaps() {
		a.warn("unobserved (%s): %s: %s", gap.Reason, gap.Who(), gap.Detail)
	}
}

func (f *planFlags) exit(p *plan.Plan) error {
	switch {
	case f.detailed && p.Blind():
		return exitUnobserved
	case f.detailed && p.Changes(f.strict):
		return exitChanges
	case p.Unreachable():
		return exitFailed
	}
	return nil
}
