// Package report writes plans, results and diagnostics for people and for programs.
// Secrets are hidden here, on the way out.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A Style says whether text may carry colour.
type Style struct{ Color bool }

type color string

const (
	plain  color = ""
	bold   color = "1"
	faint  color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

// paint colours text, which it first makes safe for one line of a terminal.
func (s Style) paint(c color, text string) string {
	text = source.Printable(text)
	if !s.Color || c == plain || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// shownDiagnostics bounds a report in which one mistake repeats for every object.
const shownDiagnostics = 200

// Diagnostics returns each problem with its source line.
func (s Style) Diagnostics(problems source.Diagnostics) string {
	var b strings.Builder
	for _, d := range problems[:min(len(problems), shownDiagnostics)] {
		label := d.Severity.String() + ":"
		b.WriteString(strings.Replace(d.Format(), label, s.paint([]color{red, yellow, cyan}[d.Severity], label), 1))
	}
	if more := len(problems) - shownDiagnostics; more > 0 {
		fmt.Fprintf(&b, "… and %d more\n", more)
	}
	return b.String()
}

// WriteJSON writes v indented, with no escapes beyond those that JSON needs.
func WriteJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// sourceLine returns a position and its line of source, secrets masked.
func sourceLine(at source.Span) string {
	if at.IsZero() {
		return ""
	}
	return at.String() + "  " + strings.TrimSpace(at.Excerpt().Line())
}
