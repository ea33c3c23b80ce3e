package importing

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Parameter is a build parameter that stands for a secret.
type Parameter struct {
	Name string
	// Variable is the environment variable that can give it.
	Variable string
	// Secret is what the document holds. It must never be shown.
	Secret value.Value
}

// Declaration returns p as an entry of buildParams.
func (p Parameter) Declaration() ts.Expr {
	return ts.Field(p.Name, ts.Object(
		ts.Field("type", ts.Text(p.Secret.Kind().String())),
		ts.Field("required", ts.Code("false")),
		ts.Field("env", ts.Text(p.Variable)),
	))
}

// secrets is what a module knows about the values that it must not write.
type secrets struct {
	withheld       map[*value.Origin]bool
	parameterNames Names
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
func (m *Module) Properties(props value.Value, special Special) ts.Expr {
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

// parameterFor adds a build parameter for a secret, and returns the expression that reads it.
func (m *Module) parameterFor(secret value.Value) string {
	name := m.parameterNames.claim(Camel(m.current.Name) + Pascal(m.key))
	m.parameters = append(m.parameters, Parameter{Name: name, Variable: variableName(name), Secret: secret})
	read := m.importFrom(corePackage+"/params", "params") + "." + name
	m.pending = append(m.pending, read)
	return read
}

// optional writes the value of a field, with what to do when a secret in it is not supplied.
func (m *Module) optional(f value.Field, write func() ts.Expr) ts.Expr {
	if m.whole {
		return write()
	}
	outer := m.place
	m.key = f.Key
	m.pending = nil
	e := write()
	used := m.pending
	m.place = outer
	if len(used) == 0 {
		return e
	}

	fallback := "undefined"
	if m.holdable {
		fallback = m.useLiveValue()
	}
	switch {
	case !m.Withheld(f.Value): // the secrets lie within it, so all of it depends on them
		return e.Between(strings.Join(used, " && ")+" ? ", " : "+fallback)
	case m.holdable:
		return e.Between("", " ?? "+fallback)
	}
	return e // a parameter that is not supplied is undefined already
}

// useLiveValue returns the name of the constant that leaves a field to the live system.
func (m *Module) useLiveValue() string {
	if m.liveValue == nil {
		m.liveValue = m.Share("liveValue", func() ts.Expr {
			return ts.Call(m.importFrom(corePackage, "heldElsewhere")+"<any>", ts.Object(
				ts.Field("by", ts.Text("operator")),
				ts.Field("reason", ts.Text(plan.NotSupplied)),
			))
		})
	}
	m.liveValue.Use()
	return m.liveValue.Name
}
