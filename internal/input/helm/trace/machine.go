package trace

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"text/template/parse"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A machine is the state of one run.
type machine struct {
	Options
	ctx     context.Context
	bodies  map[string]*body
	entries map[identity]map[string]datum

	consulted []*Key
	round     int // counts the files that have been run

	*frame
	started      time.Time
	steps, bytes int
	depth        int
}

// A frame is one call of a template.
type frame struct {
	*body
	caller    *frame
	node      parse.Node // being run
	out       builder
	variables []variable
	// choosers are the keys that decided the innermost if.
	choosers []*Key
}

type variable struct {
	name  string
	value datum
}

// A jump says how a list of nodes ended.
type jump uint8

const (
	proceed jump = iota
	breakLoop
	continueLoop
)

func (m *machine) following() bool { return m.Values != nil }

// call runs a template, and returns what it prints.
func (m *machine) call(b *body, dot datum) Text {
	if m.depth++; m.depth > maxDepth {
		m.exceed("templates call each other deeper than the limit of %d levels", maxDepth)
	}
	f := &frame{body: b, caller: m.frame, variables: []variable{{"$", dot}}}
	m.frame = f
	m.list(b.root, dot)
	m.frame = f.caller
	m.depth--
	return f.out.result()
}

func (m *machine) include(name string, dot datum) Text {
	b := m.bodies[name]
	if b == nil {
		panic(fmt.Errorf("no template %q", name))
	}
	return m.call(b, dot)
}

// tpl runs a string as a template. What it defines lasts until it ends.
func (m *machine) tpl(text Text, dot datum) Text {
	// Helm copies its table of templates for each call.
	m.spend(len(m.bodies) / 4)
	if !strings.Contains(text.text, "{{") {
		return text.without(noValue)
	}
	bodies, err := parseText(text)
	if err != nil {
		panic(err)
	}
	if len(bodies) > 1 {
		outer := m.bodies
		defer func() { m.bodies = outer }()
		m.bodies = maps.Clone(outer)
		define(m.bodies, bodies)
	}
	return m.call(bodies[topLevel], dot).without(noValue)
}

// source returns the first character of a node, with the origin of the text that it was parsed from.
func (f *frame) source(n parse.Node) Text {
	start := int(n.Position())
	return f.text.slice(start, min(start+1, len(f.text.text)))
}

// place returns where a node is written. In a string that came from the values, that is where tpl was given it.
func (m *machine) place(n parse.Node) source.Span {
	if !m.following() {
		return source.Span{}
	}
	return m.source(n).place()
}

func (m *machine) print(t Text) {
	m.produce(len(t.text))
	if !m.following() {
		t.runs = nil
	}
	m.out.add(t)
}

func (m *machine) list(list *parse.ListNode, dot datum) jump {
	if list == nil {
		return proceed
	}
	for _, n := range list.Nodes {
		m.node = n
		m.spend(1)
		if j := m.statement(n, dot); j != proceed {
			return j
		}
	}
	return proceed
}

func (m *machine) statement(node parse.Node, dot datum) jump {
	switch n := node.(type) {
	case *parse.TextNode:
		m.print(m.text.slice(int(n.Pos), int(n.Pos)+len(n.Text)))
	case *parse.ActionNode:
		if result := m.pipeline(n.Pipe, dot); len(n.Pipe.Decl) == 0 {
			m.action(n, result)
		}
	case *parse.TemplateNode:
		m.print(m.include(n.Name, m.pipeline(n.Pipe, dot)))
	case *parse.IfNode:
		return m.branch(&n.BranchNode, dot)
	case *parse.WithNode:
		return m.branch(&n.BranchNode, dot)
	case *parse.RangeNode:
		return m.loop(n, dot)
	case *parse.BreakNode:
		return breakLoop
	case *parse.ContinueNode:
		return continueLoop
	}
	return proceed
}

func (m *machine) action(n *parse.ActionNode, result datum) {
	m.weigh(result.data)
	if !m.following() {
		m.print(result.printed())
		return
	}
	if result.isContainer() {
		result.mark = m.deepMark(result)
	}
	text := result.printed()
	// An action that stands in a value makes its result depend on that value too.
	if holder := m.source(n).mark(); holder != nil {
		text = text.remark(func(own *Mark) *Mark { return blend(own, holder) })
	}
	m.print(text)
}

// branch runs an if or a with.
func (m *machine) branch(n *parse.BranchNode, dot datum) jump {
	outerVariables := len(m.variables)
	outerChoosers := m.choosers
	condition := m.pipeline(n.Pipe, dot)
	taken := condition.truth()
	list := n.ElseList
	if taken {
		list = n.List
		if n.NodeType == parse.NodeWith {
			dot = condition
		}
	}

	if !taken {
		noteGuard(condition, n.List)
	}

	// A map that has entries is no choice: it is only looked at before they are.
	m.choosers = nil
	if !taken || !condition.isContainer() {
		m.choosers = condition.ownMark().Deciders()
	}
	firstRun := len(m.out.runs)
	firstByte := m.out.text.Len()
	j := m.list(list, dot)
	if len(m.choosers) > 0 {
		m.credit(n, taken, firstRun, firstByte)
	}
	m.variables = m.variables[:outerVariables]
	if !taken && len(m.choosers) > 0 {
		m.creditKept(n.List)
	}
	m.choosers = outerChoosers
	return j
}

func (m *machine) loop(n *parse.RangeNode, dot datum) jump {
	outerVariables := len(m.variables)
	defer func(f *frame) { f.variables = f.variables[:outerVariables] }(m.frame)
	collection := m.pipeline(n.Pipe, dot)
	declared := len(m.variables)
	empty := true
	for index, element := range m.members(collection) {
		empty = false
		m.node = n
		m.spend(1)
		switch names := n.Pipe.Decl; len(names) {
		case 1:
			m.assign(names[0].Ident[0], element)
		case 2:
			m.assign(names[0].Ident[0], index)
			m.assign(names[1].Ident[0], element)
		}
		j := m.list(n.List, m.read(element))
		m.variables = m.variables[:declared]
		if j == breakLoop {
			break
		}
	}
	if empty {
		noteGuard(collection, n.List)
		return m.list(n.ElseList, dot)
	}
	return proceed
}

// members yields the indexes and the elements that range visits.
func (m *machine) members(collection datum) func(yield func(index, element datum) bool) {
	return func(yield func(index, element datum) bool) {
		for i, element := range collection.elements() {
			if !yield(datum{data: i}, element) {
				return
			}
		}
		for _, key := range collection.keys() {
			entry := m.entry(collection, key)
			if !yield(nameOf(key, entry), entry) {
				return
			}
		}
		if count := reflect.ValueOf(collection.data); count.CanInt() {
			for i := range count.Int() {
				number := datum{data: reflect.ValueOf(i).Convert(count.Type()).Interface()}
				if !yield(number, number) {
					return
				}
			}
		}
	}
}

// nameOf returns the key of a map's entry as a datum: it is written where the entry is.
func nameOf(key string, entry datum) datum {
	return datum{data: key, mark: blend(entry.ownMark()), at: entry.at}
}

func (m *machine) variable(name string) *datum {
	for i := len(m.variables) - 1; i >= 0; i-- {
		if m.variables[i].name == name {
			return &m.variables[i].value
		}
	}
	panic(fmt.Errorf("undefined variable %s", name))
}

func (m *machine) assign(name string, d datum) { *m.variable(name) = d }
