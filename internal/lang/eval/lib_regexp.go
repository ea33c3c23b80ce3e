package eval

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

type compiled struct {
	*regexp.Regexp
	source, flags string
}

// A regexpValue is a RegExp. Its lastIndex counts UTF-16 code units.
type regexpValue struct {
	*compiled
	lastIndex int
}

func (*regexpValue) Describe() string { return "a regular expression" }

func (r *regexpValue) has(flag rune) bool { return strings.ContainsRune(r.flags, flag) }

func (r *regexpValue) member(_ *Interp, _ value.Value, key string, _ source.Span) value.Value {
	switch key {
	case "source":
		return value.String(r.source)
	case "flags":
		return value.String(r.flags)
	case "global":
		return value.Bool(r.has('g'))
	case "lastIndex":
		return value.Number(r.lastIndex)
	}
	return value.Value{}
}

func (in *Interp) newRegexp(pattern, flags string, at source.Span) *regexpValue {
	key := [2]string{pattern, flags}
	if in.regexps[key] == nil {
		in.spend(200 + 20*len(pattern))
		prefix := ""
		for _, flag := range flags {
			if strings.ContainsRune("ims", flag) {
				prefix += "(?" + string(flag) + ")"
			}
		}
		re, err := regexp.Compile(prefix + translateRegexp(pattern))
		if err != nil {
			panic(in.raise("SyntaxError", at, "this regular expression is not supported: %v", err).
				hint("cantor has no lookahead, lookbehind or backreferences: capture with a group, or test in two steps"))
		}
		in.regexps[key] = &compiled{re, pattern, flags}
	}
	return &regexpValue{compiled: in.regexps[key]}
}

// translateRegexp rewrites what JavaScript spells differently from Go.
func translateRegexp(pattern string) string {
	const spaces = `\s\v\p{Z}\x{feff}`
	var b strings.Builder
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch rest := pattern[i:]; {
		case strings.HasPrefix(rest, `\u{`):
			b.WriteString(`\x`)
			i++
		case strings.HasPrefix(rest, `\u`) && len(rest) >= 6:
			b.WriteString(`\x{` + rest[2:6] + `}`)
			i += 5
		case strings.HasPrefix(rest, `\s`) && inClass:
			b.WriteString(spaces)
			i++
		case strings.HasPrefix(rest, `\s`):
			b.WriteString("[" + spaces + "]")
			i++
		case strings.HasPrefix(rest, `\S`) && !inClass:
			b.WriteString("[^" + spaces + "]")
			i++
		case rest[0] == '\\' && len(rest) > 1:
			b.WriteString(rest[:2])
			i++
		case strings.HasPrefix(rest, "[^]") && !inClass:
			b.WriteString(`(?s:.)`)
			i += 2
		case rest[0] == '[' && inClass:
			b.WriteString(`\[`)
		default:
			inClass = rest[0] == '[' || inClass && rest[0] != ']'
			b.WriteByte(rest[0])
		}
	}
	return b.String()
}

func regexpGlobal() *builtin {
	construct := func(c *call) any {
		if r, ok := c.arg(0).Data.(*regexpValue); ok && c.arg(1).Defined() {
			return c.newRegexp(r.source, c.str(1), c.span)
		} else if ok {
			return &regexpValue{compiled: r.compiled}
		}
		return c.newRegexp(c.arg(0).Text(), c.arg(1).Str(), c.span)
	}
	return &builtin{name: "RegExp", call: construct, new: construct, is: is[*regexpValue]}
}

func regexpMethods() map[string]func(*call) any {
	return map[string]func(*call) any{
		"test": func(c *call) any { return c.advance(c.this.Data.(*regexpValue), c.str(0)) != nil },
		"exec": func(c *call) any {
			re := c.this.Data.(*regexpValue)
			text := c.str(0)
			return c.matchResult(re, text, c.advance(re, text))
		},
	}
}

// pattern returns the first argument of a string method as a regular expression.
func (c *call) pattern() *regexpValue {
	if re, ok := c.arg(0).Data.(*regexpValue); ok {
		return re
	}
	return c.newRegexp(c.str(0), "g", c.span)
}

func (c *call) chargeMatch(re *regexpValue, text string) {
	c.spend(4 + len(text)*(8+len(re.source))/64)
}

func (c *call) matchAll(re *regexpValue, text string) [][]int {
	c.chargeMatch(re, text)
	matches := re.FindAllStringSubmatchIndex(text, MaxElements+1)
	c.reserveItems(len(matches), len(matches))
	return matches
}

// matchFrom returns the first match that starts at or after a byte offset.
func (c *call) matchFrom(re *regexpValue, text string, offset int) []int {
	if offset == 0 {
		c.chargeMatch(re, text)
		return re.FindStringSubmatchIndex(text)
	}
	// Matching the whole text keeps ^ and \b true to it.
	matches := c.matchAll(re, text)
	if i := slices.IndexFunc(matches, func(m []int) bool { return m[0] >= offset }); i >= 0 {
		return matches[i]
	}
	return nil
}

