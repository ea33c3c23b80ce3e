// Package trace runs a chart's templates a second way, in order to see inside.
//
// Helm's engine gives the text and nothing else: it cannot be stopped, and it does
// not say where a value came from. This package interprets the same parse trees
// with the same functions, and adds two things.
//
// It counts. A template that would loop, recurse or grow without end is refused
// at its line, before Helm's engine is given it.
//
// And on request it follows values. Each datum carries a [Mark], which names the keys
// of the values that it was made from. A text carries a mark for each of its stretches,
// through include, tpl, indent, toYaml, fromYaml and the rest. The mark of a field is
// then that of the stretch in which the field stands.
//
// The text that this package makes is never deployed. The caller compares it with
// Helm's, and believes the marks only where the two are equal. So the interpreter
// can be lenient: finding a template's mistakes is left to Helm.
package trace

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A Template is one file of a chart.
type Template struct {
	// Name is Helm's name for it: web/templates/service.yaml.
	Name string
	File *source.File
	// Scope is what the template gets as its dot. A file that only defines others has none.
	Scope map[string]any
	// Self is the scope's entry Template, which Helm sets just before it runs this file.
	Self any
}

// Options say how to run templates.
type Options struct {
	// Functions replace sprig's of the same names.
	Functions template.FuncMap
	// Values, if set, is the root of the values, and turns the following of values on.
	Values *Key
	// Root is the scope of the chart that is no subchart. It is needed with Values.
	Root map[string]any
	// Only, if set, names the one template to run.
	Only string
	// Hashed, if set, is told the input and the result of each hash function.
	Hashed func(input, hash string)
}

// An Output is what one template gave.
type Output struct {
	Text
	// Consulted are the keys that the template looked at, in order, whether or not they have a value.
	Consulted []*Key
}

// An Interpreter runs templates, and parses each file once. The zero Interpreter is ready to use.
type Interpreter struct {
	parsed map[*source.File]map[string]*body
}

// A body is a template that can be called by name.
type body struct {
	root *parse.ListNode
	// text is what was parsed: a file, or the string that tpl was given.
	text Text
}

// Run runs templates in the order given, which must be Helm's. It returns their outputs by name.
// The error is a [*LimitError], the context's, or one that Helm's engine is expected to report too.
func (in *Interpreter) Run(ctx context.Context, templates []Template, options Options) (outputs map[string]*Output, err error) {
	m := &machine{
		Options: options,
		ctx:     ctx,
		started: time.Now(),
		bodies:  map[string]*body{},
		entries: map[identity]map[string]datum{},
	}
	for _, t := range templates {
		bodies, err := in.parseFile(t)
		if err != nil {
			return nil, err
		}
		define(m.bodies, bodies)
	}
	defer func() {
		// A function of sprig's reports some mistakes by a panic, as the machine does all.
		switch problem := recover().(type) {
		case nil:
		case error:
			err = problem
		default:
			err = fmt.Errorf("%v", problem)
		}
	}()
	outputs = map[string]*Output{}
	m.labelValues(options.Root, options.Values)
	for _, t := range templates {
		if t.Scope != nil && (options.Only == "" || options.Only == t.Name) {
			outputs[t.Name] = m.runFile(t)
		}
	}
	return outputs, nil
}

func (m *machine) runFile(t Template) *Output {
	m.consulted = nil
	m.round++
	t.Scope["Template"] = t.Self
	text := m.call(m.bodies[t.Name], datum{data: t.Scope})
	return &Output{Text: text.without(noValue), Consulted: m.consulted}
}

func (in *Interpreter) parseFile(t Template) (map[string]*body, error) {
	bodies, known := in.parsed[t.File]
	if !known {
		start := len(t.File.Text) - len(strings.TrimPrefix(t.File.Text, source.BOM))
		var err error
		if bodies, err = parseText(Written(t.File.Span(start, len(t.File.Text)))); err != nil {
			return nil, err
		}
		if in.parsed == nil {
			in.parsed = map[*source.File]map[string]*body{}
		}
		in.parsed[t.File] = bodies
	}
	// One file has several names where a subchart has several aliases.
	named := maps.Clone(bodies)
	named[t.Name] = named[topLevel]
	delete(named, topLevel)
	return named, nil
}

// topLevel names what a text holds outside its defines. No template can have this name.
const topLevel = "\x00"

func parseText(text Text) (map[string]*body, error) {
	tree := parse.New(topLevel)
	tree.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := tree.Parse(text.String(), "", "", trees); err != nil {
		return nil, err
	}
	bodies := make(map[string]*body, len(trees))
	for name, tree := range trees {
		bodies[name] = &body{root: tree.Root, text: text}
	}
	return bodies, nil
}

// define adds bodies by text/template's rule: a later definition wins, unless it is empty.
func define(defined, added map[string]*body) {
	for name, b := range added {
		if defined[name] == nil || !parse.IsEmptyTree(b.root) {
			defined[name] = b
		}
	}
}
