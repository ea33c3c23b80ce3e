package project

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// CheckSelected refuses a live command that leaves the choice of environment open.
func (p *Project) CheckSelected() error {
	if known := p.Config.Environments(); len(known) > 1 && p.Environment == "" {
		return fmt.Errorf("name an environment: the config lists %s", strings.Join(known, ", "))
	}
	return nil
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

// getenv reads process.env for source, which sees only the variables that it was allowed.
func (p *Project) getenv(name string) (text string, set bool, err error) {
	if text, set := p.Variables[name]; set {
		return text, true, nil
	}
	allowed := slices.Concat(p.AllowEnv, p.Config.Get("build", "allowEnv").Strings())
	if !slices.Contains(allowed, name) && !slices.Contains(p.AllowEnv, AnyVariable) {
		hint := "declare a build parameter (buildParams in the config, with env: " + value.String(name).JSON() +
			"), list the name in build.allowEnv, or pass --allow-env"
		return "", false, source.Errorf(source.Span{}, "process.env.%s is not readable: a build is pure", name).WithHint(hint)
	}
	// This is how source written for chant learns of the selected environment.
	if name == "CHANT_ENV" && p.Environment != "" {
		return p.Environment, true, nil
	}
	text, set = os.LookupEnv(name)
	return text, set, nil
}
