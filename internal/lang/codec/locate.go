package codec

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A locator finds the spans of YAML nodes, of which the parser gives only the
// starts. Nodes are visited in the order of the file, so one cursor serves them all.
type locator struct {
	file             *source.File
	line, column, at int
	lastEnd          int // of the latest node that has any text
}

func newLocator(file *source.File) *locator {
	return &locator{file: file, line: 1, column: 1, at: file.LineStart(1)}
}

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

// seek moves the cursor forward, counting lines and columns as the parser does.
func (l *locator) seek(line, column int) int {
	text := l.file.Text
	for l.at < len(text) && l.before(line, column) {
		r, size := utf8.DecodeRuneInString(text[l.at:])
		l.at += size
		l.column++
		beginsCRLF := r == '\r' && strings.HasPrefix(text[l.at:], "\n")
		if isBreak(r) && !beginsCRLF {
			l.line++
			l.column = 1
		}
	}
	return l.at
}

func (l *locator) before(line, column int) bool {
	if l.line == line {
		return l.column < column
	}
	return l.line < line
}

// span returns the whole span of a scalar or an alias, and the start of a container.
func (l *locator) span(n *yaml.Node) source.Span {
	isUnwritten := n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && n.Anchor == ""
	if isUnwritten {
		// The parser may place a missing value past the next token.
		return l.file.Span(l.lastEnd, l.lastEnd)
	}
	start := l.seek(n.Line, n.Column)
	l.lastEnd = start
	switch n.Kind {
	case yaml.AliasNode:
		l.lastEnd = start + len("*") + len(n.Value)
	case yaml.ScalarNode:
		l.lastEnd = l.scalarEnd(n, start)
	}
	l.lastEnd = min(l.lastEnd, len(l.file.Text))
	return l.file.Span(start, l.lastEnd)
}

// close extends the span of a container over its children, which were just visited.
func (l *locator) close(n *yaml.Node, span source.Span) source.Span {
	if n.Style&yaml.FlowStyle != 0 {
		if at := l.skip(l.lastEnd, ",:{["); at < len(l.file.Text) && strings.IndexByte("]}", l.file.Text[at]) >= 0 {
			l.lastEnd = at + 1
		}
	}
	span.End = max(span.End, int32(l.lastEnd))
	return span
}

// skip passes blanks, comments, tags, anchors and the bytes in also.
func (l *locator) skip(at int, also string) int {
	for at < len(l.file.Text) {
		switch r, size := utf8.DecodeRuneInString(l.file.Text[at:]); {
		case r == '#':
			at = l.until(at, isBreak)
		case r == '!' || r == '&':
			at = PropertyEnd(l.file.Text, at)
		case isBlank(r) || strings.ContainsRune(also, r):
			at += size
		default:
			return at
		}
	}
	return at
}

// PropertyEnd returns the end of the tag or anchor at an offset in YAML. A tag goes
// up to a blank, but an anchor ends with its name, as in [&a, b].
func PropertyEnd(text string, at int) int {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	rest := text[at:]
	if name, isAnchor := strings.CutPrefix(rest, "&"); isAnchor {
		return len(text) - len(strings.TrimLeft(name, nameCharacters))
	}
	return len(text) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return !isBlank(r) }))
}

func (l *locator) until(at int, stop func(rune) bool) int {
	if i := strings.IndexFunc(l.file.Text[at:], stop); i >= 0 {
		return at + i
	}
	return len(l.file.Text)
}

func (l *locator) scalarEnd(n *yaml.Node, start int) int {
	style := n.Style &^ yaml.TaggedStyle
	if style == 0 && n.Value == "" {
		return PropertyEnd(l.file.Text, start)
	}
	text := l.file.Text
	at := l.skip(start, "")
	switch style {
	case yaml.DoubleQuotedStyle:
		for at++; at < len(text) && text[at] != '"'; at++ {
			if text[at] == '\\' {
				at++
			}
		}
		return at + 1
	case yaml.SingleQuotedStyle:
		for at++; at < len(text); at++ {
			if strings.HasPrefix(text[at:], "''") { // an escaped quote
				at++
			} else if text[at] == '\'' {
				break
			}
		}
		return at + 1
	case yaml.LiteralStyle, yaml.FoldedStyle:
		at = l.until(at, isBreak)
	}
	// Folding and indentation change only blanks, so the rest can be counted off.
	for _, r := range n.Value {
		if !isBlank(r) {
			at = min(l.until(at, func(r rune) bool { return !isBlank(r) })+utf8.RuneLen(r), len(text))
		}
	}
	return at
}
