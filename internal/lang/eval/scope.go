package eval

import (
	"iter"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// indexedScope is the number of variables above which a scope is worth a map.
const indexedScope = 24

type variable struct {
	name     string
	value    value.Value // a *link if it is imported
	constant bool
	pending  bool // its declaration has not run yet
}

// A scope is the variables of a block, a function or a module.
type scope struct {
	parent *scope
	vars   []variable
	index  map[string]int
	// method is set on the scope of a function that has its own this.
	method *activation
	// isKept means that a function or a class has it, or a scope within it. See frames.go.
	isKept bool
}

// An activation is one call of a function that is not an arrow.
type activation struct {
	this value.Value
	home *class // the class that declares the function
	made *class // in a constructor, the class named after new
	args []value.Value
	// arguments is args as source sees them, once it has asked.
	arguments value.Value
	// parameters is a constructor's own scope, from which its parameter properties are set.
	parameters *scope
}

func (s *scope) own(name string) *variable {
	if s.index != nil {
		if i, ok := s.index[name]; ok {
			return &s.vars[i]
		}
		return nil
	}
	for i := range s.vars {
		if s.vars[i].name == name {
			return &s.vars[i]
		}
	}
	return nil
}

func (s *scope) find(name string) *variable {
	for ; s != nil; s = s.parent {
		if v := s.own(name); v != nil {
			return v
		}
	}
	return nil
}

func (s *scope) define(name string, v value.Value, constant bool) {
	s.vars = append(s.vars, variable{name: name, value: v, constant: constant})
	if s.index != nil {
		s.index[name] = len(s.vars) - 1
	} else if len(s.vars) > indexedScope {
		s.index = make(map[string]int, 2*len(s.vars))
		for i := range s.vars {
			s.index[s.vars[i].name] = i
		}
	}
}

// reserve makes id a variable that cannot be used until it is declared.
// Until then it already hides any outer one of that name.
func (s *scope) reserve(id *syntax.Ident) {
	if s.own(id.Name) == nil {
		s.define(id.Name, value.Value{}, false)
		s.vars[len(s.vars)-1].pending = true
	}
}

// reserveDeclared reserves the names that let, const and class declare directly in body.
func (s *scope) reserveDeclared(body []syntax.Stmt) {
	for _, stmt := range body {
		switch d := stmt.(type) {
		case *syntax.VarDecl:
			for _, declarator := range d.Decls {
				if d.Kind != syntax.Var {
					eachName(declarator.Target, s.reserve)
				}
			}
		case *syntax.ClassDecl:
			s.reserve(d.Class.Name)
		}
	}
}

func (s *scope) activation() *activation {
	for ; s != nil; s = s.parent {
		if s.method != nil {
			return s.method
		}
	}
	return &activation{}
}

func (s *scope) names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; s != nil; s = s.parent {
			for _, v := range s.vars {
				if !yield(v.name) {
					return
				}
			}
		}
	}
}

func (in *Interp) declare(s *scope, id *syntax.Ident, v value.Value, constant bool) {
	if old := s.own(id.Name); old != nil {
		// An import of a type may share its name with a value.
		if _, imported := old.value.Data.(*link); !imported && !old.pending {
			panic(in.refuse(id.Span, "", "%s is already declared", id.Name))
		}
		old.value = v
		old.constant = constant
		old.pending = false
		return
	}
	s.define(id.Name, v, constant)
}

var libraryConstant = value.AddedFor(source.Span{}, "a constant of cantor's library")

func (in *Interp) lookup(id *syntax.Ident, s *scope) (value.Value, bool) {
	v := s.find(id.Name)
	if v == nil {
		return in.global(id, s)
	}
	if v.pending {
		panic(in.usedEarly(id))
	}
	found := v.value
	if l, ok := found.Data.(*link); ok {
		found = in.follow(l)
	}
	if found.Origin == nil && found.Defined() {
		found.Origin = libraryConstant.At(id.Span)
	}
	return found, true
}

func (in *Interp) ident(id *syntax.Ident, s *scope) value.Value {
	v, ok := in.lookup(id, s)
	if !ok {
		in.checkAvailable(id, unavailable)
		in.checkAvailable(id, notInNode)
		panic(in.raise("ReferenceError", id.Span, "%s is not defined, or is used before its declaration", id.Name).
			hint(in.didYouMean(id.Name, s.names())))
	}
	return v
}

func (in *Interp) checkAvailable(id *syntax.Ident, lacked func(name string) (hint string, known bool)) {
	if hint, known := lacked(id.Name); known {
		panic(in.refuse(id.Span, hint, "%s is not available in a build", id.Name))
	}
}

func (in *Interp) usedEarly(id *syntax.Ident) *exception {
	return in.raise("ReferenceError", id.Span, "%s is used before its declaration", id.Name)
}

func (in *Interp) assignName(id *syntax.Ident, v value.Value, s *scope) {
	switch target := s.find(id.Name); {
	case target == nil:
		if _, global := in.global(id, s); global {
			panic(in.lacks(id.Span, "assigning to the global %s", id.Name))
		}
		panic(in.raise("ReferenceError", id.Span, "%s is not defined", id.Name).hint("declare it with let"))
	case target.pending:
		panic(in.usedEarly(id))
	case target.constant:
		panic(in.typeError(id.Span, "%s is a constant and cannot be assigned to", id.Name).hint("declare it with let"))
	default:
		target.value = v
	}
}

// varNames adds the names that var declares anywhere in a function's statements.
func varNames(names []string, body ...syntax.Stmt) []string {
	add := func(id *syntax.Ident) { names = append(names, id.Name) }
	for _, stmt := range body {
		switch s := stmt.(type) {
		case *syntax.VarDecl:
			for _, d := range s.Decls {
				if s.Kind == syntax.Var {
					eachName(d.Target, add)
				}
			}
		case *syntax.ExportDecl:
			names = varNames(names, s.Decl)
		case *syntax.Block:
			if s != nil {
				names = varNames(names, s.Body...)
			}
		case *syntax.If:
			names = varNames(names, s.Then, s.Else)
		case *syntax.For:
			names = varNames(names, s.Init, s.Body)
		case *syntax.ForEach:
			if s.Declares && s.Kind == syntax.Var {
				eachName(s.Target, add)
			}
			names = varNames(names, s.Body)
		case *syntax.While:
			names = varNames(names, s.Body)
		case *syntax.Labeled:
			names = varNames(names, s.Body)
		case *syntax.Try:
			names = varNames(names, s.Body, s.Catch, s.Finally)
		case *syntax.Switch:
			for _, c := range s.Cases {
				names = varNames(names, c.Body...)
			}
		}
	}
	return names
}

func (s *scope) hoist(names []string) {
	for _, name := range names {
		if s.own(name) == nil {
			s.define(name, value.Value{}, false)
		}
	}
}
