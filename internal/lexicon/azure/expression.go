package azure

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/entity"
	"github.com/cantor-iac/cantor/internal/lexicon/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/source"
	"github.com/cantor-iac/cantor/internal/syntax"
	"github.com/cantor-iac/cantor/internal/value"
)

// access names the intrinsic that reads a member of another: ListKeys(…).keys[0].
const access = "property access"

func intrinsic(name string, args ...value.Value) value.Value {
	in := &entity.Intrinsic{Lexicon: Name, Name: name, Args: args}
	v := value.Value{Data: in}
	switch name {
	case access, rawExpression, "Reference", "ListKeys", "ResourceGroup", "Subscription":
		in.Member = func(member string, at source.Span) value.Value {
			return intrinsic(access, v, value.String(member)).From(value.Written(at))
		}
	}
	return v
}

func expressionExports() map[string]value.Value {
	const many = math.MaxInt
	all := map[string]value.Value{"Azure": value.Record()}
	for name, arity := range map[string][2]int{
		"ResourceId": {2, many}, "Reference": {1, 3}, "Concat": {1, many}, "UniqueString": {1, many}, "Format": {1, many},
		"If": {3, 3}, "ListKeys": {2, 3}, "ResourceGroup": {}, "Subscription": {},
	} {
		all[name] = entity.NewFunc(name, func(a entity.Args) (value.Value, error) {
			args := append([]value.Value(nil), a.Values...)
			for len(args) > arity[0] && arity[1] != many && !args[len(args)-1].Defined() {
				args = args[:len(args)-1]
			}
			if len(args) < arity[0] || len(args) > arity[1] {
				return value.Value{}, fmt.Errorf("%s cannot take %d arguments", name, len(args))
			}
			return intrinsic(name, args...), nil
		})
	}
	for _, c := range [][3]string{
		{"ResourceGroupName", "ResourceGroup", "name"}, {"ResourceGroupLocation", "ResourceGroup", "location"},
		{"ResourceGroupId", "ResourceGroup", "id"}, {"SubscriptionId", "Subscription", "subscriptionId"},
		{"TenantId", "Subscription", "tenantId"}, {"DeploymentName", "Deployment", "name"},
	} {
		all[c[0]] = intrinsic(access, intrinsic(c[1]), value.String(c[2]))
		all["Azure"].Object().Set(c[0], all[c[0]])
	}
	return all
}

func bracket(expr string) string { return "[" + expr + "]" }

func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

// operand returns a template's string as part of an expression.
func operand(s string) string {
	if armexpr.Is(s) {
		return s[1 : len(s)-1]
	}
	return armexpr.Quote(armexpr.Unescape(s))
}

// reference implements [entity.Flattener.Reference].
func (r *renderer) reference(f *entity.Flattener, v value.Value) value.Value {
	expr := r.expression(f, v)
	if f.Bytes += len(expr); expr == "" {
		return value.Value{}
	}
	return value.String(bracket(expr))
}

// expression writes out a reference, or reports why it cannot and returns "".
func (r *renderer) expression(f *entity.Flattener, v value.Value) string {
	switch d := v.Data.(type) {
	case *entity.Intrinsic:
		if d.Lexicon == Name {
			return r.intrinsic(f, d)
		}
	case *entity.Attr:
		if target := r.byEntity[d.Of.Entities[0]]; target != nil {
			return r.attribute(target, d.Name)
		}
	case *entity.Instance:
		last := d.Entities[len(d.Entities)-1]
		switch d.Class.Type {
		case ParameterType:
			return call("parameters", armexpr.Quote(entryName(last)))
		case variableType:
			return call("variables", armexpr.Quote(entryName(last)))
		}
		if target := r.byEntity[last]; target != nil {
			return r.resourceID(target)
		}
	}
	f.Errorf(v, "%s cannot be used in an ARM template", entity.Describe(v))
	return ""
}

func (r *renderer) attribute(of *declaration, name string) string {
	id := r.resourceID(of)
	if name == "id" {
		return id
	}
	// ARM finds a resource by its name only if no other has it.
	if given := r.nameOf(of); of.kind.Segments() == 1 && r.sharing[strings.ToLower(given)] <= 1 {
		id = operand(given)
	}
	return call("reference", id) + member(name)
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

func (r *renderer) intrinsic(f *entity.Flattener, in *entity.Intrinsic) string {
	if in.Name == access {
		return r.argument(f, in.Args[0]) + member(in.Args[1].Str())
	}
	args := make([]string, len(in.Args))
	for i, arg := range in.Args {
		if args[i] = arg.Str(); in.Name != rawExpression || i%2 == 1 {
			args[i] = r.argument(f, arg)
		}
	}
	if in.Name == rawExpression {
		return strings.Join(args, "")
	}
	return call(strings.ToLower(in.Name[:1])+in.Name[1:], args...)
}

// argument writes a value as an argument. A string is always text there, brackets or not.
func (r *renderer) argument(f *entity.Flattener, v value.Value) string {
	if v.Kind() == value.KindString {
		return armexpr.Quote(v.Str())
	}
	if !v.Defined() {
		f.Errorf(v, "an argument of an ARM function is undefined")
	}
	return literal(f.Flatten(v))
}

func literal(v value.Value) string {
	var args []string
	switch v.Kind() {
	case value.KindString:
		return operand(v.Str())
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

func (r *renderer) resourceID(d *declaration) string {
	args := append([]string{armexpr.Quote(d.kind.Name)}, nameSegments(r.nameOf(d), d.kind.Segments())...)
	if scope := r.scopeOf(d); scope != "" {
		return call("extensionResourceId", append([]string{operand(scope)}, args...)...)
	}
	return call("resourceId", args...)
}

// nameSegments returns an expression for each part of a name that has n of them.
func nameSegments(name string, n int) []string {
	if n <= 1 {
		return []string{operand(name)}
	}
	var segments []string
	if !armexpr.Is(name) {
		for part := range strings.SplitSeq(name, "/") {
			segments = append(segments, armexpr.Quote(part))
		}
		return segments
	}
	if segments = joinedSegments(name); len(segments) == n {
		return segments
	}
	segments = make([]string, n)
	for i := range segments {
		segments[i] = call("split", operand(name), "'/'") + member(strconv.Itoa(i))
	}
	return segments
}

// joined returns what a call of concat or format puts together, or nil for any other expression.
func joined(e *armexpr.Expr) (pieces []*armexpr.Expr) {
	if e.Calls("concat") {
		return e.Args
	} else if !e.Calls("format") || len(e.Args) == 0 {
		return nil
	}
	// Only parts that are all text or one plain hole: concat would not turn a number into text.
	for part := range strings.SplitSeq(e.Args[0].Literal.Str(), "/") {
		piece := &armexpr.Expr{Literal: value.String(part)}
		if n, err := strconv.Atoi(strings.Trim(part, "{}")); err == nil && n >= 0 && n+1 < len(e.Args) && part == "{"+strconv.Itoa(n)+"}" {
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
