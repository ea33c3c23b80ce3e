package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in make build and make dist.
var version string

// describeBuild falls back on what go install records.
func describeBuild() string {
	recorded := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(version, recorded, "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of this build",
		Example: "  cantor version",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.print("cantor " + describeBuild() + "\n") },
	}
}
