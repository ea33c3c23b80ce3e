package codec

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A value can be written in two bytes and takes hundreds in memory, so the size of a file is not limit enough.
const (
	maxValues = 2_000_000
	// maxIndicators bounds one YAML document, whose whole tree the parser builds before a value can be counted.
	maxIndicators  = 1_000_000
	maxTOMLEntries = 20_000
)

func tooDeep(span source.Span) error {
	return source.Errorf(span, "data nests deeper than the limit of %d levels", value.MaxDepth)
}

func tooMany(span source.Span) error {
	return source.Errorf(span, "the file holds more than the limit of %d values", maxValues).WithHint("split it")
}

// checkJSONSize counts values by the comma or the bracket before each.
func checkJSONSize(file *source.File) error {
	if len(file.Text) < maxValues {
		return nil
	}
	for at, values, quoted := 0, 0, false; at < len(file.Text); at++ {
		switch c := file.Text[at]; {
		case c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			if values++; values > maxValues {
				return tooMany(file.Span(at, at))
			}
		}
	}
	return nil
}

// checkYAMLSize counts, in each document, the characters that may begin an entry. It cannot tell those within text.
func checkYAMLSize(file *source.File) error {
	text := file.Text
	if len(text) < maxIndicators {
		return nil
	}
	// Every line break and space of YAML is a control character, a space or outside ASCII.
	blank := func(at int) bool { return at >= len(text) || text[at] <= ' ' || text[at] > '~' }
	for at, indicators := 0, 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\n' && (strings.HasPrefix(text[at:], "\n---\n") || strings.HasPrefix(text[at:], "\n--- ") || strings.HasPrefix(text[at:], "\n---\r")):
			indicators = 0
		case c == ',' || c == '[' || c == '{' || (c == '-' || c == ':' || c == '?') && blank(at+1):
			if indicators++; indicators > maxIndicators {
				return source.Errorf(file.Span(at, at), "the YAML document holds more than the limit of %d entries", maxIndicators).
					WithHint("split it with ---; commas, colons and brackets within text count too")
			}
		}
	}
	return nil
}
