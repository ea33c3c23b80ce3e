package syntax

import "cmp"

func (p *parser) asyncMark() *Unsupported {
	return &Unsupported{Span: p.here(), Construct: "an async function", Hint: hintSynchronous}
}

func (p *parser) generatorMark() *Unsupported {
	return &Unsupported{Span: p.here(), Construct: "a generator", Hint: "return an array"}
}

func (p *parser) atAsyncFunction() bool {
	if !p.isWord("async") {
		return false
	}
	ahead := p.peek(1)
	return ahead.isWord("function") && !ahead.newline
}

// function parses a function from its keyword. A declaration may be a
// signature alone, which has a nil Body.
func (p *parser) function(declaration bool) *Function {
	start := p.start
	f := &Function{}
	if p.isWord("async") {
		f.Unsupported = p.asyncMark()
		p.next()
	}
	p.next()
	if p.isOp(Mul) {
		f.Unsupported = p.generatorMark()
		p.next()
	}
	if p.kind == tName {
		f.Name = p.ident("a function name")
	}
	if !p.finishFunction(start, f) {
		if !declaration || !p.atStatementEnd() {
			p.expected(`"{"`)
		}
		p.semicolon()
	}
	return f
}

// finishFunction parses a signature and any body, and reports whether there is one.
func (p *parser) finishFunction(start int, f *Function) bool {
	p.signature(f)
	if p.kind == tLBrace {
		f.Body = p.functionBody()
	}
	f.Span = p.from(start)
	return f.Body != nil
}

func (p *parser) signature(f *Function) (hasReturnType bool) {
	p.skipTypeParameters()
	p.parameters(f)
	hasReturnType = p.eat(tColon)
	if hasReturnType {
		p.skipReturnType()
	}
	return hasReturnType
}

func (p *parser) functionBody() *Block {
	outer := p.scope
	p.scope = scope{inFunction: true}
	body := p.block()
	p.scope = outer
	return body
}

func (p *parser) parameters(f *Function) {
	p.runsOnce = false
	for p.expect(tLParen); !p.eat(tRParen); p.separator(tRParen) {
		f.Unsupported = cmp.Or(f.Unsupported, p.decorators())
		isField := false
		for p.isModifier() && p.peek(1).kind == tName {
			isField = true
			p.next()
		}
		if p.eatWord("this") {
			p.skipAnnotation()
			continue
		}
		rest := p.eat(tEllipsis)
		start := p.start
		target := p.binding()
		p.eat(tQuestion)
		p.skipAnnotation()
		if rest {
			f.Rest = target
			p.eat(tComma)
			p.expect(tRParen)
			return
		}
		if name, ok := target.(*Ident); ok && isField {
			f.ParamProps = append(f.ParamProps, name)
		}
		f.Params = append(f.Params, p.withDefault(start, target))
	}
}

// arrow parses an arrow function if one begins here, and otherwise returns nil.
func (p *parser) arrow(at place) Expr {
	if !p.mayBeArrow() {
		return nil
	}
	start := p.start
	f := &Function{Arrow: true}
	as := asArrow
	if at&branch != 0 {
		as = asBranchArrow
	}
	found := p.attempt(as, func() bool {
		typed := p.arrowHead(f)
		if !p.eat(tArrow) {
			return false
		}
		if typed && at&branch != 0 {
			// In a ? (b) : c => d, the colon is a return type's only if another follows.
			p.arrowBody(f, at)
			return p.kind == tColon
		}
		return true
	})
	if !found {
		return nil
	}
	if f.Body == nil && f.Result == nil {
		p.arrowBody(f, at)
	}
	f.Span = p.from(start)
	return f
}

// mayBeArrow rules out most expressions without the cost of an attempt.
func (p *parser) mayBeArrow() bool {
	switch p.kind {
	case tName:
		if c := p.at(p.end); c == ',' || c == '.' || c == ')' || c == ';' {
			return false
		}
		ahead := p.peek(1)
		if ahead.kind == tArrow {
			return true
		}
		beginsParameters := ahead.isIdent() || ahead.kind == tLParen || ahead.isOp(Less)
		return p.text == "async" && !ahead.newline && beginsParameters
	case tLParen:
		switch p.peek(1).kind {
		case tRParen, tEllipsis, tLBrace, tLBracket:
			return true
		case tName:
			k := p.peek(2).kind
			return k == tRParen || k == tComma || k == tColon || k == tQuestion || k == tAssign
		}
	}
	return p.isOp(Less)
}

func (p *parser) arrowHead(f *Function) (hasReturnType bool) {
	if p.isWord("async") && p.peek(1).kind != tArrow {
		f.Unsupported = p.asyncMark()
		p.next()
	}
	if p.kind != tName {
		return p.signature(f)
	}
	f.Params = []Pattern{p.ident("a parameter name")}
	return false
}

func (p *parser) arrowBody(f *Function, at place) {
	p.runsOnce = false
	if p.kind == tLBrace {
		f.Body = p.functionBody()
	} else {
		f.Result = p.assignment(at)
	}
}
