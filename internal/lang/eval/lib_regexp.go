package eval

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A regexpValue is a RegExp. Its lastIndex counts UTF-16 code units.
type regexpValue struct {
	*compiled
	lastIndex value.Value
}

func (*regexpValue) Describe() string { return "a regular expression" }

var flagNames = map[string]rune{
	"hasIndices": 'd', "global": 'g', "ignoreCase": 'i', "multiline": 'm', "dotAll": 's', "unicode": 'u', "unicodeSets": 'v', "sticky": 'y',
}

func (r *regexpValue) member(_ *Interp, _ value.Value, key string, _ source.Span) value.Value {
	switch key {
	case "source":
		return value.String(r.written())
	case "flags":
		return value.String(r.flags)
	case "lastIndex":
		return r.lastIndex
	}
	if flag, ok := flagNames[key]; ok {
		return value.Bool(r.has(flag))
	}
	return value.Value{}
}

func (r *regexpValue) setMember(_ *Interp, key string, to value.Value) bool {
	if key == "lastIndex" {
		r.lastIndex = to
	}
	return key == "lastIndex"
}

var lineEndEscapes = map[rune]string{'\n': "n", '\r': "r", '\u2028': "u2028", '\u2029': "u2029"}

// written returns the pattern as it would stand between slashes.
func (r *regexpValue) written() string {
	if r.source == "" {
		return "(?:)"
	}
	var b strings.Builder
	var inClass, escaped bool
	for _, char := range r.source {
		text, endsLine := lineEndEscapes[char]
		if !endsLine {
			text = string(char)
		}
		endsLiteral := char == '/' && !inClass
		switch {
		case escaped:
		case endsLine, endsLiteral:
			b.WriteByte('\\')
		case char == '[', char == ']':
			inClass = char == '['
		}
		b.WriteString(text)
		escaped = !escaped && char == '\\'
	}
	return b.String()
}

func (in *Interp) newRegexp(pattern, flags string, at source.Span) *regexpValue {
	return &regexpValue{compiled: in.compileRegexp(pattern, flags, at), lastIndex: value.Number(0)}
}

func regexpGlobal() builtin {
	construct := func(c *call) any {
		var pattern, flags string
		if r, ok := c.arg(0).Data.(*regexpValue); ok {
			pattern = r.source
			flags = r.flags
		} else if c.arg(0).Defined() {
			pattern = c.str(0)
		}
		if c.arg(1).Defined() {
			flags = c.str(1)
		}
		return c.newRegexp(pattern, flags, c.span)
	}
	convert := func(c *call) any {
		if is[*regexpValue](c.arg(0)) && !c.arg(1).Defined() {
			return c.arg(0)
		}
		return construct(c)
	}
	const lastMatch = "$1 $2 $3 $4 $5 $6 $7 $8 $9 $_ $& $+ $` $' input lastMatch lastParen leftContext rightContext"
	return builtin{call: convert, new: construct, statics: table(functions{"escape": escapeRegexp}, strings.Fields(lastMatch)...)}
}

func escapeRegexp(c *call) any {
	if !is[string](c.arg(0)) {
		panic(c.typeError(c.span, "RegExp.escape takes a string, not %s", describe(c.arg(0))))
	}
	var b strings.Builder
	for i, r := range c.str(0) {
		// After \0 or \c, a first letter or digit would join that escape.
		joins := i == 0 && r < unicode.MaxASCII && unicode.In(r, unicode.Letter, unicode.Digit)
		control := strings.IndexRune("\t\n\v\f\r", r)
		switch {
		case strings.ContainsRune(`^$\.*+?()[]{}|/`, r):
			b.WriteString(`\` + string(r))
		case control >= 0:
			b.WriteString(`\` + "tnvfr"[control:control+1])
		case isSpace(r) && r > 0xFF:
			fmt.Fprintf(&b, `\u%04x`, r)
		case joins, isSpace(r), strings.ContainsRune(",-=<>#&!%:;@~'`\"", r):
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			b.WriteRune(r)
		}
		c.checkGrowth(&b)
	}
	return b.String()
}

func regexpMethods() functions {
	return functions{
		"test": func(c *call) any {
			re := c.this.Data.(*regexpValue)
			return c.advance(re, c.subjectFor(re.compiled, c.str(0))) != nil
		},
		"exec": func(c *call) any {
			re := c.this.Data.(*regexpValue)
			s := c.subjectFor(re.compiled, c.str(0))
			return c.matchResult(re.compiled, s, c.advance(re, s))
		},
		"toString": func(c *call) any {
			re := c.this.Data.(*regexpValue)
			return "/" + re.written() + "/" + re.flags
		},
	}
}

