// Package linttest runs a lexicon's rules over their cases.
package linttest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/lint"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// Run reads testdata/cases.txtar, whose files are named after rules and whose
// comment is put before each. In a case, <<bad|good>> marks the text that makes the
// rule fail, and the text that makes it pass. Every rule needs a case and a row in the docs.
func Run(t *testing.T, lex lexicon.Lexicon) {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	docs, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "lint.md"))
	if err != nil {
		t.Fatal(err)
	}
	choice := regexp.MustCompile(`<<(.*?)\|(.*?)>>`)
	for _, rule := range lint.Rules([]lexicon.Lexicon{lex}) {
		t.Run(rule.ID, func(t *testing.T) {
			if row := "| " + rule.ID + " | " + rule.Severity.String() + " | " + rule.Summary + " |"; !strings.Contains(string(docs), row) {
				t.Errorf("docs/lint.md lacks the row %s", row)
			}
			cases := slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool { return f.Name != rule.ID })
			if len(cases) == 0 {
				t.Error("the rule has no case")
			}
			for _, c := range cases {
				text := string(archive.Comment) + string(c.Data)
				if bad := findings(t, lex, rule.ID, choice.ReplaceAllString(text, "$1")); len(bad) == 0 {
					t.Errorf("no finding in the failing form of\n%s", c.Data)
				} else if f := bad[0]; !wellFormed(f) {
					t.Errorf("%s: %s", f.Span, f.Text())
				}
				for _, f := range findings(t, lex, rule.ID, choice.ReplaceAllString(text, "$2")) {
					t.Errorf("%s in the passing form of\n%s", f.Text(), c.Data)
				}
			}
		})
	}
}

// wellFormed reports whether f points into its case, shows no secret, and has no fault in its format.
func wellFormed(f lint.Finding) bool {
	inCase := !f.Span.IsZero() && f.Span.File.Name == "case.ts"
	return inCase && !strings.Contains(f.Text(), "hunter2") && !strings.Contains(f.Text(), "%!")
}
func findings(t *testing.T, lex lexicon.Lexicon, id, text string) []lint.Finding {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "case.ts"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	b, err := project.Load(t.Context(), project.Options{Lexicons: []lexicon.Lexicon{lex}, WorkDir: dir, NoValidate: true})
	if err != nil {
		t.Fatal(err)
	}
	result, err := lint.Run(b)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(result.Findings, func(f lint.Finding) bool { return f.Rule != id })
}
