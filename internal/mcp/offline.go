package mcp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/report"
)

func (t *toolbox) addOfflineTools() {
	add(t, "build", "Build the manifests and templates, with secrets masked.", readsFiles, (*call).build)
	add(t, "lint", "Find errors, and what would break or expose production, each at its line.", readsFiles, (*call).lint)
	add(t, "list", "List the entities that source declares, each with its line.", readsFiles, (*call).list)
	add(t, "explain", "Show each emitted field's value, and where in source it was written.", readsFiles, (*call).explain)
	add(t, "diff", "Show what source changes since a git revision, as a plan whose live side is that revision.", readsFiles, (*call).diff)
	add(t, "schema", "List the classes that source can construct or, given one, its fields.", readsFiles, (*call).schema)
}

// Arguments are those of most tools.
type Arguments struct {
	Scope
	Paging
}

func (c *call) built(ctx context.Context, scope Scope) (*project.Build, error) {
	r, err := c.request(scope)
	if err != nil {
		return nil, err
	}
	r.WithoutSecrets = true // none is shown
	return c.Build(ctx, r.Source)
}

type buildAnswer struct {
	Documents []report.Document `json:"documents"`
	Page
}

func (c *call) build(ctx context.Context, in Arguments) (*buildAnswer, error) {
	b, err := c.built(ctx, in.Scope)
	if err == nil {
		err = c.Enforce(b)
	}
	if err != nil {
		return nil, err
	}
	out := &buildAnswer{}
	out.Documents, out.Page, err = cut(report.Documents(engine.Masked(b)), report.Document.Label, in.Paging)
	return out, err
}

type lintAnswer struct {
	Errors   int                  `json:"errors" jsonschema:"how many findings are errors, on all pages"`
	Findings []report.LintFinding `json:"findings"`
	Page
}

func (c *call) lint(ctx context.Context, in Arguments) (*lintAnswer, error) {
	r, err := c.request(in.Scope)
	if err != nil {
		return nil, err
	}
	examined, err := c.Examine(ctx, r.Source)
	if err != nil {
		return nil, err
	}
	c.Diagnose(examined.Notes)
	out := &lintAnswer{Errors: examined.Count(source.Error)}
	name := func(f report.LintFinding) string { return fmt.Sprint(f.Position, f.Rule) }
	out.Findings, out.Page, err = cut(report.LintJSON(examined.Result), name, in.Paging)
	return out, err
}

type listAnswer struct {
	Entities []report.Listed `json:"entities"`
	Page
}

func (c *call) list(ctx context.Context, in Arguments) (*listAnswer, error) {
	b, err := c.built(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	out := &listAnswer{}
	out.Entities, out.Page, err = cut(report.List(b), func(e report.Listed) string { return e.Name }, in.Paging)
	return out, err
}

type explainArguments struct {
	Subject string `json:"subject,omitempty" jsonschema:"an entity, or entity.path; the default is every field"`
	Arguments
}

type explainAnswer struct {
	report.Explanation
	Page
}

func (c *call) explain(ctx context.Context, in explainArguments) (*explainAnswer, error) {
	b, err := c.built(ctx, in.Scope)
	if err != nil {
		return nil, err
	}
	explanation, err := report.Explain(b, in.Subject)
	if err != nil {
		return nil, err
	}
	out := &explainAnswer{Explanation: *explanation}
	out.Fields, out.Page, err = cut(out.Fields, func(f report.Explained) string { return f.Entity + f.Path }, in.Paging)
	return out, err
}

type diffArguments struct {
	Revision string `json:"revision,omitempty" jsonschema:"a git revision; the default is HEAD"`
	planPaging
	Scope
}

func (c *call) diff(ctx context.Context, in diffArguments) (*planAnswer, error) {
	r, err := c.request(in.Scope)
	if err != nil {
		return nil, err
	}
	s, err := c.Diff(ctx, r, cmp.Or(in.Revision, "HEAD"))
	if err != nil {
		return nil, err
	}
	return viewPlan(s.Plan, in.planPaging)
}
