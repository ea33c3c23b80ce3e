package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

const (
	scriptConfig = "chant.config.ts"
	jsonConfig   = "chant.config.json"
)

// A Config is a project's settings, as plain data with origins.
type Config struct {
	value.Value
	// Path is the config file, or empty if the project has none.
	Path string
	// LintOnly holds the lint-only JSON configs met on the way up, nearest first.
	LintOnly []value.Value
}

// Environments returns the names of the declared environments.
func (c Config) Environments() []string {
	var names []string
	for _, e := range c.Get("environments").Items() {
		// Each is a name, or an object that has one.
		names = append(names, cmp.Or(e.Str(), e.Get("name").Str()))
	}
	return names
}

// readConfig walks up from start to the project's root.
func (p *Project) readConfig(start string) error {
	for dir := start; ; dir = filepath.Dir(dir) {
		p.setRoot(dir)
		if path := filepath.Join(dir, scriptConfig); exists(path) {
			return p.readScriptConfig(path)
		}
		if path := filepath.Join(dir, jsonConfig); exists(path) {
			config, err := p.readJSON(path)
			if err != nil {
				return err
			}
			if !isLintOnly(config) {
				return p.setConfig(path, config)
			}
			p.Config.LintOnly = append(p.Config.LintOnly, config)
		}
		// The top of a repository or a package is a project, even with no config.
		if exists(dir, ".git") || exists(dir, "package.json") {
			return nil
		}
		if dir == filepath.Dir(dir) {
			// Nothing marks a project, so it is where the command runs, if that holds the source.
			if within(p.WorkDir, start) {
				start = p.WorkDir
			}
			p.setRoot(start)
			return nil
		}
	}
}

func (p *Project) setRoot(root string) {
	p.Root = root
	p.Repository = repositoryOf(root)
	p.Lexicons = slices.Clone(p.Lexicons) // the caller's list serves other projects too
	for i, lex := range p.Lexicons {
		if extensible, ok := lex.(lexicon.Extensible); ok {
			p.Lexicons[i] = extensible.InProject(root)
		}
	}
}

// repositoryOf returns the nearest git checkout, else the outermost npm package, else the root itself.
func repositoryOf(root string) string {
	repository := root
	for dir := root; ; dir = filepath.Dir(dir) {
		if exists(dir, ".git") {
			return dir
		}
		if exists(dir, "package.json") {
			repository = dir
		}
		if dir == filepath.Dir(dir) {
			return repository
		}
	}
}

func (p *Project) readJSON(path string) (value.Value, error) {
	file, err := p.Read(path)
	if err != nil {
		return value.Value{}, err
	}
	return codec.ParseJSON(file)
}

var lintKeys = []string{"$schema", "extends", "rules", "overrides", "plugins", "policies"}

// isLintOnly reports whether a JSON config only sets lint for its folder, and so marks no project.
// A key that starts with an underscore is a comment.
func isLintOnly(config value.Value) bool {
	found := false
	for key := range config.Object().Keys() {
		if slices.Contains(lintKeys, key) {
			found = true
		} else if !strings.HasPrefix(key, "_") {
			return false
		}
	}
	return found
}

func (p *Project) readScriptConfig(path string) error {
	exports, err := p.Exports(path)
	if err != nil {
		return err
	}
	// The config is the default export, else the one named config, else all exports together.
	config := value.Record(exports...)
	for _, name := range []string{"config", "default"} {
		if chosen := value.Record(exports...).Get(name); chosen.Defined() {
			config = chosen
		}
	}
	// Unknown keys are allowed, so what is not data is dropped without complaint.
	return p.setConfig(path, new(entity.Flattener).Flatten(config))
}

// settingKinds are the types of the core's own settings. With another type, one would read as not given.
var settingKinds = []struct {
	path string
	kind value.Kind
}{
	{"lexicons", value.KindArray},
	{"sourceDir", value.KindString},
	{"stacks", value.KindArray},
	{"environments", value.KindArray},
	{"buildParams", value.KindObject},
	{"lint", value.KindObject},
	{"ownership", value.KindObject},
	{"ownership.stack", value.KindString},
	{"ownership.env", value.KindString},
	{"ownership.enabled", value.KindBool},
	{"build.allowEnv", value.KindArray},
	{"build.notSource", value.KindArray},
}

func (p *Project) setConfig(path string, config value.Value) error {
	p.Config.Path = path
	p.Config.Value = config
	var problems source.Diagnostics
	if config.Object() == nil {
		problems.Errorf(config.Span(), "%s must hold an object, not %s", p.Name(path), entity.Describe(config))
	}
	for _, setting := range settingKinds {
		if v := config.Get(strings.Split(setting.path, ".")...); !v.Nullish() && v.Kind() != setting.kind {
			problems.Errorf(v.Span(), "%s in the config must be of type %s, not %s", setting.path, setting.kind, v.Kind())
		}
	}
	return problems.Err()
}
