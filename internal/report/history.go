package report

import (
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// Snapshots returns a table of what each snapshot holds.
func Snapshots(snapshots []ledger.Snapshot) string {
	var b strings.Builder
	for _, s := range snapshots {
		rows := [][]string{{"NAME", "TYPE", "STATUS", "OWNERSHIP", "ID"}}
		for _, r := range s.Get("resources").Fields() {
			text := func(key string) string { return r.Value.Get(key).Str() }
			rows = append(rows, []string{r.Key, text("type"), text("status"), text("ownership"), text("physicalId")})
		}
		for _, r := range s.Get("unobserved").Fields() {
			rows = append(rows, []string{r.Key, r.Value.Get("type").Str(), "unobserved", "unknown", r.Value.Get("reason").Str()})
		}
		title := fmt.Sprintf("%s, taken %s at commit %.12s", s.Path, s.Get("timestamp").Str(), s.Get("commit").Str())
		b.WriteString(source.Printable(title) + "\n" + Table(rows))
	}
	return b.String()
}

// Log returns a line for each commit of the lifecycle branch.
func Log(records []ledger.Record) string {
	if len(records) == 0 {
		return "Nothing has been recorded.\n"
	}
	var rows [][]string
	for _, r := range records {
		rows = append(rows, []string{r.Commit[:12], r.Date, r.Message, strings.Join(r.Files, " ")})
	}
	return Table(rows)
}

// Difference returns how two records of an environment differ.
func Difference(d *ledger.Difference) string {
	var b strings.Builder
	list := func(label string, names []string) {
		for _, name := range names {
			fmt.Fprintf(&b, "%s %s\n", label, source.Printable(name))
			for _, delta := range d.Deltas[name] {
				fmt.Fprintf(&b, "    %s\n", source.Printable(delta.Path+": "+Show(delta.OldValue)+" → "+Show(delta.NewValue)))
			}
		}
	}
	list("+ added", d.Added)
	list("~ changed", d.Changed)
	list("- removed", d.Removed)
	list("? unobserved", d.Unobserved)
	fmt.Fprintf(&b, "%d added, %d changed, %d removed, %d unchanged.\n", len(d.Added), len(d.Changed), len(d.Removed), len(d.Unchanged))
	return b.String()
}
