package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A textEditor replaces the content of a file that source imports as one string.
type textEditor struct{ readOnly }

func (t textEditor) Replace(at source.Span, path value.Path, v value.Value) (Patch, error) {
	if v.Kind() != value.KindString || len(path) > 0 || strings.Contains(v.Str(), "\x00") {
		return nil, unwritable(t.file)
	}
	return Patch{{Span: at, Text: v.Str()}}, nil
}

// linesSummary names the lines that differ. The starts of two long texts would look the same.
func linesSummary(old, now string) string {
	before := slices.Collect(strings.Lines(old))
	after := slices.Collect(strings.Lines(now))
	line := 1
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before = before[1:]
		after = after[1:]
		line++
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	if last := line + len(before) - 1; last > line {
		return fmt.Sprintf("change lines %d to %d", line, last)
	}
	if len(before) == 0 {
		return fmt.Sprintf("add text at line %d", line)
	}
	return fmt.Sprintf("change line %d", line)
}
