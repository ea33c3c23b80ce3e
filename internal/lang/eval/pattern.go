package eval

import (
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A binding says what a pattern does with its names.
type binding uint8

const (
	assigning binding = iota // also var, whose names are hoisted
	declaringLet
	declaringConst
)

func bindingOf(kind syntax.VarKind) binding {
	switch kind {
	case syntax.Const:
		return declaringConst
	case syntax.Let:
		return declaringLet
	}
	return assigning
}

func (in *Interp) bind(target syntax.Pattern, v value.Value, s *scope, how binding) {
	in.spend(1)
	switch p := target.(type) {
	case *syntax.Ident:
		if how == assigning {
			in.assignName(p, v, s)
		} else {
			in.declare(s, p, v, how == declaringConst)
		}
	case *syntax.DefaultPattern:
		if !v.Defined() {
			v = orElse(v, in.evalNamed(p.Default, nameOf(p.Target), s))
		}
		in.bind(p.Target, v, s, how)
	case *syntax.ArrayPattern:
		in.bindArray(p, v, s, how)
	case *syntax.ObjectPattern:
		in.bindObject(p, v, s, how)
	case *syntax.Member:
		in.setNamed(in.eval(p.X, s), p.Name, v, s, p.NameSpan)
	case *syntax.Index:
		in.setIndex(in.eval(p.X, s), in.eval(p.Index, s), v, p.Span)
	}
}

// orElse returns fallback, remembering the parameter that could have been given in its place.
func orElse(gap, fallback value.Value) value.Value {
	return fallback.From(gap.Origin.OrElse(fallback))
}

func (in *Interp) bindArray(p *syntax.ArrayPattern, v value.Value, s *scope, how binding) {
	var items []value.Value
	for item := range in.stream(v, p.Span) {
		items = append(items, item)
		// An iterator keeps what the pattern has no place for.
		if p.Rest == nil && len(items) >= len(p.Elems) {
			break
		}
	}
	for i, target := range p.Elems {
		var item value.Value
		if i < len(items) {
			item = items[i]
		}
		if target != nil {
			in.bind(target, item, s, how)
		}
	}
	if p.Rest != nil {
		in.bind(p.Rest, in.computed(&value.Array{Items: items[min(len(p.Elems), len(items)):]}, p.Span, v), s, how)
	}
}

func (in *Interp) bindObject(p *syntax.ObjectPattern, v value.Value, s *scope, how binding) {
	if v.Nullish() {
		panic(in.typeError(p.Span, "cannot destructure %s", describe(v)))
	}
	var taken []string
	for i := range p.Props {
		prop := &p.Props[i]
		key := prop.Key
		if prop.Computed != nil {
			key = in.text(in.eval(prop.Computed, s))
		}
		if p.Rest != nil {
			taken = append(taken, key)
		}
		in.bind(prop.Value, in.get(v, key, prop.KeySpan), s, how)
	}
	if p.Rest == nil {
		return
	}
	rest := &value.Object{}
	in.spread(rest, v)
	for _, key := range taken {
		rest.Delete(key)
	}
	in.bind(p.Rest, in.computed(rest, p.Span, v), s, how)
}

// nameOf returns the name that a function gets from being bound to target.
func nameOf(target syntax.Node) string {
	if id, ok := target.(*syntax.Ident); ok {
		return id.Name
	}
	return ""
}

func eachName(target syntax.Pattern, visit func(*syntax.Ident)) {
	switch p := target.(type) {
	case *syntax.Ident:
		visit(p)
	case *syntax.DefaultPattern:
		eachName(p.Target, visit)
	case *syntax.ArrayPattern:
		for _, elem := range p.Elems {
			eachName(elem, visit)
		}
		eachName(p.Rest, visit)
	case *syntax.ObjectPattern:
		for _, prop := range p.Props {
			eachName(prop.Value, visit)
		}
		eachName(p.Rest, visit)
	}
}
