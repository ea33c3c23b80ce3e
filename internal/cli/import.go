package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [file or folder]...",
		Short: "Turn manifests, templates or a live system into source",
		Long: `Import writes Kubernetes manifests, CloudFormation templates and ARM templates as
TypeScript, in folders like the input's, then builds that and warns of any difference
from the original. A chart or a kustomization becomes a call, a SOPS file an import,
and CRDs stay YAML. With --from it reads an environment instead. Secrets are never
written: each becomes a build parameter.`,
		Example: `  cantor import manifests/
  cantor import template.yaml -o infra
  cantor import --chart charts/cache --release cache --values prod.yaml -n shop
  cantor import --from prod --namespace shop --type Deployment --type Service`,
	}
	r := engine.ImportRequest{Options: baseOptions(), Stdin: a.stdin, Bundles: input.Flags{}}
	flags := cmd.Flags()
	flags.StringVarP(&r.Output, "output", "o", "", "write to this `dir` (default: the project's sourceDir, or src)")
	flags.BoolVar(&r.Force, "force", false, "overwrite existing files")
	flags.StringVar(&r.Env, "from", "", "read the live system of this `environment`")
	flags.StringSliceVar(&r.Selection.Types, "type", nil, "with --from, only resources of this `type`")
	flags.StringSliceVar(&r.Selection.Names, "name", nil, "with --from, only resources of this `name`")
	flags.BoolVar(&r.Selection.OwnedOnly, "owned", false, "with --from, only resources that carry the ownership marker")
	namespaceFlag(cmd, r.Settings, "with --from, only this `namespace`; with a chart, that of its release")
	flags.StringVarP(&r.Only, "lexicon", "d", "", "with --from, only this `lexicon`")
	for _, source := range r.Sources {
		if bundler, ok := source.(input.Bundler); ok {
			addFlagsOf(cmd, bundler, r.Bundles)
			for _, f := range bundler.Flags() {
				flags.Lookup(f.Name).Usage = strings.Replace(f.Usage, " in place of the project's source", ", by a call in the new source", 1)
			}
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		namesFiles := len(args) > 0 || len(r.Bundles) > 0
		if namesFiles == (r.Env != "") {
			return errors.New("name the files to import, or an environment with --from")
		}
		for _, name := range []string{"type", "name", "owned", "lexicon"} {
			if flags.Changed(name) && namesFiles {
				return fmt.Errorf("--%s selects live resources, so it needs --from", name)
			}
		}
		a.expectGarbage()
		r.Paths = args
		r.Namespace = flags.Lookup("namespace").Value.String()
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
		if file.Resources == 0 {
			fmt.Fprintf(&b, "wrote %s\n", file.Path)
		} else {
			fmt.Fprintf(&b, "wrote %s: %s\n", file.Path, phrase.Count(file.Resources, "resource"))
		}
	}
	if imported.WroteConfig {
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
