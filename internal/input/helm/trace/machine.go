package trace

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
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
	m.choosers = outerChoosers
	return j
}

// noteGuard tells the keys of an empty datum what they would bring. A key's name need not say that: extraVars.
func noteGuard(empty datum, skipped *parse.ListNode) {
	keys := empty.ownMark().All()
	for _, node := range skipped.Nodes {
		text, isText := node.(*parse.TextNode)
		if len(keys) == 0 || !isText || len(bytes.TrimSpace(text.Text)) == 0 {
			continue
		}
		line, _, _ := strings.Cut(strings.TrimSpace(string(text.Text)), "\n")
		for _, key := range keys {
			if !slices.Contains(key.Guards, line) {
				key.Guards = append(key.Guards, line)
			}
		}
		return
	}
}

// credit marks what a branch printed as depending on its condition, in the two cases where the
// condition decides a value. In all others it decides only whether some fields are there.
func (m *machine) credit(n *parse.BranchNode, taken bool, firstRun, firstByte int) {
	printed := Text{m.out.text.String(), m.out.runs[firstRun:]}
	standsIn := !taken && len(printed.runs) > 0 && printsCondition(n)
	switch isScalar := isPartOfScalar(printed.text[firstByte:]); {
	case standsIn && !isScalar:
		m.out.runs = append(m.out.runs[:firstRun], creditLines(printed, firstByte, n.List.String(), m.choosers)...)
	case standsIn:
		copy(printed.runs, printed.remark(func(own *Mark) *Mark { return own.with(m.choosers, nil) }).runs)
	case isScalar:
		copy(printed.runs, printed.remark(func(own *Mark) *Mark { return own.with(nil, m.choosers) }).runs)
	}
}

// creditLines returns the runs of a text from an offset on, as standing in for unset keys.
// A line that the other branch has too is the same either way.
func creditLines(printed Text, start int, otherBranch string, unset []*Key) (runs []run) {
	shared := map[string]bool{}
	for line := range strings.Lines(otherBranch) {
		shared[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(printed.text[start:]) {
		end := start + len(line)
		for _, r := range printed.slice(start, end).runs {
			if r.start == len(line) && end < len(printed.text) {
				continue // an empty run, which begins the next line
			}
			if !shared[strings.TrimSpace(line)] {
				r.mark = r.mark.with(unset, nil)
			}
			runs = append(runs, run{r.start + start, r.end + start, r.mark, r.at})
		}
		start = end
	}
	if runs == nil {
		return printed.runs
	}
	return runs
}

// printsCondition reports whether a branch has the form: if there is x, print x, else something in its place.
func printsCondition(n *parse.BranchNode) bool {
	return n.NodeType == parse.NodeWith || strings.Contains(n.List.String(), n.Pipe.String())
}

func isPartOfScalar(text string) bool {
	text = strings.TrimRight(text, " \r\n")
	return text != "" && !strings.Contains(text, "\n") && !strings.Contains(text, ": ") && !strings.HasPrefix(strings.TrimSpace(text), "- ")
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
