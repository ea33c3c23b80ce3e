package value

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// symbolOrder is the order of ASCII's spaces and symbols in the Unicode root collation.
const symbolOrder = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"

// Collate orders names as JavaScript's localeCompare does: symbols, digits, then
// letters. Accents and case only break ties, with lower case first.
func Collate(a, b string) int {
	accents := 0
	cases := 0
	for a != "" && b != "" {
		x, n := utf8.DecodeRuneInString(a)
		y, m := utf8.DecodeRuneInString(b)
		a = a[n:]
		b = b[m:]
		if x == y {
			continue
		}
		lowerX := unicode.ToLower(x)
		lowerY := unicode.ToLower(y)
		if order := cmp.Compare(primaryWeight(lowerX), primaryWeight(lowerY)); order != 0 {
			return order
		}
		accents = cmp.Or(accents, cmp.Compare(lowerX, lowerY))
		if x == lowerX {
			cases = cmp.Or(cases, -1)
		} else {
			cases = cmp.Or(cases, 1)
		}
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), accents, cases)
}

func primaryWeight(r rune) int {
	if r >= utf8.RuneSelf {
		r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
	} else if r < 'a' || r > 'z' {
		if i := strings.IndexByte(symbolOrder, byte(r)); i >= 0 {
			return i
		}
	}
	return len(symbolOrder) + int(r)
}
