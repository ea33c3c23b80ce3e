package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	sources "github.com/cantor-iac/cantor/internal/input/all"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/all"
)

// buildFlags adds the flags of every command that builds. They fill in s.
// A command that has its own use for -f must add that flag first.
func buildFlags(cmd *cobra.Command, s *engine.Source) {
	projectFlags(cmd, s)
	sourceFlags(cmd, s)
	namespaceFlag(cmd, s.Settings, "the `namespace` of objects that name none")
}

// projectFlags adds the flags of every command that evaluates a project's own source.
func projectFlags(cmd *cobra.Command, s *engine.Source) {
	s.Options = baseOptions()
	flags := cmd.Flags()
	flags.StringArrayVar(&s.Params, "param", nil, "set a build parameter, as `name=value`")
	flags.StringVar(&s.ParamsFile, "params-file", "", "read build parameters from a JSON `file`")
	flags.StringSliceVar(&s.AllowEnv, "allow-env", nil, "let source read process.env: all of it, or with = only these `names`")
	flags.Lookup("allow-env").NoOptDefVal = project.AnyVariable
	flags.BoolVar(&s.NoValidate, "no-validate", false, "skip the checks against the provider schemas")
	flags.StringVar(&s.Env, "env", "", "the `environment`, in place of ownership.env")
}

func baseOptions() project.Options {
	return project.Options{Lexicons: all.Lexicons(), Sources: sources.Sources(), Settings: lexicon.Settings{}}
}

// A settingFlag replaces one setting of a lexicon's profile.
type settingFlag struct {
	settings lexicon.Settings
	key      string
}

func (f settingFlag) String() string { return f.settings[f.key] }
func (f settingFlag) Type() string   { return "string" }

func (f settingFlag) Set(text string) error {
	f.settings[f.key] = text
	return nil
}

func namespaceFlag(cmd *cobra.Command, settings lexicon.Settings, usage string) {
	cmd.Flags().VarP(settingFlag{settings, "k8s.namespace"}, "namespace", "n", usage)
}

// liveFlags are the flags of every command that reads a live system.
type liveFlags struct {
	engine.Request
	parameters []string
}

func addLiveFlags(cmd *cobra.Command) *liveFlags {
	f := &liveFlags{}
	buildFlags(cmd, &f.Source)
	cmd.Args = cobra.MaximumNArgs(1)
	f.addScopeFlags(cmd)
	contextFlag(cmd, f.Settings)
	cmd.Flags().StringArrayVar(&f.parameters, "parameter", nil, "set a template's deploy-time parameter, as `name=value`")
	return f
}

func contextFlag(cmd *cobra.Command, settings lexicon.Settings) {
	cmd.Flags().Var(settingFlag{settings, "k8s.context"}, "context", "the kubeconfig `context`, in place of the profile's")
}

// addChoiceFlags adds the flags by which plan and apply choose what is to be applied.
func (f *liveFlags) addChoiceFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.Select, "only", nil, "work on these `resources` alone: entities, composites, releases or Kind/name, with * for any text")
	flags.StringVar(&f.Revision, "revision", "", "build this git `revision` in place of the work tree")
	flags.BoolVar(&f.TakeOver, "take-over", false, "take declared resources over from whoever deployed them")
	flags.BoolVar(&f.RemoveUnclaimed, "remove-unclaimed", false, "remove what others have added to declared resources")
}

func (f *liveFlags) addScopeFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Stack, "stack", "", "the ownership `stack`, in place of ownership.stack")
	flags.StringVarP(&f.Only, "lexicon", "d", "", "work on one `lexicon` only")
}

// request returns what the flags ask for. The command's first argument, if any, is the environment.
func (f *liveFlags) request(args []string) (engine.Request, error) {
	r := f.Request
	if len(args) > 0 {
		if r.Env != "" && r.Env != args[0] {
			return r, fmt.Errorf("two environments are named: %s and %s", args[0], r.Env)
		}
		r.Env = args[0]
	}
	r.Parameters = map[string]string{}
	for _, pair := range f.parameters {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return r, errors.New("--parameter takes name=value")
		}
		r.Parameters[name] = text
	}
	return r, nil
}

// plan returns the plan that a command's flags and arguments ask for.
func (a *app) plan(ctx context.Context, f *liveFlags, args []string) (*engine.Session, error) {
	request, err := f.request(args)
	if err != nil {
		return nil, err
	}
	return a.engine.Plan(ctx, request)
}

// history opens the project that a command's flags and arguments name, with its lifecycle branch.
func (a *app) history(ctx context.Context, f *liveFlags, args []string) (*engine.History, error) {
	request, err := f.request(args)
	if err != nil {
		return nil, err
	}
	f.Env = request.Env
	return a.engine.History(ctx, request)
}
