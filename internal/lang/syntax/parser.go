package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// MaxDepth bounds the height of a tree, and the nesting of types. Each link of
// a chain such as a + b + c or a.b.c is a level.
const MaxDepth = 2000

// The parser descends recursively and reports the first error by panicking.
//
// Where one token cannot decide (an arrow's parameters or a parenthesis, type
// arguments or less-than) it attempts one reading and backs up. Failed attempts
// are remembered, and the bytes that it may reread are budgeted, so that time
// stays linear in the size of the file.
type parser struct {
	token
	file     *source.File
	src      string
	comments []source.Span

	scope
	depth  int // of the node being parsed
	height int // the greatest depth within it, counting the links of chains

	failed   map[attemptKey]bool
	furthest attemptFailure
	budget   int

	// shorthandDefaults holds each {a = 1}, which is legal only if its object
	// turns out to be a pattern.
	shorthandDefaults []*Assign

	reader *dataReader // nil unless the tree is to be run

	idents  slab[Ident]
	strings slab[StringLit]
	numbers slab[NumberLit]
	bools   slab[BoolLit]
	objects slab[ObjectLit]
	arrays  slab[ArrayLit]
	members slab[Member]
	props   lists[Property]
	exprs   lists[Expr]
}

// A scope says which statements are legal here.
type scope struct {
	inFunction, inLoop, inSwitch bool
	ambient                      bool // within declare
	runsOnce                     bool // within a module's own declaration, before any function or class
	labels                       *label
}

type label struct {
	name  string
	outer *label
}

// A failure is the panic of a syntax error. A fatal one is a limit, which no
// other reading can mend.
type failure struct {
	*source.Diagnostic
	fatal bool
}

// Parse parses one module. The error, if any, is a *source.Diagnostic.
// It is safe to call from many goroutines.
func Parse(file *source.File) (*Module, error) { return parse(file, nil) }

// ParseToRun is [Parse] for a tree that is evaluated once and put to no other use: it holds [Data].
func ParseToRun(file *source.File) (*Module, error) { return parse(file, &dataReader{}) }

func parse(file *source.File, reader *dataReader) (m *Module, err error) {
	p := &parser{reader: reader, file: file, src: file.Text, budget: rereadAllowance + rereadsPerByte*len(file.Text)}
	f := catch(func() { m = p.module() })
	switch {
	case f.Diagnostic == nil:
		return m, nil
	case !f.fatal && p.furthest.wentPast(f.Span.Start):
		// The reading that got furthest is the one that the author meant.
		return nil, p.furthest.err
	}
	return nil, f.Diagnostic
}

func (p *parser) module() *Module {
	if text := strings.TrimPrefix(p.src, source.BOM); strings.HasPrefix(text, "#!") {
		p.end = p.lineEnd(len(p.src) - len(text))
	}
	p.next()
	body := p.moduleItems(tEOF)
	for _, a := range p.shorthandDefaults {
		if a.Value != nil {
			p.failIn(a.Span, `expected ":" between a key and its value, found "="`)
		}
	}
	return &Module{Span: p.file.Span(0, len(p.src)), Body: body, Comments: p.comments}
}

func catch(parse func()) (f failure) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if f, ok = r.(failure); !ok {
				panic(r)
			}
		}
	}()
	parse()
	return f
}

// enter begins a nested node. Its result goes to leave.
func (p *parser) enter() (outer int) {
	outer = p.height
	p.height = p.depth
	p.depth++
	p.link()
	return outer
}

func (p *parser) leave(outer int) {
	p.depth--
	p.height = max(p.height, outer)
}

// link notes that what has been parsed is about to become a child.
func (p *parser) link() {
	p.height++
	if p.height > MaxDepth {
		p.tooDeep()
	}
}

func (p *parser) tooDeep() {
	panic(failure{source.Errorf(p.here(), "source is nested deeper than the limit of %d levels", MaxDepth).
		WithHint("move parts into constants, or build a long chain from an array"), true})
}

func (t *token) isOp(op Op) bool { return t.kind == tOp && t.op == op }

func (t *token) isWord(word string) bool { return t.kind == tName && t.text == word }

func (t *token) isIdent() bool { return t.kind == tName && !isReserved(t.text) }

func (t *token) isEquals() bool { return t.kind == tAssign && t.op == Set }

// nextIf moves past the current token if ok, and returns ok.
func (p *parser) nextIf(ok bool) bool {
	if ok {
		p.next()
	}
	return ok
}

func (p *parser) eat(k kind) bool { return p.nextIf(p.kind == k) }

func (p *parser) eatOp(op Op) bool { return p.nextIf(p.isOp(op)) }

func (p *parser) eatWord(word string) bool { return p.nextIf(p.isWord(word)) }

func (p *parser) expect(k kind) {
	if !p.eat(k) {
		p.expected(strconv.Quote(kindText[k]))
	}
}

func (p *parser) expectWord(word string) {
	if !p.eatWord(word) {
		p.expected(strconv.Quote(word))
	}
}

// separator moves past the comma after an item of a list that ends with closer.
func (p *parser) separator(closer kind) {
	if p.kind != closer && !p.eat(tComma) {
		p.expected(fmt.Sprintf(`"," or %q`, kindText[closer]))
	}
}

// atStatementEnd reports whether a semicolon is here, or may be inserted.
func (p *parser) atStatementEnd() bool {
	return p.kind == tSemicolon || p.kind == tRBrace || p.kind == tEOF || p.newline
}

func (p *parser) semicolon() {
	if !p.atStatementEnd() {
		p.expected(`";" or a new line`)
	}
	p.eat(tSemicolon)
}

func (p *parser) here() source.Span { return p.file.Span(p.start, p.end) }

// from returns the span from start to the end of the previous token.
func (p *parser) from(start int) source.Span { return p.file.Span(start, p.prevEnd) }

func (p *parser) expected(what string) {
	var found string
	switch p.kind {
	case tEOF:
		found = "the end of the file"
	case tString:
		found = "a string" // it may be a secret
	case tNumber, tBigInt:
		found = "a number"
	default:
		found = fmt.Sprintf("%.40q", p.src[p.start:p.end])
	}
	p.failIn(p.here(), "expected %s, found %s", what, found)
}

func (p *parser) failAt(start, end int, format string, args ...any) {
	p.failIn(p.file.Span(start, min(end, len(p.src))), format, args...)
}

func (p *parser) failIn(span source.Span, format string, args ...any) {
	panic(failure{Diagnostic: source.Errorf(span, format, args...)})
}

func (p *parser) unsupported(start int, construct, hint string) *Unsupported {
	return &Unsupported{Span: p.from(start), Construct: construct, Hint: hint}
}
