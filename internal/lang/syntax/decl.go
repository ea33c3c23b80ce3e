package syntax

// declaration parses a declaration if one begins here. One that exists only
// for the type checker gives a nil statement.
func (p *parser) declaration() (s Stmt, ok bool) {
	start := p.start
	switch {
	case p.atClass():
		c := p.class(true)
		return &ClassDecl{Span: c.Span, Class: c}, true
	case p.kind != tName:
		return nil, false
	case p.text == "function" || p.atAsyncFunction():
		f := p.function(true)
		if f.Name == nil {
			p.failAt(start, start+len("function"), "expected a name for this function")
		}
		if f.Body == nil {
			return nil, true
		}
		return &FuncDecl{Span: f.Span, Func: f}, true
	}
	ahead := p.peek(1)
	switch {
	case p.text == "enum", p.text == "const" && ahead.isWord("enum"):
		return p.enum(), true
	case p.atVariables():
		decl := p.variables(0)
		p.semicolon()
		decl.Span = p.from(start)
		return decl, true
	case ahead.newline: // the words below are keywords only before something on the same line
	case p.text == "declare" && ahead.kind == tName:
		p.next()
		outer := p.scope
		p.ambient = true
		p.statement()
		p.scope = outer
		return nil, true
	case p.text == "type" && ahead.isIdent(), p.text == "interface" && ahead.isIdent():
		p.skipTypeDeclaration()
		return nil, true
	case p.atNamespace(ahead):
		return p.namespace(), true
	case p.text == "using" && ahead.isIdent():
		p.variables(0)
		p.semicolon()
		return p.unsupported(start, "a using declaration", "use const"), true
	}
	return nil, false
}

func (p *parser) atNamespace(ahead token) bool {
	switch p.text {
	case "namespace", "module":
		return ahead.isIdent() || ahead.kind == tString
	case "global":
		return p.ambient && ahead.kind == tLBrace
	}
	return false
}
func (p *parser) atClass() bool {
	if p.isWord("abstract") {
		ahead := p.peek(1)
		return ahead.isWord("class") && !ahead.newline
	}
	return p.kind == tAt || p.isWord("class")
}

func (p *parser) atVariables() bool { return p.isWord("const") || p.isWord("let") || p.isWord("var") }

func (p *parser) variables(at place) *VarDecl {
	start := p.start
	s := &VarDecl{}
	switch p.text {
	case "let":
		s.Kind = Let
	case "var":
		s.Kind = Var
	}
	p.next()
	for more := true; more; more = p.eat(tComma) {
		first := p.start
		d := Declarator{}
		d.Target = p.binding()
		p.nextIf(p.isOp(Not) && !p.newline)
		p.skipAnnotation()
		d.Init = p.initializer(at)
		_, simple := d.Target.(*Ident)
		needsValue := s.Kind == Const || !simple
		getsValueFromLoop := at&forHead != 0 && p.atOfOrIn()
		if d.Init == nil && needsValue && !getsValueFromLoop && !p.ambient {
			p.expected(`"=" and a value`)
		}
		d.Span = p.from(first)
		s.Decls = append(s.Decls, d)
	}
	s.Span = p.from(start)
	return s
}

func (p *parser) enum() Stmt {
	start := p.start
	p.eatWord("const")
	p.next()
	s := &EnumDecl{Name: p.ident("an enum name")}
	for p.expect(tLBrace); !p.eat(tRBrace); p.separator(tRBrace) {
		first := p.start
		name := p.text
		if !p.eat(tName) && !p.eat(tString) {
			p.expected("a member name")
		}
		init := p.initializer(0)
		s.Members = append(s.Members, EnumMember{Span: p.from(first), Name: name, Init: init})
	}
	s.Span = p.from(start)
	return s
}

func (p *parser) skipTypeDeclaration() {
	alias := p.text == "type"
	p.next()
	p.ident("a type name")
	p.skipTypeParameters()
	if !alias {
		if p.eatWord("extends") {
			p.skipTypeList()
		}
		p.skipObjectType()
		return
	}
	if !p.nextIf(p.isEquals()) {
		p.expected(`"="`)
	}
	p.skipType()
	p.semicolon()
}

// namespace returns nil for one that holds only types.
func (p *parser) namespace() Stmt {
	defer p.leave(p.enter())
	start := p.start
	p.next()
	if p.kind != tLBrace && !p.eat(tString) {
		p.skipQualifiedName()
	}
	head := p.unsupported(start, "a namespace", `move its contents to a file, and write import * as name from "./file"`)
	if p.ambient && p.kind != tLBrace {
		p.semicolon()
		return nil
	}
	p.expect(tLBrace)
	if len(p.moduleItems(tRBrace)) > 0 {
		return head
	}
	return nil
}
