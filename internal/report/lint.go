package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project/lint"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// Lint returns findings under the names of their files. It shows no source
// line, which could hold a secret that no rule recognised.
func (s Style) Lint(r *lint.Result) string {
	if len(r.Findings) == 0 {
		return "No problems found.\n"
	}
	var b strings.Builder
	file := ""
	for _, f := range r.Findings {
		at := position(f.Span)
		place := ""
		if at.File != "" {
			place = fmt.Sprintf("%s:%d:%d  ", at.File, at.Line, at.Column)
		}
		if at.File != file && b.Len() > 0 {
			b.WriteString("\n")
		}
		file = at.File
		severity := s.paint([]color{red, yellow, cyan}[f.Severity], f.Severity.String())
		fmt.Fprintf(&b, "%s%s  %s  %s\n", s.paint(bold, place), severity, s.paint(plain, f.Text()), s.paint(faint, f.Rule))
		if f.Hint != "" {
			b.WriteString("    " + s.paint(faint, f.Hint) + "\n")
		}
	}
	fmt.Fprintf(&b, "\n%s (%s, %s)\n", phrase.Count(len(r.Findings), "problem"), phrase.Count(r.Count(source.Error), "error"), phrase.Count(r.Count(source.Warning), "warning"))
	return b.String()
}

func position(at source.Span) source.Position {
	if at.IsZero() {
		return source.Position{}
	}
	return at.Position()
}

// A LintFinding is one row of lint's JSON.
type LintFinding struct {
	source.Position
	Rule     string `json:"ruleId"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Hint     string `json:"hint,omitempty"`
	Entity   string `json:"entity,omitempty"`
	Lexicon  string `json:"lexicon,omitempty"`
}

// LintJSON returns the findings as lint --format json prints them.
func LintJSON(r *lint.Result) []LintFinding {
	rows := []LintFinding{}
	for _, f := range r.Findings {
		rows = append(rows, LintFinding{position(f.Span), f.Rule, f.Severity.String(), f.Message, f.Hint, f.Entity, f.Lexicon})
	}
	return rows
}

// SARIF returns the findings as a SARIF 2.1.0 log. name gives a file's path from the top of its repository.
func SARIF(r *lint.Result, name func(*source.File) string) any {
	type object = map[string]any
	levels := []string{source.Error: "error", source.Warning: "warning", source.Info: "note"}
	rules := []object{}
	results := []object{}
	var ids []string
	for _, rule := range r.Rules {
		if !slices.Contains(ids, rule.ID) {
			ids = append(ids, rule.ID)
			rules = append(rules, object{
				"id": rule.ID, "shortDescription": object{"text": rule.Summary}, "defaultConfiguration": object{"level": levels[rule.Severity]},
			})
		}
	}
	for _, f := range r.Findings {
		text := f.Text()
		if f.Hint != "" {
			text += "; " + f.Hint
		}
		result := object{"ruleId": f.Rule, "ruleIndex": slices.Index(ids, f.Rule), "level": levels[f.Severity], "message": object{"text": text}}
		if !f.Span.IsZero() {
			start := f.Span.Position()
			end := f.Span.File.Span(int(f.Span.End), int(f.Span.End)).Position()
			result["locations"] = []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: name(f.Span.File)}).String()},
				"region":           object{"startLine": start.Line, "startColumn": start.Column, "endLine": end.Line, "endColumn": end.Column},
			}}}
		}
		results = append(results, result)
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "cantor", "rules": rules}}, "columnKind": "unicodeCodePoints", "results": results}},
	}
}
