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
	values := 0
	quoted := false
	for at := 0; at < len(file.Text); at++ {
		switch c := file.Text[at]; {
		case c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',' || c == '[' || c == '{':
			values++
			if values > maxValues {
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
	indicators := 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\n' && startsDocument(text[at+1:]):
			indicators = 0
		case strings.IndexByte(",[{", c) >= 0, strings.IndexByte("-:?", c) >= 0 && blank(at+1):
			indicators++
			if indicators > maxIndicators {
				return source.Errorf(file.Span(at, at), "the YAML document holds more than the limit of %d entries", maxIndicators).
					WithHint("split it with ---; commas, colons and brackets within text count too")
			}
		}
	}
	return nil
}

func startsDocument(line string) bool {
	return strings.HasPrefix(line, "---\n") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "---\r")
}
