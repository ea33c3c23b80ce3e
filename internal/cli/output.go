package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) outputCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "output [env] [name]",
		Short: "Print the outputs of what is deployed",
		Long: `Output reads the outputs of the deployed templates. With a name it prints that value
alone, for a script. A name that several stacks use goes by stack.name. Secrets are hidden.`,
		Example: `  cantor output prod
  cantor output prod QueueUrl
  cantor output prod --json`,
	}
	f := addLiveFlags(cmd)
	cmd.Args = cobra.MaximumNArgs(2)
	asJSON := cmd.Flags().Bool("json", false, "print the outputs as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := ""
		if len(args) == 2 || (len(args) == 1 && a.namesOutput(f, args[0])) {
			name = args[len(args)-1]
			args = args[:len(args)-1]
		}
		request, err := f.request(args)
		if err != nil {
			return err
		}
		outputs, err := a.engine.Output(cmd.Context(), request, name)
		if err != nil {
			return err
		}
		if len(outputs) == 0 && !*asJSON {
			a.progress("No outputs are deployed.")
		}
		var text strings.Builder
		for _, key := range slices.Sorted(maps.Keys(outputs)) {
			if name == "" {
				text.WriteString(key + " = ")
			}
			text.WriteString(outputs[key] + "\n")
		}
		return a.answer(*asJSON, outputsView{Version: "v1", Outputs: outputs}, text.String())
	}
	return cmd
}

type outputsView struct {
	Version string            `json:"output"`
	Outputs map[string]string `json:"outputs"`
}

// namesOutput reports whether a lone argument is no environment: one is selected already, and the config knows none of that name.
func (a *app) namesOutput(f *liveFlags, argument string) bool {
	p, err := a.engine.Open(f.Options)
	return err == nil && p.Environment != "" && argument != p.Environment && !slices.Contains(p.KnownEnvironments(), argument)
}
