package cli

import (
	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
)

func (a *app) destroyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "destroy [env]",
		Short: "Delete everything that is provably ours",
		Long: `Destroy finds the resources whose live markers prove that they belong to this stack
and environment, declared or not, shows them and asks, then deletes them. It leaves
what is protected, and what stores data unless --allow-data-loss is given.`,
		Example: `  cantor destroy preview
  cantor destroy preview --yes --allow-data-loss`,
	}
	f := addApplyFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.Purpose = engine.ToDestroy
		return a.apply(cmd.Context(), f, args)
	}
	return cmd
}
