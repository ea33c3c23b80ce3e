package syntax

import "slices"

// A place says what would end an expression early.
type place uint8

const (
	forHead place = 1 << iota // in belongs to the loop
	branch                    // a colon must follow, as in the middle of a ? b : c
)

const hintSynchronous = "a build is synchronous: call plain functions, and pass outside data in as build parameters"

func (p *parser) expression(at place) Expr {
	start := p.start
	x := p.assignment(at)
	for p.eat(tComma) {
		p.link()
		y := p.assignment(at)
		x = &Binary{Span: p.from(start), Op: Comma, X: x, Y: y}
	}
	return x
}

func (p *parser) assignment(at place) Expr {
	outer := p.enter()
	start := p.start
	x := p.arrow(at)
	if x == nil {
		x = p.binary(start, p.unary(), 0, at)
		switch p.kind {
		case tQuestion:
			p.next()
			p.link()
			then := p.assignment(branch)
			p.expect(tColon)
			otherwise := p.assignment(at)
			x = &Conditional{Span: p.from(start), Test: x, Then: then, Else: otherwise}
		case tAssign:
			x = p.assign(start, x, at)
		}
	}
	p.leave(outer)
	return x
}

func (p *parser) assign(start int, left Expr, at place) Expr {
	x := &Assign{Op: p.op}
	if x.Op == Set {
		x.Target = p.toPattern(left)
	} else {
		x.Target = p.toTarget(left)
	}
	p.next()
	p.link()
	x.Value = p.assignment(at)
	x.Span = p.from(start)
	return x
}

const relational = 8

var precedence = [len(opText)]int{
	Nullish: 1, Or: 2, And: 3, BitOr: 4, BitXor: 5, BitAnd: 6,
	Eq: 7, NotEq: 7, StrictEq: 7, StrictNotEq: 7,
	Less: relational, LessEq: relational, Greater: relational, GreaterEq: relational, In: relational, Instanceof: relational,
	Shl: 9, Shr: 9, UShr: 9, Add: 10, Sub: 10, Mul: 11, Div: 11, Rem: 11, Pow: 12,
}

// binary extends x with the operators that bind tighter than floor.
func (p *parser) binary(start int, x Expr, floor int, at place) Expr {
	for p.kind == tOp || p.kind == tName {
		p.widenGreater()
		op := p.op
		switch {
		case p.kind == tOp:
		case p.isWord("in") && at&forHead == 0:
			op = In
		case p.isWord("instanceof"):
			op = Instanceof
		case p.atTypeAssertion() && relational > floor:
			p.next()
			p.skipType()
			continue
		default:
			return x
		}
		level := precedence[op]
		if level <= floor {
			break
		}
		p.checkOperand(op, x, start, true)
		if op == Pow {
			level-- // groups to the right
		}
		p.next()
		p.link()
		outer := p.enter()
		right := p.start
		y := p.binary(right, p.unary(), level, at)
		p.leave(outer)
		p.checkOperand(op, y, right, false)
		x = &Binary{Span: p.from(start), Op: op, X: x, Y: y}
	}
	return x
}

// atTypeAssertion reports whether as or satisfies follows an operand. On a new line they are names.
func (p *parser) atTypeAssertion() bool {
	if p.newline {
		return false
	}
	return p.isWord("as") || p.isWord("satisfies")
}

// checkOperand refuses the mixtures of operators that need parentheses. An
// operand without them begins at start.
func (p *parser) checkOperand(op Op, x Expr, start int, left bool) {
	switch x := x.(type) {
	case *Binary:
		logical := x.Op == And || x.Op == Or
		if op == Nullish && logical && int(x.Start) == start {
			p.failIn(x.Span, "expected parentheses around %s where it is mixed with ??", x.Op)
		}
	case *Unary:
		if op == Pow && left && int(x.Start) == start {
			p.failIn(x.Span, "expected parentheses around %s where it is the base of **", x.Op)
		}
	}
}

