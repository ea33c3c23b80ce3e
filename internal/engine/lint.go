package engine

import (
	"context"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/lint"
)

// An Examination is what lint has found in a source.
type Examination struct {
	*lint.Result
	Project *project.Project
	// Build is as much as could be built. It may be nil.
	Build *project.Build

	source Source
}

// Examine checks a source against cantor's rules and the project's policies. What stops
// the build is among the findings; an error is for a project that cannot be opened or linted.
func (e *Engine) Examine(ctx context.Context, s Source) (*Examination, error) {
	p, err := e.Open(s.Options)
	if err != nil {
		return nil, err
	}
	s.Options = p.Again()
	x := &Examination{Result: &lint.Result{}, Project: p, source: s}
	var problems source.Diagnostics
	x.Build, err = e.load(ctx, s)
	problems.Add(err)
	switch {
	case err == nil:
		problems = x.Build.Warnings
	case !s.NoValidate && x.Build != nil && x.Build.Evaluated:
		// What only the schemas refuse can still be linted. Any other failure is in problems already.
		s.NoValidate = true
		x.Build, err = e.load(ctx, s)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil {
		if x.Result, err = lint.Run(x.Build, x.Build.Advice(ctx)...); err != nil {
			return nil, err
		}
	}
	x.Add(problems)
	return x, nil
}
