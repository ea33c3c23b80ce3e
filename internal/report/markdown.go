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
	if p.Live() != "" {
		fmt.Fprintf(&b, "%s\n\n", code(p.Live()))
	}
	for _, g := range p.Gaps() {
		fmt.Fprintf(&b, "> **Unobserved** (%s): %s %s\n\n", g.Reason, code(g.Who()), code(source.Shorten(g.Detail, 1000)))
	}
	var tail strings.Builder
	for _, line := range p.MarkerLines() {
		fmt.Fprintf(&tail, "- **update** %s\n", code(line))
	}
	if order := p.Order(); len(order) > 0 {
		fmt.Fprintf(&tail, "\nOrder: %s\n", code(source.Shorten(strings.Join(order, "  "), 2000)))
	}
	// If the report must be cut, long values go first, and what destroys something is the last to go.
	var entries []Entry
	room := commentLimit - b.Len() - tail.Len()
	for _, action := range []plan.Action{plan.Delete, plan.Replace, plan.Update, plan.Create, plan.Adopt, plan.Noop} {
		for _, e := range p.Entries {
			if e.Action == action && e.Noteworthy() {
				entries = append(entries, e)
			}
		}
	}
	texts := make([]string, len(entries))
	omitted := 0
	for i, e := range entries {
		if brief := markdownEntry(e, false); len(brief) <= room {
			texts[i] = brief
			room -= len(brief)
		} else {
			omitted++
		}
	}
	for i, e := range entries {
		if full := markdownEntry(e, true); texts[i] != "" && len(full)-len(texts[i]) <= room {
			room -= len(full) - len(texts[i])
			texts[i] = full
		}
	}
	b.WriteString(strings.Join(texts, "") + tail.String())
	if omitted > 0 {
		fmt.Fprintf(&b, "\n%s left out to fit a comment. `cantor plan` shows them all.\n", phrase.Count(omitted, "resource"))
	}
	return b.String()
}

// block returns lines as a fenced diff within a list item. The fence is longer than any in the text.
func block(lines []Line, indent string, inFull bool) string {
	if len(lines) == 0 {
		return ""
	}
	if !inFull {
		return indent + "- (" + phrase.Count(len(lines), "line") + " left out to fit a comment)\n"
	}
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(indent + line.String() + "\n")
	}
	fence := "```"
	for strings.Contains(b.String(), fence) {
		fence += "`"
	}
	return indent + fence + "diff\n" + b.String() + indent + fence + "\n"
}

func markdownEntry(e Entry, inFull bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "- **%s** %s", e.Action, code(e.Name))
	if e.Stack != "" {
		b.WriteString(" in " + code(e.Stack))
	}
	if e.ID != e.Name {
		b.WriteString(" " + code(e.ID))
	}
	b.WriteByte('\n')
	b.WriteString(block(e.Lines(), "  ", inFull))
	for _, f := range e.Fields {
		fmt.Fprintf(&b, "  - %s: %s", code(f.Path), code(f.Change()))
		if why := f.Why(); why != "" {
			b.WriteString(" (" + code(why) + ")")
		}
		if f.Kind.Updates() && !f.Origin.Span.IsZero() {
			b.WriteString("\n    - " + code(sourceLine(f.Origin.Span)))
		}
		b.WriteByte('\n')
		b.WriteString(block(f.Lines(), "    ", inFull))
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
