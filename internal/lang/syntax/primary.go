package syntax

func (p *parser) primary() Expr {
	start := p.start
	switch p.kind {
	case tName:
		return p.word()
	case tString:
		return p.stringLit()
	case tNumber:
		return p.numberLit()
	case tLBrace:
		return p.object()
	case tLBracket:
		return p.array()
	case tBacktick:
		return p.template(start, nil)
	case tLParen:
		return p.parenthesized()
	case tBigInt:
		p.next()
		return p.unsupported(start, "a BigInt literal", "write a number, or a string if it is too large for one")
	case tAt:
		return p.class(false)
	case tPrivate:
		if ahead := p.peek(1); ahead.isWord("in") {
			x := &StringLit{Span: p.here(), Value: p.text}
			p.next()
			return x
		}
	case tOp, tAssign:
		if p.op == Div {
			return p.regexp()
		}
	}
	p.expected("an expression")
	return nil
}

func (p *parser) parenthesized() Expr {
	p.expect(tLParen)
	x := p.expression(0)
	p.expect(tRParen)
	return x
}

// word parses an expression that begins with a name or a keyword.
func (p *parser) word() Expr {
	start := p.start
	span := p.here()
	var x Expr
	switch p.text {
	case "true", "false":
		x = p.bools.put(BoolLit{Span: span, Value: p.text == "true"})
	case "null":
		x = &NullLit{span}
	case "this":
		x = &This{span}
	case "super":
		x = &Super{span}
	case "function":
		return p.function(false)
	case "class":
		return p.class(false)
	case "new":
		return p.construct()
	case "import":
		return p.importExpression()
	case "await":
		p.next()
		p.operand()
		return p.unsupported(start, "await", hintSynchronous)
	case "yield":
		p.next()
		if p.eatOp(Mul) || !p.atExpressionEnd() {
			p.assignment(0)
		}
		return p.unsupported(start, "yield", "return an array")
	default:
		if p.atAsyncFunction() {
			return p.function(false)
		}
		return p.ident("an expression")
	}
	p.next()
	return x
}

func (p *parser) atExpressionEnd() bool {
	switch p.kind {
	case tRParen, tRBracket, tComma, tColon:
		return true
	}
	return p.atStatementEnd()
}

func (p *parser) importExpression() Expr {
	start := p.start
	p.next()
	if p.eat(tDot) {
		p.expectWord("meta")
		return p.unsupported(start, "import.meta",
			"a build does not depend on where its files are: use a relative import or a build parameter")
	}
	p.arguments()
	return p.unsupported(start, "dynamic import()", "use an import declaration at the top of the file")
}

func (p *parser) construct() Expr {
	defer p.leave(p.enter())
	start := p.start
	p.next()
	if p.eat(tDot) {
		p.expectWord("target")
		return p.unsupported(start, "new.target", "pass what the constructor needs as an argument")
	}
	callee := p.start
	x := &New{Callee: p.suffixes(callee, p.primary(), false)}
	if p.kind == tLParen {
		x.Args = p.arguments()
	}
	x.Span = p.from(start)
	return x
}

func (p *parser) ident(what string) *Ident {
	if !p.isIdent() {
		p.expected(what)
	}
	x := p.idents.put(Ident{Span: p.here(), Name: p.text})
	p.next()
	return x
}

func (p *parser) stringLit() *StringLit {
	if p.kind != tString {
		p.expected("a string")
	}
	x := p.strings.put(StringLit{Span: p.here(), Value: p.text})
	p.next()
	return x
}

func (p *parser) numberLit() *NumberLit {
	x := p.numbers.put(NumberLit{Span: p.here(), Value: p.number})
	p.next()
	return x
}

func (p *parser) array() Expr {
	if x := p.data(); x != nil {
		return x
	}
	start := p.start
	mark := p.exprs.mark()
	for p.next(); !p.eat(tRBracket); {
		if p.eat(tComma) {
			p.exprs.push(nil)
			continue
		}
		p.exprs.push(p.element())
		p.separator(tRBracket)
	}
	return p.arrays.put(ArrayLit{Span: p.from(start), Elems: p.exprs.finish(mark)})
}
