package engine

import (
	"context"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/lint"
)

// Lint checks a source against cantor's rules and the project's policies. What stops
// the build is among the findings; an error is for a project that cannot be opened or linted.
func (e *Engine) Lint(ctx context.Context, s Source) (*project.Project, *lint.Result, error) {
	p, err := e.Open(s.Options)
	if err != nil {
		return nil, nil, err
	}
	s.Options = p.Again()
	var problems source.Diagnostics
	b, err := e.load(ctx, s)
	problems.Add(err)
	if err == nil {
		problems = b.Warnings
	} else if !s.NoValidate {
		// What only the schemas refuse can still be linted. Any other failure is in problems already.
		s.NoValidate = true
		b, err = e.load(ctx, s)
	}
	result := &lint.Result{}
	if err == nil {
		if result, err = lint.Run(b, b.Advice(ctx)...); err != nil {
			return nil, nil, err
		}
	}
	result.Add(problems)
	return p, result, nil
}
