package edit

import (
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// briefLength is how much of a value a description quotes.
const briefLength = 60

func brief(v value.Value) string { return source.Shorten(v.JSON(), briefLength) }

func changeSummary(old, now value.Value) string {
	if !old.Defined() {
		return "write " + brief(now)
	}
	return fmt.Sprintf("change %s to %s", brief(old), brief(now))
}

func additionSummary(path value.Path, v value.Value) string {
	if len(path) == 1 && path[0].Element {
		return "add " + brief(v)
	}
	return "add " + shownPath(path) + ": " + brief(v)
}

// shownPath leaves out the steps that only say how to write.
func shownPath(path value.Path) string {
	path = slices.DeleteFunc(slices.Clone(path), isDirective)
	if last := len(path) - 1; last >= 0 && path[last].Element && path[last].Index < 0 {
		return path[:last].String() + "[]"
	}
	return path.String()
}
