package eval

import (
	"iter"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A flow is the way in which a statement ends.
type flow uint8

const (
	onward flow = iota
	returning
	breaking
	continuing
)

// run executes statements in s, with their functions declared first.
func (in *Interp) run(body []syntax.Stmt, s *scope) (flow, value.Value) {
	in.hoistFunctions(body, s)
	s.reserveDeclared(body)
	return in.sequence(body, s)
}

func (in *Interp) sequence(body []syntax.Stmt, s *scope) (flow, value.Value) {
	for _, stmt := range body {
		if f, result := in.exec(stmt, s, nil); f != onward {
			return f, result
		}
	}
	return onward, value.Value{}
}

func (in *Interp) hoistFunctions(body []syntax.Stmt, s *scope) {
	for _, stmt := range body {
		if export, ok := stmt.(*syntax.ExportDecl); ok {
			stmt = export.Decl
		}
		if decl, ok := stmt.(*syntax.FuncDecl); ok {
			s.hoist([]string{decl.Func.Name.Name})
			s.own(decl.Func.Name.Name).value = in.literal(&closure{Function: decl.Func, name: decl.Func.Name.Name, scope: s.keep()}, decl.Span)
		}
	}
}

// exec executes one statement. labels are those written in front of it.
func (in *Interp) exec(stmt syntax.Stmt, s *scope, labels []string) (flow, value.Value) {
	in.at = stmt.Pos()
	in.spend(1)
	in.descend()
	mark := in.holdScope(s)
	f, result := in.statement(stmt, s, labels)
	in.release(mark)
	in.ascend()
	return f, result
}

func (in *Interp) statement(stmt syntax.Stmt, s *scope, labels []string) (flow, value.Value) {
	switch st := stmt.(type) {
	case *syntax.ExprStmt:
		in.eval(st.X, s)
	case *syntax.VarDecl:
		for _, d := range st.Decls {
			if d.Init != nil {
				in.bind(d.Target, in.evalNamed(d.Init, nameOf(d.Target), s), s, bindingOf(st.Kind))
			} else if st.Kind != syntax.Var {
				in.bind(d.Target, value.Value{}, s, bindingOf(st.Kind))
			}
		}
	case *syntax.Return:
		if st.X == nil {
			return returning, value.Value{}
		}
		return returning, in.eval(st.X, s)
	case *syntax.If:
		if in.holds(in.eval(st.Test, s)) {
			return in.exec(st.Then, s, nil)
		}
		if st.Else != nil {
			return in.exec(st.Else, s, nil)
		}
	case *syntax.Block:
		return in.run(st.Body, &scope{parent: s})
	case *syntax.For:
		return in.forLoop(st, s, labels)
	case *syntax.ForEach:
		return in.forEach(st, s, labels)
	case *syntax.While:
		for first := st.Do; first || in.holds(in.evalAndDrop(st.Test, s)); first = false {
			if f, result, done := in.round(st.Body, s, labels); done {
				return f, result
			}
		}
	case *syntax.Switch:
		return in.switchOn(st, s)
	case *syntax.Break:
		in.label = st.Label
		return breaking, value.Value{}
	case *syntax.Continue:
		in.label = st.Label
		return continuing, value.Value{}
	case *syntax.Labeled:
		if f, result := in.exec(st.Body, s, append(labels, st.Label)); f != breaking || in.label != st.Label {
			return f, result
		}
	case *syntax.Throw:
		panic(in.throw(in.eval(st.X, s), st.Span))
	case *syntax.Try:
		return in.try(st, s)
	case *syntax.ClassDecl:
		in.declare(s, st.Class.Name, in.defineClass(st.Class, "", s), false)
	case *syntax.EnumDecl:
		in.declare(s, st.Name, in.enum(st, s), true)
	case *syntax.ExportDecl:
		in.exec(st.Decl, s, nil)
	case *syntax.ExportDefault:
		s.define(defaultExport, in.evalNamed(st.X, defaultExport, s), true)
	case *syntax.Unsupported:
		panic(in.unsupported(st))
	}
	return onward, value.Value{}
}

// round runs a loop's body once, and reports whether the loop is done.
func (in *Interp) round(body syntax.Stmt, s *scope, labels []string) (_ flow, _ value.Value, done bool) {
	f, result := in.exec(body, s, nil)
	switch {
	case f == onward, f == continuing && (in.label == "" || slices.Contains(labels, in.label)):
		return onward, result, false
	case f == breaking && in.label == "":
		return onward, result, true
	}
	return f, result, true
}

func (in *Interp) forLoop(st *syntax.For, s *scope, labels []string) (flow, value.Value) {
	s = &scope{parent: s}
	if st.Init != nil {
		s.reserveDeclared([]syntax.Stmt{st.Init})
		in.exec(st.Init, s, nil)
		s = &scope{parent: s.parent, vars: slices.Clone(s.vars)}
	}
	for st.Test == nil || in.holds(in.evalAndDrop(st.Test, s)) {
		if f, result, done := in.round(st.Body, s, labels); done {
			return f, result
		}
		// Closures keep the variables of their own round.
		in.spend(1 + len(s.vars))
		s = &scope{parent: s.parent, vars: slices.Clone(s.vars)}
		if st.Update != nil {
			in.evalAndDrop(st.Update, s)
		}
	}
	return onward, value.Value{}
}

func (in *Interp) forEach(st *syntax.ForEach, s *scope, labels []string) (flow, value.Value) {
	how := assigning
	if st.Declares {
		how = bindingOf(st.Kind)
	}
	head := &scope{parent: s}
	if how != assigning {
		eachName(st.Target, head.reserve)
	}
	over := in.eval(st.X, head)
	items := in.stream(over, st.X.Pos())
	if st.In {
		items = in.remainingKeys(over)
	}
	for item := range items {
		inner := &scope{parent: s}
		in.bind(st.Target, item, inner, how)
		if f, result, done := in.round(st.Body, inner, labels); done {
			return f, result
		}
	}
	return onward, value.Value{}
}

// remainingKeys yields the keys for a for…in loop, which skips those that its body deletes.
func (in *Interp) remainingKeys(v value.Value) iter.Seq[value.Value] {
	if x := in.extraOf(v); x != nil {
		for c := x.class; c != nil; c = c.base() {
			if c.extended {
				panic(in.lacks(in.at, "for…in over an object whose prototype source has added to"))
			}
		}
	}
	return func(yield func(value.Value) bool) {
		for _, key := range in.keys(v) {
			deleted := v.Container() && !in.hasOwn(v, key.Str())
			if !deleted && !yield(key) {
				return
			}
		}
	}
}

func (in *Interp) switchOn(st *syntax.Switch, s *scope) (flow, value.Value) {
	tag := in.eval(st.Tag, s)
	in.weigh(tag)
	s = &scope{parent: s}
	for _, c := range st.Cases {
		in.hoistFunctions(c.Body, s)
		s.reserveDeclared(c.Body)
	}
	start := slices.IndexFunc(st.Cases, func(c syntax.Case) bool { return c.Test != nil && strictEqual(tag, in.eval(c.Test, s)) })
	if start < 0 {
		start = slices.IndexFunc(st.Cases, func(c syntax.Case) bool { return c.Test == nil })
	}
	for i := start; i >= 0 && i < len(st.Cases); i++ {
		if f, result := in.sequence(st.Cases[i].Body, s); f == breaking && in.label == "" {
			break
		} else if f != onward {
			return f, result
		}
	}
	return onward, value.Value{}
}

func (in *Interp) throw(v value.Value, at source.Span) *exception {
	message := v.Text()
	if v.Object() != nil {
		message = in.get(v, "message", at).Text()
	}
	if message == "" {
		message = describe(v) + " was thrown"
	}
	return &exception{v, in.locate(source.Errorf(at, "%s", source.Shorten(message, 2000)))}
}

func (in *Interp) try(st *syntax.Try, s *scope) (flow, value.Value) {
	f, result, thrown := in.attempt(func() (flow, value.Value) { return in.exec(st.Body, s, nil) })
	if thrown != nil && st.Catch != nil {
		caught := thrown.value
		f, result, thrown = in.attempt(func() (flow, value.Value) {
			inner := &scope{parent: s}
			if st.Param != nil {
				in.bind(st.Param, caught, inner, declaringLet)
			}
			return in.exec(st.Catch, inner, nil)
		})
	}
	if st.Finally != nil {
		label := in.label
		if f, result := in.exec(st.Finally, s, nil); f != onward {
			return f, result
		}
		in.label = label
	}
	if thrown != nil {
		panic(thrown)
	}
	return f, result
}

// exceptionSteps is the cost of catching: unwinding is slow beside other steps.
const exceptionSteps = 50

func (in *Interp) attempt(run func() (flow, value.Value)) (f flow, result value.Value, thrown *exception) {
	before := in.save()
	var other any
	func() {
		defer func() { other = recover() }()
		in.backlog.suspended++
		f, result = run()
		in.backlog.suspended--
	}()
	if other == nil {
		return f, result, nil
	}
	thrown, catchable := other.(*exception)
	if !catchable {
		// Raised again from here, and not from the deferred call, so that unwinding stays linear.
		panic(other)
	}
	unwound := in.nesting - before.nesting
	in.restore(before)
	in.spend(exceptionSteps + unwound)
	return onward, value.Value{}, thrown
}

func (in *Interp) enum(st *syntax.EnumDecl, s *scope) value.Value {
	members := &value.Object{}
	inner := &scope{parent: s}
	next := 0.0
	enum := in.literal(members, st.Span)
	inner.define(st.Name.Name, enum, true)
	inner = &scope{parent: inner}
	for _, m := range st.Members {
		v := in.computed(next, m.Span)
		if m.Init != nil {
			v = in.eval(m.Init, inner)
		}
		members.Set(m.Name, v)
		inner.define(m.Name, v, true)
		if n, numeric := v.Data.(float64); numeric {
			members.Set(v.Text(), in.computed(m.Name, m.Span))
			next = n + 1
		}
	}
	return enum
}
