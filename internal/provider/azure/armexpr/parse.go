// Package armexpr parses and evaluates the expressions of ARM templates.
//
// An expression is evaluated in a [Scope] of a [Template], and asks a [Host] for whatever
// is live. The parts of a value are evaluated only when they are used, so a [Result] is a
// secret, or waits for a resource, only if what it really takes is or does.
package armexpr

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Limits on an expression. The length is ARM's own.
const (
	MaxLength = 24576
	MaxDepth  = 200
)

// An Expr is a literal, a call, or access to a property or an element.
type Expr struct {
	Literal value.Value
	Func    string  // as written; empty for a literal and for access
	Args    []*Expr // of access: the container and the key
	Text    string  // its source
	Offset  int     // of a call, within the expression
}

// Calls reports whether e is a call of name, in any letter case.
func (e *Expr) Calls(name string) bool { return strings.EqualFold(e.Func, name) }

// Walk visits e and all within it, in the order of the source.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// Is reports whether a string of a template is an expression.
func Is(s string) bool { return bracketed(s) && !strings.HasPrefix(s, "[[") }

func bracketed(s string) bool { return strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") }

// Unescape returns the text of a string that is no expression: [[a] stands for [a].
func Unescape(s string) string {
	if bracketed(s) {
		return s[1:]
	}
	return s
}

// Operand returns a template's string as part of an expression.
func Operand(s string) string {
	if Is(s) {
		return s[1 : len(s)-1]
	}
	return Quote(Unescape(s))
}

// Quote returns s as a string literal.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// Parse reads a string for which [Is] holds. Errors never quote it, since it may hold a secret.
func Parse(s string) (*Expr, error) {
	if len(s) > MaxLength {
		return nil, fmt.Errorf("expression is longer than the limit of %d characters", MaxLength)
	}
	p := parser{src: strings.TrimSuffix(s, "]"), at: 1}
	e, err := p.expr(0)
	if err == nil && p.peek() != 0 {
		return nil, p.expected("the end")
	}
	return e, err
}

type parser struct {
	src string
	at  int
}

func (p *parser) expected(what string) error {
	return fmt.Errorf("malformed expression: expected %s at character %d", what, p.at+1)
}

// peek skips spaces and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.at < len(p.src) { // a space that does not break, pasted from a page, is one too
		p.at = len(p.src) - len(strings.TrimLeftFunc(p.src[p.at:], unicode.IsSpace))
	}
	if p.at < len(p.src) {
		return p.src[p.at]
	}
	return 0
}

func (p *parser) eat(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) run(within func(byte) bool) string {
	start := p.at
	for p.at < len(p.src) && within(p.src[p.at]) {
		p.at++
	}
	return p.src[min(start, len(p.src)):min(p.at, len(p.src))]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isName(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' || c == '$' || c >= 0x80 }

func (p *parser) expr(depth int) (*Expr, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("expression nests deeper than the limit of %d", MaxDepth)
	}
	p.peek()
	start := p.at
	e, err := p.operand(depth)
	for err == nil {
		e.Text = strings.TrimSpace(p.src[start:p.at])
		var key *Expr
		switch {
		case p.eat('.'):
			p.peek()
			key = (&Expr{Literal: value.String(p.run(isName))})
			if key.Literal.Str() == "" {
				err = p.expected("a property name")
			}
		case p.eat('['):
			if key, err = p.expr(depth + 1); err == nil && !p.eat(']') {
				err = p.expected(`"]"`)
			}
		default:
			return e, nil
		}
		e = &Expr{Args: []*Expr{e, key}}
	}
	return nil, err
}

func (p *parser) operand(depth int) (*Expr, error) {
	switch c := p.peek(); {
	case c == '\'':
		return p.text()
	case c == '-' || isDigit(c):
		start := p.at
		p.at++
		p.run(isDigit)
		if _, err := strconv.ParseInt(p.src[start:p.at], 10, 64); err != nil {
			return nil, p.expected("a 64-bit integer")
		}
		return &Expr{Literal: value.Integer(p.src[start:p.at])}, nil
	}
	e := &Expr{Offset: p.at}
	e.Func = p.run(func(c byte) bool { return isName(c) || c == '.' })
	switch {
	case e.Func == "":
		return nil, p.expected("a function call, a string or a number")
	case p.eat('('):
	case e.Calls("true") || e.Calls("false") || e.Calls("null"):
		return e, nil
	default:
		return nil, p.expected(`"("`)
	}
	for !p.eat(')') {
		if len(e.Args) > 0 && !p.eat(',') {
			return nil, p.expected(`"," or ")"`)
		}
		arg, err := p.expr(depth + 1)
		if err != nil {
			return nil, err
		}
		e.Args = append(e.Args, arg)
	}
	return e, nil
}

func (p *parser) text() (*Expr, error) {
	var b strings.Builder
	for {
		p.at++
		b.WriteString(p.run(func(c byte) bool { return c != '\'' }))
		if p.at >= len(p.src) {
			return nil, p.expected("a closing quote")
		}
		p.at++
		if !strings.HasPrefix(p.src[p.at:], "'") {
			return &Expr{Literal: value.String(b.String())}, nil
		}
		b.WriteByte('\'')
	}
}