// advance is the next match of exec and test, which a global or sticky expression remembers.
func (c *call) advance(re *regexpValue, text string) []int {
	if !re.has('g') && !re.has('y') {
		return c.matchFrom(re, text, 0)
	}
	u := c.units(text)
	offset := len(u.slice(0, re.lastIndex))
	m := c.matchFrom(re, text, offset)
	if m == nil || re.lastIndex > u.len() || re.has('y') && m[0] != offset {
		re.lastIndex = 0
		return nil
	}
	re.lastIndex = c.units(text[:m[1]]).len()
	return m
}

func groups(text string, m []int) []value.Value {
	captured := make([]value.Value, len(m)/2)
	for i := range captured {
		if m[2*i] >= 0 {
			captured[i] = value.String(text[m[2*i]:m[2*i+1]])
		}
	}
	return captured
}

func namedGroups(re *regexpValue, captured []value.Value) value.Value {
	var named []value.Field
	for i := 0; re != nil && i < len(captured); i++ {
		if name := re.SubexpNames()[i]; name != "" {
			named = append(named, value.F(name, captured[i]))
		}
	}
	if named == nil {
		return value.Value{}
	}
	return value.Record(named...)
}

func (c *call) matchResult(re *regexpValue, text string, m []int) value.Value {
	if m == nil {
		return c.result(value.Null{})
	}
	captured := groups(text, m)
	result := c.result(captured)
	hidden := &c.extra(result.Data).hidden
	hidden.Set("index", c.result(c.units(text[:m[0]]).len()))
	hidden.Set("input", value.String(text).From(result.Origin))
	hidden.Set("groups", c.result(namedGroups(re, captured)))
	return result
}

func (c *call) match() any {
	re := c.pattern()
	text := c.self()
	if !is[*regexpValue](c.arg(0)) || !re.has('g') {
		return c.matchResult(re, text, c.matchFrom(re, text, 0))
	}
	var found []value.Value
	for _, m := range c.matchAll(re, text) {
		found = append(found, value.String(text[m[0]:m[1]]))
	}
	if found == nil {
		return value.Null{}
	}
	return found
}

func (c *call) replace(all bool) any {
	text := c.self()
	re, isRegexp := c.arg(0).Data.(*regexpValue)
	var matches [][]int
	switch {
	case isRegexp && re.has('g'):
		matches = c.matchAll(re, text)
	case isRegexp && all:
		panic(c.typeError(c.span, "replaceAll needs a regular expression with the g flag"))
	case isRegexp:
		if m := c.matchFrom(re, text, 0); m != nil {
			matches = [][]int{m}
		}
	default:
		matches = c.occurrences(text, c.str(0), all)
	}
	var b strings.Builder
	inputs := append([]value.Value{c.this}, c.args...)
	last := 0
	for _, m := range matches {
		b.WriteString(text[last:m[0]])
		last = m[1]
		captured := groups(text, m)
		if Callable(c.arg(1)) {
			args := append(slices.Clone(captured), value.Number(c.units(text[:m[0]]).len()), c.this)
			if named := namedGroups(re, captured); named.Defined() {
				args = append(args, named)
			}
			result := c.invoke(c.arg(1), c.iterate(c.result(args), c.span)...)
			b.WriteString(c.text(result))
			inputs = append(inputs, result)
		} else {
			c.substitute(&b, c.str(1), text, m, captured, namedGroups(re, captured))
		}
		c.checkGrowth(&b)
	}
	b.WriteString(text[last:])
	c.reserveText(b.Len())
	return c.computed(b.String(), c.span, inputs...)
}

func (in *Interp) checkGrowth(b *strings.Builder) {
	in.spend(1)
	if b.Len() > MaxString {
		in.reserveText(b.Len())
	}
}

func (c *call) occurrences(text, wanted string, all bool) (matches [][]int) {
	if wanted == "" && all {
		return c.matchAll(c.newRegexp("", "g", c.span), text)
	}
	for at := 0; all || matches == nil; at += len(wanted) {
		i := strings.Index(text[at:], wanted)
		if i < 0 {
			break
		}
		at += i
		c.reserveItems(len(matches), 1)
		matches = append(matches, []int{at, at + len(wanted)})
	}
	return matches
}

// substitute writes a replacement with its $ patterns filled in.
func (c *call) substitute(b *strings.Builder, replacement, text string, m []int, captured []value.Value, named value.Value) {
	for {
		before, after, found := strings.Cut(replacement, "$")
		b.WriteString(before)
		if !found {
			return
		}
		piece := "$"
		used := 0
		group := func(digits int) int {
			if n, size := leadingNumber(after[:min(digits, len(after))]); size == digits && after[0] >= '0' && int(n) < len(captured) {
				return int(n)
			}
			return 0
		}
		switch end := strings.IndexByte(after, '>'); {
		case after == "":
		case after[0] == '$':
			used = 1
		case after[0] == '&':
			piece = text[m[0]:m[1]]
			used = 1
		case after[0] == '`':
			piece = text[:m[0]]
			used = 1
		case after[0] == '\'':
			piece = text[m[1]:]
			used = 1
		case after[0] == '<' && end > 0 && named.Defined():
			piece = named.Get(after[1:end]).Str()
			used = end + 1
		case group(2) > 0 && after[1] != '.':
			piece = captured[group(2)].Str()
			used = 2
		case group(1) > 0:
			piece = captured[group(1)].Str()
			used = 1
		}
		b.WriteString(piece)
		c.checkGrowth(b)
		replacement = after[used:]
	}
}
