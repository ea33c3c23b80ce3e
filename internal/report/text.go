package report

import (
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/plan"
)

// Plan returns a plan as text: a line for each resource that needs one, and each change beside its source.
func (s Style) Plan(p *Plan) string {
	var b strings.Builder
	b.WriteString(s.paint(bold, p.Title()) + "\n")
	if live := p.Live(); live != "" {
		b.WriteString(s.paint(faint, live) + "\n")
	}
	b.WriteByte('\n')
	head := b.Len()
	for _, e := range p.Entries {
		if e.Noteworthy() {
			s.entry(&b, e)
		}
	}
	for _, line := range p.MarkerLines() {
		fmt.Fprintf(&b, "%s %s\n", s.paint(yellow, "~ update"), s.paint(plain, line))
	}
	for _, g := range p.Gaps() {
		fmt.Fprintf(&b, "%s %s\n", s.paint(cyan, fmt.Sprintf("? unobserved (%s)", g.Reason)), s.paint(plain, g.Who()))
		if g.Detail != "" {
			fmt.Fprintf(&b, "    %s\n", s.paint(plain, g.Detail))
		}
	}
	if order := p.Order(); len(order) > 0 {
		b.WriteString("\nOrder:\n")
		for _, step := range order {
			b.WriteString("  " + s.paint(plain, step) + "\n")
		}
	}
	if b.Len() > head {
		b.WriteByte('\n')
	}
	b.WriteString(s.paint(bold, p.Summary()) + "\n")
	return b.String()
}

func (s Style) entry(b *strings.Builder, e Entry) {
	mark, c := symbol(e.Action)
	fmt.Fprintf(b, "%s %s", s.paint(c, mark+" "+string(e.Action)), s.paint(bold, e.Name))
	if e.Stack != "" {
		b.WriteString(s.paint(plain, " in "+e.Stack))
	}
	if e.ID != e.Name {
		b.WriteString("  " + s.paint(faint, e.ID))
	}
	b.WriteByte('\n')
	s.lines(b, "    ", e.Lines())
	for _, f := range e.Fields {
		c := plain
		if !f.Kind.Updates() {
			c = faint
		}
		b.WriteString("    " + s.paint(c, f.Path+": "+f.Change()))
		if why := f.Why(); why != "" {
			b.WriteString("  " + s.paint(cyan, "("+why+")"))
		}
		b.WriteByte('\n')
		if f.Kind.Updates() {
			s.origin(b, f.Origin)
			s.lines(b, "      ", f.Lines())
		}
	}
	for _, remark := range e.Remarks() {
		fmt.Fprintf(b, "    %s\n", s.paint(yellow, "! "+remark))
	}
}

var colorsByMark = map[string]color{"+": green, "-": red, "@": cyan, " ": faint}

func (s Style) lines(b *strings.Builder, indent string, lines []Line) {
	for _, line := range lines {
		b.WriteString(indent + s.paint(colorsByMark[line.Mark], line.String()) + "\n")
	}
}

func (s Style) origin(b *strings.Builder, o provenance.Origin) {
	if o.Span.IsZero() {
		return
	}
	b.WriteString("      " + s.paint(faint, sourceLine(o.Span)))
	isThroughComposite := o.Kind != provenance.Direct && o.Kind != provenance.Unknown
	if isThroughComposite || o.Note != "" {
		b.WriteString("  " + s.paint(faint, "← "+o.String()))
	}
	b.WriteByte('\n')
}

// Outcome returns one line for what became of a resource.
func (s Style) Outcome(o plan.Outcome) string {
	c := map[plan.Status]color{plan.Created: green, plan.Updated: yellow, plan.Deleted: red, plan.Failed: red, plan.NotAttempted: cyan}[o.Status]
	line := s.paint(c, string(o.Status)) + " " + s.paint(plain, o.String())
	if o.Stack != "" {
		line += s.paint(plain, " in "+o.Stack)
	}
	if o.Reason != "" {
		line += " (" + string(o.Reason) + ")"
	}
	if o.Detail != "" {
		lines := strings.Split(o.Detail, "\n")
		for i := range lines {
			lines[i] = s.paint(plain, lines[i])
		}
		line += ": " + strings.Join(lines, "\n    ")
	}
	return line
}

// shownAlike is how many resources that failed in the same words get a line each.
const shownAlike = 5

// Result returns an apply's result as text. Unchanged resources are only counted.
func (s Style) Result(r *plan.Result) string {
	var b strings.Builder
	counts := map[plan.Status]int{}
	alike := map[string]int{}
	folded := 0
	for _, o := range r.Outcomes {
		counts[o.Status]++
		if !o.OK() {
			alike[o.Detail]++
		}
		if !o.OK() && alike[o.Detail] > shownAlike {
			folded++
		} else if o.Status != plan.Unchanged {
			b.WriteString(s.Outcome(o) + "\n")
		}
	}
	if folded > 0 {
		fmt.Fprintf(&b, "… and %d more for the same reasons; --json lists each\n", folded)
	}
	for _, u := range r.Undone {
		if u.Obstacle == "" {
			fmt.Fprintf(&b, "%s %s\n", s.paint(yellow, "rolled back"), s.paint(plain, u.String()))
		} else {
			fmt.Fprintf(&b, "%s %s\n", s.paint(red, "could not undo"), s.paint(plain, u.String()+": "+u.Obstacle))
		}
	}
	var parts []string
	for _, status := range []plan.Status{plan.Created, plan.Updated, plan.Unchanged, plan.Deleted, plan.AlreadyGone, plan.Retained, plan.NotAttempted, plan.Failed} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if parts == nil {
		parts = []string{"nothing to do"}
	}
	title := "Result: "
	if r.DryRun {
		title = "Dry run, nothing was written: "
	}
	b.WriteString(s.paint(bold, title+strings.Join(parts, ", ")+".") + "\n")
	return b.String()
}
