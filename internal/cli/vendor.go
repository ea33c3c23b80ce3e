package cli

import (
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/input/vendored"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

func (a *app) vendorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vendor [dir]",
		Short: "Fetch remote charts and bases into the repository, and pin them",
		Long: `A build reaches no network. Vendor fetches the charts and kustomize bases that source
names by address into ` + vendored.Folder + `, and pins each in ` + vendored.LockName + `. Commit both.

What is pinned stays as it is: to take a newer version within a range, remove its
entry from the lock file.`,
		Example: "  cantor vendor\n  cantor vendor --chart ./shop\n  cantor vendor --check",
		Args:    cobra.MaximumNArgs(1),
	}
	var source engine.Source
	buildFlags(cmd, &source)
	check := cmd.Flags().Bool("check", false, "fetch nothing, and fail if a copy is missing or has changed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source.Dir = strings.Join(args, "")
		done, err := a.engine.Vendor(cmd.Context(), source, *check)
		if done == nil {
			return err
		}
		for _, pin := range done.Fetched {
			fmt.Fprintf(cmd.OutOrStdout(), "fetched %s into %s\n", pin.Ref, path.Join(vendored.Folder, pin.Folder, pin.Entry))
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "%s vendored and pinned\n", phrase.Count(len(done.Pins), "remote input"))
		}
		return err
	}
	return cmd
}
