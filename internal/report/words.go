package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// The wording that the text, Markdown and HTML forms of a plan share.

const (
	shownValueBytes = 200
	shownNames      = 4
)

// Show returns a value as one short line.
func Show(v value.Value) string {
	switch {
	case !v.Defined():
		return "(none)"
	case v.Str() == source.Masked:
		return source.Masked
	}
	return source.Printable(source.Shorten(v.JSON(), shownValueBytes))
}

// showPair returns two values, cut so that the place where they differ stays in view.
func showPair(a, b value.Value) (string, string) {
	x := a.Str()
	y := b.Str()
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if skip := same - shownValueBytes/4; same > shownValueBytes/2 && max(len(x), len(y)) > shownValueBytes {
		a = value.String("…" + strings.ToValidUTF8(x[skip:], ""))
		b = value.String("…" + strings.ToValidUTF8(y[skip:], ""))
	}
	return Show(a), Show(b)
}

func sizeOf(v value.Value) string {
	if !isLong(v) {
		return Show(v)
	}
	return "(" + phrase.Count(len(marked("", asText(v))), "line") + ")"
}

// Change says what differs, live side first.
func (f Field) Change() string {
	if f.Kind.Updates() && (isLong(f.Live) || isLong(f.Declared)) {
		return sizeOf(f.Live) + " → " + sizeOf(f.Declared) // the rest is in its lines
	}
	live, declared := showPair(f.Live, f.Declared)
	switch f.Kind {
	case plan.Held:
		return fmt.Sprintf("%s, held by %s: %s", live, f.Declared.Get("by").Str(), f.Declared.Get("reason").Str())
	case plan.Unclaimed:
		return live
	case plan.Accepted:
		if f.Declared.Defined() {
			return live + ", where source has " + declared
		}
		return live
	case plan.Unverifiable:
		return declared
	}
	return live + " → " + declared
}

// Why says what kind of difference f is, and who made it.
func (f Field) Why() string {
	var words []string
	add := func(wanted bool, text string) {
		if wanted {
			words = append(words, text)
		}
	}
	add(f.Kind != plan.Changed && f.Kind != plan.Held, string(f.Kind))
	if f.Kind.Updates() {
		add(f.Cause == plan.CauseLive, "live drift")
		add(f.Cause == plan.CauseSource, "source edit")
		add(f.Cause == plan.CauseUnknown, "cause unknown")
	}
	add(f.Owner != "" && f.Cause != plan.CauseSource, "set by "+f.Owner)
	add(f.Baseline.Defined() && f.Kind != plan.Accepted, "the baseline accepts "+Show(f.Baseline))
	add(f.Replaces, "forces replacement")
	add(f.Detail != "", f.Detail)
	return strings.Join(words, ", ")
}

// Remarks returns what the reader must know about e beyond its fields.
func (e Entry) Remarks() []string {
	var remarks []string
	if e.Action == plan.Adopt && e.Ownership != plan.Owned {
		remarks = append(remarks, "marked but not provably ours: it is never deleted")
	}
	if e.Blocked != "" {
		remarks = append(remarks, "apply will refuse: "+e.Blocked)
	} else if e.DataLoss {
		remarks = append(remarks, (&plan.Entry{Takes: e.Takes}).Loss()+": needs --allow-data-loss")
	}
	if e.HeldBack != "" {
		remarks = append(remarks, "held back: "+e.HeldBack)
	}
	if len(e.WaitsFor) > 0 && e.Action != plan.Noop {
		remarks = append(remarks, "waits for "+phrase.Few(e.WaitsFor))
	}
	if len(e.Conflicts) > 0 {
		command := "apply"
		if e.Watched {
			command = "cantor apply" // and not that of the tool which deploys it
		}
		remark := "conflicts with " + strings.Join(e.Conflicts, ", ") + ": " + command + " needs --force-conflicts"
		if e.Reconcilable {
			remark += ", or reconcile takes the live value"
		}
		remarks = append(remarks, remark)
	}
	if e.Ownership == plan.Foreign && !e.Watched && e.Blocked == "" && e.Action == plan.Update {
		remarks = append(remarks, "exists without our marker")
	}
	if e.UnobservedReason != "" {
		remarks = append(remarks, fmt.Sprintf("unobserved (%s): %s", e.UnobservedReason, e.UnobservedDetail))
	}
	return append(remarks, e.Notes...)
}

