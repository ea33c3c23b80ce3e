package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

func (p *parser) scanString(quote byte) {
	src := p.src
	escaped := false
	for i := p.start + 1; i < len(src) && src[i] != '\n' && src[i] != '\r'; i++ {
		switch src[i] {
		case quote:
			p.kind = tString
			p.end = i + 1
			p.text = src[p.start+1 : i]
			if escaped {
				p.text = p.cook(p.start+1, i, false)
			}
			return
		case '\\':
			escaped = true
			i++
			if p.at(i) == '\r' && p.at(i+1) == '\n' {
				i++
			}
		}
	}
	p.failAt(p.start, p.start+1, "string is not closed: expected %c before the end of the line", quote)
}

// templateText reads from the current ` or } up to the next ${ or `, and moves past it.
func (p *parser) templateText(open int, tagged bool) (text TemplateText, last bool) {
	start := p.end
	i := p.end
	for ; !p.endsTemplateText(i); i++ {
		if i >= len(p.src) {
			p.failAt(open, open+1, "template is not closed: expected `")
		}
		if p.src[i] == '\\' {
			i++
		}
	}
	raw := strings.ReplaceAll(strings.ReplaceAll(p.src[start:i], "\r\n", "\n"), "\r", "\n")
	text = TemplateText{Span: p.file.Span(start, i), Cooked: raw, Raw: raw}
	if strings.Contains(raw, `\`) {
		text.Cooked = p.cook(start, i, tagged)
	}
	last = p.src[i] == '`'
	p.end = i + 1
	if !last {
		p.end++
	}
	p.next()
	return text, last
}

func (p *parser) endsTemplateText(i int) bool {
	opensHole := p.at(i) == '$' && p.at(i+1) == '{'
	return opensHole || p.at(i) == '`'
}

// cook resolves the escapes between start and end. A tagged template is
// lenient: a malformed escape stays as written.
func (p *parser) cook(start, end int, lenient bool) string {
	out := make([]byte, 0, end-start)
	for i := start; i < end; {
		switch c := p.src[i]; c {
		case '\r':
			i++
			if p.at(i) != '\n' {
				out = append(out, '\n')
			}
		case '\\':
			r, after := p.escape(i)
			switch {
			case r == badEscape && !lenient:
				p.failAt(i, i+2, `malformed escape: expected \xHH, \uHHHH or \u{H}; write a backslash as \\`)
			case utf16.IsSurrogate(r) && !lenient:
				p.failAt(i, after, "text that holds half of a surrogate pair is not supported")
			case r == badEscape:
				r = '\\'
				after = i + 1
			}
			if r != lineContinuation {
				out = utf8.AppendRune(out, r)
			}
			i = after
		default:
			out = append(out, c)
			i++
		}
	}
	return string(out)
}

const (
	badEscape        rune = 0x7FFFFFFF
	lineContinuation rune = badEscape - 1
)

// escape decodes the escape whose backslash is at i.
func (p *parser) escape(i int) (r rune, end int) {
	r, size := utf8.DecodeRuneInString(p.src[i+1:])
	end = i + 1 + size
	switch n := strings.IndexRune("bfnrtv", r); {
	case n >= 0:
		return rune("\b\f\n\r\t\v"[n]), end
	case r == '\r' && p.at(end) == '\n':
		return lineContinuation, end + 1
	case isLineEnd(r):
		return lineContinuation, end
	case r == '0' && !isDigit(p.at(end)):
		return 0, end
	case '0' <= r && r <= '9':
		return badEscape, end
	case r == 'x':
		return p.hex(end, end+2), end + 2
	case r == 'u':
		// Two escapes in a row may be the halves of one character.
		r, end = p.unicodeEscape(i)
		if utf16.IsSurrogate(r) && strings.HasPrefix(p.src[end:], `\u`) {
			low, after := p.unicodeEscape(end)
			if pair := utf16.DecodeRune(r, low); pair != unicode.ReplacementChar {
				return pair, after
			}
		}
	}
	return r, end
}

func (p *parser) unicodeEscape(i int) (r rune, end int) {
	if p.at(i+2) != '{' {
		return p.hex(i+2, i+6), i + 6
	}
	for end = i + 3; digitValue(p.at(end)) < 16; {
		end++
	}
	if p.at(end) != '}' {
		return badEscape, end
	}
	return p.hex(i+3, end), end + 1
}

func (p *parser) hex(start, end int) rune {
	if end > len(p.src) {
		return badEscape
	}
	n, err := strconv.ParseUint(p.src[start:end], 16, 32)
	if err != nil || n > unicode.MaxRune {
		return badEscape
	}
	return rune(n)
}

// regexp rereads the current / or /= as the start of a regular expression.
func (p *parser) regexp() Expr {
	start := p.start
	i := p.start + 1
	inClass := false
	for escaped := false; escaped || inClass || p.at(i) != '/'; i++ {
		c := p.at(i)
		if i >= len(p.src) || c == '\n' || c == '\r' {
			p.failAt(start, start+1, "regular expression is not closed: expected / before the end of the line")
		}
		isBracket := c == '[' || c == ']'
		if isBracket && !escaped {
			inClass = c == '['
		}
		escaped = !escaped && c == '\\'
	}
	for p.end = i + 1; isLetter(p.at(p.end)); p.end++ {
		flag := p.src[p.end]
		known := strings.IndexByte("dgimsuvy", flag) >= 0
		repeated := strings.IndexByte(p.src[i+1:p.end], flag) >= 0
		if !known || repeated {
			p.failAt(p.end, p.end+1, "expected a regular expression flag, each of dgimsuvy at most once")
		}
	}
	x := &RegexpLit{Span: p.here(), Pattern: p.src[start+1 : i], Flags: p.src[i+1 : p.end]}
	p.next()
	return x
}

func (p *parser) template(start int, tag Expr) Expr {
	x := &TemplateLit{Tag: tag}
	open := p.start
	for {
		text, last := p.templateText(open, tag != nil)
		x.Texts = append(x.Texts, text)
		if last {
			x.Span = p.from(start)
			return x
		}
		x.Exprs = append(x.Exprs, p.expression(0))
		if p.kind != tRBrace {
			p.expected(`"}"`)
		}
	}
}
