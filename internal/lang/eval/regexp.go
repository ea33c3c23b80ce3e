package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/dlclark/regexp2/v2"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// Matching backtracks, as JavaScript's does, so its cost cannot be told in steps beforehand.
const (
	// MaxMatchTime is what all the matches of one build may take together.
	MaxMatchTime = 5 * time.Second
	// maxBacktracking is the size of the matcher's stack, in words.
	maxBacktracking = 1 << 23
)

type compiled struct {
	*regexp2.Regexp
	source, flags string
	names         []string // of each group, or "" for one that has only a number
}

func (r *compiled) has(flag rune) bool { return strings.ContainsRune(r.flags, flag) }

// byCodePoint is false for an expression that takes each half of a surrogate pair for a character.
func (r *compiled) byCodePoint() bool { return r.has('u') || r.has('v') }

// matching is what one build's matches share.
type matching struct {
	spent time.Duration
	last  *subject // a loop over exec searches the same text again and again
}

func (in *Interp) compileRegexp(pattern, flags string, at source.Span) *compiled {
	key := [2]string{pattern, flags}
	if known := in.regexps[key]; known != nil {
		return known
	}
	in.spend(200 + 20*len(pattern))
	sorted := []byte(flags)
	slices.Sort(sorted)
	r := &compiled{source: pattern, flags: string(sorted)}
	repeated := len(slices.Compact(sorted)) < len(flags)
	exclusive := r.has('u') && r.has('v')
	if repeated || exclusive || strings.Trim(flags, "dgimsuvy") != "" {
		panic(in.raise("SyntaxError", at, "invalid flags for a regular expression"))
	}
	if r.has('v') && usesSetNotation(pattern) {
		panic(in.lacks(at, "the set notation of the v flag"))
	}
	if !validModifiers(pattern) {
		panic(in.raise("SyntaxError", at, "invalid regular expression: a group may turn i, m and s on or off, each once"))
	}
	options := regexp2.ECMAScript
	for flag, option := range map[rune]regexp2.RegexOptions{'i': regexp2.IgnoreCase, 'm': regexp2.Multiline, 's': regexp2.Singleline} {
		if r.has(flag) {
			options |= option
		}
	}
	if r.byCodePoint() {
		options |= regexp2.Unicode
	} else {
		pattern = escapePairs(pattern)
	}
	var err error
	r.Regexp, err = regexp2.Compile(pattern, options, regexp2.OptionMaintainCaptureOrder(), regexp2.OptionMaxBacktrackingStackSize(maxBacktracking))
	if err != nil {
		// The library's message ends by quoting the pattern, which may hold a secret.
		reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		panic(in.raise("SyntaxError", at, "invalid regular expression: %s", reason))
	}
	r.MatchTimeout = in.maxMatchTime
	r.names = r.GetGroupNames()
	for i, name := range r.names {
		if _, numbered := arrayIndex(name); numbered {
			r.names[i] = ""
		}
	}
	in.regexps[key] = r
	return r
}

// validModifiers checks each (?flags-flags: group. The library takes those of .NET too.
func validModifiers(pattern string) bool {
	for rest, inClass := range unescaped(pattern) {
		opening, isGroup := strings.CutPrefix(rest, "(?")
		if inClass || !isGroup || strings.IndexAny(opening, ":=!<") == 0 {
			continue
		}
		modifiers, _, closed := strings.Cut(opening, ":")
		letters := strings.Replace(modifiers, "-", "", 1)
		repeated := slices.ContainsFunc([]string{"i", "m", "s"}, func(flag string) bool { return strings.Count(letters, flag) > 1 })
		if !closed || letters == "" || repeated || strings.Trim(letters, "ims") != "" {
			return false
		}
	}
	return true
}

// unescaped yields the rest of a pattern from each character that no backslash escapes, and whether that is in a class.
func unescaped(pattern string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		inClass := false
		for i := 0; i < len(pattern) && yield(pattern[i:], inClass); i++ {
			switch pattern[i] {
			case '\\':
				i++
			case '[', ']':
				inClass = pattern[i] == '['
			}
		}
	}
}

