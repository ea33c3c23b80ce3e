package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/lint"
)

// build builds the project and shows its warnings. An interrupt ends the wait.
func (a *app) build(ctx context.Context, options project.Options) (b *project.Build, err error) {
	type result struct {
		b   *project.Build
		err error
	}
	done := make(chan result, 1)
	go func() {
		b, err := project.Load(options)
		done <- result{b, err}
	}()
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("interrupted")
	case r := <-done:
		if r.err == nil {
			a.diagnose(r.b.Warnings)
		}
		return r.b, r.err
	}
}

// enforce runs the project's policies, and shows their findings unless it returns them as an error.
func (a *app) enforce(b *project.Build) error {
	findings := lint.Enforce(b)
	if findings.Err() == nil {
		a.diagnose(findings)
	}
	return findings.Err()
}

func (a *app) declared(ctx context.Context, f *liveFlags) (*project.Build, error) {
	if len(f.manifests) == 0 {
		return a.build(ctx, *f.Options)
	}
	p, err := project.Open(*f.Options)
	if err != nil {
		return nil, err
	}
	b, err := p.Manifests(f.manifests)
	if err == nil {
		a.diagnose(b.Warnings)
	}
	return b, err
}

// observe builds the project, or reads the manifests, and compares the result with the live system.
func (a *app) observe(ctx context.Context, f *liveFlags, args []string) (*engine.Session, error) {
	if err := f.selectEnv(args); err != nil {
		return nil, err
	}
	request := f.request
	request.Partial = len(f.manifests) > 0 && f.Stack == ""
	request.Parameters = map[string]string{}
	for _, pair := range f.parameters {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--parameter takes name=value")
		}
		request.Parameters[name] = text
	}
	f.Live = ctx
	b, err := a.declared(ctx, f)
	if err == nil && f.enforced {
		err = a.enforce(b)
	}
	if err != nil {
		return nil, err
	}
	request.Warn = func(format string, args ...any) { a.warn("%s", b.Secrets.Redact(fmt.Sprintf(format, args...))) }
	return engine.Observe(ctx, b, request)
}
