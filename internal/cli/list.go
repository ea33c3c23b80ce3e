package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/report"
)

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [dir]",
		Short:   "List the entities that source declares",
		Example: "  cantor list\n  cantor list --json",
		Args:    cobra.MaximumNArgs(1),
	}
	var what engine.Source
	buildFlags(cmd, &what)
	asJSON := cmd.Flags().Bool("json", false, "print the entities as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		what.Dir = strings.Join(args, "")
		b, err := a.engine.Build(cmd.Context(), what)
		if err != nil {
			return err
		}
		entities := report.List(b)
		return a.answer(*asJSON, entities, report.Entities(entities))
	}
	return cmd
}
