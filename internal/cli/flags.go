package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/all"
	"github.com/cantor-iac/cantor/internal/lint"
	"github.com/cantor-iac/cantor/internal/project"
)

// buildFlags adds the flags of every command that builds, and returns the options that they fill in.
func buildFlags(cmd *cobra.Command) *project.Options {
	o := &project.Options{Lexicons: all.Lexicons()}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.Params, "param", nil, "set a build parameter, as `name=value`")
	flags.StringVar(&o.ParamsFile, "params-file", "", "read build parameters from a JSON `file`")
	flags.StringSliceVar(&o.AllowEnv, "allow-env", nil, "let source read process.env: all of it, or with = only these `names`")
	flags.Lookup("allow-env").NoOptDefVal = project.AnyVariable
	flags.BoolVar(&o.NoValidate, "no-validate", false, "skip the checks against the provider schemas")
	flags.StringVar(&o.Env, "env", "", "the `environment`, in place of ownership.env")
	return o
}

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

// liveFlags are the flags of every command that reads a live system.
type liveFlags struct {
	*project.Options
	request    lexicon.Request
	parameters []string
	manifests  []string
	enforced   bool // the project's policies must pass before anything is read
}

func addLiveFlags(cmd *cobra.Command) *liveFlags {
	f := &liveFlags{Options: buildFlags(cmd)}
	cmd.Args = cobra.MaximumNArgs(1)
	flags := cmd.Flags()
	flags.StringVarP(&f.request.Namespace, "namespace", "n", "", "the `namespace` of objects that name none")
	flags.StringArrayVar(&f.parameters, "parameter", nil, "set a template's deploy-time parameter, as `name=value`")
	flags.StringVar(&f.Stack, "stack", "", "the ownership `stack`, in place of ownership.stack")
	flags.StringVarP(&f.Only, "lexicon", "d", "", "work on one `lexicon` only")
	return f
}

// selectEnv takes the environment from a command's first argument.
func (f *liveFlags) selectEnv(args []string) error {
	if len(args) > 0 && f.Env != "" && f.Env != args[0] {
		return fmt.Errorf("two environments are named: %s and %s", args[0], f.Env)
	} else if len(args) > 0 {
		f.Env = args[0]
	}
	return nil
}

// observe builds the project, or reads the manifests, and compares the result with the live system.
func (a *app) observe(ctx context.Context, f *liveFlags, args []string) (*engine.Session, error) {
	if err := f.selectEnv(args); err != nil {
		return nil, err
	}
	request := f.request
	request.Parameters = map[string]string{}
	for _, pair := range f.parameters {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--parameter takes name=value")
		}
		request.Parameters[name] = text
	}
	f.Live, f.Namespace = ctx, request.Namespace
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
