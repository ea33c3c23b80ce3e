package trace

import (
	"slices"
	"sort"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A Text is a string that knows where each of its stretches came from.
type Text struct {
	text string
	runs []run // they cover the text in order, if values are followed
}

// A run is one stretch of a text. An empty one stands for a value that is empty.
type run struct {
	start, end int
	mark       *Mark
	// at is the template's text or action that gave the stretch.
	at source.Span
}

// Written returns the text of a span, as a template's own.
func Written(span source.Span) Text { return whole(span.Text(), nil, span) }

func whole(text string, mark *Mark, at source.Span) Text {
	return Text{text, []run{{0, len(text), mark, at}}}
}

func (t Text) String() string { return t.text }

// slice returns the part from start to end, with the empty runs at its edges.
func (t Text) slice(start, end int) Text {
	part := Text{text: t.text[start:end]}
	first := sort.Search(len(t.runs), func(i int) bool { return t.runs[i].end >= start })
	for _, r := range t.runs[first:] {
		if r.start > end {
			break
		}
		from := max(r.start, start)
		to := min(r.end, end)
		if from == to && r.start != r.end {
			continue
		}
		if isVerbatim := int(r.at.End-r.at.Start) == r.end-r.start && !r.at.IsZero(); isVerbatim {
			r.at = r.at.File.Span(int(r.at.Start)+from-r.start, int(r.at.Start)+to-r.start)
		}
		part.runs = append(part.runs, run{from - start, to - start, r.mark, r.at})
	}
	return part
}

// remark returns t with each mark replaced by f's result.
func (t Text) remark(f func(*Mark) *Mark) Text {
	t.runs = slices.Clone(t.runs)
	for i := range t.runs {
		t.runs[i].mark = f(t.runs[i].mark)
	}
	return t
}

// without returns t with every occurrence of a word cut out. The marks of the word stay, as empty runs.
func (t Text) without(word string) Text {
	if !strings.Contains(t.text, word) {
		return t
	}
	var b builder
	for at := 0; ; {
		found := strings.Index(t.text[at:], word)
		if found < 0 {
			b.add(t.slice(at, len(t.text)))
			return b.result()
		}
		b.add(t.slice(at, at+found))
		at += found + len(word)
		cut := t.slice(at-len(word), at)
		b.add(whole("", cut.mark(), cut.place()))
	}
}

// mark returns one mark for all of t.
func (t Text) mark() *Mark {
	var marks []*Mark
	for _, r := range t.runs {
		if r.mark != nil && (len(marks) == 0 || marks[len(marks)-1] != r.mark) {
			marks = append(marks, r.mark)
		}
	}
	if len(marks) == 1 {
		return marks[0]
	}
	return blend(marks...)
}

// place returns where in a template the first thing in t that is not blank was written.
func (t Text) place() source.Span {
	var fallback source.Span
	for _, r := range t.runs {
		if !r.at.IsZero() && strings.TrimSpace(t.text[r.start:r.end]) != "" {
			return r.at
		}
		fallback = fallback.Or(r.at)
	}
	return fallback
}

// A Piece is a stretch of a field's text that some keys decide.
type Piece struct {
	Text string
	Mark *Mark
}

// A Finding is where the text of one field came from.
type Finding struct {
	// Pieces are the stretches that depend on values, in order. With none, the field is the template's own.
	Pieces []Piece
	// At is where the template has the field.
	At source.Span
	// Lost means that the text went through something that hides which keys made which field.
	Lost bool
}

// Find returns the origin of the field that stands from start to end.
func (t Text) Find(start, end int) Finding {
	field := t.field(start, end)
	finding := Finding{At: field.place().Or(t.slice(max(start-1, 0), start).place())}
	previous := -1
	for _, r := range field.runs {
		if r.mark == nil {
			continue
		}
		text := field.text[r.start:r.end]
		finding.Lost = finding.Lost || r.mark.blurred && (len(r.mark.Keys) == 0 || t.spills(r.mark, start, end))
		last := len(finding.Pieces) - 1
		if r.start == previous && slices.Equal(finding.Pieces[last].Mark.Deciders(), r.mark.Deciders()) {
			finding.Pieces[last].Text += text
		} else {
			finding.Pieces = append(finding.Pieces, Piece{text, r.mark})
		}
		previous = r.end
	}
	return finding
}

// field returns the text of a YAML value. One that was left out takes the rest of its line, where an empty value would stand.
func (t Text) field(start, end int) Text {
	if start == end {
		line, _, _ := strings.Cut(t.text[start:], "\n")
		end += len(line)
	}
	field := t.slice(start, end)
	// An empty run at the very end may as well begin the next line's block, as {{- include … }} does when it gives nothing.
	field.runs = slices.DeleteFunc(field.runs, func(r run) bool {
		return r.start == r.end && r.start == len(field.text) && r.mark != nil && !r.mark.exact
	})
	return field
}

// spills reports whether a mark also covers text on other lines than those from start to end.
func (t Text) spills(mark *Mark, start, end int) bool {
	lineStart := strings.LastIndexByte(t.text[:start], '\n') + 1
	return slices.ContainsFunc(t.runs, func(r run) bool {
		if r.mark != mark {
			return false
		}
		before := t.text[min(r.start, lineStart):min(r.end, lineStart)]
		after := t.text[max(r.start, end):max(r.end, end)]
		return strings.TrimSpace(before+after) != ""
	})
}

// A builder joins texts.
type builder struct {
	text strings.Builder
	runs []run
}

func (b *builder) add(t Text) {
	offset := b.text.Len()
	b.text.WriteString(t.text)
	for _, r := range t.runs {
		if r.start < r.end || r.mark != nil {
			b.runs = append(b.runs, run{r.start + offset, r.end + offset, r.mark, r.at})
		}
	}
}

func (b *builder) result() Text { return Text{b.text.String(), b.runs} }
