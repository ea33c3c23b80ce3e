package eval

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// defaultExport is a keyword, so it can name the variable of export default.
const defaultExport = "default"

// A Module is a script, or a set of exports that Go provides. Source holds one as a namespace import.
type Module struct {
	name  string
	parse func() (*syntax.Module, error)

	provide func(name string) (value.Value, error)
	names   iter.Seq[string]
	cache   map[string]value.Value

	started bool
	err     error
	scope   *scope
	locals  map[string]string // exported name to variable
	links   map[string]*link  // re-exports
	stars   []*Module
}

// Script returns a module that is parsed and evaluated when it is first needed.
func Script(name string, parse func() (*syntax.Module, error)) *Module {
	return &Module{name: name, parse: parse}
}

// Native returns a module whose exports Go provides. provide is asked once for
// a name, and returns undefined for one that it lacks, or an error that explains why.
func Native(name string, provide func(name string) (value.Value, error), names iter.Seq[string]) *Module {
	return &Module{name: name, provide: provide, names: names, cache: map[string]value.Value{}}
}

// Record returns a native module that exports the fields of an object.
func Record(name string, exports *value.Object) *Module {
	return Native(name, func(key string) (value.Value, error) { return exports.Get(key), nil }, exports.Keys())
}

// Over makes the exports of a script come before those of the native module m, and returns m.
func (m *Module) Over(script *Module) *Module {
	m.stars = append(m.stars, script)
	return m
}

// Describe names m in messages.
func (m *Module) Describe() string { return "the module " + m.name }

func (m *Module) member(in *Interp, _ value.Value, key string, at source.Span) value.Value {
	v, _ := in.export(m, key, at, nil)
	return v
}

// Exports evaluates m and returns its exports in the order of their names' bytes.
func (in *Interp) Exports(m *Module) (exports []value.Field, err error) {
	err = in.guard(func() { exports = in.exports(m) })
	return exports, err
}

func (in *Interp) exports(m *Module) []value.Field {
	var fields []value.Field
	for _, name := range in.exportNames(m, nil) {
		if v, ok := in.export(m, name, source.Span{}, nil); ok {
			fields = append(fields, value.F(name, v))
		}
	}
	return fields
}

func (in *Interp) exportNames(m *Module, seen []*Module) []string {
	if slices.Contains(seen, m) {
		return nil
	}
	in.load(m)
	names := slices.AppendSeq(slices.Collect(maps.Keys(m.locals)), maps.Keys(m.links))
	if m.names != nil {
		names = slices.AppendSeq(names, m.names)
	}
	for _, star := range m.stars {
		names = append(names, slices.DeleteFunc(in.exportNames(star, append(seen, m)), func(n string) bool { return n == defaultExport })...)
	}
	in.spend(len(names))
	slices.Sort(names)
	return slices.Compact(names)
}

// A link is an imported name. It is followed when it is used: a name that is
// only a type has no export, and a cycle of imports fills its exports in late.
type link struct {
	from *Module
	name string
	span source.Span
	// known is the export, once it has been found, if it is the embedded library's: those never change.
	known value.Value
}

func (in *Interp) follow(l *link) value.Value {
	if l.known.Defined() {
		return l.known
	}
	v, ok := in.export(l.from, l.name, l.span, nil)
	if ok {
		if l.from.provide != nil || l.span.File.Builtin {
			l.known = v
		}
		return v
	}
	if local, declared := l.from.locals[l.name]; declared {
		panic(in.refuse(l.span, "move what both files need to a third",
			"%s is a type, or a cycle of imports uses it before %s has defined it", local, l.from.name))
	}
	hint := source.DidYouMean(l.name, slices.Values(in.exportNames(l.from, nil)))
	if l.from.provide != nil {
		hint = strings.TrimSpace(hint + " if chant has this export, cantor lacks it")
	}
	panic(in.refuse(l.span, hint, "%s has no export %q", l.from.name, l.name))
}

func (in *Interp) export(m *Module, name string, at source.Span, seen []link) (value.Value, bool) {
	if v, ok := m.cache[name]; ok {
		return v, true
	}
	here := link{from: m, name: name}
	if slices.Contains(seen, here) {
		return value.Value{}, false
	}
	in.spend(1)
	in.load(m)
	l := m.links[name]
	if local, ok := m.locals[name]; ok {
		v := m.scope.own(local)
		if v == nil || v.pending {
			return value.Value{}, false
		}
		if l, ok = v.value.Data.(*link); !ok {
			return v.value, true
		}
	}
	if l != nil {
		return in.export(l.from, l.name, l.span, append(seen, here))
	}
	for _, star := range m.stars {
		if v, ok := in.export(star, name, at, append(seen, here)); ok && name != defaultExport {
			return v, true
		}
	}
	if m.provide == nil {
		return value.Value{}, false
	}
	v, err := m.provide(name)
	if err != nil {
		panic(fatal{in.failure(err, at).diagnostic})
	}
	if v.Defined() {
		m.cache[name] = v
	}
	return v, v.Defined()
}

// load evaluates a script once. Whoever imports one that failed gets the same error.
func (in *Interp) load(m *Module) {
	if m.parse != nil && !m.started {
		m.started = true
		// A module's top level belongs to no composite, even if one is the first to need it.
		composite := in.composite
		in.composite = nil
		in.descend()
		m.err = in.guard(func() { in.runModule(m) })
		in.ascend()
		in.composite = composite
	}
	if m.err != nil {
		panic(fatal{m.err})
	}
}

