package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/input"
)

// sourceFlags adds the flags of every source that has any.
func sourceFlags(cmd *cobra.Command, s *engine.Source) {
	s.SourceFlags = input.Flags{}
	flags := cmd.Flags()
	flags.BoolVar(&s.Follow, "follow", false, "also read what the Flux and Argo CD objects among the sources deploy; it is never applied")
	for _, source := range s.Sources {
		flagged, ok := source.(input.Flagged)
		if !ok {
			continue
		}
		addFlagsOf(cmd, flagged, s.SourceFlags)
	}
}

func addFlagsOf(cmd *cobra.Command, source input.Flagged, given input.Flags) {
	for _, f := range source.Flags() {
		if cmd.Flags().ShorthandLookup(f.Shorthand) != nil {
			f.Shorthand = ""
		}
		cmd.Flags().VarP(sourceFlag{given, f.Name}, f.Name, f.Shorthand, f.Usage)
	}
}

// A sourceFlag collects the values of one flag of a source.
type sourceFlag struct {
	given input.Flags
	name  string
}

func (f sourceFlag) String() string { return strings.Join(f.given[f.name], ",") }
func (f sourceFlag) Type() string   { return "string" }

func (f sourceFlag) Set(text string) error {
	f.given[f.name] = append(f.given[f.name], text)
	return nil
}
