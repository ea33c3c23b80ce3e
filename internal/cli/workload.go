package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/phrase"
	"github.com/cantor-iac/cantor/workload"
)

type workloadCommand struct {
	*app
	source engine.Source
	json   bool
}

func (a *app) workloadCommand() *cobra.Command {
	cmd := group("workload", "Validate and render workload files", `A workload file describes one service. In a project, workload.toml and *.workload.toml
are resources of the build; these commands work on files by name.`, "  cantor workload validate services/*/workload.toml")
	cmd.AddCommand(
		a.workloadStep("validate", "Check the shape of files and, with --env, what they refer to",
			"  cantor workload validate workload.toml\n  cantor workload validate --env prod --json services/*/workload.toml", (*workloadCommand).validate),
		a.workloadStep("render", "Print the Kubernetes objects of files", "  cantor workload render web.workload.toml api.workload.toml", (*workloadCommand).render),
		&cobra.Command{
			Use: "schema", Short: "Print the JSON Schema of workload files, for editors", Example: "  cantor workload schema > workload.schema.json", Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error { return a.print(workload.JSONSchema) },
		},
	)
	return cmd
}

func (a *app) workloadStep(name, short, example string, run func(*workloadCommand, context.Context, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: name + " file…", Short: short, Example: example, Args: cobra.MinimumNArgs(1)}
	c := &workloadCommand{app: a}
	projectFlags(cmd, &c.source)
	cmd.Flags().BoolVar(&c.json, "json", false, "print JSON")
	namespaceFlag(cmd, c.source.Settings, "the `namespace` of workloads that name none")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(c, cmd.Context(), args) }
	return cmd
}

type workloadProblem struct {
	Layer   workload.Layer `json:"layer"`
	Path    string         `json:"path"`
	Message string         `json:"message"`
	Line    int            `json:"line,omitempty"`
	Column  int            `json:"column,omitempty"`
}

type validatedFile struct {
	File     string            `json:"file"`
	Errors   []workloadProblem `json:"errors"`
	Warnings []workloadProblem `json:"warnings"`
}

func viewProblems(problems []workload.Problem) []workloadProblem {
	view := make([]workloadProblem, len(problems))
	for i, p := range problems {
		view[i] = workloadProblem{p.Layer, p.Path, p.Message, p.Position.Line, p.Position.Column}
	}
	return view
}

func (c *workloadCommand) validate(ctx context.Context, paths []string) error {
	validated, err := c.engine.ValidateWorkloads(ctx, c.source.Options, paths)
	if err != nil {
		return err
	}
	var files []validatedFile
	invalid := 0
	for _, w := range validated {
		files = append(files, validatedFile{File: w.Name, Errors: viewProblems(w.Report.Errors), Warnings: viewProblems(w.Report.Warnings)})
		if !w.Report.OK() {
			invalid++
		}
		if !c.json {
			c.diagnose(w.Diagnostics())
		}
	}
	summary := fmt.Sprintf("%s checked: %d valid, %d with errors.\n", phrase.Count(len(files), "file"), len(files)-invalid, invalid)
	if err := c.answer(c.json, map[string]any{"files": files}, summary); err != nil {
		return err
	}
	if invalid > 0 {
		return exitFailed
	}
	return nil
}

func (c *workloadCommand) render(ctx context.Context, paths []string) error {
	output, err := c.engine.RenderWorkloads(ctx, c.source.Options, paths)
	if err != nil {
		return err
	}
	format := project.YAML
	if c.json {
		format = project.JSON
	}
	return c.engine.Print(c.stdout, []*lexicon.Output{output}, format)
}
