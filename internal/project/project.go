// Package project turns a folder of source into resources: it finds the config,
// discovers and evaluates files, names their exports, and has each lexicon render its own.
package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// AnyVariable in [Options.AllowEnv] allows every environment variable.
const AnyVariable = "*"

// Options say what to build, and how.
type Options struct {
	Lexicons []lexicon.Lexicon
	// WorkDir is where the command runs. Empty means the current folder.
	WorkDir string
	// Dir is the folder to build. Empty means the source folder of the project at or above WorkDir.
	Dir string

	Env        string // as named on the command line
	Stack      string // replaces ownership.stack
	Only       string // a lexicon's name
	Params     []string
	ParamsFile string
	AllowEnv   []string
	NoValidate bool
	// Variables take the place of environment variables, and source may read them.
	Variables map[string]string

	// Unit names one of several separately built roots, and Profile holds its
	// settings, which replace those of the environment's profiles.
	Unit    string
	Profile []value.Field

	// Live and Settings are for [lexicon.Context]. Without Live, the build is pure.
	Live     context.Context
	Settings lexicon.Settings

	// Overlay holds texts to read in place of files, by absolute path.
	Overlay map[string]string
}

// A Project is a config and the interpreter that evaluates its source. It serves one build.
type Project struct {
	Options
	// Root holds the config. File names are shown relative to it.
	Root string
	// Repository is the folder that imports must stay in.
	Repository string
	Config     Config
	// Environment is the one named on the command line, else ownership.env.
	Environment string
	Interp      *eval.Interp
	Secrets     *secret.Set

	loader *loader
	params *value.Object
}

// Open finds and reads the config.
func Open(options Options) (*Project, error) {
	workDir, err := realPath(options.WorkDir)
	if err != nil {
		return nil, err
	}
	p := &Project{Options: options, Secrets: &secret.Set{}, Environment: options.Env}
	p.WorkDir = workDir
	start := workDir
	if p.Dir != "" {
		if start, err = realPath(p.Path(p.Dir)); err != nil {
			return nil, fmt.Errorf("cannot build %s: no such folder", options.Dir)
		} else if info, err := os.Stat(start); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot build %s: it is not a folder", options.Dir)
		}
		p.Dir = start
	}
	p.loader = newLoader(p)
	p.Interp = eval.New(eval.Host{Import: p.loader.resolve, Getenv: p.getenv, Env: func() string { return p.Environment }})
	if err := p.readConfig(start); err != nil {
		return nil, err
	}
	if p.Dir == "" {
		p.Dir = filepath.Join(p.Root, filepath.FromSlash(p.Config.Get("sourceDir").Str()))
	}
	if p.Environment == "" {
		p.Environment = p.Config.Get("ownership", "env").Str()
	}
	return p, p.checkOptions()
}

func (p *Project) checkOptions() error {
	if known := p.Config.Environments(); p.Env != "" && len(known) > 0 && !slices.Contains(known, p.Env) {
		return source.Errorf(p.Config.Get("environments").Span(), "unknown environment %q: the config lists %s", p.Env, strings.Join(known, ", ")).
			WithHint(source.DidYouMean(p.Env, slices.Values(known)))
	}
	if p.Only != "" && p.Lexicon(p.Only) == nil {
		return fmt.Errorf("unknown lexicon %q: cantor has %s", p.Only, p.lexiconNames())
	}
	return nil
}

func realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// Path resolves a path from the command line.
func (p *Project) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.WorkDir, path)
}

// Name returns how the file at an absolute path is shown.
func (p *Project) Name(path string) string {
	if rel, err := filepath.Rel(p.Root, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// Read loads the file at an absolute path, or its overlay.
func (p *Project) Read(path string) (*source.File, error) {
	if text, ok := p.Overlay[path]; ok {
		return &source.File{Name: p.Name(path), Path: path, Text: text}, nil
	}
	return source.Read(path, p.Name(path))
}

// Exports evaluates the module at an absolute path.
func (p *Project) Exports(path string) ([]value.Field, error) {
	return p.Interp.Exports(p.loader.file(path))
}

// Lexicon returns the lexicon of a name, or nil.
func (p *Project) Lexicon(name string) lexicon.Lexicon {
	for _, l := range p.Lexicons {
		if l.Name() == name {
			return l
		}
	}
	return nil
}

func (p *Project) lexiconNames() string {
	var names []string
	for _, l := range p.Lexicons {
		names = append(names, l.Name())
	}
	return strings.Join(slices.Sorted(slices.Values(names)), ", ")
}

// Owner returns the stack and environment that mark this project's resources.
func (p *Project) Owner() plan.Owner {
	ownership := p.Config.Get("ownership")
	owner := plan.Owner{Stack: p.Stack, Env: p.Environment}
	if enabled := ownership.Get("enabled"); owner.Stack == "" && (!enabled.Defined() || enabled.True()) {
		owner.Stack = ownership.Get("stack").Str()
	}
	return owner
}

// CheckSelected refuses a live command that leaves the choice of environment open.
func (p *Project) CheckSelected() error {
	if known := p.Config.Environments(); len(known) > 1 && p.Environment == "" {
		return fmt.Errorf("name an environment: the config lists %s", strings.Join(known, ", "))
	}
	return nil
}

func (p *Project) getenv(name string) (string, bool, error) {
	if text, set := p.Variables[name]; set {
		return text, true, nil
	}
	allowed := slices.Concat(p.AllowEnv, p.Config.Get("build", "allowEnv").Strings())
	if !slices.Contains(allowed, name) && !slices.Contains(p.AllowEnv, AnyVariable) {
		return "", false, source.Errorf(source.Span{}, "process.env.%s is not readable: a build is pure", name).WithHint(
			"declare a build parameter (buildParams in the config, with env: " + value.String(name).JSON() + "), list the name in build.allowEnv, or pass --allow-env")
	}
	if name == "CHANT_ENV" && p.Environment != "" {
		return p.Environment, true, nil
	}
	text, set := os.LookupEnv(name)
	return text, set, nil
}

// KnownEnvironments returns every environment that the config names, in its list or in a profile.
func (p *Project) KnownEnvironments() []string {
	names := p.Config.Environments()
	if len(names) == 0 {
		names = append(names, p.Config.Get("ownership", "env").Str())
		for _, l := range p.Lexicons {
			names = slices.AppendSeq(names, p.Config.Get(l.Name(), "profiles").Object().Keys())
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
