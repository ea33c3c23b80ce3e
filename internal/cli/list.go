package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project/graph"
	"github.com/cantor-iac/cantor/internal/report"
)

type listed struct {
	Name      string `json:"name"`
	Lexicon   string `json:"lexicon"`
	Type      string `json:"entityType"`
	Composite string `json:"composite,omitempty"`
	source.Position
}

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
		entities := []listed{}
		rows := [][]string{{"NAME", "LEXICON", "TYPE", "SOURCE"}}
		for _, n := range graph.Of(b, 0).Nodes {
			entities = append(entities, listed{n.ID, n.Lexicon, n.Kind, n.CompositeParent, n.Span.Position()})
			rows = append(rows, []string{n.ID, n.Lexicon, n.Kind, n.Span.String()})
		}
		return a.answer(*asJSON, entities, report.Table(rows))
	}
	return cmd
}
