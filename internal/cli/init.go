package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [dir]",
		Short: "Start a project",
		Long: `Init writes a config, a first source file, and the types that an editor needs.
It overwrites nothing.`,
		Example: "  cantor init shop --lexicon k8s\n  cantor init --lexicon aws",
		Args:    cobra.MaximumNArgs(1),
	}
	name := cmd.Flags().StringP("lexicon", "d", "k8s", "the `lexicon` of the first resources: k8s, aws or azure")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		options := baseOptions()
		options.Dir = cmp.Or(strings.Join(args, ""), ".")
		p, err := a.engine.Init(options, *name)
		if err != nil {
			return err
		}
		next := "next"
		if p.Root != p.WorkDir {
			next += ", in " + options.Dir
		}
		a.progress("%s: cantor build, cantor plan, cantor apply", next)
		return nil
	}
	return cmd
}