func (in *Interp) runModule(m *Module) {
	in.checkCancelled()
	tree, err := m.parse()
	if err != nil {
		panic(fatal{err})
	}
	in.allowFor(len(tree.File.Text))
	in.modules = append(in.modules, m)

	m.scope = &scope{}
	m.locals = map[string]string{}
	m.links = map[string]*link{}
	m.scope.hoist(varNames(nil, tree.Body...))
	in.hoistFunctions(tree.Body, m.scope)
	var imported []*Module
	for _, stmt := range tree.Body {
		if from := in.wire(m, tree, stmt); from != nil {
			imported = append(imported, from)
		}
	}
	m.scope.reserveDeclared(tree.Body)
	// The embedded library has no effects, so its files wait until they are used.
	if !tree.File.Builtin {
		for _, from := range imported {
			in.load(from)
		}
	}
	in.sequence(tree.Body, m.scope)
}

// wire records what a statement imports and exports, and returns the module that it names.
func (in *Interp) wire(m *Module, tree *syntax.Module, stmt syntax.Stmt) (from *Module) {
	switch st := stmt.(type) {
	case *syntax.Import:
		if from = in.resolveImport(st, tree); from == nil {
			return nil
		}
		if st.Default != nil {
			m.scope.define(st.Default.Name, value.Value{Data: &link{from: from, name: defaultExport, span: st.Default.Span}}, true)
		}
		if st.Namespace != nil {
			m.scope.define(st.Namespace.Name, in.literal(from, st.Namespace.Span), true)
		}
		for _, n := range st.Names {
			m.scope.define(n.Local.Name, value.Value{Data: &link{from: from, name: n.Imported, span: n.Span}}, true)
		}
	case *syntax.ExportAll:
		from = in.resolve(st.From)
		if st.As == nil {
			m.stars = append(m.stars, from)
		} else {
			m.locals[st.As.Name] = "*" + st.As.Name
			m.scope.define("*"+st.As.Name, in.literal(from, st.Span), true)
		}
	case *syntax.ExportNames:
		if st.From != nil {
			from = in.resolve(st.From)
		}
		for _, n := range st.Names {
			if from != nil {
				m.links[n.Exported] = &link{from: from, name: n.Local, span: n.Span}
			} else {
				m.locals[n.Exported] = n.Local
			}
		}
	case *syntax.ExportDefault:
		m.locals[defaultExport] = defaultExport
	case *syntax.ExportDecl:
		eachDeclared(st.Decl, func(id *syntax.Ident) {
			if st.Default {
				m.locals[defaultExport] = id.Name
			} else {
				m.locals[id.Name] = id.Name
			}
		})
	}
	return from
}

func eachDeclared(decl syntax.Stmt, visit func(*syntax.Ident)) {
	switch d := decl.(type) {
	case *syntax.VarDecl:
		for _, declarator := range d.Decls {
			eachName(declarator.Target, visit)
		}
	case *syntax.FuncDecl:
		visit(d.Func.Name)
	case *syntax.ClassDecl:
		visit(d.Class.Name)
	case *syntax.EnumDecl:
		visit(d.Name)
	}
}

// resolveImport returns nil for a package that cannot be read and gives only types: TypeScript erases such an import.
func (in *Interp) resolveImport(st *syntax.Import, tree *syntax.Module) *Module {
	find := in.host.Import
	switch {
	case st.Type == nil, st.Type.Value == "json":
	case st.Type.Value == "text" && in.host.ImportText != nil:
		find = in.host.ImportText
	default:
		panic(in.refuse(st.Type.Span, `write type: "text", or leave it out for JSON, YAML and TOML`, "an import of type %q is not supported", st.Type.Value))
	}
	m, err := find(st.From.Value, st.From.Span)
	if err == nil {
		return m
	}
	if isPackage := !strings.HasPrefix(st.From.Value, "."); isPackage && givesOnlyTypes(st, tree) {
		return nil
	}
	panic(fatal{in.failure(err, st.From.Span).diagnostic})
}

// givesOnlyTypes reports whether a name that st imports is written again, and in no expression. Types leave no trace in a tree.
func givesOnlyTypes(st *syntax.Import, tree *syntax.Module) bool {
	imported := map[string]bool{}
	syntax.Inspect(st, func(n syntax.Node) bool {
		if id, ok := n.(*syntax.Ident); ok {
			imported[id.Name] = true
		}
		return true
	})
	others := tree.File.Text[:st.Start] + tree.File.Text[st.End:]
	if !slices.ContainsFunc(slices.Collect(maps.Keys(imported)), func(name string) bool { return strings.Contains(others, name) }) {
		return false
	}
	used := false
	for _, stmt := range tree.Body {
		syntax.Inspect(stmt, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Import:
				return false
			case *syntax.Ident:
				used = used || imported[n.Name]
			case *syntax.ExportNames:
				used = used || slices.ContainsFunc(n.Names, func(e syntax.ExportName) bool { return imported[e.Local] })
			}
			return !used
		})
	}
	return !used
}

func (in *Interp) resolve(specifier *syntax.StringLit) *Module {
	m, err := in.host.Import(specifier.Value, specifier.Span)
	if err != nil {
		panic(fatal{in.failure(err, specifier.Span).diagnostic})
	}
	return m
}
