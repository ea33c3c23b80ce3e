package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/report"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [entity[.path]]",
		Short: "Show where each emitted field was written",
		Long: `Explain builds the project and shows each emitted field's value and origin with its
line of source: written directly, passed to a composite, or fixed inside one. It
reads no live system.`,
		Example: `  cantor explain webDeployment
  cantor explain 'webDeployment.spec.template.spec.containers[0].image'
  cantor explain --json`,
		Args: cobra.MaximumNArgs(1),
	}
	var source engine.Source
	buildFlags(cmd, &source)
	asJSON := cmd.Flags().Bool("json", false, "print the fields as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b, err := a.engine.Build(cmd.Context(), source)
		if err != nil {
			return err
		}
		explanation, err := report.Explain(b, strings.Join(args, ""))
		if err != nil {
			return err
		}
		if *asJSON {
			return report.WriteJSON(a.stdout, explanation)
		}
		return a.print(a.outStyle.Explanation(explanation))
	}
	return cmd
}