// pattern returns the first argument of a string method as a regular expression, which has flags if it is made here.
func (c *call) pattern(flags string) (*regexpValue, *subject) {
	re, ok := c.arg(0).Data.(*regexpValue)
	switch {
	case ok:
	case c.arg(0).Defined():
		re = c.newRegexp(c.str(0), flags, c.span)
	default:
		re = c.newRegexp("", flags, c.span)
	}
	return re, c.subjectFor(re.compiled, c.self())
}

// advance is the next match of exec and test, which a global or sticky expression remembers.
func (c *call) advance(re *regexpValue, s *subject) match {
	from := max(0, c.integer(re.lastIndex))
	if !re.has('g') && !re.has('y') {
		return c.matchFrom(re.compiled, s, 0, false)
	}
	m := c.matchFrom(re.compiled, s, from, re.has('y'))
	re.lastIndex = value.Number(0)
	if m != nil {
		re.lastIndex = value.Number(m[0].to)
	}
	return m
}

// matches returns what match and replace work on: all the matches of a global expression, else the next.
func (c *call) matches(re *regexpValue, s *subject) []match {
	if re.has('g') {
		re.lastIndex = value.Number(0)
		return c.matchAll(re.compiled, s, 0)
	}
	if m := c.advance(re, s); m != nil {
		return []match{m}
	}
	return nil
}

// captured returns the text of a group, or undefined.
func (u units) captured(at stretch) value.Value {
	if at.from < 0 {
		return value.Value{}
	}
	return value.String(u.slice(at.from, at.to))
}

func (m match) each(convert func(stretch) value.Value) []value.Value {
	groups := make([]value.Value, len(m))
	for i, at := range m {
		groups[i] = convert(at)
	}
	return groups
}

// namedGroups returns the groups that have names as an object, or undefined if none has.
func (c *call) namedGroups(names []string, groups []value.Value) value.Value {
	named := &value.Object{}
	for i, name := range names {
		// Alternatives may use one name, and then at most one has matched.
		if name != "" && !named.Get(name).Defined() {
			named.Set(name, groups[i])
		}
	}
	if len(named.Fields()) == 0 {
		return value.Value{}
	}
	return c.result(c.bareObject(named))
}

func (c *call) matchResult(re *compiled, s *subject, m match) value.Value {
	if m == nil {
		return c.result(value.Null{})
	}
	groups := m.each(func(at stretch) value.Value { return c.result(s.captured(at)) })
	result := c.result(groups)
	members := &c.extra(result.Data).assigned
	members.Set("index", c.result(m[0].from))
	members.Set("input", value.String(s.text).From(result.Origin))
	members.Set("groups", c.namedGroups(re.names, groups))
	if re.has('d') {
		indices := c.result(m.each(func(at stretch) value.Value {
			if at.from < 0 {
				return value.Value{}
			}
			return c.result([]value.Value{c.result(at.from), c.result(at.to)})
		}))
		c.extra(indices.Data).assigned.Set("groups", c.namedGroups(re.names, indices.Items()))
		members.Set("indices", indices)
	}
	return result
}

func matchText(c *call) any {
	re, s := c.pattern("")
	matches := c.matches(re, s)
	switch {
	case matches == nil:
		return value.Null{}
	case !re.has('g'):
		return c.matchResult(re.compiled, s, matches[0])
	}
	found := make([]value.Value, len(matches))
	for i, m := range matches {
		found[i] = s.captured(m[0])
	}
	return found
}

func matchAllText(c *call) any {
	re, s := c.pattern("g")
	if !re.has('g') {
		panic(c.typeError(c.span, "matchAll needs a regular expression with the g flag"))
	}
	matches := c.matchAll(re.compiled, s, max(0, c.integer(re.lastIndex)))
	return c.counting("RegExp String Iterator", func(i int) (value.Value, bool) {
		if i >= len(matches) {
			return value.Value{}, false
		}
		return c.matchResult(re.compiled, s, matches[i]), true
	})
}

func searchText(c *call) any {
	re, s := c.pattern("")
	if m := c.matchFrom(re.compiled, s, 0, re.has('y')); m != nil {
		return m[0].from
	}
	return -1
}

func (c *call) splitAt(re *compiled) (pieces []value.Value) {
	s := c.subjectFor(re, c.self())
	if s.len() == 0 && c.matchFrom(re, s, 0, false) != nil {
		return nil
	}
	last := 0
	for from := 0; from < s.len(); {
		m := c.matchFrom(re, s, from, false)
		if m == nil || m[0].from >= s.len() {
			break
		}
		if m[0].to == last {
			from = s.after(from)
			continue
		}
		c.reserveItems(len(pieces), len(m))
		pieces = append(pieces, value.String(s.slice(last, m[0].from)))
		pieces = append(pieces, m[1:].each(s.captured)...)
		last = m[0].to
		from = last
	}
	return append(pieces, value.String(s.slice(last, s.len())))
}

