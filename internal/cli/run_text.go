package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/report"
)

// runDetails lists the steps of a run and its approvals, and the plan that waits for one.
func runDetails(r *op.Run) string {
	rows := [][]string{{"PHASE", "STEP", "STATUS", "DETAIL"}}
	for _, p := range r.Steps {
		rows = append(rows, []string{p.Phase, p.Name, string(p.Status), p.Error})
	}
	text := fmt.Sprintf("Run %s, started %s\n%s", source.Printable(r.ID), r.Started.Format(time.RFC3339), report.Table(rows))
	for _, a := range r.Approvals {
		text += source.Printable(fmt.Sprintf("%s was approved by %s at %s", a.Gate, a.By, a.Time.Format(time.RFC3339))) + "\n"
	}
	if r.Gate != nil {
		text += r.Gate.Plan
	}
	return text
}

// commandLine writes words as a POSIX shell takes them back.
func commandLine(words ...string) string {
	for i, word := range words {
		if word == "" || strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz0123456789-_./:@") != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// runSummary says where a run stands, and what to type next.
func runSummary(r *op.Run, flags ...string) string {
	name, isComponent := strings.CutPrefix(r.Op, op.ComponentPrefix)
	if isComponent {
		flags = slices.Concat([]string{"--components"}, flags)
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(r.Outcomes)) {
		lines = append(lines, key+": "+report.Show(r.Outcomes[key]))
	}
	switch r.Status {
	case op.Waiting:
		lines = append(lines, fmt.Sprintf("%s is waiting at the gate %s until %s.", name, r.Gate.Name, r.Gate.Deadline.Format(time.RFC3339)),
			"To approve: cantor run signal "+commandLine(append([]string{name, r.Gate.Name}, flags...)...))
	case op.Approved, op.Interrupted:
		state := string(r.Status)
		if n := len(r.Approvals); r.Status == op.Approved && n > 0 {
			state += " by " + r.Approvals[n-1].By
		}
		lines = append(lines, fmt.Sprintf("%s was %s.", name, state), "To go on: cantor run "+commandLine(append([]string{name}, flags...)...))
	case op.Failed:
		lines = append(lines, fmt.Sprintf("%s failed: %s", name, r.Error))
	case op.Running:
		lines = append(lines, name+" is running.")
	default:
		lines = append(lines, fmt.Sprintf("%s %s.", name, r.Status))
	}
	isPaused := !r.Ended() && r.Status != op.Running
	hasParams := len(r.Events) > 0 && r.Events[0].Params != ""
	if isPaused && hasParams {
		lines = append(lines, "Give cantor run the same --param and --params-file as before, or a new run starts without them.")
	}
	text := ""
	for _, line := range lines {
		text += source.Printable(line) + "\n"
	}
	return text
}
