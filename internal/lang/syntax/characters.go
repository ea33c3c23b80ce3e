package syntax

import (
	"unicode"
	"unicode/utf8"
)

// lower returns an ASCII letter in lower case. It makes no letter of anything else.
func lower(c byte) byte { return c | 0x20 }

// isLetter reports whether c is ASCII and can begin a name.
func isLetter(c byte) bool { return lower(c)-'a' < 26 || c == '_' || c == '$' }

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func isDigit(c byte) bool { return c-'0' < 10 }

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }

// fitsName reports whether r can be the first character of a name, or a later one.
func fitsName(r rune, first bool) bool {
	if first {
		return isNameStart(r)
	}
	return isNamePart(r)
}

func isNameStart(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r))
	}
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start)
}

func isNamePart(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlphanumeric(byte(r))
	}
	return isNameStart(r) || r == '\u200C' || r == '\u200D' ||
		unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}

// isReserved reports whether a module may not use name as a variable. Of the
// words that only strict mode reserves, those that mean nothing here are let through.
func isReserved(name string) bool {
	switch name {
	case "await", "break", "case", "catch", "class", "const", "continue", "debugger", "default", "delete",
		"do", "else", "enum", "export", "extends", "false", "finally", "for", "function", "if", "import",
		"in", "instanceof", "let", "new", "null", "return", "super", "switch", "this", "throw", "true", "try",
		"typeof", "var", "void", "while", "with", "yield":
		return true
	}
	return false
}
