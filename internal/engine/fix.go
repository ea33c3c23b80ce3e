package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project/lint"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// A Fix is one way to be rid of a finding.
type Fix struct {
	Title string
	Files []*edit.FileChange
	// Silences means that it only turns the rule off.
	Silences bool
}

// Fixes returns the edits that end a finding. Each is proven: source is examined again with it in place.
func (e *Engine) Fixes(ctx context.Context, x *Examination, f lint.Finding) []Fix {
	guesses := []Fix{x.remedy(ctx, f), respelling(f), silencing(f)}
	return slices.DeleteFunc(guesses, func(fix Fix) bool { return len(fix.Files) == 0 || !e.cures(ctx, x, f, fix) })
}

// remedy has reconcile write the value that a rule asks for, as if the live system had it.
// So a fix finds its way through composites, charts and overlays as a hotfix does.
func (x *Examination) remedy(ctx context.Context, f lint.Finding) Fix {
	if f.Remedy == nil {
		return Fix{}
	}
	// A literal that several resources share is at fault in all of them.
	wish := &plan.Plan{}
	for _, other := range x.Findings {
		if other.Rule != f.Rule || other.Span != f.Span || other.Remedy == nil {
			continue
		}
		if !slices.ContainsFunc(wish.Entries, func(e *plan.Entry) bool { return e.Name == other.Entity }) {
			r := other.Remedy.Resource
			wish.Entries = append(wish.Entries, &plan.Entry{
				Name: r.Name, Lexicon: other.Lexicon, Declared: true, Action: plan.Update, Span: r.Span, Call: r.Call, Fields: other.Remedy.Fields(),
			})
		}
	}
	proposal, err := reconcile.Propose(ctx, x.Build, wish, nil, reconcile.Options{Unclaimed: true, Everywhere: true})
	if err != nil {
		return Fix{}
	}
	return Fix{Title: f.Remedy.String(), Files: proposal.Files}
}

// respelling puts the name that an error suggests in place of the one at the end of its span.
func respelling(f lint.Finding) Fix {
	meant, ok := source.Suggested(f.Hint)
	if !ok || !f.Span.Own() {
		return Fix{}
	}
	text := strings.TrimRight(f.Span.Text(), `"'`)
	start := strings.LastIndexAny(text, `"'. `) + 1
	name := f.Span.File.Span(int(f.Span.Start)+start, int(f.Span.Start)+len(text))
	return Fix{Title: "Change to " + meant, Files: edit.Patch{{Span: name, Text: meant}}.Files()}
}

func silencing(f lint.Finding) Fix {
	return Fix{Title: fmt.Sprintf("Turn %s off for this line", f.Rule), Files: lint.Silence(f).Files(), Silences: true}
}

// cures reports whether source has fewer findings of f's kind with a fix, and no more errors.
func (e *Engine) cures(ctx context.Context, x *Examination, f lint.Finding, fix Fix) bool {
	edited := x.source
	edited.Overlay = map[string]string{}
	maps.Copy(edited.Overlay, x.source.Overlay)
	for _, change := range fix.Files {
		edited.Overlay[change.File.Path] = change.Text()
	}
	after, err := e.Examine(ctx, edited)
	if err != nil {
		return false
	}
	count := func(findings []lint.Finding) (n int) {
		for _, other := range findings {
			if other.Rule == f.Rule && other.Text() == f.Text() {
				n++
			}
		}
		return n
	}
	// The cure of an error that stopped the build may well uncover the next.
	breaksNothing := f.Rule == lint.BuildRule || after.Count(source.Error) <= x.Count(source.Error)
	return count(after.Findings) < count(x.Findings) && breaksNothing
}
