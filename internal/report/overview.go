package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// What a plan says about several entries at once.

// onlyMarks reports whether an apply changes nothing of e but its ownership markers, and nothing stands in its way.
func (e Entry) onlyMarks() bool {
	isOther := func(f Field) bool { return f.Kind != plan.Held && (!f.Marker || !f.Kind.Updates()) }
	isHindered := e.Blocked != "" || e.HeldBack != "" || e.Rejected != "" || e.DataLoss
	return e.Action == plan.Update && len(e.Fields) > 0 && !slices.ContainsFunc(e.Fields, isOther) && !isHindered
}

// MarkerLines returns a line for each group of entries in which only the markers change, and for the same reason.
func (p *Plan) MarkerLines() (lines []string) {
	names := map[string][]string{}
	var reasons []string
	for _, e := range p.Entries {
		if !e.onlyMarks() {
			continue
		}
		reason := strings.Join(e.Remarks(), "; ")
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], e.Name)
	}
	for _, reason := range reasons {
		line := fmt.Sprintf("only the ownership markers of %s: %s", phrase.Count(len(names[reason]), "resource"), phrase.Few(names[reason]))
		if reason != "" {
			line += " (" + reason + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// Order returns a line for each step of the writes, if source asks for an order and there is more than one.
func (p *Plan) Order() (lines []string) {
	written := slices.DeleteFunc(slices.Clone(p.Entries), func(e Entry) bool {
		return e.Step == 0 || (e.Action != plan.Create && e.Action != plan.Update && e.Action != plan.Replace)
	})
	slices.SortStableFunc(written, func(a, b Entry) int { return cmp.Compare(a.Step, b.Step) })
	for len(written) > 0 {
		var names []string
		for _, e := range written {
			if e.Step == written[0].Step {
				names = append(names, e.Name)
			}
		}
		lines = append(lines, fmt.Sprintf("%d. %s", len(lines)+1, strings.Join(names, ", ")))
		written = written[len(names):]
	}
	if len(lines) < 2 {
		return nil
	}
	return lines
}

// Live says which revision the last apply was made from, or returns "".
func (p *Plan) Live() string {
	switch {
	case p.LiveRevision == "":
		return ""
	case p.LiveRevisionDirty:
		return "Live revision: " + p.LiveRevision + ", with uncommitted changes"
	}
	return "Live revision: " + p.LiveRevision
}
