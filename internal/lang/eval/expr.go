package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (in *Interp) eval(x syntax.Expr, s *scope) value.Value {
	if in.host.Trace.lacks(x) {
		return in.evalTraced(x, s)
	}
	in.spend(1)
	switch e := x.(type) {
	case *syntax.StringLit:
		if !in.mayReuse(&e.Made) {
			e.Result = in.literal(e.Value, e.Span)
		}
		return e.Result
	case *syntax.NumberLit:
		if !in.mayReuse(&e.Made) {
			e.Result = in.literal(e.Value, e.Span)
		}
		return e.Result
	case *syntax.BoolLit:
		return in.literal(e.Value, e.Span)
	case *syntax.NullLit:
		return in.literal(value.Null{}, e.Span)
	case *syntax.Data:
		return e.Value
	case *syntax.Ident:
		return in.ident(e, s)
	}
	in.descend()
	mark := len(in.held)
	v := in.compound(x, s)
	in.hold(mark, v)
	in.ascend()
	return v
}

// mayReuse reports whether a literal has a result already. A trace needs an origin for each evaluation.
func (in *Interp) mayReuse(made *syntax.Made) bool {
	return made.Result.Origin != nil && in.host.Trace == nil
}

// container returns a new object or array with the origin of its literal.
func (in *Interp) container(data any, made *syntax.Made, at source.Span) value.Value {
	if !in.mayReuse(made) {
		made.Result = in.literal(nil, at)
	}
	return value.Value{Data: data, Origin: made.Result.Origin}
}

// evalNamed is eval, after which a function or class written right there has a name.
func (in *Interp) evalNamed(x syntax.Expr, name string, s *scope) value.Value {
	switch e := x.(type) {
	case *syntax.Class:
		return in.defineClass(e, name, s)
	case *syntax.Function:
		return in.function(e, name, s)
	}
	return in.eval(x, s)
}

func (in *Interp) function(e *syntax.Function, name string, s *scope) value.Value {
	in.spend(1)
	fn := &closure{Function: e, name: name, scope: s.keep()}
	v := in.literal(fn, e.Span)
	if e.Name != nil {
		fn.name = e.Name.Name
		fn.scope = &scope{parent: s}
		fn.scope.define(fn.name, v, true)
	}
	return v
}

// evalAndDrop evaluates an expression whose value is not kept, as in the head of a loop.
func (in *Interp) evalAndDrop(x syntax.Expr, s *scope) value.Value {
	mark := len(in.held)
	v := in.eval(x, s)
	in.release(mark)
	return v
}

func (in *Interp) compound(x syntax.Expr, s *scope) value.Value {
	switch e := x.(type) {
	case *syntax.ObjectLit:
		return in.object(e, s)
	case *syntax.ArrayLit:
		return in.container(&value.Array{Items: in.list(e.Elems, s)}, &e.Made, e.Span)
	case *syntax.TemplateLit:
		return in.template(e, s)
	case *syntax.Member, *syntax.Index, *syntax.Call:
		v, _, _ := in.link(x, s)
		return v
	case *syntax.Chain:
		v, _, _ := in.link(e.X, s)
		return v
	case *syntax.New:
		return in.construct(in.eval(e.Callee, s), in.list(e.Args, s), e.Span)
	case *syntax.Binary:
		return in.binary(e, s)
	case *syntax.Unary:
		return in.unary(e, s)
	case *syntax.Conditional:
		return in.conditional(e, s)
	case *syntax.Assign:
		return in.assign(e, s)
	case *syntax.Update:
		return in.update(e, s)
	case *syntax.Function:
		return in.function(e, "", s)
	case *syntax.Class:
		return in.defineClass(e, "", s)
	case *syntax.This:
		return in.this(s.activation(), e.Span)
	case *syntax.RegexpLit:
		return in.literal(in.newRegexp(e.Pattern, e.Flags, e.Span), e.Span)
	case *syntax.Unsupported:
		if e.Construct == "import.meta" {
			return in.importMeta(e)
		}
		panic(in.unsupported(e))
	}
	panic(in.refuse(x.Pos(), "", "this expression is not allowed here"))
}

