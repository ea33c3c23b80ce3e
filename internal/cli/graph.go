package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/project/graph"
	"github.com/cantor-iac/cantor/internal/report"
)

func (a *app) graphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph [dir]",
		Short: "Show the entities and the references between them",
		Long: `Graph builds the project and prints its entities, with an edge from each one to
what it refers to or depends on. It reads no live system, and hides secrets.`,
		Example: `  cantor graph --format mermaid
  cantor graph --format dot | dot -Tsvg > graph.svg
  cantor graph --format html > graph.html`,
		Args: cobra.MaximumNArgs(1),
	}
	var source engine.Source
	format := cmd.Flags().StringP("format", "f", "ir", "ir (JSON), mermaid, dot or html")
	buildFlags(cmd, &source)
	detail := cmd.Flags().Int("detail", 2, "3 adds nested props and the attribute that each edge reads")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source.Dir = strings.Join(args, "")
		b, err := a.engine.Build(cmd.Context(), source)
		if err != nil {
			return err
		}
		g := graph.Of(b, *detail)
		if err := op.AddTo(g, b); err != nil {
			return err
		}
		switch *format {
		case "ir", "json":
			return report.WriteJSON(a.stdout, g)
		case "mermaid":
			return a.print(g.Mermaid())
		case "dot":
			return a.print(g.DOT())
		case "html":
			return report.GraphHTML(a.stdout, g)
		}
		return fmt.Errorf("unknown format %q: use ir, mermaid, dot or html", *format)
	}
	return cmd
}