// Noteworthy reports whether e deserves lines of its own. Entries that are only unobserved, or only marked, are grouped instead.
func (e Entry) Noteworthy() bool {
	quiet := e.Action == plan.Noop && len(e.Fields)+len(e.Notes) == 0 && e.Blocked == ""
	return e.Action != plan.Unobserved && !quiet && !e.onlyMarks()
}

// A Gap is the resources that could not be read for one reason.
type Gap struct {
	Reason plan.Reason
	Detail string
	Names  []string
}

// Who names the first few resources of g.
func (g Gap) Who() string {
	if len(g.Names) > shownNames {
		return fmt.Sprintf("%s and %d more", strings.Join(g.Names[:shownNames], ", "), len(g.Names)-shownNames)
	}
	return strings.Join(g.Names, ", ")
}

// shownGaps is how many different details one reason may have before the rest are merged.
const shownGaps = 8

// Gaps groups the unobserved entries.
func (p *Plan) Gaps() []Gap {
	var gaps []Gap
	for _, e := range p.Entries {
		if e.UnobservedReason == "" || e.Noteworthy() {
			continue
		}
		find := func(detail string) int {
			return slices.IndexFunc(gaps, func(g Gap) bool { return g.Reason == e.UnobservedReason && g.Detail == detail })
		}
		detail := e.UnobservedDetail
		if find(detail) < 0 && len(gaps) >= shownGaps {
			detail = "see plan --json for each"
		}
		if find(detail) < 0 {
			gaps = append(gaps, Gap{Reason: e.UnobservedReason, Detail: detail})
		}
		g := &gaps[find(detail)]
		g.Names = append(g.Names, e.Name)
	}
	return gaps
}

// Tally counts the entries of an action.
func (p *Plan) Tally(action plan.Action) int {
	n := 0
	for _, e := range p.Entries {
		if e.Action == action {
			n++
		}
	}
	return n
}

// Summary is the plan in one sentence.
func (p *Plan) Summary() string {
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, words))
		}
	}
	for _, action := range []plan.Action{plan.Create, plan.Update, plan.Replace, plan.Delete} {
		add(p.Tally(action), "to "+string(action))
	}
	changes := len(parts) > 0
	unread := slices.ContainsFunc(p.Entries, func(e Entry) bool { return e.UnobservedReason != "" && e.UnobservedReason != plan.Filtered })
	add(p.Tally(plan.Adopt), "to adopt")
	add(p.Tally(plan.Unobserved), "unobserved")
	add(p.Tally(plan.Noop), "unchanged")
	if changes || unread {
		return "Plan: " + strings.Join(parts, ", ") + "."
	}
	if len(parts) == 0 {
		return "No changes."
	}
	return "No changes. " + strings.Join(parts, ", ") + "."
}

// Title names the environment and the targets.
func (p *Plan) Title() string {
	title := "Plan"
	if p.Env != "" {
		title += " for " + p.Env
	}
	if len(p.Targets) > 0 {
		title += " on " + strings.Join(p.Targets, " and ")
	}
	return title
}

func symbol(action plan.Action) (string, color) {
	switch action {
	case plan.Create:
		return "+", green
	case plan.Update:
		return "~", yellow
	case plan.Replace:
		return "±", red
	case plan.Delete:
		return "-", red
	case plan.Noop:
		return "=", faint
	}
	return "?", cyan
}