// importMeta gives paths relative to the file itself: the same source must build the same anywhere.
func (in *Interp) importMeta(e *syntax.Unsupported) value.Value {
	here := value.String(".")
	file := value.String("./" + path.Base(e.File.Name))
	meta := value.Record(value.F("dirname", here), value.F("dir", here), value.F("filename", file), value.F("url", file))
	return in.computed(meta.Data, e.Span)
}

func (in *Interp) list(exprs []syntax.Expr, s *scope) []value.Value {
	items := make([]value.Value, 0, len(exprs))
	for _, x := range exprs {
		switch e := x.(type) {
		case nil:
			items = append(items, hole)
		case *syntax.Spread:
			more := in.iterate(in.eval(e.X, s), e.X.Pos())
			in.at = e.Span
			in.reserveItems(len(items)+len(more), len(more))
			items = append(items, more...)
		default:
			items = append(items, in.eval(x, s))
		}
	}
	return items
}

// mostForeseen bounds the room that an object gets because its literal last gave one of that size.
const mostForeseen = 16

func (in *Interp) object(e *syntax.ObjectLit, s *scope) value.Value {
	o := value.MakeObject(cmp.Or(e.Size, len(e.Props)))
	mayRunAgain := len(in.callers) > 0
	for i := range e.Props {
		p := &e.Props[i]
		if p.Kind == syntax.SpreadProp {
			in.spread(o, in.eval(p.Value, s))
			continue
		}
		key := in.keyOf(p, s)
		v := in.evalNamed(p.Value, key, s)
		switch {
		case p.Kind == syntax.Method, p.Kind == syntax.Getter, p.Kind == syntax.Setter:
			v.Data.(*closure).method = true
			v = withMember(o.Get(key), p.Kind, v)
		case key == "__proto__" && p.Computed == nil:
			if v.Kind() != value.KindNull {
				panic(in.lacks(p.KeySpan, "changing what an object inherits"))
			}
			in.bareObject(o)
			continue
		}
		at := &p.KeySpan
		if !mayRunAgain {
			at = in.keySpan(p.KeySpan)
		}
		o.Put(value.Field{Key: key, Value: v, KeySpan: at})
	}
	e.Size = min(len(o.Fields()), mostForeseen)
	return in.container(o, &e.Made, e.Span)
}

func (in *Interp) keyOf(p *syntax.Property, s *scope) string {
	if p.Computed == nil {
		return p.Key
	}
	key := in.eval(p.Computed, s)
	in.at = p.KeySpan
	return in.text(key)
}

// spread copies the enumerable fields of from into o.
func (in *Interp) spread(o *value.Object, from value.Value) {
	fields := from.Fields()
	isPlain := in.isPlain(from)
	if !isPlain {
		fields = in.fields(from)
	}
	in.reserveItems(len(o.Fields())+len(fields), 3*len(fields))
	for _, f := range fields {
		if isPlain {
			f.Value = in.reads.Field(from.Origin, f.Key, f.Value)
		}
		o.Put(f)
	}
	if other := from.Object(); other != nil && from.Origin.IsParameter() {
		o.SetSpread(from.Origin)
	} else if other.Spread() != nil {
		o.SetSpread(other.Spread())
	}
}

// isPlain reports whether the fields of v are its own as they stand, with no getter to call and none to put first.
func (in *Interp) isPlain(v value.Value) bool {
	isSpecial := func(f value.Field) bool { return is[*accessor](f.Value) || isNumbered(f) }
	return !v.Defined() || (v.Object() != nil && in.extraOf(v) == nil && !slices.ContainsFunc(v.Fields(), isSpecial))
}

