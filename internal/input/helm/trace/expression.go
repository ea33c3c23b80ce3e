package trace

import (
	"fmt"
	"reflect"
	"strings"
	"text/template/parse"
)

func (m *machine) pipeline(pipe *parse.PipeNode, dot datum) (result datum) {
	if pipe == nil {
		return result
	}
	var piped []datum
	for _, command := range pipe.Cmds {
		result = m.command(command.Args[0], command.Args[1:], piped, dot)
		piped = []datum{result}
	}
	for _, v := range pipe.Decl {
		if pipe.IsAssign {
			m.assign(v.Ident[0], m.assigned(result))
		} else {
			m.variables = append(m.variables, variable{v.Ident[0], result})
		}
	}
	return result
}

// assigned returns a scalar that an outer variable gets, as chosen by the if around the assignment.
func (m *machine) assigned(d datum) datum {
	if d.isContainer() {
		return d
	}
	return d.with(nil, m.choosers)
}

// command evaluates an operand. If it is a function or a method, it is called with operands and then piped.
func (m *machine) command(head parse.Node, operands []parse.Node, piped []datum, dot datum) (result datum) {
	m.spend(1)
	arguments := func() []datum {
		all := make([]datum, 0, len(operands)+len(piped))
		for _, operand := range operands {
			all = append(all, m.command(operand, nil, nil, dot))
		}
		return append(all, piped...)
	}
	switch n := head.(type) {
	case *parse.IdentifierNode:
		if n.Ident == "and" || n.Ident == "or" {
			result = m.logic(n.Ident == "or", operands, piped, dot)
		} else {
			result = m.function(n.Ident, arguments())
		}
	case *parse.FieldNode:
		result = m.chain(dot, n.Ident, arguments)
	case *parse.VariableNode:
		result = m.chain(*m.variable(n.Ident[0]), n.Ident[1:], arguments)
	case *parse.ChainNode:
		result = m.chain(m.command(n.Node, nil, nil, dot), n.Field, arguments)
	case *parse.PipeNode:
		result = m.pipeline(n, dot)
	case *parse.DotNode:
		result = dot
	case *parse.StringNode:
		result.data = n.Text
	case *parse.BoolNode:
		result.data = n.True
	case *parse.NumberNode:
		result.data = constant(n)
	}
	isExactlyMarked := result.mark != nil && result.mark.exact
	// A value is shown at the action that prints it, and a template's own datum where it was written.
	if result.runs == nil && (result.at.IsZero() || isExactlyMarked) {
		result.at = m.place(head)
	}
	return result
}

// constant returns a number with the type that it has where any type will do.
func constant(n *parse.NumberNode) any {
	isHexOrRune := strings.ContainsAny(n.Text, "xX'")
	if !n.IsInt || !isHexOrRune && strings.ContainsAny(n.Text, ".eE") {
		return n.Float64
	}
	return int(n.Int64)
}

// logic evaluates an or, which stops at the first true operand, or an and, which stops at the first false one.
func (m *machine) logic(isOr bool, operands []parse.Node, piped []datum, dot datum) (result datum) {
	var passed []*Key
	count := len(operands) + len(piped)
	for i := range count {
		if i < len(operands) {
			result = m.command(operands[i], nil, nil, dot)
		} else {
			result = piped[0]
		}
		isLast := i == count-1
		switch {
		case isOr && (isLast || result.truth()):
			return result.with(passed, nil)
		case isOr:
			passed = union(passed, result.ownMark().All())
		case !isLast && !result.truth():
			// Setting this one key need not make the whole true.
			return datum{data: result.data}
		}
	}
	return result
}

// chain follows fields. The last may be a method that takes arguments.
func (m *machine) chain(d datum, fields []string, arguments func() []datum) datum {
	for i, name := range fields {
		if method := methodOf(d.data, name); method.IsValid() {
			var given []datum
			if i == len(fields)-1 {
				given = arguments()
			}
			d = m.method(d, method, given)
		} else {
			d = m.field(d, name)
		}
	}
	return d
}

func methodOf(data any, name string) reflect.Value {
	if _, isTable := data.(map[string]any); isTable || data == nil {
		return reflect.Value{}
	}
	return reflect.ValueOf(data).MethodByName(name)
}

func (m *machine) method(receiver datum, method reflect.Value, arguments []datum) datum {
	result := datum{data: invoke(method, arguments)}
	m.produce(sizeOf(result.data))
	switch {
	case !m.following():
	case receiver.isMap() && same(result.data, receiver.data):
		result.mark = receiver.mark // .Values.AsMap
	case receiver.mark != nil:
		return m.computed(result.data, append(arguments, receiver))
	default:
		// The name of a file chooses it, and is no part of its text.
		result.mark = result.mark.with(nil, m.computed(nil, arguments).mark.Deciders())
	}
	return result
}

func (m *machine) field(d datum, name string) datum {
	if d.data == nil || d.isMap() {
		return m.read(m.entry(d, name))
	}
	record := reflect.Indirect(reflect.ValueOf(d.data))
	if record.Kind() != reflect.Struct || !record.FieldByName(name).IsValid() {
		panic(fmt.Errorf("%T has no field %s", d.data, name))
	}
	field := record.FieldByName(name)
	// The methods of .Capabilities.KubeVersion take a pointer.
	if field.Kind() == reflect.Struct && field.CanAddr() {
		field = field.Addr()
	}
	return datum{data: field.Interface(), mark: blend(d.mark)}
}

// invoke calls a Go function as text/template would.
func invoke(function reflect.Value, arguments []datum) any {
	signature := function.Type()
	in := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		wanted := signature.In(min(i, signature.NumIn()-1))
		if signature.IsVariadic() && i >= signature.NumIn()-1 {
			wanted = wanted.Elem()
		}
		given := reflect.ValueOf(argument.data)
		isNumber := given.CanInt() || given.CanFloat()
		switch {
		case !given.IsValid():
			in[i] = reflect.Zero(wanted)
		case isNumber && wanted.Kind() != reflect.String && wanted.Kind() != reflect.Interface:
			in[i] = given.Convert(wanted) // a constant takes the type that is wanted
		default:
			in[i] = given
		}
	}
	out := function.Call(in)
	if len(out) == 2 && !out[1].IsNil() {
		panic(out[1].Interface())
	}
	return out[0].Interface()
}
