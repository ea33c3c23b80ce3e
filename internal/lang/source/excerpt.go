package source

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Masked stands for a secret in everything that cantor shows.
const Masked = "(secret)"

// excerptContext is how many characters of a long line are shown on either side of a span's start.
const excerptContext = 100

// Mask hides the text of s in every later excerpt of its file.
func (s Span) Mask() {
	if !s.Own() || s.Start == s.End {
		return
	}
	s.File.mu.Lock()
	defer s.File.mu.Unlock()
	if s.File.masked == nil {
		s.File.masked = map[[2]int32]struct{}{}
	}
	s.File.masked[[2]int32{s.Start, s.End}] = struct{}{}
}

// MaskedWithin returns the masked spans that overlap s, in order.
func (s Span) MaskedWithin() []Span {
	s.File.mu.Lock()
	defer s.File.mu.Unlock()
	var spans []Span
	for m := range s.File.masked {
		if m[0] < s.End && s.Start < m[1] {
			spans = append(spans, Span{s.File, m[0], m[1]})
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	return spans
}

// Shown returns the text of s with its secrets masked.
func (s Span) Shown() string {
	if s.IsZero() {
		return ""
	}
	var b strings.Builder
	at := s.Start
	for _, m := range s.MaskedWithin() {
		if m.Start >= at || b.Len() == 0 {
			b.WriteString(s.File.Text[at:max(at, m.Start)])
			b.WriteString(Masked)
		}
		at = max(at, min(m.End, s.End))
	}
	b.WriteString(s.File.Text[at:s.End])
	return b.String()
}

// An Excerpt is the line on which a span begins, cut around the span, and safe to print.
type Excerpt struct {
	Before, Marked, After string
}

// Line returns the whole excerpt.
func (e Excerpt) Line() string { return e.Before + e.Marked + e.After }

// Caret returns the line that, printed under [Excerpt.Line], underlines the span.
func (e Excerpt) Caret() string {
	return strings.Repeat(" ", utf8.RuneCountInString(e.Before)) + strings.Repeat("^", max(1, utf8.RuneCountInString(e.Marked)))
}

// Excerpt returns the first line of s with secrets masked and long stretches cut.
func (s Span) Excerpt() Excerpt {
	if s.IsZero() {
		return Excerpt{}
	}
	f := s.File
	line := s.Position().Line
	start := f.LineStart(line)
	end := start + len(strings.TrimRight(f.Text[start:f.LineStart(line+1)], "\r\n"))
	from := min(max(int(s.Start), start), end)
	to := min(max(int(s.End), from), end)
	before := f.Span(start, from).Shown()
	if cut := len(before) - excerptContext; cut > 0 {
		before = "…" + strings.ToValidUTF8(before[cut:], "")
	}
	return Excerpt{
		Before: Printable(before),
		Marked: Printable(Shorten(f.Span(from, to).Shown(), excerptContext)),
		After:  Printable(Shorten(f.Span(to, end).Shown(), excerptContext)),
	}
}

// Shorten cuts text to about limit bytes, and marks the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Printable makes text safe as part of one line on a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return utf8.RuneError
		}
		return r
	}, text)
}