func (in *Interp) template(e *syntax.TemplateLit, s *scope) value.Value {
	if e.Tag == nil && len(e.Exprs) == 0 {
		return in.literal(e.Texts[0].Cooked, e.Span)
	}
	stretch := func(t syntax.TemplateText, text string) value.Value {
		return value.Value{Data: text, Origin: in.origin(value.Origin{Span: t.Span, How: value.TemplateText})}
	}
	if e.Tag != nil {
		tag, this, _ := in.link(e.Tag, s)
		texts, known := in.templates[e]
		if !known {
			cooked := &value.Array{Frozen: true}
			raw := &value.Array{Frozen: true}
			for _, t := range e.Texts {
				cooked.Items = append(cooked.Items, stretch(t, t.Cooked))
				raw.Items = append(raw.Items, stretch(t, t.Raw))
			}
			texts = in.computed(cooked, e.Span)
			// A lexicon's tag, such as Sub, needs neither the raw text nor the same array again.
			if isClosure(tag) || is[*builtin](tag) {
				in.extra(cooked).hidden.Set("raw", in.computed(raw, e.Span))
				in.templates[e] = texts
			}
		}
		return in.apply(tag, this, append([]value.Value{texts}, in.list(e.Exprs, s)...), e.Span)
	}
	parts := make([]value.Value, 0, 2*len(e.Texts))
	for i, t := range e.Texts {
		if t.Cooked != "" {
			parts = append(parts, stretch(t, t.Cooked))
		}
		if i < len(e.Exprs) {
			v := in.eval(e.Exprs[i], s)
			in.at = e.Exprs[i].Pos()
			parts = append(parts, in.part(v))
		}
	}
	return in.join(parts, e.Span)
}

// part returns v as a scalar that can be joined into a string.
func (in *Interp) part(v value.Value) value.Value {
	switch v.Data.(type) {
	case string, float64, bool:
		return v
	}
	if !v.Scalar() {
		return in.part(in.convert(v, "toString", "valueOf"))
	}
	return in.computed(in.text(v), in.at, v)
}

// join concatenates scalars. The result remembers its parts, so that one of them can be edited.
func (in *Interp) join(parts []value.Value, at source.Span) value.Value {
	texts := make([]string, len(parts))
	size := 0
	for i, p := range parts {
		texts[i] = p.Text()
		size += len(texts[i])
	}
	in.at = at
	in.reserveText(size)
	return in.derived(strings.Join(texts, ""), value.Joined, at, parts)
}

// link evaluates one link of a chain of members and calls. It also returns the
// object that the value was read from, and whether an optional link cut the chain short.
func (in *Interp) link(x syntax.Expr, s *scope) (v, this value.Value, short bool) {
	if in.host.Trace.lacks(x) {
		return in.linkTraced(x, s)
	}
	switch e := x.(type) {
	case *syntax.Member:
		if _, super := e.X.(*syntax.Super); super {
			return in.superMember(e, s), s.activation().this, false
		}
		if this, _, short = in.link(e.X, s); short || e.Optional && this.Nullish() {
			return in.lacking(this, e.Name), this, true
		}
		if this.Nullish() {
			if err := entity.AttributeError(this); err != nil {
				panic(in.failure(err, e.Span))
			}
			panic(in.typeError(e.NameSpan, "cannot read %q: %s is %s", e.Name, excerptOf(e.X), describe(this)))
		}
		in.spend(1)
		return in.getNamed(this, e.Name, s, e.Span), this, false
	case *syntax.Index:
		if this, _, short = in.link(e.X, s); short || e.Optional && this.Nullish() {
			return value.Value{}, this, true
		}
		key := in.eval(e.Index, s)
		if this.Nullish() {
			panic(in.typeError(e.Span, "cannot index %s: it is %s", excerptOf(e.X), describe(this)))
		}
		return in.index(this, key, e.Span), this, false
	case *syntax.Call:
		if _, super := e.Callee.(*syntax.Super); super {
			return in.superCall(s.activation(), in.list(e.Args, s), e.Span), value.Value{}, false
		}
		fn, receiver, short := in.link(e.Callee, s)
		if short || e.Optional && fn.Nullish() {
			return value.Value{}, value.Value{}, true
		}
		if isClosure(fn) && !hasSpread(e.Args) {
			return in.applyWritten(fn, receiver, e.Args, s, e.Span), value.Value{}, false
		}
		args := in.list(e.Args, s)
		if !Callable(fn) {
			panic(in.notCallable(e.Callee, fn, receiver))
		}
		return in.apply(fn, receiver, args, e.Span), value.Value{}, false
	case *syntax.Chain:
		// In (a?.b)(), the parentheses end the chain, but a is still the receiver.
		v, this, _ = in.link(e.X, s)
		return v, this, false
	}
	return in.eval(x, s), value.Value{}, false
}

