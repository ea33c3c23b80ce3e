package importing

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
)

// A Special writes some nodes of a document in a provider's own way, and declines the others.
type Special = func(value.Value) (ts.Expr, bool)

// Data returns v as source.
func (m *Module) Data(v value.Value, special Special) ts.Expr {
	return m.cast(v, m.data(v, special))
}

func (m *Module) data(v value.Value, special Special) ts.Expr {
	if m.Withheld(v) {
		return ts.Code(m.parameterFor(v))
	}
	if e, ok := special(v); ok {
		return e
	}
	switch v.Kind() {
	case value.KindObject:
		return ts.Object(m.Fields(v.Fields(), special)...)
	case value.KindArray:
		items := make([]ts.Expr, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = m.Data(item, special)
		}
		return ts.Array(items...)
	}
	return ts.Scalar(v)
}

// Fields is [Module.Data] for the fields of an object.
func (m *Module) Fields(fields []value.Field, special Special) []ts.Expr {
	written := make([]ts.Expr, len(fields))
	for i, f := range fields {
		written[i] = ts.Field(f.Key, m.optional(f, func() ts.Expr { return m.Data(f.Value, special) }))
	}
	return written
}

// Cast has values written with "as any". They are what a provider may take and the editor's
// types do not, such as a null or a field of an older API version.
func (m *Module) Cast(values ...value.Value) {
	for _, v := range values {
		m.casts[identity(v)] = true
	}
}

// identity tells a node of a document from the others. Only the leaves of a live one have origins.
func identity(v value.Value) any {
	if o := v.Object(); o != nil {
		return o
	}
	if items := v.Items(); len(items) > 0 {
		return &items[0]
	}
	return v.Origin
}

func (m *Module) cast(v value.Value, e ts.Expr) ts.Expr {
	if !m.casts[identity(v)] {
		return e
	}
	written := v.Span()
	respelled := v.Kind() == value.KindNumber && !written.IsZero() && written.Text() != v.Text()
	if respelled && !m.Withheld(v) {
		m.Warn("line %d of %s has a number where text belongs, and a build spells it %s: put it in quotes to keep its digits",
			written.Position().Line, written.File.Name, v.Text())
	}
	return e.Between("", " as any")
}
