package project

import (
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Stacks returns options for each root in the config's stacks. Without any, or if a folder is named, it returns options alone.
func (p *Project) Stacks(options Options) []Options {
	var roots []Options
	for _, stack := range p.Config.Get("stacks").Items() {
		root := options
		root.Dir = filepath.Join(p.Root, filepath.FromSlash(stack.Get("src").Str()))
		root.Unit = stack.Get("name").Str()
		root.Profile = []value.Field{value.F("stack", stack.Get("name"))}
		if region := stack.Get("region"); region.Defined() {
			root.Profile = append(root.Profile, value.F("region", region))
		}
		roots = append(roots, root)
	}
	if len(roots) == 0 || options.Dir != "" {
		return []Options{options}
	}
	return roots
}

// boundConfig returns the config with [Options.Profile] laid over each lexicon's profile for the environment.
func (p *Project) boundConfig() value.Value {
	if len(p.Profile) == 0 {
		return p.Config.Value
	}
	config := value.Record(p.Config.Clone().Fields()...)
	for _, lex := range p.Lexicons {
		for _, setting := range p.Profile {
			config.Put(value.Keys(lex.Name(), "profiles", p.Environment, setting.Key), setting.Value)
		}
	}
	return config
}
