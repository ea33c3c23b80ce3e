package cli

import (
	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/report"
)

type planFlags struct {
	*liveFlags
	json, detailed, strict bool
}

func addPlanFlags(cmd *cobra.Command) *planFlags {
	f := &planFlags{liveFlags: addLiveFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print the plan as JSON")
	flags.BoolVar(&f.detailed, "detailed-exitcode", false, "exit 2 if there are changes, 3 if something was unobserved")
	flags.BoolVar(&f.strict, "strict", false, "count unclaimed fields as changes")
	flags.BoolVar(&f.request.OwnedOnly, "owned", false, "leave out resources that carry no ownership marker")
	return f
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
  cantor plan prod --report markdown > comment.md`,
	}
	f := addPlanFlags(cmd)
	cmd.Flags().StringArrayVarP(&f.manifests, "filename", "f", nil, "plan a native `manifest` or template in place of source")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.observe(cmd.Context(), f.liveFlags, args)
		if err != nil {
			return err
		}
		return a.showPlan(f, s.Plan, report.View(s.Plan))
	}
	return cmd
}

func (a *app) showPlan(f *planFlags, p *plan.Plan, view *report.Plan) (err error) {
	if f.json {
		err = report.WriteJSON(a.stdout, view)
	} else {
		err = a.print(a.outStyle.Plan(view))
	}
	if err != nil {
		return err
	}
	return f.exit(p)
}

func (f *planFlags) exit(p *plan.Plan) error {
	switch {
	case f.detailed && p.Blind():
		return exitUnobserved
	case f.detailed && p.Changes(f.strict):
		return exitChanges
	case p.Unreachable:
		return exitFailed
	}
	return nil
}
