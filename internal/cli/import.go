package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [file or folder]...",
		Short: "Turn manifests, templates or a live system into source",
		Long: `Import writes Kubernetes manifests, CloudFormation templates and ARM templates as
TypeScript, one file for each, then builds that and warns of any difference from the
original. With --from it reads an environment instead. Secrets are never written:
each becomes a build parameter.`,
		Example: `  cantor import manifests/
  cantor import template.yaml -o infra
  cantor import --from prod --namespace shop --type Deployment --type Service`,
	}
	r := engine.ImportRequest{Options: baseOptions(), Stdin: a.stdin}
	flags := cmd.Flags()
	flags.StringVarP(&r.Output, "output", "o", "", "write to this `dir` (default: the project's sourceDir, or src)")
	flags.BoolVar(&r.Force, "force", false, "overwrite existing files")
	flags.StringVar(&r.Env, "from", "", "read the live system of this `environment`")
	flags.StringSliceVar(&r.Selection.Types, "type", nil, "with --from, only resources of this `type`")
	flags.StringSliceVar(&r.Selection.Names, "name", nil, "with --from, only resources of this `name`")
	flags.BoolVar(&r.Selection.OwnedOnly, "owned", false, "with --from, only resources that carry the ownership marker")
	namespaceFlag(cmd, r.Settings, "with --from, only this `namespace`")
	flags.StringVarP(&r.Only, "lexicon", "d", "", "with --from, only this `lexicon`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (len(args) == 0) == (r.Env == "") {
			return errors.New("name the files to import, or an environment with --from")
		}
		for _, name := range []string{"type", "name", "owned", "namespace", "lexicon"} {
			if flags.Changed(name) && len(args) > 0 {
				return fmt.Errorf("--%s selects live resources, so it needs --from", name)
			}
		}
		a.expectGarbage()
		r.Paths = args
		imported, err := a.engine.Import(cmd.Context(), r)
		if imported != nil {
			err = errors.Join(err, a.showImport(imported))
		}
		return err
	}
	return cmd
}

func (a *app) showImport(imported *engine.Imported) error {
	var b strings.Builder
	for _, file := range imported.Files {
		fmt.Fprintf(&b, "wrote %s: %s\n", file.Path, phrase.Count(file.Resources, "resource"))
	}
	if imported.NewConfig {
		fmt.Fprintf(&b, "wrote %s\n", imported.Config)
	}
	if len(imported.Secrets) > 0 {
		fmt.Fprintf(&b, "\n%s left out of the source. Supply each with --param name=value, --params-file or its environment\n"+
			"variable. One that is not supplied is left out of the build, and an apply keeps its live value.\n", phrase.Count(len(imported.Secrets), "secret value"))
	}
	for _, parameter := range imported.Secrets {
		fmt.Fprintf(&b, "  %s ($%s)\n", parameter.Name, parameter.Variable)
	}
	if len(imported.Undeclared) > 0 {
		fmt.Fprintf(&b, "First add them to buildParams in %s:\n", imported.Config)
	}
	for _, parameter := range imported.Undeclared {
		fmt.Fprintf(&b, "  %s,\n", strings.ReplaceAll(parameter.Declaration().String(), "\n", "\n  "))
	}
	return a.print(b.String())
}
