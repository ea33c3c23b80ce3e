package syntax

// binding parses the target of a declaration or a parameter.
func (p *parser) binding() Pattern {
	switch p.kind {
	case tLBracket:
		return p.arrayBinding()
	case tLBrace:
		return p.objectBinding()
	}
	return p.ident("a variable name")
}

// initializer parses = value, or returns nil if there is none.
func (p *parser) initializer(at place) Expr {
	if !p.nextIf(p.isEquals()) {
		return nil
	}
	return p.assignment(at)
}

func (p *parser) withDefault(start int, target Pattern) Pattern {
	if value := p.initializer(0); value != nil {
		return &DefaultPattern{Span: p.from(start), Target: target, Default: value}
	}
	return target
}

func (p *parser) bindingElement() Pattern {
	start := p.start
	return p.withDefault(start, p.binding())
}

func (p *parser) arrayBinding() Pattern {
	defer p.leave(p.enter())
	start := p.start
	x := &ArrayPattern{}
	for p.next(); p.kind != tRBracket && x.Rest == nil; {
		switch {
		case p.eat(tComma):
			x.Elems = append(x.Elems, nil)
		case p.eat(tEllipsis):
			x.Rest = p.binding()
		default:
			x.Elems = append(x.Elems, p.bindingElement())
			p.separator(tRBracket)
		}
	}
	p.expect(tRBracket)
	x.Span = p.from(start)
	return x
}

func (p *parser) objectBinding() Pattern {
	defer p.leave(p.enter())
	start := p.start
	x := &ObjectPattern{}
	for p.next(); p.kind != tRBrace; p.separator(tRBrace) {
		if p.eat(tEllipsis) {
			x.Rest = p.ident("a variable name")
			break
		}
		var key Property
		first := p.start
		named := p.isIdent()
		p.key(&key)
		prop := PatternProp{KeySpan: key.KeySpan, Key: key.Key, Computed: key.Computed}
		if named && p.kind != tColon {
			prop.Value = p.withDefault(first, p.idents.put(Ident{Span: key.KeySpan, Name: key.Key}))
		} else {
			p.expect(tColon)
			prop.Value = p.bindingElement()
		}
		prop.Span = p.from(first)
		x.Props = append(x.Props, prop)
	}
	p.expect(tRBrace)
	x.Span = p.from(start)
	return x
}

// toTarget checks that x names one place that can be assigned to.
func (p *parser) toTarget(x Expr) Pattern {
	target, ok := x.(Pattern)
	if !ok {
		p.failIn(x.Pos(), "expected a variable or a property to assign to")
	}
	return target
}

// toPattern rereads an expression as the left side of an assignment.
func (p *parser) toPattern(x Expr) Pattern {
	switch x := x.(type) {
	case *ArrayLit:
		out := &ArrayPattern{Span: x.Span}
		for i, elem := range x.Elems {
			if spread, ok := elem.(*Spread); ok && i == len(x.Elems)-1 {
				out.Rest = p.toPattern(spread.X)
			} else {
				out.Elems = append(out.Elems, p.toElement(elem))
			}
		}
		return out
	case *ObjectLit:
		out := &ObjectPattern{Span: x.Span}
		for i, prop := range x.Props {
			switch {
			case prop.Kind != SpreadProp:
				out.Props = append(out.Props, PatternProp{
					prop.Span,
					prop.KeySpan,
					prop.Key,
					prop.Computed,
					p.toElement(prop.Value),
				})
			case i == len(x.Props)-1:
				out.Rest = p.toTarget(prop.Value)
			default:
				p.failIn(prop.Span, "expected the rest of a pattern to come last")
			}
		}
		return out
	}
	return p.toTarget(x)
}

func (p *parser) toElement(x Expr) Pattern {
	if x == nil {
		return nil
	}
	if a, ok := x.(*Assign); ok && a.Op == Set {
		out := &DefaultPattern{Span: a.Span, Target: a.Target, Default: a.Value}
		a.Value = nil // settles an entry of shorthandDefaults
		return out
	}
	return p.toPattern(x)
}
