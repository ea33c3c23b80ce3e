package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// lineWidth is the length past which a new value is broken over lines.
const lineWidth = 100

// A piece is text to write, which can be broken over lines between its parts.
type piece struct {
	open  string // all of the text, if there are no parts
	parts []piece
	close string
	// pad stands inside the brackets while they are on one line.
	pad string
	// isShort means that it is a list of scalars, which stays on one line wherever it fits.
	isShort bool
}

func (p piece) after(prefix string) piece {
	p.open = prefix + p.open
	return p
}

func (p piece) flat() string {
	if len(p.parts) == 0 {
		return p.open + p.close
	}
	texts := make([]string, len(p.parts))
	for i, part := range p.parts {
		texts[i] = part.flat()
	}
	return p.open + p.pad + strings.Join(texts, ", ") + p.pad + p.close
}

// A layout is how the text around a place breaks its lines.
type layout struct {
	newline string
	indent  string // of the line on which the new text begins
	unit    string // one level of indentation
	comma   string // after the last part of a piece that is broken
	// levels is how many levels of a value are broken even where they would fit.
	levels int
}

const everyLevel = 1 << 10

var (
	firstIndent   = regexp.MustCompile(`[{\[(]\r?\n([ \t]+)\S`)
	inlineObject  = regexp.MustCompile(`\{[^\n{}]*:[^\n]*\}`)
	lastWithComma = regexp.MustCompile(`,[ \t]*\r?\n\s*[}\]]`)
	lastWithout   = regexp.MustCompile(`[^,;\s{\[][ \t]*\r?\n\s*[}\]]`)
)

// layoutAt returns the layout for text that begins on the line of a span.
func layoutAt(at source.Span) layout {
	text := at.File.Text
	line := text[lineStart(at.File, int(at.Start)):]
	l := layout{newline: newlineOf(at.File), indent: line[:len(line)-len(strings.TrimLeft(line, " \t"))], unit: "  "}
	if match := firstIndent.FindStringSubmatch(text); match != nil {
		l.unit = match[1]
	}
	if lastWithComma.MatchString(text) || !lastWithout.MatchString(text) {
		l.comma = ","
	}
	return l
}

// like returns l, set to break a value as an example is broken.
func (l layout) like(example string) layout {
	switch {
	case !strings.Contains(strings.TrimSpace(example), "\n"):
	case inlineObject.MatchString(example):
		l.levels = 1
	default:
		l.levels = everyLevel
	}
	return l
}

// lastContainer returns the text of the last item of c that is an object or a list, or "".
func lastContainer(c *Container) string {
	for _, item := range slices.Backward(c.Items) {
		if !item.Value.IsZero() && strings.ContainsAny(item.Value.Text()[:1], "{[") {
			return item.Value.Text()
		}
	}
	return ""
}

func (l layout) write(p piece) string {
	flat := p.flat()
	fits := len(l.indent)+len(flat) <= lineWidth
	if len(p.parts) == 0 || fits && (l.levels <= 0 || p.isShort) {
		return flat
	}
	inner := l
	inner.indent += l.unit
	inner.levels--
	texts := make([]string, len(p.parts))
	for i, part := range p.parts {
		texts[i] = l.newline + inner.indent + inner.write(part)
	}
	return p.open + strings.Join(texts, ",") + l.comma + l.newline + l.indent + p.close
}

func (l layout) writeEach(pieces []piece) []string {
	texts := make([]string, len(pieces))
	for i, p := range pieces {
		texts[i] = l.write(p)
	}
	return texts
}
