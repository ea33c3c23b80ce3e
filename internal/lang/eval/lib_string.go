package eval

import (
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func stringGlobal() builtin {
	convert := func(c *call) any {
		if len(c.args) == 0 {
			return ""
		}
		return c.join([]value.Value{c.part(c.arg(0))}, c.span)
	}
	return builtin{call: convert, new: refuseWrapper, statics: table(functions{
		"fromCodePoint": fromCodePoints,
		"raw":           rawText,
		"fromCharCode": func(c *call) any {
			wide := make([]uint16, len(c.args))
			for i := range wide {
				wide[i] = uint16(toInt32(c.num(i)))
			}
			return decodeUnits(wide)
		},
	})}
}

func fromCodePoints(c *call) any {
	var wide []uint16
	for i := range c.args {
		switch n := c.num(i); {
		case n != math.Trunc(n), n < 0, n > utf8.MaxRune:
			panic(c.raise("RangeError", c.span, "invalid code point"))
		case n <= math.MaxUint16:
			wide = append(wide, uint16(n))
		default:
			wide = utf16.AppendRune(wide, rune(n))
		}
	}
	return decodeUnits(wide)
}

func rawText(c *call) any {
	raw := c.on(c.get(c.subject(), "raw", c.span))
	var parts []value.Value
	for i, text := range raw.elements(raw.size(), walk{withHoles: true}) {
		parts = append(parts, c.computed(c.text(text), c.span, text))
		if i+1 < min(len(c.args), raw.size()) {
			parts = append(parts, c.part(c.arg(i+1)))
		}
	}
	return c.join(parts, c.span)
}

// acceptText makes a string of any receiver, as in String.prototype.trim.call(n).
func acceptText(c *call) bool {
	if c.this.Nullish() {
		return false
	}
	c.this = c.asText(c.this)
	return true
}

// self returns the receiver of a string method, and charges for reading it.
func (c *call) self() string {
	c.spend(len(c.this.Str()) / bytesPerStep)
	return c.this.Str()
}

func (c *call) selfUnits() units { return c.units(c.this.Str()) }

// tail returns the receiver from the position in argument i.
func (c *call) tail(i int) string {
	u := c.selfUnits()
	return u.slice(u.whole(c.int(i, 0)), math.MaxInt32)
}

// needle returns the text to look for, which would be taken literally even if it were a pattern.
func (c *call) needle() string {
	if is[*regexpValue](c.arg(0)) {
		panic(c.typeError(c.span, "this method takes text, not a regular expression"))
	}
	return c.str(0)
}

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
	limit := int64(math.MaxUint32)
	if c.arg(1).Defined() {
		limit = int64(uint32(toInt32(c.num(1))))
	}
	var pieces []value.Value
	switch separator := c.arg(0).Data.(type) {
	case nil:
		pieces = []value.Value{value.String(c.self())}
	case *regexpValue:
		pieces = c.splitAt(separator.compiled)
	default:
		between := c.str(0)
		if between == "" && c.selfUnits().len() > utf8.RuneCountInString(c.self()) {
			panic(c.refuse(c.span, "write [...text]", "splitting this text would cut a character in two"))
		}
		for piece := range strings.SplitSeq(c.self(), between) {
			c.reserveItems(len(pieces), 1)
			pieces = append(pieces, value.String(piece))
		}
	}
	return pieces[:min(limit, int64(len(pieces)))]
}

func transform(f func(string) string) func(*call) any {
	return func(c *call) any {
		c.spend(len(c.this.Str()) / 16)
		return f(c.this.Str())
	}
}

func normalize(c *call) any {
	forms := map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}
	form, known := forms[c.str(0)]
	if !known && c.arg(0).Defined() {
		panic(c.raise("RangeError", c.span, "the form must be NFC, NFD, NFKC or NFKD"))
	}
	return transform(form.String)(c) // the zero form is NFC
}

func lastIndexOfText(c *call) any {
	wanted := c.str(0)
	u := c.selfUnits()
	from := u.len()
	if n := c.num(1); !math.IsNaN(n) {
		from = int(max(0, min(n, float64(from))))
	}
	end := from + c.units(wanted).len()
	if u.whole(end) != end {
		end--
	}
	head := u.slice(0, end)
	i := strings.LastIndex(head, wanted)
	if i < 0 {
		return -1
	}
	return c.units(head[:i]).len()
}

func stringMethods() functions {
	trimStart := transform(func(s string) string { return strings.TrimLeftFunc(s, isSpace) })
	trimEnd := transform(func(s string) string { return strings.TrimRightFunc(s, isSpace) })
	return functions{
		"toLowerCase":       transform(toLower),
		"toLocaleLowerCase": inLocale(toLower),
		"toUpperCase":       transform(toUpper),
		"toLocaleUpperCase": inLocale(toUpper),
		"trim":              transform(func(s string) string { return strings.TrimFunc(s, isSpace) }),
		"trimStart":         trimStart,
		"trimLeft":          trimStart,
		"trimEnd":           trimEnd,
		"trimRight":         trimEnd,
		"toString":          itself,
		"valueOf":           itself,
		"toWellFormed":      itself,
		"isWellFormed":      func(*call) any { return true }, // see brokenPair
		"normalize":         normalize,
		"includes": func(c *call) any {
			wanted := c.needle()
			return strings.Contains(c.tail(1), wanted)
		},
		"startsWith": func(c *call) any {
			wanted := c.needle()
			return strings.HasPrefix(c.tail(1), wanted)
		},
		"endsWith": func(c *call) any {
			wanted := c.needle()
			return strings.HasSuffix(c.selfUnits().slice(0, c.int(1, math.MaxInt32)), wanted)
		},
		"indexOf": func(c *call) any {
			wanted := c.str(0)
			tail := c.tail(1)
			i := strings.Index(tail, wanted)
			if i < 0 {
				return -1
			}
			return c.selfUnits().len() - c.units(tail[i:]).len()
		},
		"lastIndexOf": lastIndexOfText,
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
		"charAt": func(c *call) any {
			i := c.int(0, 0)
			return c.selfUnits().slice(i, i+1)
		},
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
			n := c.num(0)
			count := c.integer(value.Number(n))
			if count < 0 || math.IsInf(n, 0) {
				panic(c.raise("RangeError", c.span, "invalid count for repeat"))
			}
			c.reserveText(count * len(c.self()))
			return strings.Repeat(c.self(), count)
		},
		"padStart":      func(c *call) any { return c.padding() + c.self() },
		"padEnd":        func(c *call) any { return c.self() + c.padding() },
		"localeCompare": localeCompare,
		"split":         (*call).split,
		"replace":       func(c *call) any { return c.replace(false) },
		"replaceAll":    func(c *call) any { return c.replace(true) },
		"match":         matchText,
		"matchAll":      matchAllText,
		"search":        searchText,
	}
}
