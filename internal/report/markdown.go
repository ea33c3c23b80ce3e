package report

import (
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// commentLimit keeps a report under the 65,536 characters that GitHub allows in a comment.
const commentLimit = 60_000

// code makes any text inert: inside a code span nothing is a link, a mention or markup.
func code(text string) string {
	text = source.Printable(text)
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Markdown returns a plan as a comment for a pull request.
func Markdown(p *Plan) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## cantor plan %s\n\n**%s**\n\n", code(p.Env), p.Summary())
	for _, target := range p.Targets {
		fmt.Fprintf(&b, "Target: %s\n\n", code(target))
	}
	for _, g := range p.Gaps() {
		fmt.Fprintf(&b, "> **Unobserved** (%s): %s %s\n\n", g.Reason, code(g.Who()), code(source.Shorten(g.Detail, 1000)))
	}
	// If the report must be cut, what destroys something is the last to go.
	omitted := 0
	for _, action := range []plan.Action{plan.Delete, plan.Replace, plan.Update, plan.Create, plan.Adopt, plan.Noop} {
		for _, e := range p.Entries {
			if e.Action != action || !e.Noteworthy() {
				continue
			} else if text := markdownEntry(e); b.Len()+len(text) > commentLimit {
				omitted++
			} else {
				b.WriteString(text)
			}
		}
	}
	if omitted > 0 {
		fmt.Fprintf(&b, "\n%s left out to fit a comment. `cantor plan` shows them all.\n", phrase.Count(omitted, "resource"))
	}
	return b.String()
}

func markdownEntry(e Entry) string {
	var b strings.Builder
	fmt.Fprintf(&b, "- **%s** %s", e.Action, code(e.Name))
	if e.ID != e.Name {
		b.WriteString(" " + code(e.ID))
	}
	b.WriteByte('\n')
	for _, f := range e.Fields {
		fmt.Fprintf(&b, "  - %s: %s", code(f.Path), code(f.Change()))
		if why := f.Why(); why != "" {
			b.WriteString(" (" + code(why) + ")")
		}
		if f.Kind.Updates() && !f.Origin.Span.IsZero() {
			b.WriteString("\n    - " + code(sourceLine(f.Origin.Span)))
		}
		b.WriteByte('\n')
	}
	for _, remark := range e.Remarks() {
		fmt.Fprintf(&b, "  - ⚠ %s\n", code(remark))
	}
	return b.String()
}

// GitLab returns the counts that a merge request's plan widget reads. A replacement is a create and a delete.
func GitLab(p *Plan) map[string]int {
	replaced := p.Tally(plan.Replace)
	return map[string]int{"create": p.Tally(plan.Create) + replaced, "update": p.Tally(plan.Update), "delete": p.Tally(plan.Delete) + replaced}
}
