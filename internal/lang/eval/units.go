package eval

import (
	"math"
	"unicode/utf16"
	"unicode/utf8"
)

// units is a string indexed as JavaScript does, by UTF-16 code unit.
type units struct {
	ascii string
	wide  []uint16 // nil if the string is ASCII
}

// brokenPair is the panic for text that would hold half of a surrogate pair.
// Strings are UTF-8 here, which cannot say that, and no output could either.
type brokenPair struct{}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func (in *Interp) units(s string) units {
	in.spend(len(s) / bytesPerStep)
	if isASCII(s) {
		return units{ascii: s}
	}
	in.spend(len(s) / 8)
	return units{wide: utf16.Encode([]rune(s))}
}

func decodeUnits(wide []uint16) string {
	runes := make([]rune, 0, len(wide))
	for i := 0; i < len(wide); i++ {
		r := rune(wide[i])
		if utf16.IsSurrogate(r) {
			i++
			if i == len(wide) {
				panic(brokenPair{})
			}
			if r = utf16.DecodeRune(r, rune(wide[i])); r == utf8.RuneError {
				panic(brokenPair{})
			}
		}
		runes = append(runes, r)
	}
	return string(runes)
}

func (u units) len() int { return len(u.ascii) + len(u.wide) }

func (u units) slice(from, to int) string {
	to = max(0, min(to, u.len()))
	from = max(0, min(from, to))
	if u.wide == nil {
		return u.ascii[from:to]
	}
	return decodeUnits(u.wide[from:to])
}

// each returns every code unit as a string.
func (u units) each() []string {
	all := make([]string, u.len())
	for i := range all {
		all[i] = u.slice(i, i+1)
	}
	return all
}

// whole returns a position, or the next one if it is in the middle of a pair.
func (u units) whole(at int) int {
	const firstLowHalf, lastLowHalf = 0xDC00, 0xDFFF
	if unit := u.at(at); unit >= firstLowHalf && unit <= lastLowHalf {
		return at + 1
	}
	return at
}

func (u units) at(i int) float64 {
	switch {
	case i < 0 || i >= u.len():
		return math.NaN()
	case u.wide == nil:
		return float64(u.ascii[i])
	}
	return float64(u.wide[i])
}
