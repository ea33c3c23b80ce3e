package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/project"
)

type buildCommand struct {
	*app
	source         engine.Source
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
	c := &buildCommand{app: a}
	flags := cmd.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "write to a `file` and not to stdout")
	flags.StringVarP(&c.format, "format", "f", "", "json or yaml (default: YAML for Kubernetes, JSON for templates)")
	buildFlags(cmd, &c.source)
	flags.StringVarP(&c.source.Only, "lexicon", "d", "", "build one `lexicon` only")
	watch := flags.BoolP("watch", "w", false, "build again whenever a file changes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			c.source.Dir = args[0]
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
	b, err := c.engine.BuildChecked(ctx, c.source)
	if err != nil {
		return b, err
	}
	outputs := b.Printed()
	if len(outputs) == 0 && b.ReplacesSource() {
		return b, errors.New("nothing to build: the source gives no objects")
	}
	if len(outputs) == 0 {
		return b, fmt.Errorf("nothing to build: no %s is exported under %s", strings.TrimSpace(b.Only+" resource"), b.Name(b.Dir))
	}
	if c.output != "" {
		return b, c.engine.Write(b, outputs, c.output, project.Format(c.format))
	}
	return b, c.engine.Print(c.stdout, outputs, project.Format(c.format))
}
