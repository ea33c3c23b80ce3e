package report

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Line is one line of a value that is too long to stand beside its path.
type Line struct {
	// Mark is + or - for a line that comes or goes, @ for a place, and a space for one that stays.
	Mark string
	Text string
}

func (l Line) String() string { return l.Mark + " " + l.Text }

const (
	contextLines = 2
	// shownContent bounds what one create prints, since a CRD may have tens of thousands of lines.
	shownContent = 400
)

// isLong reports whether v would be cut, or hard to read, on one line.
func isLong(v value.Value) bool {
	const mostLineBreaks = 1
	return v.Defined() && (len(v.JSON()) > shownValueBytes || strings.Count(v.Str(), "\n") > mostLineBreaks)
}

// asText returns a string as it is, and anything else as YAML.
func asText(v value.Value) string {
	if v.Kind() == value.KindString || !v.Defined() {
		return v.Str()
	}
	return string(codec.AppendYAML(nil, v))
}

// Lines returns the change of a long value as a diff that has every changed line. A short one has none.
func (f Field) Lines() (lines []Line) {
	if !f.Kind.Updates() || (!isLong(f.Live) && !isLong(f.Declared)) {
		return nil
	}
	before := asText(f.Live)
	after := asText(f.Declared)
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	if err != nil {
		return append(marked("-", before), marked("+", after)...)
	}
	marks := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}
	for _, hunk := range diff.Hunks {
		if hunk.FromLine > 1 {
			lines = append(lines, Line{Mark: "@", Text: fmt.Sprintf("line %d", hunk.FromLine)})
		}
		for _, line := range hunk.Lines {
			lines = append(lines, marked(marks[line.Kind], line.Content)...)
		}
	}
	if before != "" && after != "" && strings.HasSuffix(before, "\n") != strings.HasSuffix(after, "\n") {
		lines = append(lines, Line{Mark: "@", Text: "only one side ends with a line break"})
	}
	return lines
}

func marked(mark, text string) (lines []Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, Line{Mark: mark, Text: source.Printable(strings.TrimSuffix(line, "\n"))})
	}
	return lines
}

// Lines returns what a create makes.
func (e Entry) Lines() []Line {
	if e.Action != plan.Create || e.Content.Empty() {
		return nil
	}
	lines := marked("+", asText(e.Content))
	if more := len(lines) - shownContent; more > 1 {
		return append(lines[:shownContent], Line{Mark: "@", Text: fmt.Sprintf("%d more lines: plan --json has them all", more)})
	}
	return lines
}
