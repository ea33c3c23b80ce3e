package project

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// MaxEntities is the number of entities that one build may hold.
const MaxEntities = 250_000

// A collector gathers the entities that the files under one folder export.
type collector struct {
	project   *Project
	root      string
	path, dir string // of the file being collected
	found     []*candidate
	byName    map[string][]*candidate
	visits    int
	problems  source.Diagnostics
}

// A candidate is an entity whose name may yet clash with another's.
type candidate struct {
	entity.Entity
	dir string
}

// collect evaluates the scripts among files, which lie under root, and returns their entities in order.
func (p *Project) collect(root string, files []string) ([]*entity.Entity, source.Diagnostics) {
	c := &collector{project: p, root: root, byName: map[string][]*candidate{}}
	scripts := slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		isSource := IsScript(path) || (p.ReadUnread && isOtherScript(path))
		return !isSource || c.isLintPlugin(path)
	})
	p.loader.parseAhead(scripts)
	for _, path := range scripts {
		// A file that cannot be read is evaluated all the same, which reports why.
		if file := p.loader.script(path).wait().file; file == nil || !isGenerated(file.Text) {
			c.file(path)
		}
		if p.Interp.Exhausted() || c.visits > MaxEntities {
			return nil, c.problems
		}
	}
	entities := c.resolveClashes()
	for _, e := range entities {
		e.Instance.Entities = append(e.Instance.Entities, e)
		// A composite that is not exported itself goes by the name of its first member that is.
		for call := e.Instance.Call; call != nil && call.Instance == ""; call = call.Parent {
			call.Instance = e.Name
		}
	}
	return entities, c.problems
}

func (c *collector) isLintPlugin(path string) bool {
	config := c.project.Config
	for _, lint := range append([]value.Value{config.Get("lint")}, config.LintOnly...) {
		for _, plugin := range lint.Get("plugins").Items() {
			at := plugin.Span()
			if at.IsZero() {
				continue
			}
			named := filepath.Join(filepath.Dir(at.File.Path), plugin.Str())
			if path == named || path == named+".ts" {
				c.problems.Warningf(at, "lint plugin %s is skipped: cantor does not run rules written for the TypeScript compiler", plugin.Str())
				return true
			}
		}
	}
	return false
}

func (c *collector) file(path string) {
	exports, err := c.project.Exports(path)
	if err != nil {
		var problems source.Diagnostics
		problems.Add(err)
		// Whoever asks for one lexicon can do without the files of another that cantor lacks.
		if first := problems[0]; c.project.Only != "" && c.project.loader.foreign[first.Span] {
			first.Severity = source.Warning
			first.Hint = "files that need it are left out of this build"
		}
		c.problems = append(c.problems, problems...)
		return
	}
	c.path = path
	c.dir = filepath.Dir(path)
	slices.SortStableFunc(exports, func(a, b value.Field) int { return value.Collate(a.Key, b.Key) })
	for _, export := range exports {
		name := export.Key
		if name == "default" {
			name = strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".ts"), ".op")
		}
		c.add(name, export.Value, nil)
		if instance, ok := export.Value.Data.(*entity.Instance); ok && instance.Class.Role == entity.Property {
			c.project.exportedProperties = append(c.project.exportedProperties, value.F(name, export.Value))
		}
		for i, item := range export.Value.Items() {
			// An output counts only where it is exported by itself.
			instance, isInstance := item.Data.(*entity.Instance)
			isOutput := isInstance && instance.Class == entity.Output
			if item.Kind() == value.KindOther && !isOutput {
				c.add(name+"_"+strconv.Itoa(i), item, nil)
			}
		}
	}
}

// add collects an instance or a composite. shared holds what enclosing composites propagate, innermost first.
func (c *collector) add(name string, v value.Value, shared []value.Value) {
	if v.Kind() != value.KindOther || c.visits > MaxEntities {
		return
	}
	c.visits++
	if c.visits > MaxEntities {
		c.problems.Errorf(v.Span(), "the build has more than the limit of %d entities", MaxEntities)
		return
	}
	switch d := v.Data.(type) {
	case *eval.Composite:
		if d.Call.Instance == "" {
			d.Call.Instance = name
		}
		latestFirst := slices.Clone(d.Shared)
		slices.Reverse(latestFirst)
		shared = append(latestFirst, shared...)
		for _, member := range d.Members() {
			c.add(name+capitalize(member.Key), member.Value, shared)
		}
	case *entity.Instance:
		// An index file may export again what another file has.
		isCollected := slices.ContainsFunc(c.byName[name], func(other *candidate) bool { return other.Instance == d })
		if d.Class.Role != entity.Property && !isCollected {
			e := &candidate{entity.Entity{Name: name, Lexicon: d.Class.Lexicon, Instance: d, Props: c.props(d, shared), File: c.path}, c.dir}
			c.found = append(c.found, e)
			c.byName[name] = append(c.byName[name], e)
		}
	}
}

// props returns an instance's props over what enclosing composites propagate.
func (c *collector) props(instance *entity.Instance, shared []value.Value) value.Value {
	props := instance.Props
	if _, callsSource := instance.Class.Info.(input.Source); callsSource {
		return props
	}
	if instance.Class.Role == entity.Marker {
		// What a marker gives to a composite's resources is not fixed by that composite.
		if instance.Call == nil {
			instance.Props = shareFields(props)
		}
		return instance.Props
	}
	for _, fallback := range shared {
		var err error
		props, err = c.project.Interp.Share(props, fallback)
		c.problems.Add(err)
	}
	return props
}

func shareFields(v value.Value) value.Value {
	if v.Object() != nil {
		fields := slices.Clone(v.Fields())
		for i := range fields {
			fields[i].Value.Origin = value.Share(fields[i].Value.Origin)
		}
		v.Data = value.NewObject(fields)
	}
	return v.From(value.Share(v.Origin))
}

func capitalize(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + word[size:]
}

// resolveClashes gives a name that several folders use its folder's prefix.
func (c *collector) resolveClashes() []*entity.Entity {
	entities := make([]*entity.Entity, 0, len(c.found))
	taken := make(map[string]*candidate, len(c.found))
	for _, e := range c.found {
		if slices.ContainsFunc(c.byName[e.Name], func(o *candidate) bool { return o.dir != e.dir }) {
			e.Name = c.prefix(e.dir) + e.Name
		}
		if first := taken[e.Name]; first != nil {
			c.problems = append(c.problems, nameClash(&e.Entity, &first.Entity))
			continue
		}
		taken[e.Name] = e
		entities = append(entities, &e.Entity)
	}
	return entities
}

func nameClash(e, first *entity.Entity) *source.Diagnostic {
	return source.Errorf(e.Instance.Site(), "two different entities are named %q", e.Name).
		WithHint("rename one of them").WithNote(first.Instance.Site(), "the other is here")
}

// prefix turns the folder eu-west/db into EuWestDb.
func (c *collector) prefix(dir string) string {
	separates := func(r rune) bool {
		isAlphanumeric := unicode.IsLetter(r) || unicode.IsDigit(r)
		return r >= utf8.RuneSelf || !isAlphanumeric
	}
	var prefix strings.Builder
	for _, piece := range strings.FieldsFunc(strings.TrimPrefix(dir, c.root), separates) {
		prefix.WriteString(capitalize(piece))
	}
	return prefix.String()
}
