package importer

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project/importer/ts"
)

const corePackage = "@intentius/chant"

// A Module is one file of source under construction.
type Module struct {
	// Live means that the document was read from a live system.
	Live bool

	input   Input
	names   names
	imports map[string]map[string]string // by specifier, from an export to its name here
	classes map[string]string            // those of createResource, by type
	options map[string]options           // by key; what earlier attempts found to be needed
	casts   map[any]bool                 // by identity; see [Module.Cast]

	declarations []*Declaration
	current      *Declaration
	preamble     []string
	written      []*Declaration
	warnings     []string
	secrets
}

// options are what a resource needs in its second argument to build as it was written.
type options struct{ unchecked, literal bool }

// A Declaration is one constant of a module.
type Declaration struct {
	Name string
	key  string

	module   *Module
	private  bool
	build    func() ts.Expr
	started  bool
	text     string
	start    int  // of text in the module
	resource bool // it takes options
}

// Declare adds an exported constant, named like name, for the part of the document
// under key. build is called later, so all names should be declared before any is used.
func (m *Module) Declare(key, name string, build func() ts.Expr) *Declaration {
	d := &Declaration{Name: m.names.claim(name), key: key, module: m, build: build}
	m.declarations = append(m.declarations, d)
	return d
}

// Share returns a constant that is not exported, and is written only if it is used.
func (m *Module) Share(name string, build func() ts.Expr) *Declaration {
	return &Declaration{Name: m.names.claim(name), module: m, private: true, build: build}
}

// Use puts d before the declaration being written, and reports whether that can
// refer to it. It cannot if d is nil, or if the two refer to each other.
func (d *Declaration) Use() bool {
	if d == nil || d.started {
		return d != nil && d.text != ""
	}
	m, keyword := d.module, "export const "
	if d.private {
		keyword = "const "
	}
	outer, state := m.current, m.place
	d.started, m.current, m.place = true, d, place{}
	d.text = d.build().Between(keyword+d.Name+" = ", ";").String()
	m.current, m.place, m.written = outer, state, append(m.written, d)
	return true
}

// Written reports whether d is already in the module.
func (d *Declaration) Written() bool { return d.text != "" }

// Options returns the fields that the resource being written needs in its second argument.
func (m *Module) Options() (fields []ts.Expr) {
	needed := m.options[m.current.key]
	m.current.resource = true
	if needed.literal {
		fields = append(fields, ts.Field(lexicon.InferOption, ts.Code("false")))
	}
	if needed.unchecked {
		fields = append(fields, ts.Field(lexicon.ValidateOption, ts.Code("false")))
	}
	return fields
}

// New returns the construction of a class, with a second argument if there are options.
func New(class string, props ts.Expr, options []ts.Expr) ts.Expr {
	if len(options) == 0 {
		return ts.Call("new "+class, props)
	}
	return ts.Call("new "+class, props, ts.Object(options...))
}

// Warn tells the user something about the import. It must quote no value.
func (m *Module) Warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(m.warnings, text) {
		m.warnings = append(m.warnings, text)
	}
}

func (m *Module) importFrom(specifier, export string) string {
	if m.imports[specifier] == nil {
		m.imports[specifier] = map[string]string{}
	}
	if m.imports[specifier][export] == "" {
		name := export
		if m.names.taken(name) {
			name = Pascal(m.input.Importer.Name()) + strings.ToUpper(export[:1]) + export[1:]
		}
		m.imports[specifier][export] = m.names.claim(name)
	}
	return m.imports[specifier][export]
}

func (m *Module) lexiconPackage() string { return corePackage + "-lexicon-" + m.input.Importer.Name() }

// Import returns the name, in this module, of an export of the lexicon.
func (m *Module) Import(export string) string { return m.importFrom(m.lexiconPackage(), export) }

