package importer

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// A Result is the source for one input.
type Result struct {
	Text       string
	Resources  int
	Parameters []Parameter
	Warnings   []string
}

// A Converter writes the files of one folder, whose exports must differ.
type Converter struct {
	exports, parameters names
}

// NewConverter returns a converter that avoids the names which the files of dir
// use, other than those of the files to be replaced.
func NewConverter(dir string, replaced []string) *Converter {
	c := &Converter{exports: names{}, parameters: names{}}
	used := regexp.MustCompile(`(?m)^export\s+(?:const|let|function|class)\s+([\w$]+)|\bparams\.(\w+)`)
	entries, _ := os.ReadDir(dir) // it may not exist yet
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !project.IsScript(entry.Name()) || slices.Contains(replaced, path) {
			continue
		}
		if file, err := source.Read(path, entry.Name()); err == nil { // a build reports the others
			for _, match := range used.FindAllStringSubmatch(file.Text, -1) {
				c.exports[match[1]], c.parameters[match[2]] = 1, 1
			}
		}
	}
	return c
}

// shownProblems bounds the warnings of one kind about one input.
const shownProblems = 10

// Convert translates an input and builds the result. A resource that the schemas
// refuse, or that a build would add to, is written again with the option that stops that.
func (c *Converter) Convert(in Input) (*Result, error) {
	needs, original := map[string]options{}, in.Parts(in.Document)
	var excused []string
	for {
		t := c.attempt(in, maps.Clone(needs))
		built, refused, err := t.check()
		if err != nil {
			return nil, err
		}
		differences := compare(nil, original, in.Parts(built.Document))
		for _, path := range differences {
			if o := needs[path[0].Key]; original.Get(path[0].Key).Defined() {
				needs[path[0].Key] = options{unchecked: o.unchecked, literal: true}
			}
		}
		if !maps.Equal(needs, t.options) {
			continue // what was refused may have been what the build added
		}
		for _, problem := range refused {
			if d := t.culprit(problem); d != nil && !t.options[d.key].unchecked {
				excused = append(excused, problem.Message)
				needs[d.key] = options{unchecked: true, literal: needs[d.key].literal}
			}
		}
		if !maps.Equal(needs, t.options) {
			continue
		}
		t.report(excused, refused, differences)
		for _, d := range t.declarations {
			c.exports[d.Name] = 1
		}
		c.parameters = t.parameterNames
		return &Result{Text: t.source, Resources: len(built.Resources), Parameters: t.parameters, Warnings: t.warnings}, nil
	}
}

// A trial is one attempt at a module.
type trial struct {
	*Module
	source    string
	resources map[string]*Declaration // by name
}

func (c *Converter) attempt(in Input, needs map[string]options) trial {
	m := &Module{
		Live: in.Live, input: in, names: maps.Clone(c.exports), imports: map[string]map[string]string{}, classes: map[string]string{}, options: needs,
		casts:   map[any]bool{},
		secrets: secrets{withheld: map[*value.Origin]bool{}, parameterNames: maps.Clone(c.parameters)},
	}
	in.Translate(m, in.Document)
	t := trial{m, m.text(), map[string]*Declaration{}}
	for _, d := range m.written {
		if d.resource {
			t.resources[d.Name] = d
		}
	}
	return t
}

// check builds the module with its secrets. It also returns what validation refuses, with them or without.
func (t trial) check() (built *lexicon.Output, refused source.Diagnostics, err error) {
	if built, err = t.build(true, true); err != nil {
		refused.Add(err)
		if built, err = t.build(true, false); err != nil {
			return nil, nil, fmt.Errorf("%s cannot be written as source: %s", t.input.Name, t.redact(errorsIn(err)[0].Message))
		}
	}
	if len(t.parameters) > 0 {
		_, err := t.build(false, true)
		refused.Add(err)
	}
	return built, errorsIn(refused), nil
}

func errorsIn(err error) (problems source.Diagnostics) {
	problems.Add(err)
	return slices.DeleteFunc(problems, func(d *source.Diagnostic) bool { return d.Severity != source.Error })
}

func (t trial) build(supplied, validate bool) (*lexicon.Output, error) {
	o := project.Options{Lexicons: []lexicon.Lexicon{t.input.Importer}, NoValidate: !validate}
	declared := value.Record()
	for _, p := range t.parameters {
		declared.Object().Set(p.Name, value.Of(map[string]any{"type": p.value.Kind().String(), "required": false}))
		if supplied {
			o.Params = append(o.Params, p.Name+"="+p.value.Text())
		}
	}
	b, err := project.BuildText(o, value.Record(value.F("buildParams", declared)), t.source)
	if err != nil {
		return nil, err
	} else if len(b.Outputs) == 0 {
		return nil, fmt.Errorf("%s holds nothing to import", t.input.Name)
	}
	return b.Outputs[0], nil
}

func (t trial) redact(message string) string {
	var known secret.Set
	for _, p := range t.parameters {
		known.AddText(p.value.Text())
	}
	return known.Redact(message)
}

// culprit returns the resource that a problem is about, or nil.
func (t trial) culprit(problem *source.Diagnostic) *Declaration {
	subject, _, _ := strings.Cut(problem.Message, ":")
	if d := t.resources[subject]; d != nil {
		return d
	}
	at := int(problem.Span.Start)
	i := sort.Search(len(t.written), func(i int) bool { return at < t.written[i].start+len(t.written[i].text) })
	if i < len(t.written) && t.written[i].resource && t.written[i].start <= at {
		return t.written[i]
	}
	return nil
}

func (t trial) report(excused []string, refused source.Diagnostics, differences []value.Path) {
	list := func(heading string, lines []string) {
		if more := len(lines) - shownProblems; more > 0 {
			lines = append(lines[:shownProblems], fmt.Sprintf("and %d more", more))
		}
		for _, line := range lines {
			t.Warn("%s: %s", heading, t.redact(line))
		}
	}
	list("marked "+lexicon.ValidateOption+": false, because the build would refuse it", excused)
	var lines []string
	for _, problem := range refused {
		lines = append(lines, problem.Message)
	}
	list("the source builds only with --no-validate", lines)
	lines = nil
	for _, path := range differences {
		lines = append(lines, strings.TrimSpace(path[0].Key+" "+path[1:].String()))
	}
	list("the build differs from the original", lines)
}

// compare returns the paths at which a and b differ. Null counts as not given.
func compare(path value.Path, a, b value.Value) (differences []value.Path) {
	switch {
	case a.Kind() == value.KindObject && b.Kind() == value.KindObject:
		for _, f := range a.Fields() {
			differences = append(differences, compare(path.Key(f.Key), f.Value, b.Get(f.Key))...)
		}
		for _, f := range b.Fields() {
			if !a.Get(f.Key).Defined() && !f.Value.Nullish() {
				differences = append(differences, path.Key(f.Key))
			}
		}
	case a.Kind() == value.KindArray && b.Kind() == value.KindArray && len(a.Items()) == len(b.Items()):
		for i, item := range a.Items() {
			differences = append(differences, compare(path.Index(i), item, b.Items()[i])...)
		}
	case !value.Equal(a, b) && (!a.Nullish() || !b.Nullish()):
		differences = append(differences, path)
	}
	return differences
}