// usesSetNotation reports whether a pattern may mean something else with the v flag than with u.
func usesSetNotation(pattern string) bool {
	for rest, inClass := range unescaped(pattern) {
		isOperator := strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "&&")
		switch {
		case strings.HasPrefix(rest, `\q`), strings.HasPrefix(rest, `\p{`) && strings.Contains(rest, "Emoji"):
			return true
		case inClass && isOperator, inClass && rest[0] == '[':
			return true
		}
	}
	return false
}

// escapePairs writes each character beyond U+FFFF as its two halves.
func escapePairs(pattern string) string {
	var b strings.Builder
	for _, r := range pattern {
		if utf16.RuneLen(r) == 2 {
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(&b, `\u%04x\u%04x`, high, low)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A subject is a text prepared for the matcher, which reads runes.
type subject struct {
	units
	text        string
	byCodePoint bool
	runes       []rune
	// offsets holds the code unit at which each rune starts, and the end. It is nil if they are the same.
	offsets []int
}

func (in *Interp) subjectFor(re *compiled, text string) *subject {
	if last := in.matching.last; last != nil && last.text == text && last.byCodePoint == re.byCodePoint() {
		return last
	}
	in.spend(len(text) / 16)
	s := &subject{units: in.units(text), text: text, byCodePoint: re.byCodePoint(), runes: []rune(text)}
	switch {
	case len(s.runes) == s.len():
	case s.byCodePoint:
		s.offsets = make([]int, len(s.runes)+1)
		for i, r := range s.runes {
			s.offsets[i+1] = s.offsets[i] + utf16.RuneLen(r)
		}
	default:
		s.runes = make([]rune, len(s.wide))
		for i, unit := range s.wide {
			s.runes[i] = rune(unit)
		}
	}
	in.matching.last = s
	return s
}

func (s *subject) unitAt(runeIndex int) int {
	if s.offsets == nil {
		return runeIndex
	}
	return s.offsets[runeIndex]
}

// runeAt returns the rune that a code unit belongs to.
func (s *subject) runeAt(unit int) int {
	if s.offsets == nil {
		return unit
	}
	i, exact := slices.BinarySearch(s.offsets, unit)
	if !exact {
		i--
	}
	return i
}

// after returns where the next search starts once one at unit has matched nothing.
func (s *subject) after(unit int) int {
	if unit >= s.len() {
		return unit + 1
	}
	return s.unitAt(s.runeAt(unit) + 1)
}

// A stretch is a range of code units. That of a group which took no part starts at -1.
type stretch struct{ from, to int }

// A match is the stretch of the whole, then that of each group.
type match []stretch

// matchFrom returns the first match at or after a code unit, or nil. If sticky, it must be right there.
func (in *Interp) matchFrom(re *compiled, s *subject, from int, sticky bool) (m match) {
	in.spend(8)
	if from > s.len() {
		return nil
	}
	start := s.runeAt(from)
	began := time.Now()
	err := re.FindRunesMatches(s.runes, start, func(found regexp2.MatchView) bool {
		m = make(match, found.GroupCount())
		for i := range m {
			m[i] = stretch{-1, -1}
			if at, size, ok := found.GroupRange(i); ok {
				m[i] = stretch{s.unitAt(at), s.unitAt(at + size)}
			}
		}
		return false
	})
	in.matching.spent += time.Since(began)
	const hint = "look for a repetition within a repetition, such as (a+)+"
	switch {
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		panic(in.exhaust(hint, "a regular expression passed the limit of %d places to go back to", maxBacktracking))
	case err != nil, in.matching.spent > in.maxMatchTime:
		panic(in.exhaust(hint, "regular expressions passed the limit of %s of matching", MaxMatchTime))
	case m != nil && sticky && m[0].from != s.unitAt(start):
		return nil
	}
	return m
}

// matchAll returns every match from a code unit on.
func (in *Interp) matchAll(re *compiled, s *subject, from int) (matches []match) {
	for {
		m := in.matchFrom(re, s, from, re.has('y'))
		if m == nil {
			return matches
		}
		in.reserveItems(len(matches), len(m))
		matches = append(matches, m)
		from = m[0].to
		if m[0].from == from {
			from = s.after(from)
		}
	}
}
