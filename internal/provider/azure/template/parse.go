package template

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Parse reads JSON with what else ARM allows. Comments and trailing commas
// become spaces, so positions hold, and line breaks inside strings become escapes.
func Parse(file *source.File) (value.Value, error) {
	text := []byte(file.Text)
	inString := false
	comma := -1
	var breaks []int
	for i := 0; i < len(text); i++ {
		length := 0
		switch rest := file.Text[i:]; {
		case inString && rest[0] == '\\':
			i++
		case rest[0] == '"':
			inString = !inString
			comma = -1
		case inString && strings.IndexByte("\n\r\t", rest[0]) >= 0:
			breaks = append(breaks, i)
		case inString, rest[0] <= ' ':
		case rest[0] == ',':
			comma = i
		case comma >= 0 && rest[0] == '}', comma >= 0 && rest[0] == ']':
			text[comma] = ' '
			comma = -1
		case strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			length = len(line)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return value.Value{}, source.Errorf(file.Span(i, i+2), "comment is not closed")
			}
			length = len(comment) + len("/**/")
		default:
			comma = -1
		}
		for at := i; at < i+length; at++ {
			if text[at] != '\n' {
				text[at] = ' '
			}
		}
		i += max(length-1, 0)
	}
	var escaped strings.Builder
	from := 0
	for _, at := range breaks {
		escaped.Write(text[from:at])
		escaped.WriteString(map[byte]string{'\n': `\n`, '\t': `\t`}[text[at]]) // of CRLF, only the LF is kept
		from = at + 1
	}
	escaped.Write(text[from:])
	return codec.ParseJSON(&source.File{Name: file.Name, Path: file.Path, Text: escaped.String()})
}