// prefixOperator returns the unary operator that the current token is, or Set.
func (p *parser) prefixOperator() Op {
	switch p.kind {
	case tOp:
		switch p.op {
		case Add:
			return Plus
		case Sub:
			return Neg
		case Not, BitNot, Inc, Dec, Less:
			return p.op
		}
	case tName:
		switch p.text {
		case "typeof":
			return Typeof
		case "void":
			return Void
		case "delete":
			return Delete
		}
	}
	return Set
}

func (p *parser) unary() Expr {
	start := p.start
	switch op := p.prefixOperator(); op {
	case Set:
	case Less: // <T>x
		p.skipTypeArguments()
		return p.operand()
	case Inc, Dec:
		p.next()
		x := p.operand()
		p.toTarget(x)
		return &Update{Span: p.from(start), Op: op, Prefix: true, Target: x}
	default:
		p.next()
		x := p.operand()
		return &Unary{Span: p.from(start), Op: op, X: x}
	}
	x := p.suffixes(start, p.primary(), true)
	// On a new line, ++ and -- belong to the next statement.
	postfix := p.isOp(Inc) || p.isOp(Dec)
	if postfix && !p.newline {
		op := p.op
		p.toTarget(x)
		p.next()
		return &Update{Span: p.from(start), Op: op, Target: x}
	}
	return x
}

func (p *parser) operand() Expr {
	defer p.leave(p.enter())
	return p.unary()
}

// suffixes extends x with members, indexes, templates and, if calls is set, calls.
func (p *parser) suffixes(start int, x Expr, calls bool) Expr {
	chain := false
	for {
		optional := calls && p.eat(tOptional)
		if optional && p.isOp(Less) {
			p.skipTypeArguments()
		}
		chain = chain || optional
		switch {
		case p.kind == tLParen && calls:
			args := p.arguments()
			x = &Call{Span: p.from(start), Callee: x, Args: args, Optional: optional}
		case p.eat(tLBracket):
			index := p.expression(0)
			p.expect(tRBracket)
			x = &Index{Span: p.from(start), X: x, Index: index, Optional: optional}
		case optional || p.eat(tDot):
			if p.kind != tName && p.kind != tPrivate {
				p.expected("a property name")
			}
			x = p.members.put(Member{Span: p.file.Span(start, p.end), X: x, Name: p.text, NameSpan: p.here(), Optional: optional})
			p.next()
		case p.kind == tBacktick:
			x = p.template(start, x)
		case p.isOp(Not) && !p.newline: // x!, which only the type checker reads
			p.next()
			continue
		case p.isOp(Less) && p.attempt(asTypeArguments, p.typeArgumentsInExpression):
			continue
		case chain:
			return &Chain{Span: p.from(start), X: x}
		default:
			return x
		}
		p.link()
	}
}

// typeArgumentsInExpression tells f<T>(x) from a < b > c by what follows the >.
func (p *parser) typeArgumentsInExpression() bool {
	p.skipTypeArguments()
	if c := p.at(p.prevEnd); c == '>' || c == '=' {
		return false
	}
	switch p.kind {
	case tLParen, tBacktick:
		return true
	case tOp:
		switch p.op {
		case Add, Sub, Less, Greater: // each could begin the right operand, or continue the operator
			return false
		case Div: // it could begin a regular expression
			return p.newline
		}
		return p.newline || precedence[p.op] > 0
	case tName:
		return p.newline || slices.Contains([]string{"as", "satisfies", "instanceof", "in", "implements"}, p.text)
	case tString, tNumber, tBigInt, tLBracket, tLBrace, tPrivate:
		return p.newline
	}
	return true
}

func (p *parser) arguments() []Expr {
	p.expect(tLParen)
	mark := p.exprs.mark()
	for !p.eat(tRParen) {
		p.exprs.push(p.element())
		p.separator(tRParen)
	}
	return p.exprs.finish(mark)
}

func (p *parser) element() Expr {
	start := p.start
	if !p.eat(tEllipsis) {
		return p.assignment(0)
	}
	x := p.assignment(0)
	return &Spread{Span: p.from(start), X: x}
}
