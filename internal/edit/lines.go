package edit

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// newlineOf returns the line end that a file uses, judged by its first line.
func newlineOf(file *source.File) string {
	if strings.HasSuffix(file.Text[:file.LineStart(2)], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// lineStart returns the offset at which the line around an offset begins.
func lineStart(file *source.File, at int) int {
	return max(strings.LastIndexByte(file.Text[:at], '\n')+1, min(file.LineStart(1), at))
}

// nextLine returns the offset at which the line after an offset begins, or the end of the file.
func nextLine(file *source.File, at int) int {
	if i := strings.IndexByte(file.Text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(file.Text)
}

// restOfLine returns the text from an offset to its line's end, without the line break.
func restOfLine(file *source.File, at int) string {
	rest, _, _ := strings.Cut(file.Text[at:], "\n")
	return strings.TrimSuffix(rest, "\r")
}

// indentBefore returns what precedes a span on its line, and whether that is only blanks.
func indentBefore(at source.Span) (indent string, beginsLine bool) {
	indent = at.File.Text[lineStart(at.File, int(at.Start)):at.Start]
	return indent, strings.TrimSpace(indent) == ""
}

// quoteAt returns the quote of the literal at a span, else the first in its file, else a double one.
func quoteAt(at source.Span) byte {
	for _, text := range []string{at.Text(), at.File.Text} {
		if i := strings.IndexAny(text, `"'`); i >= 0 {
			return text[i]
		}
	}
	return '"'
}
