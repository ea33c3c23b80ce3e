package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/reconcile"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// A Reconciliation is the JSON of reconcile --json.
type Reconciliation struct {
	Version string     `json:"reconcile"`
	Fields  []Resolved `json:"fields"`
	Diff    string     `json:"diff,omitempty"`
	// Unobserved names what could not be read, and so may have drifted unseen.
	Unobserved []string `json:"unobserved,omitempty"`
}

// Resolved is one field of a [Reconciliation].
type Resolved struct {
	Entity      string               `json:"entity"`
	Stack       string               `json:"stack,omitempty"`
	Path        string               `json:"path"`
	Kind        plan.Kind            `json:"kind"`
	Declared    value.Value          `json:"declared,omitzero"`
	Live        value.Value          `json:"live,omitzero"`
	Origin      provenance.Origin    `json:"origin"`
	Resolution  reconcile.Resolution `json:"resolution"`
	Description string               `json:"description"`
	Written     bool                 `json:"written"`

	name  string
	edits bool
}

// ViewReconciliation returns a proposal as it may be shown.
func ViewReconciliation(p *reconcile.Proposal, written bool) *Reconciliation {
	view := &Reconciliation{Version: "v1", Fields: []Resolved{}}
	view.Diff, _ = p.Diff()
	view.Unobserved = p.Unobserved
	for _, row := range p.Rows {
		f := ViewField(row.Entry, row.Field)
		view.Fields = append(view.Fields, Resolved{
			Entity: row.Entry.Name, Stack: row.Entry.Stack, Path: f.Path, Kind: f.Kind, Declared: f.Declared, Live: f.Live, Origin: row.Origin,
			Resolution: row.Resolution, Description: row.Description, Written: written && row.Edits(),
			name: row.Name(), edits: row.Edits(),
		})
	}
	return view
}

// LeavesAdditions reports whether a field that somebody added is only described.
func (r *Reconciliation) LeavesAdditions() bool {
	return slices.ContainsFunc(r.Fields, func(f Resolved) bool {
		return f.Kind == plan.Unclaimed && f.Resolution == reconcile.FallBack
	})
}

// Reconciliation returns each field's resolution and then the diff. git apply
// passes over the text before the diff, so the whole can be piped to it.
func (s Style) Reconciliation(r *Reconciliation) string {
	if len(r.Fields) == 0 {
		return nothingToReconcile(r) + ".\n"
	}
	var b strings.Builder
	var edits, drifted int
	written := false
	for _, f := range r.Fields {
		c := yellow
		if f.edits {
			c, edits, written = green, edits+1, f.Written
		}
		declared, live := showPair(f.Declared, f.Live)
		if f.Kind == plan.Held {
			declared = "(held)"
		}
		// These are listed, but are no drift, so they do not count as fields that could not be written.
		if f.Kind != plan.Held && f.Kind != plan.Unverifiable {
			drifted++
		}
		fmt.Fprintf(&b, "%s %s: %s\n", s.paint(c, string(f.Resolution)), s.paint(bold, f.name), s.paint(plain, "source has "+declared+", live has "+live))
		fmt.Fprintf(&b, "    %s\n", s.paint(plain, f.Description))
	}
	summary := fmt.Sprintf("%d of %s can be written to source", edits, phrase.Count(drifted, "field"))
	switch {
	case drifted == 0:
		summary = nothingToReconcile(r)
	case written:
		summary = fmt.Sprintf("Wrote %d of %s to source", edits, phrase.Count(drifted, "field"))
	case edits > 0:
		summary += "; --write does it"
	}
	fmt.Fprintf(&b, "\n%s\n", s.paint(bold, summary+"."))
	if r.Diff != "" {
		b.WriteString("\n" + s.diff(r.Diff))
	}
	return b.String()
}

func nothingToReconcile(r *Reconciliation) string {
	if len(r.Unobserved) > 0 {
		return fmt.Sprintf("Nothing to reconcile in what could be read; %d unobserved", len(r.Unobserved))
	}
	return "No drift to reconcile"
}

// diff colours a unified diff. Without colour it keeps every byte, so that it applies.
func (s Style) diff(text string) string {
	if !s.Color {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(s.paint(map[byte]color{'+': green, '-': red, '@': cyan}[line[0]], strings.TrimRight(line, "\r\n")) + "\n")
	}
	return b.String()
}
