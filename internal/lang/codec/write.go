package codec

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// maxSimpleKey is how long a key may be written before YAML needs "? " to announce it.
const maxSimpleKey = 1000

// AppendYAML appends v as one block-style document that ends in a newline, with
// no "---". Every string reads back unchanged in YAML 1.1 and 1.2.
func AppendYAML(dst []byte, v value.Value) []byte { return appendNode(dst, v, 0) }

// appendNode writes v from the cursor on, and indents its further lines.
func appendNode(dst []byte, v value.Value, indent int) []byte {
	switch d := v.Data.(type) {
	case string:
		if indent > 0 && fitsLiteral(d) {
			return appendLiteral(dst, d, indent)
		}
		dst = appendString(dst, d)
	case float64:
		dst = appendNumber(dst, d)
	case bool, value.BigInt:
		dst = append(dst, v.Text()...)
	case *value.Array:
		if len(d.Items) > 0 {
			return appendItems(dst, d.Items, indent)
		}
		dst = append(dst, "[]"...)
	case *value.Object:
		if isBlock(v) {
			return appendFields(dst, d.Fields(), indent)
		}
		dst = append(dst, "{}"...)
	default:
		dst = append(dst, "null"...)
	}
	return append(dst, '\n')
}

func isBlock(v value.Value) bool {
	for _, f := range v.Fields() {
		if f.Value.Defined() {
			return true
		}
	}
	return len(v.Items()) > 0
}

func appendItems(dst []byte, items []value.Value, indent int) []byte {
	for i, item := range items {
		if i > 0 {
			dst = appendIndent(dst, indent)
		}
		dst = appendNode(append(dst, "- "...), item, indent+2)
	}
	return dst
}

func appendFields(dst []byte, fields []value.Field, indent int) []byte {
	first := true
	for _, f := range fields {
		if !f.Value.Defined() {
			continue
		}
		if !first {
			dst = appendIndent(dst, indent)
		}
		first = false
		start := len(dst)
		dst = appendString(dst, f.Key)
		if len(dst)-start > maxSimpleKey {
			dst = appendString(append(dst[:start], "? "...), f.Key)
			dst = appendIndent(append(dst, '\n'), indent)
		}
		if isBlock(f.Value) {
			dst = appendIndent(append(dst, ":\n"...), indent+2)
		} else {
			dst = append(dst, ": "...)
		}
		dst = appendNode(dst, f.Value, indent+2)
	}
	return dst
}

func appendIndent(dst []byte, n int) []byte {
	const spaces = "                                "
	for ; n > len(spaces); n -= len(spaces) {
		dst = append(dst, spaces...)
	}
	return append(dst, spaces[:n]...)
}

func appendNumber(dst []byte, n float64) []byte {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return append(dst, "null"...)
	}
	text := value.FormatNumber(n)
	if strings.Contains(text, "e") && !strings.Contains(text, ".") {
		text = strings.Replace(text, "e", ".0e", 1) // YAML 1.1 floats need a point
	}
	return append(dst, text...)
}

// printable reports whether r stands for itself in every version of YAML.
func printable(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r != 0x7f
	}
	nonCharacter := utf8.RuneError <= r && r <= 0xffff
	return r > 0xa0 && !isBreak(r) && r != '\uFEFF' && !nonCharacter
}

// isHarmless is the quick test that most text passes: it is printable ASCII with no # or :.
func isHarmless(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '#' || c == ':' {
			return false
		}
	}
	return true
}

func appendString(dst []byte, s string) []byte {
	if fitsPlain(s) {
		return append(dst, s...)
	}
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case printable(r):
			dst = utf8.AppendRune(dst, r)
		default:
			dst = fmt.Appendf(dst, `\u%04X`, r)
		}
	}
	return append(dst, '"')
}

func fitsPlain(s string) bool {
	if s == "" || s[len(s)-1] == ' ' {
		return false
	}
	switch c := s[0]; {
	case 'a' <= c|0x20 && c|0x20 <= 'z':
		if len(s) <= len("false") && isKeyword(s) {
			return false
		}
	case '0' <= c && c <= '9':
		// Numbers in any base, sexagesimals and timestamps are made of these alone.
		if strings.Trim(s, "0123456789abcdefABCDEFxXoOtTzZ_.,:+- ") == "" {
			return false
		}
	case c != '/' && c != '$' && c != '(' && c < utf8.RuneSelf:
		return false
	}
	if isHarmless(s) {
		return true
	}
	for i, r := range s {
		opensComment := r == '#' && s[i-1] == ' '
		beforeSpace := i+1 == len(s) || s[i+1] == ' '
		endsKey := r == ':' && beforeSpace
		if !printable(r) || opensComment || endsKey {
			return false
		}
	}
	return true
}

func isKeyword(s string) bool {
	switch strings.ToLower(s) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return true
	}
	return false
}

// fitsLiteral reports whether s has several lines and needs no more than | or |- to be kept.
func fitsLiteral(s string) bool {
	return strings.Contains(s, "\n") && !isBlank(rune(s[0])) && !strings.HasSuffix(s, "\n\n") &&
		!strings.Contains(s, " \n") && !strings.HasSuffix(s, " ") &&
		!strings.ContainsFunc(s, func(r rune) bool { return !printable(r) && r != '\n' && r != '\t' })
}

func appendLiteral(dst []byte, s string, indent int) []byte {
	s, endsLine := strings.CutSuffix(s, "\n")
	dst = append(dst, '|')
	if !endsLine {
		dst = append(dst, '-')
	}
	for line := range strings.SplitSeq(s, "\n") {
		dst = append(dst, '\n')
		if line != "" {
			dst = append(appendIndent(dst, indent), line...)
		}
	}
	return append(dst, '\n')
}
