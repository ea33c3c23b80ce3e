package syntax

func (p *parser) object() Expr {
	if x := p.data(); x != nil {
		return x
	}
	start := p.start
	mark := p.props.mark()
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
		prop.Kind = SpreadProp
		prop.Value = p.assignment(0)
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
		prop.Kind = Shorthand
		prop.Value = name
		if p.isEquals() {
			withDefault := &Assign{Target: name, Value: p.initializer(0)}
			withDefault.Span = p.from(start)
			prop.Value = withDefault
			p.shorthandDefaults = append(p.shorthandDefaults, withDefault)
		}
	}
	prop.Span = p.from(start)
}

// memberHead parses a key and the get, set, async or * before it. The result
// is set if the member is a method that cannot be called.
func (p *parser) memberHead(prop *Property) (special *Unsupported) {
	isPrefix := p.isWord("get") || p.isWord("set") || p.isWord("async")
	if isPrefix && p.keyFollows() {
		switch p.text {
		case "get":
			prop.Kind = Getter
		case "set":
			prop.Kind = Setter
		default:
			prop.Kind = Method
			special = p.asyncMark()
		}
		p.next()
	}
	if p.isOp(Mul) {
		prop.Kind = Method
		special = p.generatorMark()
		p.next()
	}
	p.key(prop)
	return special
}

// keyFollows reports whether the current word modifies a key, rather than being one.
func (p *parser) keyFollows() bool {
	switch ahead := p.peek(1); ahead.kind {
	case tName, tPrivate, tString, tNumber, tLBracket:
		// After any other modifier, a new line ends a field of that name.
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
	prop.Value = f
	if prop.Kind == Field {
		prop.Kind = Method
	}
	return p.finishFunction(p.start, f)
}
