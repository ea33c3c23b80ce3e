package cli

import (
	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/report"
)

func (a *app) unmanagedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unmanaged [env]",
		Short: "List live resources that nothing declares",
		Long: `Unmanaged lists what lives in the project's namespaces, stacks and resource groups
and is declared by nothing, with who made it where the target says. It leaves out
what controllers and the platform make. It writes nothing.`,
		Example: `  cantor unmanaged prod
  cantor unmanaged prod --json`,
	}
	f := addLiveFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the list as JSON")
	detailed := cmd.Flags().Bool("detailed-exitcode", false, "exit 2 if there are any, 3 if some place could not be searched")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(args)
		if err != nil {
			return err
		}
		inventory, err := a.engine.Unmanaged(cmd.Context(), request)
		if err != nil {
			return err
		}
		for _, why := range inventory.Unread {
			a.warn("the list is incomplete: %s", why)
		}
		if err := a.answer(*asJSON, report.ViewInventory(inventory), report.InventoryText(inventory)); err != nil {
			return err
		}
		switch {
		case *detailed && len(inventory.Unread) > 0:
			return exitUnobserved
		case *detailed && len(inventory.Strays) > 0:
			return exitChanges
		case inventory.Unreachable:
			return exitFailed
		}
		return nil
	}
	return cmd
}
