package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	tEOF  kind = iota
	tName      // an identifier or a keyword
	tPrivate
	tString
	tNumber
	tBigInt
	tOp     // an operator other than an assignment; see token.op
	tAssign // = or op=
	tArrow
	tEllipsis
	tOptional
	tDot
	tQuestion
	tBacktick
	tLParen
	tRParen
	tLBracket
	tRBracket
	tLBrace
	tRBrace
	tComma
	tColon
	tSemicolon
	tAt
)

var kindText = [...]string{
	tAssign: "=", tArrow: "=>", tEllipsis: "...", tOptional: "?.", tDot: ".", tQuestion: "?", tBacktick: "`",
	tLParen: "(", tRParen: ")", tLBracket: "[", tRBracket: "]", tLBrace: "{", tRBrace: "}",
	tComma: ",", tColon: ":", tSemicolon: ";", tAt: "@",
}

var punctuation = [256]kind{
	'`': tBacktick, '(': tLParen, ')': tRParen, '[': tLBracket, ']': tRBracket, '{': tLBrace, '}': tRBrace,
	',': tComma, ':': tColon, ';': tSemicolon, '@': tAt,
}

// A token is the scanner's whole state, so copying it is a bookmark. What a
// token means only in context is finished by the parser: the rest of a
// template or a regular expression, and operators that begin with >.
type token struct {
	kind       kind
	op         Op
	newline    bool // a line ends between the previous token and this one
	start, end int
	prevEnd    int
	text       string // a name, or a string's value
	number     float64
}

// at returns the byte at i, or 0 past the end.
func (p *parser) at(i int) byte {
	if i < len(p.src) {
		return p.src[i]
	}
	return 0
}

// next moves to the following token.
func (p *parser) next() {
	src := p.src
	i := p.end
	p.prevEnd = i
	p.newline = false
	for i < len(src) {
		c := src[i]
		switch {
		case c == ' ' || c == '\t':
			i++
		case c == '\n' || c == '\r':
			p.newline = true
			i++
		case punctuation[c] != tEOF:
			p.kind = punctuation[c]
			p.start = i
			p.end = i + 1
			return
		case isLetter(c) || c == '\\':
			p.start = i
			p.scanName(tName, i)
			return
		case c == '"' || c == '\'':
			p.start = i
			p.scanString(c)
			return
		case isDigit(c), c == '.' && isDigit(p.at(i+1)):
			p.start = i
			p.scanNumber()
			return
		case c == '/' && p.at(i+1) == '/', c == '/' && p.at(i+1) == '*':
			i = p.scanComment(i)
		case c == '\v' || c == '\f':
			i++
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(src[i:])
			if isLineEnd(r) {
				p.newline = true
			} else if r != '\uFEFF' && !unicode.Is(unicode.Zs, r) {
				p.start = i
				p.scanName(tName, i)
				return
			}
			i += size
		case c == '#':
			p.start = i
			p.scanName(tPrivate, i+1)
			return
		default:
			p.start = i
			p.scanOperator(c)
			return
		}
	}
	p.kind = tEOF
	p.start = i
	p.end = i
}

// lineEnd returns the offset at which the line that holds i ends.
func (p *parser) lineEnd(i int) int {
	if n := strings.IndexFunc(p.src[i:], isLineEnd); n >= 0 {
		return i + n
	}
	return len(p.src)
}

func (p *parser) scanComment(start int) (end int) {
	if p.src[start+1] == '/' {
		end = p.lineEnd(start)
	} else {
		n := strings.Index(p.src[start+2:], "*/")
		if n < 0 {
			p.failAt(start, start+2, `comment is not closed: expected "*/"`)
		}
		end = start + n + 4
		p.newline = p.newline || strings.ContainsFunc(p.src[start:end], isLineEnd)
	}
	p.comments = append(p.comments, p.file.Span(start, end))
	return end
}

