package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project/lint"
	"github.com/cantor-iac/cantor/internal/report"
)

func (a *app) lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [dir]",
		Short: "Find what would break or expose production",
		Long: `Lint builds the project, checks the result against cantor's rules and the project's
policies, and points at the source line behind each finding. It exits 1 if one is an
error. Set severities under lint.rules in the config, or turn a rule off in place:

  // chant-disable-next-line K8S001 -- the node agent loads kernel modules`,
		Example: `  cantor lint
  cantor lint src --env prod --format sarif > lint.sarif
  cantor lint --rules`,
		Args: cobra.MaximumNArgs(1),
	}
	var what engine.Source
	formats := []string{"stylish", "json", "sarif"}
	format := cmd.Flags().StringP("format", "f", "stylish", "stylish, json or sarif")
	buildFlags(cmd, &what)
	list := cmd.Flags().Bool("rules", false, "list the rules, and check nothing")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			what.Dir = args[0]
		}
		if !slices.Contains(formats, *format) {
			return fmt.Errorf("unknown format %q: use stylish, json or sarif", *format)
		}
		if !*list {
			return a.lint(cmd.Context(), what, *format)
		}
		var text strings.Builder
		for _, rule := range append(lint.Rules(what.Lexicons), lint.IdleSetting) {
			fmt.Fprintf(&text, "%s  %-7s  %s\n", rule.ID, rule.Severity, rule.Summary)
		}
		return a.print(text.String())
	}
	return cmd
}

func (a *app) lint(ctx context.Context, s engine.Source, format string) error {
	examined, err := a.engine.Examine(ctx, s)
	if err != nil {
		return err
	}
	result := examined.Result
	for _, note := range result.Notes {
		if !note.Span.IsZero() { // as with findings, no source line is shown
			note = &source.Diagnostic{Severity: note.Severity, Message: note.Span.String() + ": " + note.Message, Hint: note.Hint}
		}
		a.diagnose(source.Diagnostics{note})
	}
	switch format {
	case "json":
		err = report.WriteJSON(a.stdout, report.LintJSON(result))
	case "sarif":
		err = report.WriteJSON(a.stdout, report.SARIF(result, func(file *source.File) string {
			if rel, err := filepath.Rel(examined.Project.Repository, file.Path); err == nil {
				return filepath.ToSlash(rel)
			}
			return file.Name
		}))
	default:
		err = a.print(a.outStyle.Lint(result))
	}
	if err == nil && result.Count(source.Error) > 0 {
		return exitFailed
	}
	return err
}
