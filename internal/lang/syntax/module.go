package syntax

// moduleItems parses statements, imports and exports, up to and including end.
func (p *parser) moduleItems(end kind) (list []Stmt) {
	for !p.eat(end) {
		if s := p.moduleItem(); s != nil {
			list = append(list, s)
		}
	}
	return list
}

func (p *parser) moduleItem() Stmt {
	start := p.start
	p.runsOnce = p.atVariables() || p.isWord("export")
	switch {
	case p.kind == tEOF:
		p.expected(`"}"`)
	case p.kind == tAt:
		decorator := p.decorators()
		s := p.moduleItem()
		if s == nil {
			return nil
		}
		found := false
		Inspect(s, func(n Node) bool {
			if c, ok := n.(*Class); ok && !found {
				c.Unsupported = decorator
				found = true
			}
			return !found
		})
		if !found {
			p.failIn(decorator.Span, "expected a class after this decorator")
		}
		return s
	case p.atImportDeclaration():
		return p.importDeclaration()
	case p.eatWord("export"):
		return p.export(start)
	}
	return p.statement()
}

func (p *parser) atImportDeclaration() bool {
	if !p.isWord("import") {
		return false
	}
	k := p.peek(1).kind
	return k != tLParen && k != tDot
}

const hintModules = `use import { name } from "./file" and export`

func (p *parser) importDeclaration() Stmt {
	start := p.start
	s := &Import{}
	p.next()
	typeOnly := p.nextIf(p.atTypeImport())
	dropped := false
	if p.kind != tString {
		if p.kind == tName {
			s.Default = p.ident("a name to import")
			if p.initializer(0) != nil {
				p.semicolon()
				if typeOnly {
					return nil
				}
				return p.unsupported(start, "import =", hintModules)
			}
		}
		if s.Default == nil || p.eat(tComma) {
			dropped = p.importBindings(s, typeOnly)
		}
		p.expectWord("from")
	}
	s.From, s.Type = p.typedSpecifier()
	s.Span = p.from(start)
	onlyTypesNamed := dropped && s.Default == nil && len(s.Names) == 0
	if typeOnly || onlyTypesNamed {
		return nil
	}
	return s
}

// atTypeImport tells the keyword in import type … from a default import that is named type.
func (p *parser) atTypeImport() bool {
	if !p.isWord("type") {
		return false
	}
	ahead := p.peek(1)
	beforeFrom := ahead.isWord("from") && p.peek(2).kind == tString
	return ahead.kind != tComma && !ahead.isEquals() && !beforeFrom
}

// importBindings parses * as a or {a, b}, and reports whether it dropped a type.
func (p *parser) importBindings(s *Import, typeOnly bool) (dropped bool) {
	if p.eatOp(Mul) {
		p.expectWord("as")
		s.Namespace = p.ident("a name for the module")
		return false
	}
	for p.expect(tLBrace); !p.eat(tRBrace); p.separator(tRBrace) {
		isType := p.typeModifier() || typeOnly
		first := p.start
		name := ImportName{Imported: p.text}
		if ahead := p.peek(1); ahead.isWord("as") {
			p.exportedName()
			p.next()
		}
		name.Local = p.ident(`a name to import or "}"`)
		name.Span = p.from(first)
		if isType {
			dropped = true
		} else {
			s.Names = append(s.Names, name)
		}
	}
	return dropped
}

// typeModifier moves past the type in {type A}, but not in {type} or {type as a}.
func (p *parser) typeModifier() bool {
	if !p.isWord("type") {
		return false
	}
	ahead := p.peek(1)
	isRenamed := ahead.isWord("as") && p.peek(2).kind == tName
	beforeName := ahead.kind == tString || ahead.kind == tName
	return p.nextIf(beforeName && !isRenamed)
}

func (p *parser) exportedName() string {
	name := p.text
	if !p.eat(tName) && !p.eat(tString) {
		p.expected("a name")
	}
	return name
}

