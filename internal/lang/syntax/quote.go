package syntax

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote returns a literal whose value is s, on one line, between two of quote:
// a double quote, a single quote or a backtick. Invisible characters are escaped.
func Quote(s string, quote byte) string {
	var b strings.Builder
	b.WriteByte(quote)
	for i, r := range s {
		opensSubstitution := r == '$' && strings.HasPrefix(s[i+1:], "{")
		switch n := strings.IndexRune("\n\r\t", r); {
		case r == rune(quote), r == '\\', quote == '`' && opensSubstitution:
			b.WriteByte('\\')
			b.WriteRune(r)
		case n >= 0:
			b.WriteByte('\\')
			b.WriteByte("nrt"[n])
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r > 0xFFFF:
			fmt.Fprintf(&b, `\u{%x}`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	b.WriteByte(quote)
	return b.String()
}

// IsPropertyName reports whether s can be written without quotes as a key, or after a dot.
func IsPropertyName(s string) bool {
	for i, r := range s {
		if !fitsName(r, i == 0) {
			return false
		}
	}
	return s != ""
}

// IsIdentifier reports whether s can name a variable in a module.
func IsIdentifier(s string) bool {
	switch s {
	case "arguments", "eval", "implements", "interface", "package", "private", "protected", "public", "static":
		return false
	}
	return IsPropertyName(s) && !isReserved(s)
}
