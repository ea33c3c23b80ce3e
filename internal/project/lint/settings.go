package lint

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/project"
)

const (
	presetPrefix = "@intentius/chant/lint/presets/"
	// off is the level of a rule that does not run.
	off = source.Info + 1
)

// settings are a project's lint configs, laid over each other.
type settings struct {
	project  *project.Project
	relaxed  bool
	levels   []level // a later one wins
	policies []module
	reading  []string // the files being extended, to stop a cycle
	problems source.Diagnostics
}

// A level is the severity that a config gives to a rule, in all files or in some.
type level struct {
	rule     string
	severity source.Severity
	dir      string
	files    []string
}

type module struct {
	path string
	span source.Span
}

// readSettings reads the config's lint key, then the lint-only configs from the farthest to the nearest.
func readSettings(p *project.Project) (*settings, error) {
	s := &settings{project: p}
	s.add(p.Config.Get("lint"), p.Root)
	for _, config := range slices.Backward(p.Config.LintOnly) {
		s.add(config, filepath.Dir(config.Span().File.Path))
	}
	if p.Config.Path != "" && filepath.Ext(p.Config.Path) == ".json" {
		s.add(p.Config.Value, p.Root) // a JSON config may hold the lint keys beside the others
	}
	return s, s.problems.Err()
}

func (s *settings) add(config value.Value, dir string) {
	for _, name := range s.texts(config.Get("extends"), "extends") {
		s.extend(name, dir)
	}
	s.addLevels(config.Get("rules"), dir, nil)
	for _, override := range s.list(config.Get("overrides"), "overrides") {
		var files []string
		for _, pattern := range s.texts(override.Get("files"), "files") {
			files = append(files, pattern.Str())
		}
		if len(files) == 0 {
			s.problems.Errorf(override.Span(), "a lint override needs files: a list of patterns")
		}
		s.addLevels(override.Get("rules"), dir, files)
	}
	for _, name := range s.texts(config.Get("policies"), "policies") {
		s.policies = append(s.policies, module{resolve(dir, name.Str()), name.Span()})
	}
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

func (s *settings) list(v value.Value, key string) []value.Value {
	if !v.Nullish() && v.Kind() != value.KindArray {
		s.problems.Errorf(v.Span(), "%s in the lint config must be a list", key)
	}
	return v.Items()
}

// texts takes a list of strings, or one string.
func (s *settings) texts(v value.Value, key string) []value.Value {
	if v.Kind() == value.KindString {
		return []value.Value{v}
	}
	items := s.list(v, key)
	if len(v.Strings()) != len(items) {
		s.problems.Errorf(v.Span(), "%s in the lint config must hold strings", key)
		return nil
	}
	return items
}

func (s *settings) extend(name value.Value, dir string) {
	file := resolve(dir, name.Str())
	switch preset := strings.TrimSuffix(strings.TrimPrefix(name.Str(), presetPrefix), ".json"); {
	case preset == "strict" || preset == "relaxed":
		s.relaxed = preset == "relaxed"
	case strings.HasPrefix(name.Str(), "@") || filepath.Ext(file) != ".json":
		s.problems.Errorf(name.Span(), "unknown lint preset %q", name.Str()).
			WithHint("extend " + presetPrefix + "strict, " + presetPrefix + "relaxed or a JSON file")
	case slices.Contains(s.reading, file):
		s.problems.Errorf(name.Span(), "%s extends itself", s.project.Name(file))
	default:
		text, err := s.project.Read(file)
		if err != nil {
			s.problems.Errorf(name.Span(), "%v", err)
			return
		}
		config, err := codec.ParseJSON(text)
		s.problems.Add(err)
		s.reading = append(s.reading, file)
		s.add(config, filepath.Dir(file))
		s.reading = s.reading[:len(s.reading)-1]
	}
}

func (s *settings) addLevels(rules value.Value, dir string, files []string) {
	if !rules.Nullish() && rules.Object() == nil {
		s.problems.Errorf(rules.Span(), "rules in the lint config must map rule IDs to severities")
	}
	for _, rule := range rules.Fields() {
		name := rule.Value
		if items := name.Items(); len(items) > 0 {
			name = items[0]
		}
		severity, ok := parseSeverity(name.Str())
		if !ok {
			s.problems.Errorf(name.Span(), "the severity of %s must be off, info, warning or error", rule.Key)
		}
		s.levels = append(s.levels, level{rule.Key, severity, dir, files})
	}
}

func parseSeverity(name string) (source.Severity, bool) {
	i := slices.Index([]string{source.Error: "error", source.Warning: "warning", source.Info: "info", off: "off"}, name)
	return source.Severity(max(i, 0)), i >= 0
}

// settle gives f its configured severity, and reports whether it is still on.
func (s *settings) settle(f *Finding) bool {
	if s.relaxed && !f.Policy {
		// One level milder: errors become warnings, and warnings information.
		f.Severity = min(f.Severity+1, source.Info)
	}
	for _, l := range s.levels {
		if l.rule == f.Rule && l.appliesTo(f) {
			f.Severity = l.severity
		}
	}
	return f.Severity != off
}

func (l level) appliesTo(f *Finding) bool {
	return l.files == nil || l.covers(f.Span) || l.covers(f.Declared)
}
func (l level) covers(at source.Span) bool {
	if at.IsZero() {
		return false
	}
	name, err := filepath.Rel(l.dir, at.File.Path)
	return err == nil && slices.ContainsFunc(l.files, func(pattern string) bool {
		return matches(strings.Split(path.Clean(pattern), "/"), strings.Split(filepath.ToSlash(name), "/"))
	})
}

// matches compares a path with a pattern in which ** stands for any number of folders.
func matches(pattern, name []string) bool {
	switch {
	case len(pattern) == 0:
		return len(name) == 0
	case pattern[0] == "**":
		if matches(pattern[1:], name) {
			return true
		}
		return len(name) > 0 && matches(pattern, name[1:])
	case len(name) == 0:
		return false
	}
	ok, _ := path.Match(pattern[0], name[0]) // a malformed pattern matches nothing
	return ok && matches(pattern[1:], name[1:])
}
