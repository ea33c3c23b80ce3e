package syntax

func (p *parser) object() Expr {
	if x := p.data(); x != nil {
		return x
	}
	start, mark := p.start, p.props.mark()
	for p.next(); !p.eat(tRBrace); {
		var prop Property
		p.property(&prop)
		p.props.push(prop)
		p.separator(tRBrace)
	}
	return p.objects.put(ObjectLit{Span: p.from(start), Props: p.props.finish(mark)})
}

func (p *parser) property(prop *Property) {
	start := p.start
	if p.eat(tEllipsis) {
		prop.Kind, prop.Value = SpreadProp, p.assignment(0)
		prop.Span = p.from(start)
		return
	}
	named := p.kind == tName
	special := p.memberHead(prop)
	switch {
	case prop.Kind != Field || p.kind == tLParen || p.isOp(Less):
		if !p.method(prop, special) {
			p.expected(`"{"`)
		}
	case p.eat(tColon):
		prop.Value = p.assignment(0)
	case !named || isReserved(prop.Key):
		p.expected(`":"`)
	default:
		name := p.idents.put(Ident{Span: prop.KeySpan, Name: prop.Key})
		prop.Kind, prop.Value = Shorthand, name
		if p.isEquals() {
			withDefault := &Assign{Target: name, Value: p.initializer(0)}
			withDefault.Span = p.from(start)
			prop.Value, p.shorthandDefaults = withDefault, append(p.shorthandDefaults, withDefault)
		}
	}
	prop.Span = p.from(start)
}

// memberHead parses a key and the get, set, async or * before it. The result
// is set if the member is a method that cannot be called.
func (p *parser) memberHead(prop *Property) (special *Unsupported) {
	if p.kind == tName && (p.text == "get" || p.text == "set" || p.text == "async") && p.keyFollows() {
		switch p.text {
		case "get":
			prop.Kind = Getter
		case "set":
			prop.Kind = Setter
		default:
			prop.Kind, special = Method, p.asyncMark()
		}
		p.next()
	}
	if p.isOp(Mul) {
		prop.Kind, special = Method, p.generatorMark()
		p.next()
	}
	p.key(prop)
	return special
}

// keyFollows reports whether the current word modifies a key, rather than being one.
func (p *parser) keyFollows() bool {
	switch ahead := p.peek(1); ahead.kind {
	case tName, tPrivate, tString, tNumber, tLBracket:
		return !ahead.newline || p.text == "get" || p.text == "set" || p.text == "static"
	default:
		return ahead.isOp(Mul)
	}
}

func (p *parser) key(prop *Property) {
	start := p.start
	switch p.kind {
	case tName, tString, tPrivate:
		prop.Key = p.text
		p.next()
	case tNumber, tBigInt:
		prop.Computed = p.primary()
	case tLBracket:
		p.next()
		prop.Computed = p.assignment(0)
		p.expect(tRBracket)
	default:
		p.expected(`a property name or "}"`)
	}
	prop.KeySpan = p.from(start)
}

// method parses what follows a method's key, and reports whether it has a body.
func (p *parser) method(prop *Property, special *Unsupported) bool {
	f := &Function{Unsupported: special}
	if prop.Value = f; prop.Kind == Field {
		prop.Kind = Method
	}
	return p.finishFunction(p.start, f)
}

// class parses a class, from its first decorator.
func (p *parser) class(needsName bool) *Class {
	defer p.leave(p.enter())
	start := p.start
	p.runsOnce = false
	c := &Class{Unsupported: p.decorators()}
	p.eatWord("abstract")
	p.expectWord("class")
	if needsName || p.isIdent() && !p.isWord("implements") {
		c.Name = p.ident("a class name")
	}
	p.skipTypeParameters()
	if p.eatWord("extends") {
		base := p.start
		if c.Extends = p.suffixes(base, p.primary(), true); p.isOp(Less) {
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
	start, real := p.start, true
	for p.isModifier() && p.keyFollows() {
		m.Static = m.Static || p.text == "static"
		real = real && p.text != "abstract" && p.text != "declare"
		p.next()
	}
	if p.isWord("static") && p.peek(1).kind == tLBrace {
		p.next()
		body := p.functionBody()
		m.Span, m.Static, m.Kind, m.Value = p.from(start), true, StaticBlock, &Function{Span: body.Span, Body: body}
		return m, true
	}
	if p.kind == tLBracket && p.peek(1).kind == tName && p.peek(2).kind == tColon {
		p.skipTypeMember()
		return m, false
	}
	special := p.memberHead(&m.Property)
	_ = p.eat(tQuestion) || p.eatOp(Not)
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