func (in *Interp) notCallable(callee syntax.Expr, fn, receiver value.Value) *exception {
	if m, ok := callee.(*syntax.Member); ok && !fn.Defined() {
		return in.typeError(m.NameSpan, "%s has no method %s", describe(receiver), m.Name).
			hint(in.didYouMean(m.Name, in.memberNames(receiver)))
	}
	return in.typeError(callee.Pos(), "%s is %s, not a function", excerptOf(callee), describe(fn))
}

func (in *Interp) conditional(e *syntax.Conditional, s *scope) value.Value {
	test := in.eval(e.Test, s)
	branch := e.Else
	other := e.Then
	if in.holds(test) {
		branch, other = other, branch
	}
	v := in.eval(branch, s)
	if v.Origin == nil || !v.Defined() || v.Kind() > value.KindString {
		return v
	}
	choice := value.Detail{From: v.Origin}
	if test.Origin.Open() && !v.Origin.Open() {
		choice.Inputs = []value.Value{test}
	} else if v.Str() == "" || e.File.Builtin {
		return v
	}
	choice.Remarks = &value.Remarks{Passed: other.Pos()}
	return v.From(value.Wrap(value.Chosen, v.Origin.Span, choice))
}

// place evaluates the target of an assignment once, to read and then write it.
func (in *Interp) place(target syntax.Node, s *scope) (read func() value.Value, write func(value.Value)) {
	switch t := target.(type) {
	case *syntax.Ident:
		return func() value.Value { return in.ident(t, s) }, func(v value.Value) { in.assignName(t, v, s) }
	case *syntax.Member:
		o := in.eval(t.X, s)
		read = func() value.Value { return in.getNamed(o, t.Name, s, t.Span) }
		return read, func(v value.Value) { in.setNamed(o, t.Name, v, s, t.NameSpan) }
	case *syntax.Index:
		o := in.eval(t.X, s)
		key := in.eval(t.Index, s)
		read = func() value.Value {
			if !key.Scalar() && !o.Nullish() {
				key = in.part(key) // once, for the write too
			}
			return in.index(o, key, t.Span)
		}
		return read, func(v value.Value) { in.setIndex(o, key, v, t.Span) }
	}
	return nil, func(v value.Value) { in.bind(target.(syntax.Pattern), v, s, assigning) }
}

func (in *Interp) assign(e *syntax.Assign, s *scope) value.Value {
	read, write := in.place(e.Target, s)
	var v value.Value
	switch e.Op {
	case syntax.Set:
		v = in.evalNamed(e.Value, nameOf(e.Target), s)
	case syntax.And, syntax.Or, syntax.Nullish:
		old := read()
		if settles(e.Op, old) {
			return old
		}
		v = orElse(old, in.evalNamed(e.Value, nameOf(e.Target), s))
	default:
		v = in.operate(e.Op, read(), in.eval(e.Value, s), e.Span)
	}
	write(v)
	return v
}

func (in *Interp) update(e *syntax.Update, s *scope) value.Value {
	read, write := in.place(e.Target, s)
	old := read()
	step := 1.0
	if e.Op == syntax.Dec {
		step = -1
	}
	n := in.number(old)
	v := in.computed(n+step, e.Span, old)
	write(v)
	if e.Prefix {
		return v
	}
	return value.Number(n).From(old.Origin)
}
