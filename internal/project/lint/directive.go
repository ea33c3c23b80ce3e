package lint

import (
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/project"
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

// Silence returns the comment that turns a finding's rule off for its line, or nil where no comment can.
func Silence(f Finding) edit.Patch {
	if !f.Span.Own() || !project.IsScript(f.Span.File.Path) || f.Policy || f.Rule == BuildRule {
		return nil
	}
	file := f.Span.File
	number := f.Span.Position().Line
	start := file.LineStart(number)
	line := file.Text[start:file.LineStart(number+1)]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	ending := "\n"
	if strings.Contains(file.Text, "\r\n") {
		ending = "\r\n"
	}
	return edit.Patch{{Span: file.Span(start, start), Text: indent + "// " + directiveName + "-next-line " + f.Rule + ending}}
}
