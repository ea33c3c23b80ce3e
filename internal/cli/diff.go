package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff revision [env]",
		Short: "Show what source changes since a git revision",
		Long: `Diff builds the work tree and a git revision, and prints their difference as a plan
in which the revision stands for the live system. It needs no cluster and no
credentials, and leaves the work tree alone.`,
		Example: `  cantor diff main
  cantor diff origin/main prod --report markdown > comment.md
  cantor diff HEAD~1 -k overlays/prod`,
	}
	f := &planFlags{liveFlags: &liveFlags{}}
	buildFlags(cmd, &f.Source)
	f.addScopeFlags(cmd)
	f.addReportFlags(cmd)
	cmd.Args = cobra.RangeArgs(1, 2)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(args[1:])
		if err != nil {
			return err
		}
		s, err := a.engine.Diff(cmd.Context(), request, args[0])
		if err != nil {
			return err
		}
		return a.showPlan(f, s)
	}
	return cmd
}
