package engine

import (
	"context"
	"errors"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/lint"
)

// A Source says what to build.
type Source struct {
	project.Options
	// Manifests are native files, or folders of them, to read in place of the project's source.
	Manifests []string
	// Document is likewise, and is on no disk.
	Document *source.File
}

// replacesProject reports whether files stand in for the project's own source.
func (s Source) replacesProject() bool { return len(s.Manifests) > 0 || s.Document != nil }

// Build builds a source, and shows its warnings. An interrupt ends the wait.
func (e *Engine) Build(ctx context.Context, s Source) (*project.Build, error) {
	type result struct {
		build *project.Build
		err   error
	}
	done := make(chan result, 1)
	go func() {
		b, err := e.load(s)
		done <- result{b, err}
	}()
	select {
	case <-ctx.Done():
		return nil, errors.New("interrupted")
	case r := <-done:
		if r.err != nil {
			return nil, lexicon.Final(r.err)
		}
		e.diagnose(r.build.Warnings)
		return r.build, nil
	}
}

func (e *Engine) load(s Source) (*project.Build, error) {
	p, err := e.Open(s.Options)
	if err != nil {
		return nil, err
	}
	if !s.replacesProject() {
		return p.Build()
	}
	b, err := p.Manifests(s.Manifests)
	if err != nil || s.Document == nil {
		return b, err
	}
	output, problems := lexicon.ReaderOf(p.Lexicons, s.Document).Load([]*source.File{s.Document}, b.Context)
	b.Outputs = append(b.Outputs, output)
	return b, problems.Err()
}

// BuildChecked builds a source and holds it to the project's policies. If only those fail, it returns the build too.
func (e *Engine) BuildChecked(ctx context.Context, s Source) (*project.Build, error) {
	b, err := e.Build(ctx, s)
	if err != nil {
		return nil, err
	}
	return b, e.enforce(b)
}

// enforce runs the project's policies, and shows their findings unless it returns them as an error.
func (e *Engine) enforce(b *project.Build) error {
	findings := lint.Enforce(b)
	if err := findings.Err(); err != nil {
		return lexicon.Final(err)
	}
	e.diagnose(findings)
	return nil
}
