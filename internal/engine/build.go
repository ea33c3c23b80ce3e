package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/lint"
)

// A Source says what to build.
type Source struct {
	project.Options
	// Live means that the build is for a live target, so what its sources ask about that is looked up.
	Live bool
}

// maxRounds bounds how often one answer may lead to further questions.
const maxRounds = 8

// Build builds a source, and shows its warnings. Beside an error it returns what could be built, or nil.
// An interrupt ends the wait, even one for standard input.
func (e *Engine) Build(ctx context.Context, s Source) (*project.Build, error) {
	type result struct {
		build *project.Build
		err   error
	}
	done := make(chan result, 1)
	go func() {
		b, err := e.load(ctx, s)
		done <- result{b, err}
	}()
	var r result
	select {
	case <-ctx.Done():
	case r = <-done:
	}
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	if r.err != nil {
		return r.build, lexicon.Final(r.err)
	}
	e.diagnose(r.build.Warnings)
	return r.build, nil
}

// load builds until the sources have no questions left. Only here, between builds, is a target asked.
func (e *Engine) load(ctx context.Context, s Source) (*project.Build, error) {
	options := s.Options
	options.Facts = nil // those of another build may be about another target
	var contacts *lexicon.Contacts
	if s.Live {
		options.Facts = &input.Facts{}
		contacts = &lexicon.Contacts{}
	}
	for range maxRounds {
		p, err := e.Open(options)
		if err != nil {
			return nil, err
		}
		b, err := p.Build(ctx)
		if b == nil {
			return nil, err
		}
		b.Context.Contacts = contacts
		if len(b.Unanswered) == 0 {
			return b, err
		}
		options = b.Again()
		options.Shared = s.Shared
		options.Facts = options.Facts.Learn(ctx, b.Context, options.Sources, b.Unanswered)
	}
	return nil, fmt.Errorf("the sources still ask about the live system after %d rounds of answers", maxRounds)
}

// BuildChecked builds a source and holds it to the project's policies. If only those fail, it returns the build too.
func (e *Engine) BuildChecked(ctx context.Context, s Source) (*project.Build, error) {
	s.Decrypt = true
	b, err := e.Build(ctx, s)
	if err != nil {
		return nil, err
	}
	// Its output is for a target, so it must hold no stand-in.
	if err := b.Sealed(); err != nil {
		return nil, lexicon.Final(err)
	}
	return b, e.Enforce(b)
}

// Enforce runs the project's policies, and shows their findings unless it returns them as an error.
func (e *Engine) Enforce(b *project.Build) error {
	findings := lint.Enforce(b)
	if err := findings.Err(); err != nil {
		return lexicon.Final(err)
	}
	e.diagnose(findings)
	return nil
}
