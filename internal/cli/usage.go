package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// explainFlagError says where to look after a flag was refused.
func explainFlagError(cmd *cobra.Command, err error) error {
	hint := "see " + cmd.CommandPath() + " --help"
	isHelmHabit := strings.HasPrefix(err.Error(), "unknown flag: --set") && cmd.Flags().Lookup("values") != nil
	if isHelmHabit {
		hint = "put a chart's values in a file, and pass it with --values; helm get values -o yaml prints those of a release"
	}
	return source.Errorf(source.Span{}, "%v", err).WithHint(hint)
}

// explainArgumentErrors makes cmd and all commands below it show their form when they refuse their arguments.
func explainArgumentErrors(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		explainArgumentErrors(child)
	}
	check := cmd.Args
	if check == nil || cmd.HasSubCommands() {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err := check(cmd, args)
		if err == nil {
			return nil
		}
		return source.Errorf(source.Span{}, "%v", err).WithHint(argumentHint(cmd))
	}
}

func argumentHint(cmd *cobra.Command) string {
	hint := "usage: " + cmd.UseLine()
	cmd.Flags().Visit(func(f *pflag.Flag) {
		// After a space, the value of such a flag is taken for an argument.
		hasOptionalValue := f.NoOptDefVal != "" && f.Value.Type() != "bool"
		if hasOptionalValue {
			hint += fmt.Sprintf("; a value for --%[1]s needs =, as in --%[1]s=name", f.Name)
		}
	})
	return hint
}
