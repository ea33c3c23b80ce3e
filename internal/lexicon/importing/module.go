package importing

import (
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
)

// A Module is one file of source under construction.
type Module struct {
	// Live means that the document was read from a live system.
	Live bool

	importer      Importer
	names         Names
	needs         map[string]Needs
	imports       map[string]map[string]string // by specifier, from an export to its name here
	classes       map[string]string            // the lexicon's, from an export to its name here
	customClasses map[string]string            // those of createResource, by type
	casts         map[any]bool                 // by identity; see [Module.Cast]

	declarations []*Declaration // as declared
	written      []*Declaration // each after those that it uses
	current      *Declaration
	preamble     []*Declaration
	files        map[string]string   // by the key of each part
	uses         map[string][]string // the files that each imports from
	warnings     []string
	secrets
}

// A Declaration is one constant of a module.
type Declaration struct {
	Name string
	key  string
	file string // empty for what every file may have a copy of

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
	d := &Declaration{Name: m.names.claim(name), key: key, file: m.files[key], module: m, build: build}
	m.declarations = append(m.declarations, d)
	return d
}

// Share returns a constant that is not exported, and is written only if it is used.
func (m *Module) Share(name string, build func() ts.Expr) *Declaration {
	return &Declaration{Name: m.names.claim(name), module: m, private: true, build: build}
}

// Use puts d before the declaration being written, and reports whether that can
// refer to it. It cannot if d is nil, or if the two, or their files, refer to each other.
func (d *Declaration) Use() bool {
	if d == nil || !d.module.connect(d.file) {
		return false
	}
	if d.started {
		return d.Written()
	}
	d.started = true
	keyword := "export const "
	if d.private {
		keyword = "const "
	}

	// d is written in the middle of the declaration that uses it, which goes on afterwards.
	m := d.module
	user := m.current
	usersPlace := m.place
	m.current = d
	m.place = place{}
	d.text = d.build().Between(keyword+d.Name+" = ", ";").String()
	m.current = user
	m.place = usersPlace

	m.written = append(m.written, d)
	return true
}

// Written reports whether d is already in the module.
func (d *Declaration) Written() bool { return d.text != "" }

// Options returns the fields that the resource being written needs in its second argument.
func (m *Module) Options() (fields []ts.Expr) {
	needs := m.needs[m.current.key]
	m.current.resource = true
	if needs.Literal {
		fields = append(fields, ts.Field(lexicon.InferOption, ts.Code("false")))
	}
	if needs.Unchecked {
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
