package cli

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

type buildCommand struct {
	*app
	options        *project.Options
	output, format string
}

func (a *app) buildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build [dir]",
		Short: "Build native manifests and templates from source",
		Long: `Build interprets the project's source, checks it against the provider schemas, and
prints Kubernetes YAML, a CloudFormation template or an ARM template. It needs no
network or credentials, and the same source always gives the same bytes. The output
holds the project's secrets. A build that fails leaves an existing file as it was.`,
		Example: `  cantor build
  cantor build src -o dist/manifests.yaml --env prod
  cantor build --lexicon aws --param tier=gold -f yaml`,
		Args: cobra.MaximumNArgs(1),
	}
	c := &buildCommand{app: a, options: buildFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "write to a `file` and not to stdout")
	flags.StringVarP(&c.format, "format", "f", "", "json or yaml (default: YAML for Kubernetes, JSON for templates)")
	flags.StringVarP(&c.options.Only, "lexicon", "d", "", "build one `lexicon` only")
	watch := flags.BoolP("watch", "w", false, "build again whenever a file changes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			c.options.Dir = args[0]
		}
		if c.format != "" && c.format != string(project.JSON) && c.format != string(project.YAML) {
			return fmt.Errorf("unknown format %q: use json or yaml", c.format)
		}
		if *watch {
			return c.watch(cmd.Context())
		}
		_, err := c.once(cmd.Context())
		return err
	}
	return cmd
}

func (c *buildCommand) once(ctx context.Context) (*project.Build, error) {
	b, err := c.build(ctx, *c.options)
	if err != nil {
		return nil, err
	}
	if err := c.enforce(b); err != nil {
		return b, err
	}
	outputs := b.Printed()
	if len(outputs) == 0 {
		return b, fmt.Errorf("nothing to build: no %s is exported under %s", strings.TrimSpace(b.Only+" resource"), b.Name(b.Dir))
	}
	format := project.Format(c.format)
	if format == "" {
		format = map[string]project.Format{".yaml": project.YAML, ".yml": project.YAML, ".json": project.JSON}[strings.ToLower(filepath.Ext(c.output))]
	}
	for _, o := range outputs {
		for _, name := range slices.Sorted(maps.Keys(o.Files)) {
			if c.output == "" {
				c.warn("%s is not written: with -o it goes beside the output", name)
			} else if err := atomicfile.Write(filepath.Join(filepath.Dir(c.output), name), project.PrintTemplate(o.Files[name], project.JSON)); err != nil {
				return b, err
			}
		}
	}
	pieces := project.Print(outputs, format)
	if c.output != "" {
		return b, atomicfile.Write(c.output, pieces...)
	}
	return b, c.printPieces(pieces)
}
