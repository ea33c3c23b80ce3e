package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/lexicon/typings"
)

func (a *app) updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update [dir]",
		Short: "Write the types with which an editor completes and checks source",
		Long: `Update writes declarations for the project's lexicons to ` + typings.Dir + `, and their paths
to tsconfig.json. Nothing needs installing from npm.

With --from or --crd it first adds custom resources as classes, which a build
validates too. Their definitions go to .chant/crds: commit that folder.`,
		Example: "  cantor update\n  cantor update --from prod\n  cantor update --crd crds/widgets.yaml",
		Args:    cobra.MaximumNArgs(1),
	}
	options := baseOptions()
	cmd.Flags().StringVar(&options.Env, "from", "", "add the custom resources of this `environment`'s cluster")
	paths := cmd.Flags().StringArray("crd", nil, "add the custom resources that a YAML or JSON `file` defines")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.Dir = strings.Join(args, "")
		return a.engine.Update(cmd.Context(), options, *paths)
	}
	return cmd
}