func (c *call) replace(all bool) any {
	re, isRegexp := c.arg(0).Data.(*regexpValue)
	if isRegexp && all && !re.has('g') {
		panic(c.typeError(c.span, "replaceAll needs a regular expression with the g flag"))
	}
	r := replacer{call: c, text: c.selfUnits(), inputs: append([]value.Value{c.this}, c.args...)}
	wanted := ""
	if !isRegexp {
		wanted = c.str(0)
	}
	if !Callable(c.arg(1)) {
		r.template = c.str(1)
	}
	var matches []match
	if isRegexp {
		r.names = re.names
		matches = c.matches(re, c.subjectFor(re.compiled, c.self()))
	} else {
		matches = c.occurrences(wanted, all)
	}
	last := 0
	for _, m := range matches {
		r.out.WriteString(r.text.slice(last, m[0].from))
		last = m[0].to
		if Callable(c.arg(1)) {
			r.callBack(m)
		} else {
			r.substitute(m)
		}
		c.checkGrowth(&r.out)
	}
	r.out.WriteString(r.text.slice(last, r.text.len()))
	c.reserveText(r.out.Len())
	return c.computed(r.out.String(), c.span, r.inputs...)
}

func (in *Interp) checkGrowth(b *strings.Builder) {
	in.spend(1)
	if b.Len() > MaxString {
		in.reserveText(b.Len())
	}
}

// occurrences returns the places of plain text in the receiver.
func (c *call) occurrences(wanted string, all bool) (matches []match) {
	rest := c.self()
	size := c.units(wanted).len()
	if wanted == "" && all {
		re := c.compileRegexp("", "g", c.span)
		return c.matchAll(re, c.subjectFor(re, rest), 0)
	}
	for at := 0; all || matches == nil; at += size {
		before, after, found := strings.Cut(rest, wanted)
		if !found {
			break
		}
		at += c.units(before).len()
		rest = after
		c.reserveItems(len(matches), 1)
		matches = append(matches, match{{at, at + size}})
	}
	return matches
}

// A replacer writes the result of replace or replaceAll.
type replacer struct {
	*call
	text     units
	names    []string
	template string
	inputs   []value.Value
	out      strings.Builder
}

func (r *replacer) callBack(m match) {
	groups := m.each(func(at stretch) value.Value { return r.result(r.text.captured(at)) })
	args := append(slices.Clone(groups), r.result(m[0].from), r.this)
	if named := r.namedGroups(r.names, groups); named.Defined() {
		args = append(args, named)
	}
	result := r.invoke(r.arg(1), args...)
	r.out.WriteString(r.Interp.text(result))
	r.inputs = append(r.inputs, result)
}

// substitute writes the template with its $ patterns filled in.
func (r *replacer) substitute(m match) {
	for rest := r.template; ; {
		before, after, found := strings.Cut(rest, "$")
		r.out.WriteString(before)
		if !found {
			return
		}
		at, used := r.reference(after, m)
		if used == 0 {
			r.out.WriteByte('$')
			after = strings.TrimPrefix(after, "$")
		} else {
			r.out.WriteString(r.text.captured(at).Str())
		}
		r.checkGrowth(&r.out)
		rest = after[used:]
	}
}

// reference returns the stretch that the text after a $ names, and how much of that text does so.
func (r *replacer) reference(after string, m match) (at stretch, used int) {
	hasNames := slices.ContainsFunc(r.names, func(name string) bool { return name != "" })
	switch end := strings.IndexByte(after, '>'); {
	case after == "":
		return at, 0
	case after[0] == '&':
		return m[0], 1
	case after[0] == '`':
		return stretch{0, m[0].from}, 1
	case after[0] == '\'':
		return stretch{m[0].to, r.text.len()}, 1
	case after[0] == '<' && end > 0 && hasNames:
		for i, name := range r.names {
			if name != "" && name == after[1:end] && m[i].from >= 0 {
				at = m[i]
			}
		}
		return at, end + 1
	}
	// Two digits name a group if there are that many, else the first does.
	for digits := min(2, len(after)); digits > 0; digits-- {
		if n, ok := arrayIndex(strings.TrimPrefix(after[:digits], "0")); ok && n > 0 && n < len(m) {
			return m[n], digits
		}
	}
	return at, 0
}
