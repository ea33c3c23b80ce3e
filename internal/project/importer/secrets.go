package importer

import (
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/project/importer/ts"
)

// A Parameter is a build parameter that stands for a secret.
type Parameter struct {
	Name string
	// Variable is the environment variable that can give it.
	Variable string
	value    value.Value
}

// Declaration returns p as an entry of buildParams.
func (p Parameter) Declaration() ts.Expr {
	return ts.Field(p.Name, ts.Object(
		ts.Field("type", ts.Text(p.value.Kind().String())), ts.Field("required", ts.Code("false")), ts.Field("env", ts.Text(p.Variable)),
	))
}

// Config returns a config that declares parameters.
func Config(parameters []Parameter) string {
	var entries []ts.Expr
	for _, p := range parameters {
		entries = append(entries, p.Declaration())
	}
	return ts.Object(ts.Field("buildParams", ts.Object(entries...))).Between("export default ", ";\n").String()
}

// secrets is what a module knows about the values that it must not write.
type secrets struct {
	withheld       map[*value.Origin]bool
	parameterNames names
	parameters     []Parameter
	liveValue      *Declaration
	place
}

// A place is where in a declaration the module is writing.
type place struct {
	key      string   // of the innermost field
	holdable bool     // a field here can be held elsewhere
	whole    bool     // no field here can be left out by itself
	pending  []string // the parameters used since the innermost field that can
}

// Withhold keeps every leaf of v out of the source. A build parameter takes its place.
func (m *Module) Withhold(v value.Value) {
	for _, leaf := range v.Leaves() {
		if !leaf.Nullish() && leaf.Text() != "" {
			m.withheld[leaf.Origin] = true
		}
	}
}

// Withheld reports whether v is a scalar that was given to [Module.Withhold].
func (m *Module) Withheld(v value.Value) bool { return !v.Container() && m.withheld[v.Origin] }

// Properties writes a resource's properties. There, a secret that is not supplied is
// held elsewhere, so that an apply keeps its live value. Anywhere else it is left out.
func (m *Module) Properties(props value.Value, special func(value.Value) (ts.Expr, bool)) ts.Expr {
	m.holdable = true
	defer func() { m.holdable = false }()
	return m.cast(props, ts.Object(m.Fields(props.Fields(), special)...))
}

// Whole writes an expression that means nothing if a part of it is left out.
func (m *Module) Whole(write func() ts.Expr) ts.Expr {
	before := m.whole
	m.whole = true
	defer func() { m.whole = before }()
	return write()
}

func (m *Module) parameterFor(v value.Value) (string, bool) {
	if !m.Withheld(v) {
		return "", false
	}
	p := Parameter{Name: m.parameterNames.claim(Camel(m.current.Name) + Pascal(m.key)), value: v}
	for _, r := range p.Name {
		if unicode.IsUpper(r) && p.Variable != "" {
			p.Variable += "_"
		}
		p.Variable += string(unicode.ToUpper(r))
	}
	name := m.importFrom(corePackage+"/params", "params") + "." + p.Name
	m.parameters, m.pending = append(m.parameters, p), append(m.pending, name)
	return name, true
}

// optional writes the value of a field, with what to do when a secret in it is not supplied.
func (m *Module) optional(f value.Field, write func() ts.Expr) ts.Expr {
	if m.whole {
		return write()
	}
	outer := m.place
	m.key, m.pending = f.Key, nil
	e := write()
	used := m.pending
	m.place = outer
	fallback := "undefined"
	if len(used) > 0 && m.holdable {
		if m.liveValue == nil {
			m.liveValue = m.Share("liveValue", func() ts.Expr {
				return ts.Call(m.importFrom(corePackage, "heldElsewhere")+"<any>", ts.Object(
					ts.Field("by", ts.Text("operator")), ts.Field("reason", ts.Text("a secret that was not supplied"))))
			})
		}
		m.liveValue.Use()
		fallback = m.liveValue.Name
	}
	switch {
	case len(used) == 0, m.Withheld(f.Value) && !m.holdable:
		return e
	case m.Withheld(f.Value):
		return e.Between("", " ?? "+fallback)
	}
	return e.Between(strings.Join(used, " && ")+" ? ", " : "+fallback)
}
