package syntax

// Types are checked for form and skipped.

func (p *parser) skipAnnotation() {
	if p.eat(tColon) {
		p.skipType()
	}
}

func (p *parser) skipType() { p.skipTypeIn(true) }

// skipTypeIn skips a type. A conditional type is not allowed directly after
// another's extends.
func (p *parser) skipTypeIn(conditional bool) {
	defer p.leave(p.enter())
	p.nextIf(p.isOp(BitOr) || p.isOp(BitAnd)) // a union may begin with its operator
	for more := true; more; more = p.eatOp(BitOr) || p.eatOp(BitAnd) {
		p.skipTypeOperand(conditional)
	}
	if conditional && !p.newline && p.eatWord("extends") {
		p.skipTypeIn(false)
		p.expect(tQuestion)
		p.skipType()
		p.expect(tColon)
		p.skipType()
	}
}

func (p *parser) skipTypeList() {
	for more := true; more; more = p.eat(tComma) {
		p.skipType()
	}
}

func (p *parser) skipTypeOperand(conditional bool) {
	for p.isWord("keyof") || p.isWord("readonly") || p.isWord("unique") {
		p.next()
	}
	if p.isWord("abstract") {
		ahead := p.peek(1)
		p.nextIf(ahead.isWord("new"))
	}
	switch {
	case p.eatWord("new") || p.isOp(Less):
		p.skipTypeParameters()
		p.parameters(&Function{})
		p.expect(tArrow)
		p.skipReturnType()
	case p.kind == tLParen && p.attempt(asFunctionType, p.functionTypeHead):
		p.skipReturnType()
	case p.isWord("infer") && p.peek(1).kind == tName:
		p.next()
		p.next()
		p.attempt(asInferConstraint, func() bool {
			if !p.eatWord("extends") {
				return false
			}
			p.skipTypeIn(false)
			return !conditional || p.kind != tQuestion
		})
	default:
		p.skipPrimaryType()
		for !p.newline && p.eat(tLBracket) {
			if p.kind != tRBracket {
				p.skipType()
			}
			p.expect(tRBracket)
		}
	}
}

func (p *parser) functionTypeHead() bool {
	p.parameters(&Function{})
	return p.eat(tArrow)
}

// skipReturnType also allows the predicates x is T and asserts x.
func (p *parser) skipReturnType() {
	if p.kind == tName {
		switch ahead := p.peek(1); {
		case ahead.newline || ahead.kind != tName:
		case ahead.text == "is":
			p.next()
			p.next()
		case p.text == "asserts":
			p.next()
			p.next()
			if p.newline || !p.eatWord("is") {
				return
			}
		}
	}
	p.skipType()
}

func (p *parser) skipPrimaryType() {
	switch {
	case p.kind == tName:
		p.skipTypeReference()
	case p.eat(tString), p.eat(tNumber), p.eat(tBigInt):
	case p.eatOp(Sub):
		if !p.eat(tNumber) && !p.eat(tBigInt) {
			p.expected("a number")
		}
	case p.eat(tLParen):
		p.skipType()
		p.expect(tRParen)
	case p.kind == tLBrace:
		p.skipObjectType()
	case p.eat(tLBracket):
		p.skipTupleElements()
	case p.kind == tBacktick:
		for open := p.start; ; {
			if _, last := p.templateText(open, false); last {
				break
			}
			p.skipType()
			if p.kind != tRBrace {
				p.expected(`"}"`)
			}
		}
	default:
		p.expected("a type")
	}
}

func (p *parser) skipTypeReference() {
	p.eatWord("typeof")
	switch {
	case p.eatWord("import"):
		p.arguments()
		if p.eat(tDot) {
			p.skipQualifiedName()
		}
	case p.eatWord("void"), p.eatWord("null"), p.eatWord("true"), p.eatWord("false"), p.eatWord("const"):
		return
	case p.isIdent() || p.isWord("this"):
		first := p.text
		p.skipQualifiedName()
		if first == "number" || first == "any" {
			return // so that x as number < y is a comparison
		}
	default:
		p.expected("a type")
	}
	opensArguments := p.isOp(Less) || p.isOp(Shl)
	if opensArguments && !p.newline {
		p.skipTypeArguments()
	}
}

func (p *parser) skipQualifiedName() {
	for more := true; more; more = p.eat(tDot) {
		if !p.eat(tName) && !p.eat(tPrivate) {
			p.expected("a name")
		}
	}
}

func (p *parser) skipTupleElements() {
	for ; !p.eat(tRBracket); p.separator(tRBracket) {
		p.eat(tEllipsis)
		if p.atElementLabel() {
			p.next()
			p.eat(tQuestion)
			p.next()
		}
		p.skipType()
		p.eat(tQuestion)
	}
}

// atElementLabel reports whether a tuple's element begins with name: or name?:.
func (p *parser) atElementLabel() bool {
	if p.kind != tName {
		return false
	}
	ahead := p.peek(1).kind
	if ahead == tQuestion {
		ahead = p.peek(2).kind
	}
	return ahead == tColon
}

// skipModifierSign skips the sign in a mapped type's -readonly or +?.
func (p *parser) skipModifierSign() { p.nextIf(p.isOp(Add) || p.isOp(Sub)) }

func (p *parser) atTypeMemberModifier() bool {
	isModifier := p.isWord("readonly") || p.isWord("get") || p.isWord("set")
	return isModifier && p.keyFollows()
}

// atVariance reports whether a type parameter begins with const, in or out. Only out can also be its name.
func (p *parser) atVariance() bool {
	if p.isWord("out") {
		return p.peek(1).kind == tName
	}
	return p.isWord("const") || p.isWord("in")
}
func (p *parser) skipObjectType() {
	for p.expect(tLBrace); !p.eat(tRBrace); {
		p.skipTypeMember()
	}
}

// skipTypeMember skips a member of an interface, an object type or a mapped type.
func (p *parser) skipTypeMember() {
	p.skipModifierSign()
	for p.atTypeMemberModifier() {
		p.next()
	}
	switch {
	case p.eat(tLBracket):
		p.assignment(forHead)
		if p.eat(tColon) || p.eatWord("in") {
			p.skipType()
			if p.eatWord("as") {
				p.skipType()
			}
		}
		p.expect(tRBracket)
	case p.kind != tLParen && !p.isOp(Less):
		p.key(&Property{})
	}
	p.skipModifierSign()
	p.eat(tQuestion)
	if p.kind == tLParen || p.isOp(Less) {
		p.signature(&Function{})
	} else {
		p.skipAnnotation()
	}
	if !p.eat(tComma) {
		p.semicolon()
	}
}

func (p *parser) skipTypeArguments() {
	p.end = p.start + 1 // takes one < of <<
	p.next()
	for more := true; more; more = p.eat(tComma) && !p.isOp(Greater) {
		p.skipType()
	}
	p.closeAngle()
}

func (p *parser) skipTypeParameters() {
	if !p.eatOp(Less) {
		return
	}
	for more := true; more; more = p.eat(tComma) && !p.isOp(Greater) {
		for p.atVariance() {
			p.next()
		}
		p.ident("a type parameter")
		if p.eatWord("extends") {
			p.skipType()
		}
		if p.nextIf(p.isEquals()) {
			p.skipType()
		}
	}
	p.closeAngle()
}

func (p *parser) closeAngle() {
	if !p.eatOp(Greater) {
		p.expected(`"," or ">"`)
	}
}
