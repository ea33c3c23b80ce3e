package eval

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// units is a string indexed as JavaScript does, by UTF-16 code unit.
type units struct {
	ascii string
	wide  []uint16 // nil if the string is ASCII
}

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

func (u units) len() int { return len(u.ascii) + len(u.wide) }

func (u units) slice(from, to int) string {
	to = max(0, min(to, u.len()))
	from = max(0, min(from, to))
	if u.wide == nil {
		return u.ascii[from:to]
	}
	return string(utf16.Decode(u.wide[from:to]))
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

func stringGlobal() *builtin {
	fromCodes := func(encode func(codes []rune) string) func(*call) any {
		return func(c *call) any {
			codes := make([]rune, len(c.args))
			for i := range codes {
				codes[i] = toInt32(c.num(i))
			}
			return encode(codes)
		}
	}
	return &builtin{name: "String", call: func(c *call) any {
		if len(c.args) == 0 {
			return ""
		}
		return c.join([]value.Value{c.part(c.arg(0))}, c.span)
	}, statics: table(map[string]func(*call) any{
		"fromCodePoint": fromCodes(func(codes []rune) string { return string(codes) }),
		"fromCharCode": fromCodes(func(codes []rune) string {
			wide := make([]uint16, len(codes))
			for i, code := range codes {
				wide[i] = uint16(code)
			}
			return string(utf16.Decode(wide))
		}),
		"raw": func(c *call) any {
			var parts []value.Value
			for i, text := range c.iterate(c.get(c.subject(), "raw", c.span), c.span) {
				if i > 0 && i < len(c.args) {
					parts = append(parts, c.part(c.arg(i)))
				}
				parts = append(parts, c.computed(c.text(text), c.span, text))
			}
			return c.join(parts, c.span)
		},
	})}
}

// self returns the receiver of a string method, and charges for reading it.
func (c *call) self() string {
	c.spend(len(c.this.Str()) / bytesPerStep)
	return c.this.Str()
}

func (c *call) selfUnits() units { return c.units(c.this.Str()) }

// tail returns the receiver from the position in argument i.
func (c *call) tail(i int) string { return c.selfUnits().slice(c.int(i, 0), math.MaxInt32) }

func (c *call) padding() string {
	missing := c.int(0, 0) - c.selfUnits().len()
	filler := " "
	if c.arg(1).Defined() {
		filler = c.str(1)
	}
	if missing <= 0 || filler == "" {
		return ""
	}
	c.reserveText(missing)
	return c.units(strings.Repeat(filler, missing/c.units(filler).len()+1)).slice(0, missing)
}

func (c *call) split() any {
	limit := c.int(1, -1)
	text := c.self()
	var pieces []value.Value
	add := func(piece string) {
		c.reserveItems(len(pieces), 1)
		pieces = append(pieces, value.String(piece))
	}
	switch separator := c.arg(0).Data.(type) {
	case nil:
		add(text)
	case *regexpValue:
		last := 0
		matches := c.matchAll(separator, text)
		for _, m := range matches {
			if m[1] == m[0] && (m[0] == last || m[0] == len(text)) {
				continue
			}
			add(text[last:m[0]])
			pieces = append(pieces, groups(text, m)[1:]...)
			last = m[1]
		}
		if text != "" || len(matches) == 0 {
			add(text[last:])
		}
	default:
		for piece := range strings.SplitSeq(text, c.str(0)) {
			add(piece)
		}
	}
	if limit >= 0 && limit < len(pieces) {
		return pieces[:limit]
	}
	return pieces
}

func transform(f func(string) string) func(*call) any {
	return func(c *call) any {
		c.spend(len(c.this.Str()) / 16)
		return f(c.this.Str())
	}
}

func toUpper(s string) string { return strings.ToUpper(strings.ReplaceAll(s, "ß", "SS")) }

func stringMethods() map[string]func(*call) any {
	return map[string]func(*call) any{
		"toLowerCase":       transform(strings.ToLower),
		"toLocaleLowerCase": transform(strings.ToLower),
		"toUpperCase":       transform(toUpper),
		"toLocaleUpperCase": transform(toUpper),
		"trim":              transform(func(s string) string { return strings.TrimFunc(s, isSpace) }),
		"trimStart":         transform(func(s string) string { return strings.TrimLeftFunc(s, isSpace) }),
		"trimEnd":           transform(func(s string) string { return strings.TrimRightFunc(s, isSpace) }),
		"toString":          func(c *call) any { return c.this },
		"normalize": func(c *call) any {
			form := slices.Index([]string{"NFC", "NFD", "NFKC", "NFKD"}, c.arg(0).Str())
			return transform([]norm.Form{norm.NFC, norm.NFD, norm.NFKC, norm.NFKD}[max(form, 0)].String)(c)
		},
		"includes":   func(c *call) any { return strings.Contains(c.tail(1), c.str(0)) },
		"startsWith": func(c *call) any { return strings.HasPrefix(c.tail(1), c.str(0)) },
		"endsWith":   func(c *call) any { return strings.HasSuffix(c.selfUnits().slice(0, c.int(1, math.MaxInt32)), c.str(0)) },
		"indexOf": func(c *call) any {
			tail := c.tail(1)
			i := strings.Index(tail, c.str(0))
			if i < 0 {
				return -1
			}
			return c.selfUnits().len() - c.units(tail[i:]).len()
		},
		"lastIndexOf": func(c *call) any {
			head := c.selfUnits().slice(0, max(0, c.int(1, math.MaxInt32))+c.units(c.str(0)).len())
			i := strings.LastIndex(head, c.str(0))
			if i < 0 {
				return -1
			}
			return c.units(head[:i]).len()
		},
		"slice": func(c *call) any {
			u := c.selfUnits()
			return u.slice(c.position(0, u.len(), 0), c.position(1, u.len(), u.len()))
		},
		"substring": func(c *call) any {
			from := c.int(0, 0)
			to := c.int(1, math.MaxInt32)
			return c.selfUnits().slice(min(from, to), max(from, to))
		},
		"substr": func(c *call) any {
			u := c.selfUnits()
			from := c.position(0, u.len(), 0)
			return u.slice(from, from+c.int(1, u.len()))
		},
		"charAt":     func(c *call) any { return c.selfUnits().slice(c.int(0, 0), c.int(0, 0)+1) },
		"charCodeAt": func(c *call) any { return c.selfUnits().at(c.int(0, 0)) },
		"codePointAt": func(c *call) any {
			u := c.selfUnits()
			i := c.int(0, 0)
			if math.IsNaN(u.at(i)) {
				return nil
			}
			if r := utf16.DecodeRune(toInt32(u.at(i)), toInt32(u.at(i+1))); r != utf8.RuneError {
				return int(r)
			}
			return u.at(i)
		},
		"at": func(c *call) any {
			return c.index(c.this, value.Number(c.relativeIndex(c.selfUnits().len())), c.span)
		},
		"concat": func(c *call) any {
			parts := []value.Value{c.this}
			for _, arg := range c.args {
				parts = append(parts, c.part(arg))
			}
			return c.join(parts, c.span)
		},
		"repeat": func(c *call) any {
			count := c.int(0, 0)
			if count < 0 || math.IsInf(c.num(0), 0) {
				panic(c.raise("RangeError", c.span, "invalid count for repeat"))
			}
			c.reserveText(count * len(c.self()))
			return strings.Repeat(c.self(), count)
		},
		"padStart":      func(c *call) any { return c.padding() + c.self() },
		"padEnd":        func(c *call) any { return c.self() + c.padding() },
		"localeCompare": func(c *call) any { return sign(float64(value.Collate(c.self(), c.str(0))), 0) },
		"split":         (*call).split,
		"replace":       func(c *call) any { return c.replace(false) },
		"replaceAll":    func(c *call) any { return c.replace(true) },
		"match":         (*call).match,
		"matchAll": func(c *call) any {
			re := c.pattern()
			text := c.self()
			var results []value.Value
			for _, m := range c.matchAll(re, text) {
				results = append(results, c.matchResult(re, text, m))
			}
			return results
		},
		"search": func(c *call) any {
			if m := c.matchFrom(c.pattern(), c.self(), 0); m != nil {
				return c.units(c.self()[:m[0]]).len()
			}
			return -1
		},
	}
}
