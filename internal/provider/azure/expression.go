package azure

import (
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

func bracket(expr string) string { return "[" + expr + "]" }

func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

func member(name string) string {
	if _, err := strconv.ParseUint(name, 10, 31); err == nil {
		return bracket(name)
	}
	if syntax.IsPropertyName(name) {
		return "." + name
	}
	return bracket(armexpr.Quote(name))
}

func literal(v value.Value) string {
	var args []string
	switch v.Kind() {
	case value.KindString:
		return armexpr.Operand(v.Str())
	case value.KindArray:
		for _, item := range v.Items() {
			args = append(args, literal(item))
		}
		return call("createArray", args...)
	case value.KindObject:
		for _, field := range v.Fields() {
			args = append(args, armexpr.Quote(field.Key), literal(field.Value))
		}
		return call("createObject", args...)
	case value.KindNumber, value.KindBool:
		if strings.ContainsAny(v.Text(), ".+") || strings.Contains(v.Text(), "e-") { // expressions have integers only
			return call("json", armexpr.Quote(v.Text()))
		}
		return v.Text()
	}
	return "null()"
}

// nameSegments returns an expression for each part of a name that has n of them.
func nameSegments(name string, n int) []string {
	if n <= 1 {
		return []string{armexpr.Operand(name)}
	}
	var segments []string
	if !armexpr.Is(name) {
		for part := range strings.SplitSeq(name, "/") {
			segments = append(segments, armexpr.Quote(part))
		}
		return segments
	}
	segments = joinedSegments(name)
	if len(segments) == n {
		return segments
	}
	segments = make([]string, n)
	for i := range segments {
		segments[i] = call("split", armexpr.Operand(name), "'/'") + member(strconv.Itoa(i))
	}
	return segments
}

// joined returns what a call of concat or format puts together, or nil for any other expression.
func joined(e *armexpr.Expr) (pieces []*armexpr.Expr) {
	if e.Calls("concat") {
		return e.Args
	}
	if !e.Calls("format") || len(e.Args) == 0 {
		return nil
	}
	// Only parts that are all text or one plain hole: concat would not turn a number into text.
	for part := range strings.SplitSeq(e.Args[0].Literal.Str(), "/") {
		piece := &armexpr.Expr{Literal: value.String(part)}
		n, err := strconv.Atoi(strings.Trim(part, "{}"))
		isHole := err == nil && n >= 0 && part == "{"+strconv.Itoa(n)+"}"
		if isHole && n+1 < len(e.Args) {
			piece = e.Args[n+1]
		} else if part == "" || strings.ContainsAny(part, "{}") {
			return nil
		}
		pieces = append(pieces, &armexpr.Expr{Literal: value.String("/")}, piece)
	}
	return pieces[1:]
}

// joinedSegments splits a call of concat or format at the slashes in its literal arguments.
func joinedSegments(name string) (segments []string) {
	e, err := armexpr.Parse(name)
	if err != nil {
		return nil
	}
	pieces := [][]string{nil}
	for _, arg := range joined(e) {
		if arg.Literal.Kind() != value.KindString {
			pieces[len(pieces)-1] = append(pieces[len(pieces)-1], arg.Text)
			continue
		}
		for i, part := range strings.Split(arg.Literal.Str(), "/") {
			if i > 0 {
				pieces = append(pieces, nil)
			}
			if part != "" {
				pieces[len(pieces)-1] = append(pieces[len(pieces)-1], armexpr.Quote(part))
			}
		}
	}
	for _, piece := range pieces {
		if len(piece) == 1 {
			segments = append(segments, piece[0])
		} else {
			segments = append(segments, call("concat", piece...))
		}
	}
	return segments
}
