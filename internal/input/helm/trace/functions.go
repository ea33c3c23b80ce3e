package trace

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	"sigs.k8s.io/yaml"
)

// library holds the functions that can be called directly.
var library = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	// A build is pure: Helm leaves out the first two, and answers the others with nothing.
	delete(functions, "env")
	delete(functions, "expandenv")
	functions["getHostByName"] = func(string) string { return "" }
	functions["lookup"] = func(_, _, _, _ string) map[string]any { return map[string]any{} }
	// Helm has its own of these names.
	for _, name := range []string{"toJson", "mustToJson", "fromJson"} {
		delete(functions, name)
	}
	functions["print"] = fmt.Sprint
	functions["printf"] = fmt.Sprintf
	functions["println"] = fmt.Sprintln
	functions["required"] = func(message string, data any) (any, error) {
		if data == nil || data == "" {
			return nil, errors.New(message)
		}
		return data, nil
	}
	// Charts call this too often to borrow it each time.
	functions["toYaml"] = func(data any) (string, error) {
		text, err := yaml.Marshal(data)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	return functions
})

// plainName returns the name of a function without the must that makes its failure an error.
func plainName(name string) string {
	if rest, ok := strings.CutPrefix(name, "must"); ok && rest != "" {
		return strings.ToLower(rest[:1]) + rest[1:]
	}
	return name
}

// passesOn reports whether a function only stores, picks or counts the containers that it is given, and never walks them.
func passesOn(name string) bool {
	switch name {
	case "dict", "list", "tuple", "set", "unset", "get", "index", "dig", "hasKey", "keys", "values", "pick", "omit", "pluck",
		"default", "coalesce", "ternary", "required", "empty", "not", "len", "all", "any",
		"typeOf", "typeIs", "typeIsLike", "kindOf", "kindIs", "append", "prepend", "concat", "first", "last", "rest", "initial":
		return true
	}
	return false
}

func (m *machine) function(name string, arguments []datum) datum {
	switch name {
	case "include":
		return fromText(m.include(arguments[0].data.(string), arguments[1]))
	case "tpl":
		return fromText(m.tpl(arguments[0].printed(), arguments[1]))
	}
	kind := plainName(name)
	m.foresee(kind, arguments)
	if !passesOn(kind) {
		for _, argument := range arguments {
			m.weigh(argument.data)
		}
	}
	var merged func()
	if m.following() && (kind == "merge" || kind == "mergeOverwrite") {
		merged = m.prepareMerge(arguments, kind == "mergeOverwrite")
	}
	result := m.apply(name, arguments)
	joinsLists := kind == "append" || kind == "prepend" || kind == "concat"
	if !passesOn(kind) || joinsLists {
		m.produce(sizeOf(result))
		m.checkTime()
	}
	if m.Hashed != nil && strings.HasSuffix(kind, "sum") {
		m.Hashed(arguments[0].printed().text, fmt.Sprint(result))
	}
	switch {
	case !m.following():
		return datum{data: result}
	case merged != nil:
		merged()
		return datum{data: result, mark: arguments[0].mark}
	}
	return m.follow(kind, arguments, result)
}

func (m *machine) apply(name string, arguments []datum) any {
	if function := m.Functions[name]; function != nil {
		return invoke(reflect.ValueOf(function), arguments)
	}
	if function := library()[name]; function != nil {
		return invoke(reflect.ValueOf(function), arguments)
	}
	call := &loan{}
	for _, argument := range arguments {
		call.Arguments = append(call.Arguments, argument.data)
	}
	if err := m.borrow(name, call); err != nil {
		panic(err)
	}
	return call.result
}

// A loan is one call of a function that text/template or Helm does not export. A template of one line makes the call.
type loan struct {
	Arguments []any
	result    any
}

// Keep is called by that template.
func (l *loan) Keep(result any) string {
	l.result = result
	return ""
}

var builtinCalls sync.Map // the text of a template, to the template

func (m *machine) borrow(name string, call *loan) error {
	var line strings.Builder
	line.WriteString("{{.Keep (" + name)
	for i := range call.Arguments {
		fmt.Fprintf(&line, " (index .Arguments %d)", i)
	}
	line.WriteString(")}}")

	known, ok := builtinCalls.Load(line.String())
	if !ok {
		parsed, _ := template.New(name).Parse(line.String()) // nil if the function is not text/template's
		known, _ = builtinCalls.LoadOrStore(line.String(), parsed)
	}
	if builtin := known.(*template.Template); builtin != nil {
		return builtin.Execute(&strings.Builder{}, call)
	}

	const stepsToStartHelm = 200
	m.spend(stepsToStartHelm)
	carrier := &chart.Chart{
		Metadata:  &chart.Metadata{Name: name},
		Templates: []*common.File{{Name: "templates/call", Data: []byte("{{with .Values}}" + line.String() + "{{end}}")}},
	}
	_, err := engine.Engine{}.RenderWithContext(m.ctx, carrier, common.Values{"Values": call})
	return err
}
