package syntax

// class parses a class, from its first decorator.
func (p *parser) class(needsName bool) *Class {
	defer p.leave(p.enter())
	start := p.start
	p.runsOnce = false
	c := &Class{Unsupported: p.decorators()}
	p.eatWord("abstract")
	p.expectWord("class")
	hasName := p.isIdent() && !p.isWord("implements")
	if needsName || hasName {
		c.Name = p.ident("a class name")
	}
	p.skipTypeParameters()
	if p.eatWord("extends") {
		base := p.start
		c.Extends = p.suffixes(base, p.primary(), true)
		if p.isOp(Less) {
			p.skipTypeArguments()
		}
	}
	if p.eatWord("implements") {
		p.skipTypeList()
	}
	for p.expect(tLBrace); !p.eat(tRBrace); {
		if p.eat(tSemicolon) {
			continue
		}
		if decorator := p.decorators(); decorator != nil {
			c.Unsupported = decorator
		}
		if m, real := p.classMember(); real {
			c.Members = append(c.Members, m)
		}
	}
	c.Span = p.from(start)
	return c
}

func (p *parser) decorators() (last *Unsupported) {
	for start := p.start; p.eat(tAt); start = p.start {
		if p.kind == tLParen {
			p.parenthesized()
		} else {
			p.skipQualifiedName()
		}
		if p.isOp(Less) {
			p.skipTypeArguments()
		}
		if p.kind == tLParen {
			p.arguments()
		}
		last = p.unsupported(start, "a decorator", "call the function directly")
	}
	return last
}

func (t *token) isModifier() bool {
	if t.kind != tName {
		return false
	}
	switch t.text {
	case "public", "private", "protected", "readonly", "override", "static", "abstract", "declare", "accessor":
		return true
	}
	return false
}

// classMember parses one member, and reports whether it exists at run time.
func (p *parser) classMember() (m ClassMember, real bool) {
	start := p.start
	real = true
	for p.isModifier() && p.keyFollows() {
		m.Static = m.Static || p.text == "static"
		real = real && p.text != "abstract" && p.text != "declare"
		p.next()
	}
	if p.isWord("static") && p.peek(1).kind == tLBrace {
		p.next()
		body := p.functionBody()
		m.Span = p.from(start)
		m.Static = true
		m.Kind = StaticBlock
		m.Value = &Function{Span: body.Span, Body: body}
		return m, true
	}
	isIndexSignature := p.kind == tLBracket && p.peek(1).kind == tName && p.peek(2).kind == tColon
	if isIndexSignature {
		p.skipTypeMember()
		return m, false
	}
	special := p.memberHead(&m.Property)
	p.nextIf(p.kind == tQuestion || p.isOp(Not)) // x?: T and x!: T
	if m.Kind != Field || p.kind == tLParen || p.isOp(Less) {
		if m.Key == "constructor" && m.Kind == Field && !m.Static {
			m.Kind = Constructor
		}
		if !p.method(&m.Property, special) {
			p.semicolon()
			return m, false
		}
	} else {
		p.skipAnnotation()
		m.Value = p.initializer(0)
		p.semicolon()
	}
	m.Span = p.from(start)
	return m, real
}
