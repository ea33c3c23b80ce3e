package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/all"
)

// buildFlags adds the flags of every command that builds, and returns the options that they fill in.
func buildFlags(cmd *cobra.Command) *project.Options {
	o := &project.Options{Lexicons: all.Lexicons(), Settings: lexicon.Settings{}}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.Params, "param", nil, "set a build parameter, as `name=value`")
	flags.StringVar(&o.ParamsFile, "params-file", "", "read build parameters from a JSON `file`")
	flags.StringSliceVar(&o.AllowEnv, "allow-env", nil, "let source read process.env: all of it, or with = only these `names`")
	flags.Lookup("allow-env").NoOptDefVal = project.AnyVariable
	flags.BoolVar(&o.NoValidate, "no-validate", false, "skip the checks against the provider schemas")
	flags.StringVar(&o.Env, "env", "", "the `environment`, in place of ownership.env")
	return o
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

func namespaceFlag(cmd *cobra.Command, o *project.Options, usage string) {
	cmd.Flags().VarP(settingFlag{o.Settings, "k8s.namespace"}, "namespace", "n", usage)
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
	namespaceFlag(cmd, f.Options, "the `namespace` of objects that name none")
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
