package trace

import (
	"bytes"
	"slices"
	"strings"
	"text/template/parse"
)

// This file holds what the condition of a branch adds to the marks of what the branch does.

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

// creditKept marks the variables that a skipped list would have assigned: the condition chose that they keep their values.
func (m *machine) creditKept(skipped *parse.ListNode) {
	for _, node := range skipped.Nodes {
		action, isAction := node.(*parse.ActionNode)
		if !isAction || !action.Pipe.IsAssign {
			continue
		}
		for i, v := range m.variables {
			if v.name == action.Pipe.Decl[0].Ident[0] {
				m.variables[i].value = m.assigned(v.value)
			}
		}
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