// Class is [Module.Import] for a generated class, which another export may shadow.
func (m *Module) Class(export string) string {
	if name := m.classes[export]; name != "" {
		return name
	}
	specifier := m.lexiconPackage()
	if class, _ := m.input.Export(export).Data.(*entity.Class); class != m.input.Class(export) || defines(lexicon.Library(m.input), export) {
		specifier += "/generated/index"
	}
	m.classes[export] = m.importFrom(specifier, export)
	return m.classes[export]
}

// defines reports whether a lexicon's TypeScript exports a name.
func defines(library fs.FS, export string) bool {
	files, _ := fs.Glob(library, "*.ts") // the pattern is valid
	return slices.ContainsFunc(files, func(name string) bool {
		text, _ := fs.ReadFile(library, name) // it is embedded
		return bytes.Contains(text, []byte("export const "+export+" ")) || bytes.Contains(text, []byte("export function "+export+"("))
	})
}

// CustomClass returns a class, named like name, for a type that the lexicon has none for.
func (m *Module) CustomClass(typeName, name string, attributes []entity.Attribute) string {
	if m.classes[" "+typeName] == "" {
		var members []ts.Expr
		for _, a := range attributes {
			members = append(members, ts.Field(a.Member, ts.Text(a.Name)))
		}
		name = m.names.claim(Pascal(name))
		create := ts.Call(m.importFrom(corePackage, "createResource"), ts.Text(typeName), ts.Text(m.input.Importer.Name()), ts.Object(members...))
		m.classes[" "+typeName], m.preamble = name, append(m.preamble, create.Between("const "+name+" = ", ";").String())
	}
	return m.classes[" "+typeName]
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
	} else if items := v.Items(); len(items) > 0 {
		return &items[0]
	}
	return v.Origin
}

func (m *Module) cast(v value.Value, e ts.Expr) ts.Expr {
	if !m.casts[identity(v)] {
		return e
	}
	if written := v.Span(); v.Kind() == value.KindNumber && !m.Withheld(v) && !written.IsZero() && written.Text() != v.Text() {
		m.Warn("line %d has a number where text belongs, and a build spells it %s: put it in quotes to keep its digits", written.Position().Line, v.Text())
	}
	return e.Between("", " as any")
}

// Data returns v as source. special may write any node in its own way.
func (m *Module) Data(v value.Value, special func(value.Value) (ts.Expr, bool)) ts.Expr {
	return m.cast(v, m.data(v, special))
}

func (m *Module) data(v value.Value, special func(value.Value) (ts.Expr, bool)) ts.Expr {
	if name, ok := m.parameterFor(v); ok {
		return ts.Code(name)
	} else if e, ok := special(v); ok {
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
func (m *Module) Fields(fields []value.Field, special func(value.Value) (ts.Expr, bool)) []ts.Expr {
	written := make([]ts.Expr, len(fields))
	for i, f := range fields {
		written[i] = ts.Field(f.Key, m.optional(f, func() ts.Expr { return m.Data(f.Value, special) }))
	}
	return written
}

// text writes every declaration, each after those that it uses.
func (m *Module) text() string {
	for _, d := range m.declarations {
		d.Use()
	}
	var lines []string
	for _, specifier := range slices.Sorted(maps.Keys(m.imports)) {
		var names []ts.Expr
		for _, export := range slices.SortedFunc(maps.Keys(m.imports[specifier]), value.Collate) {
			if local := m.imports[specifier][export]; local != export {
				export += " as " + local
			}
			names = append(names, ts.Code(export))
		}
		lines = append(lines, ts.Object(names...).Between("import ", ` from "`+specifier+`";`).String())
	}
	var b strings.Builder
	b.WriteString(strings.Join(slices.Concat([]string{strings.Join(lines, "\n")}, m.preamble), "\n\n") + "\n")
	for _, d := range m.written {
		d.start = b.Len() + 1
		b.WriteString("\n" + d.text + "\n")
	}
	return b.String()
}
