package lint

import (
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

const directiveName = "chant-disable"

// A directive is a comment that turns rules off for some lines.
type directive struct {
	first, last int
	rules       []string // none means all
}

// directives holds those of each file that has had a finding.
type directives map[*source.File][]directive

func (all directives) disable(rule string, at source.Span) bool {
	if at.IsZero() {
		return false
	}
	if _, read := all[at.File]; !read {
		all[at.File] = readDirectives(at.File)
	}
	line := at.Position().Line
	return slices.ContainsFunc(all[at.File], func(d directive) bool {
		namesRule := len(d.rules) == 0 || slices.Contains(d.rules, rule)
		return namesRule && d.first <= line && line <= d.last
	})
}

// readDirectives parses the file again, so that text in a string is never taken for a comment.
func readDirectives(file *source.File) (found []directive) {
	if !strings.Contains(file.Text, directiveName) {
		return nil
	}
	module, err := syntax.Parse(file)
	if err != nil { // imported JSON, which has no comments
		return nil
	}
	for _, comment := range module.Comments {
		text, _, _ := strings.Cut(strings.Trim(comment.Text(), "/* \t\r\n"), "--")
		words := strings.Fields(strings.ReplaceAll(text, ",", " "))
		if len(words) == 0 {
			continue
		}
		line := file.Span(int(comment.End)-1, int(comment.End)).Position().Line
		switch words[0] {
		case directiveName:
			found = append(found, directive{1, math.MaxInt, words[1:]})
		case directiveName + "-line":
			found = append(found, directive{line, line, words[1:]})
		case directiveName + "-next-line":
			found = append(found, directive{line + 1, line + 1, words[1:]})
		}
	}
	return found
}