// scanName reads a name whose first letter is at first.
func (p *parser) scanName(k kind, first int) {
	src := p.src
	i := first
	for i < len(src) && isAlphanumeric(src[i]) {
		i++
	}
	p.kind = k
	p.end = i
	p.text = src[p.start:i]
	// Nearly every name is plain ASCII. Any other is read again, a character at a time.
	endsInASCII := p.at(i) < utf8.RuneSelf && p.at(i) != '\\'
	if endsInASCII && i > first && !isDigit(p.at(first)) {
		return
	}
	name := []byte(src[p.start:first])
	for i = first; i < len(src); {
		r, size := utf8.DecodeRuneInString(src[i:])
		end := i + size
		if r == '\\' && p.at(end) == 'u' {
			r, end = p.unicodeEscape(i)
		}
		if !fitsName(r, i == first) {
			break
		}
		name = utf8.AppendRune(name, r)
		i = end
	}
	if i == first {
		p.badCharacter()
	}
	p.end = i
	p.text = string(name)
}

func (p *parser) badCharacter() {
	r, size := utf8.DecodeRuneInString(p.src[p.start:])
	p.failAt(p.start, p.start+size, "unexpected character %q", r)
}

func (p *parser) scanOperator(c byte) {
	second := p.at(p.start + 1)
	third := p.at(p.start + 2)
	switch c {
	case '.':
		if second == '.' && third == '.' {
			p.emit(tEllipsis, Set, 3)
		} else {
			p.emit(tDot, Set, 1)
		}
	case '?':
		switch {
		case second == '?':
			p.emitAssignable(Nullish)
		case second == '.' && !isDigit(third):
			p.emit(tOptional, Set, 2)
		default:
			p.emit(tQuestion, Set, 1)
		}
	case '=', '!':
		p.scanEquality(c, second, third)
	case '<':
		switch second {
		case '<':
			p.emitAssignable(Shl)
		case '=':
			p.emitOp(LessEq)
		default:
			p.emitOp(Less)
		}
	case '>':
		p.emitOp(Greater)
	case '~':
		p.emitOp(BitNot)
	case '+':
		p.emitDoubled(Add, Inc)
	case '-':
		p.emitDoubled(Sub, Dec)
	case '*':
		p.emitDoubled(Mul, Pow)
	case '&':
		p.emitDoubled(BitAnd, And)
	case '|':
		p.emitDoubled(BitOr, Or)
	case '/':
		p.emitAssignable(Div)
	case '%':
		p.emitAssignable(Rem)
	case '^':
		p.emitAssignable(BitXor)
	default:
		p.badCharacter()
	}
}

func (p *parser) scanEquality(c, second, third byte) {
	loose := Eq
	strict := StrictEq
	if c == '!' {
		loose = NotEq
		strict = StrictNotEq
	}
	switch {
	case second == '=' && third == '=':
		p.emitOp(strict)
	case second == '=':
		p.emitOp(loose)
	case c == '!':
		p.emitOp(Not)
	case second == '>':
		p.emit(tArrow, Set, 2)
	default:
		p.emit(tAssign, Set, 1)
	}
}

// widenGreater extends a > to the operator that it begins. In a type, each >
// stands alone.
func (p *parser) widenGreater() {
	if !p.isOp(Greater) {
		return
	}
	switch rest := p.src[p.start:]; {
	case strings.HasPrefix(rest, ">>>"):
		p.emitAssignable(UShr)
	case strings.HasPrefix(rest, ">>"):
		p.emitAssignable(Shr)
	case strings.HasPrefix(rest, ">="):
		p.emitOp(GreaterEq)
	}
}

func (p *parser) emit(k kind, op Op, size int) {
	p.kind = k
	p.op = op
	p.end = p.start + size
}

func (p *parser) emitOp(op Op) { p.emit(tOp, op, len(op.String())) }

func (p *parser) emitAssignable(op Op) {
	p.emitOp(op)
	if p.at(p.end) == '=' {
		p.kind = tAssign
		p.end++
	}
}

func (p *parser) emitDoubled(single, double Op) {
	switch {
	case p.at(p.start+1) != p.src[p.start]:
		p.emitAssignable(single)
	case double == Inc || double == Dec:
		p.emitOp(double)
	default:
		p.emitAssignable(double)
	}
}