// specifier parses the end of a re-export.
func (p *parser) specifier() *StringLit {
	from, fileType := p.typedSpecifier()
	if fileType != nil && fileType.Value != "json" {
		p.failIn(fileType.Span, "a file of this type cannot be re-exported: import it, then export the name")
	}
	return from
}

// typedSpecifier parses "./file" with { type: "…" };
func (p *parser) typedSpecifier() (from, fileType *StringLit) {
	from = p.stringLit()
	oldAttributes := p.isWord("assert") && !p.newline
	if p.nextIf(p.isWord("with") || oldAttributes) {
		for p.expect(tLBrace); !p.eat(tRBrace); p.separator(tRBrace) {
			name := p.exportedName()
			p.expect(tColon)
			if attribute := p.stringLit(); name == "type" {
				fileType = attribute
			}
		}
	}
	p.semicolon()
	return from, fileType
}

func (p *parser) export(start int) Stmt {
	typeOnly := false
	if p.isWord("type") {
		ahead := p.peek(1)
		typeOnly = p.nextIf(ahead.kind == tLBrace || ahead.isOp(Mul))
	}
	switch {
	case p.kind == tLBrace:
		return p.exportNames(start, typeOnly)
	case p.eatOp(Mul):
		s := &ExportAll{}
		if p.eatWord("as") {
			span := p.here()
			s.As = &Ident{Span: span, Name: p.exportedName()}
		}
		p.expectWord("from")
		s.From = p.specifier()
		s.Span = p.from(start)
		if typeOnly {
			return nil
		}
		return s
	case p.eatWord("default"):
		return p.exportDefault(start)
	case p.isWord("import"):
		return p.importDeclaration()
	case p.initializer(0) != nil:
		p.semicolon()
		return p.unsupported(start, "export =", hintModules)
	case p.eatWord("as"):
		p.expectWord("namespace")
		p.ident("a name")
		p.semicolon()
		return nil
	}
	decl, ok := p.declaration()
	if !ok {
		p.expected(`a declaration, "default", "{" or "*" after export`)
	}
	if _, unsupported := decl.(*Unsupported); unsupported || decl == nil {
		return decl
	}
	return &ExportDecl{Span: p.from(start), Decl: decl}
}

func (p *parser) exportNames(start int, typeOnly bool) Stmt {
	s := &ExportNames{}
	dropped := typeOnly
	for p.next(); !p.eat(tRBrace); p.separator(tRBrace) {
		isType := p.typeModifier() || typeOnly
		first := p.start
		name := ExportName{Local: p.exportedName()}
		name.Exported = name.Local
		if p.eatWord("as") {
			name.Exported = p.exportedName()
		}
		name.Span = p.from(first)
		if isType {
			dropped = true
		} else {
			s.Names = append(s.Names, name)
		}
	}
	if p.eatWord("from") {
		s.From = p.specifier()
	} else {
		p.semicolon()
	}
	s.Span = p.from(start)
	if dropped && len(s.Names) == 0 {
		return nil
	}
	return s
}

func (p *parser) exportDefault(start int) Stmt {
	var x Expr
	var decl Stmt
	switch {
	case p.isWord("interface") && p.peek(1).kind == tName:
		p.skipTypeDeclaration()
		return nil
	case p.isWord("function") || p.atAsyncFunction():
		f := p.function(true)
		x = f
		if f.Body == nil {
			return nil
		}
		if f.Name != nil {
			decl = &FuncDecl{Span: f.Span, Func: f}
		}
	case p.atClass():
		c := p.class(false)
		x = c
		if c.Name != nil {
			decl = &ClassDecl{Span: c.Span, Class: c}
		}
	default:
		x = p.assignment(0)
		p.semicolon()
	}
	if decl != nil {
		return &ExportDecl{Span: p.from(start), Decl: decl, Default: true}
	}
	return &ExportDefault{Span: p.from(start), X: x}
}
