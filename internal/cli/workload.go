package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine/lookup"
	"github.com/cantor-iac/cantor/internal/input/workloads"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/k8s"
	"github.com/cantor-iac/cantor/internal/report"
	"github.com/cantor-iac/cantor/workload"
)

type workloadCommand struct {
	*app
	options *project.Options
	json    bool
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
	c := &workloadCommand{app: a, options: buildFlags(cmd)}
	cmd.Flags().BoolVar(&c.json, "json", false, "print JSON")
	namespaceFlag(cmd, c.options, "the `namespace` of workloads that name none")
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

	source   *source.File // nil if it could not be read
	document *workload.Document
	report   workload.Report
}

func viewProblems(problems []workload.Problem) []workloadProblem {
	view := make([]workloadProblem, len(problems))
	for i, p := range problems {
		view[i] = workloadProblem{p.Layer, p.Path, p.Message, p.Position.Line, p.Position.Column}
	}
	return view
}

func (c *workloadCommand) validate(ctx context.Context, paths []string) error {
	files := make([]validatedFile, len(paths))
	var batch []*workload.Spec
	for i, path := range paths {
		f := &files[i]
		var err error
		f.File = filepath.ToSlash(path)
		if f.source, err = source.Read(path, f.File); err != nil {
			f.report.Errors = []workload.Problem{{Layer: workload.LayerParse, Message: err.Error()}}
		} else if f.document, f.report = workload.Parse(f.File, []byte(f.source.Text)); f.document != nil {
			if f.report = f.document.Shape(); f.document.Container != nil {
				batch = append(batch, f.document.Container)
			}
		}
	}
	if c.options.Env != "" {
		p, err := project.Open(*c.options)
		if err != nil {
			return err
		}
		lookups := lookup.New(ctx, p.NewContext(), p.NewContext().Setting("k8s", "namespace"))
		for i, f := range files {
			if f.document != nil {
				files[i].report = f.document.Validate(ctx, lookups, batch...)
			}
		}
	}
	return c.showValidation(files)
}

func (c *workloadCommand) showValidation(files []validatedFile) (err error) {
	invalid := 0
	for i, f := range files {
		files[i].Errors, files[i].Warnings = viewProblems(f.report.Errors), viewProblems(f.report.Warnings)
		if !f.report.OK() {
			invalid++
		}
		if !c.json {
			c.diagnose(workloads.Diagnostics(f.source, f.report))
		}
	}
	if c.json {
		err = report.WriteJSON(c.stdout, map[string]any{"files": files})
	} else {
		err = c.print(fmt.Sprintf("%s checked: %d valid, %d with errors.\n", report.Count(len(files), "file"), len(files)-invalid, invalid))
	}
	if err == nil && invalid > 0 {
		return exitFailed
	}
	return err
}

func (c *workloadCommand) render(_ context.Context, paths []string) error {
	p, err := project.Open(*c.options)
	if err != nil {
		return err
	}
	var files []*source.File
	for _, path := range paths {
		file, err := source.Read(path, filepath.ToSlash(path))
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	lex, context := k8s.New(), p.NewContext()
	entities, problems := lex.ReadFiles(files, context)
	output, more := lex.Render(entities, context)
	if problems = append(problems, more...).Sorted(); problems.Err() != nil {
		return problems
	}
	c.diagnose(problems)
	format := project.YAML
	if c.json {
		format = project.JSON
	}
	return c.printPieces(project.Print([]*lexicon.Output{output}, format))
}
