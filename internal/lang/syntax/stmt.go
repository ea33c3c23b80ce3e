package syntax

func (p *parser) block() *Block {
	start := p.start
	p.expect(tLBrace)
	body := p.statements()
	p.expect(tRBrace)
	return &Block{Span: p.from(start), Body: body}
}

// statements parses up to the end of a block or of a switch's clause.
func (p *parser) statements() (list []Stmt) {
	for p.kind != tRBrace && p.kind != tEOF && !p.isWord("case") && !p.isWord("default") {
		if s := p.statement(); s != nil {
			list = append(list, s)
		}
	}
	return list
}

// body parses the statement that another one governs.
func (p *parser) body() Stmt {
	start := p.start
	if s := p.statement(); s != nil {
		return s
	}
	return &Block{Span: p.from(start)}
}

func (p *parser) loopBody() Stmt {
	outer := p.scope
	p.inLoop = true
	s := p.body()
	p.scope = outer
	return s
}

// statement returns nil for one that does nothing at run time.
func (p *parser) statement() Stmt {
	defer p.leave(p.enter())
	start := p.start
	if s, ok := p.declaration(); ok {
		return s
	}
	switch {
	case p.eat(tSemicolon):
		return nil
	case p.eatWord("debugger"):
		p.semicolon()
		return nil
	case p.kind == tLBrace:
		return p.block()
	case p.kind == tName:
		if s := p.keywordStatement(); s != nil {
			return s
		}
	}
	x := p.expression(0)
	if name, ok := x.(*Ident); ok && p.eat(tColon) {
		p.labels = &label{name.Name, p.labels}
		body := p.body()
		p.labels = p.labels.outer
		return &Labeled{Span: p.from(start), Label: name.Name, Body: body}
	}
	p.semicolon()
	return &ExprStmt{Span: p.from(start), X: x}
}

// keywordStatement returns nil if the current word begins an expression.
func (p *parser) keywordStatement() Stmt {
	start := p.start
	switch p.text {
	case "if":
		p.next()
		s := &If{Test: p.parenthesized(), Then: p.body()}
		if p.eatWord("else") {
			s.Else = p.body()
		}
		s.Span = p.from(start)
		return s
	case "for":
		return p.forStatement()
	case "while":
		p.next()
		test := p.parenthesized()
		body := p.loopBody()
		return &While{Span: p.from(start), Test: test, Body: body}
	case "do":
		p.next()
		body := p.loopBody()
		p.expectWord("while")
		test := p.parenthesized()
		p.eat(tSemicolon)
		return &While{Span: p.from(start), Do: true, Test: test, Body: body}
	case "switch":
		return p.switchStatement()
	case "try":
		return p.tryStatement()
	case "return":
		return p.returnStatement()
	case "throw":
		p.next()
		if p.newline {
			p.failIn(p.from(start), "expected an expression on the same line as throw")
		}
		x := p.expression(0)
		p.semicolon()
		return &Throw{Span: p.from(start), X: x}
	case "break", "continue":
		return p.jump()
	case "with":
		p.next()
		p.parenthesized()
		p.body()
		return p.unsupported(start, "a with statement", "destructure the object: const { a, b } = object")
	}
	if p.isWord("export") || p.atImportDeclaration() {
		p.failIn(p.here(), `expected "}" before this %s, which belongs at the top level of the file`, p.text)
	}
	return nil
}

func (p *parser) returnStatement() Stmt {
	if !p.inFunction {
		p.failIn(p.here(), "return is outside a function")
	}
	start := p.start
	s := &Return{}
	p.next()
	if !p.atStatementEnd() {
		s.X = p.expression(0)
	}
	p.semicolon()
	s.Span = p.from(start)
	return s
}

func (p *parser) jump() Stmt {
	start := p.start
	word := p.text
	name := ""
	p.next()
	if !p.atStatementEnd() {
		name = p.ident("a label").Name
		l := p.labels
		for l != nil && l.name != name {
			l = l.outer
		}
		if l == nil {
			p.failIn(p.from(start), "no enclosing statement has the label %s", name)
		}
	}
	breaksOut := name != "" || p.inSwitch
	needsLoop := word == "continue" || !breaksOut
	if needsLoop && !p.inLoop {
		p.failIn(p.from(start), "%s is outside a loop", word)
	}
	p.semicolon()
	if word == "break" {
		return &Break{Span: p.from(start), Label: name}
	}
	return &Continue{Span: p.from(start), Label: name}
}

func (p *parser) forStatement() Stmt {
	start := p.start
	p.next()
	await := p.eatWord("await")
	p.expect(tLParen)
	var init Stmt
	if first := p.start; p.atVariables() {
		init = p.variables(forHead)
	} else if p.kind != tSemicolon {
		x := p.expression(forHead)
		init = &ExprStmt{Span: p.from(first), X: x}
	}
	if p.atOfOrIn() {
		s := p.forEach(start, init)
		if await {
			return p.unsupported(start, "for await", hintSynchronous)
		}
		return s
	}
	s := &For{Init: init}
	p.expect(tSemicolon)
	if p.kind != tSemicolon {
		s.Test = p.expression(0)
	}
	p.expect(tSemicolon)
	if p.kind != tRParen {
		s.Update = p.expression(0)
	}
	p.expect(tRParen)
	s.Body = p.loopBody()
	s.Span = p.from(start)
	return s
}

func (p *parser) atOfOrIn() bool { return p.isWord("of") || p.isWord("in") }
func (p *parser) forEach(start int, head Stmt) Stmt {
	s := &ForEach{In: p.text == "in"}
	switch head := head.(type) {
	case *VarDecl:
		if len(head.Decls) > 1 || head.Decls[0].Init != nil {
			p.failIn(head.Span, "expected one variable without a value before %s", p.text)
		}
		s.Declares = true
		s.Kind = head.Kind
		s.Target = head.Decls[0].Target
	case *ExprStmt:
		s.Target = p.toPattern(head.X)
	}
	p.next()
	s.X = p.expression(0)
	p.expect(tRParen)
	s.Body = p.loopBody()
	s.Span = p.from(start)
	return s
}

func (p *parser) switchStatement() Stmt {
	start := p.start
	outer := p.scope
	hasDefault := false
	p.next()
	s := &Switch{Tag: p.parenthesized()}
	p.inSwitch = true
	for p.expect(tLBrace); !p.eat(tRBrace); {
		var c Case
		first := p.start
		switch {
		case p.eatWord("case"):
			c.Test = p.expression(branch)
		case !hasDefault && p.eatWord("default"):
			hasDefault = true
		default:
			p.expected(`"case" or "}"`)
		}
		p.expect(tColon)
		c.Body = p.statements()
		c.Span = p.from(first)
		s.Cases = append(s.Cases, c)
	}
	p.scope = outer
	s.Span = p.from(start)
	return s
}

func (p *parser) tryStatement() Stmt {
	start := p.start
	p.next()
	s := &Try{Body: p.block()}
	if p.eatWord("catch") {
		if p.eat(tLParen) {
			s.Param = p.binding()
			p.skipAnnotation()
			p.expect(tRParen)
		}
		s.Catch = p.block()
	}
	if p.eatWord("finally") {
		s.Finally = p.block()
	} else if s.Catch == nil {
		p.expected(`"catch" or "finally"`)
	}
	s.Span = p.from(start)
	return s
}
