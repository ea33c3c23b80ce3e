package report

import (
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Plan is a plan as it may be shown: the JSON of plan --json, and the input of every other format.
type Plan struct {
	Version string   `json:"plan"`
	Env     string   `json:"env"`
	Targets []string `json:"targets,omitempty"`
	// LiveRevision is the commit that the last apply recorded.
	LiveRevision      string `json:"liveRevision,omitempty"`
	LiveRevisionDirty bool   `json:"liveRevisionDirty,omitempty"`

	Entries []Entry `json:"entries"`
}

// An Entry is one resource of a [Plan].
type Entry struct {
	Name             string         `json:"name"`
	Lexicon          string         `json:"lexicon"`
	Target           string         `json:"target,omitempty"`
	Stack            string         `json:"stack,omitempty"`
	Type             string         `json:"type,omitempty"`
	ID               string         `json:"id"`
	Action           plan.Action    `json:"action"`
	Ownership        plan.Ownership `json:"ownership"`
	Evidence         Evidence       `json:"evidence"`
	UnobservedReason plan.Reason    `json:"unobservedReason,omitempty"`
	UnobservedDetail string         `json:"unobservedDetail,omitempty"`
	Blocked          string         `json:"blocked,omitempty"`
	DataLoss         bool           `json:"dataLoss,omitempty"`
	Conflicts        []string       `json:"conflicts,omitempty"`
	Rejected         string         `json:"rejected,omitempty"`
	HeldBack         string         `json:"heldBack,omitempty"`
	Takes            []string       `json:"takes,omitempty"`
	Step             int            `json:"step,omitempty"`
	WaitsFor         []string       `json:"waitsFor,omitempty"`
	Notes            []string       `json:"notes,omitempty"`
	Content          value.Value    `json:"content,omitzero"`
	Fields           []Field        `json:"fields"`
	Deltas           []Delta        `json:"deltas,omitempty"`

	Span         source.Span `json:"-"`
	Reconcilable bool        `json:"-"`
	Watched      bool        `json:"-"`
}

// Evidence is what an entry's action rests on.
type Evidence struct {
	Declared   bool `json:"declared"`
	InSnapshot bool `json:"inSnapshot"`
	Live       bool `json:"live"`
	Observed   bool `json:"observed"`
}

// A Field is one difference of an [Entry].
type Field struct {
	Path     string            `json:"path"`
	Kind     plan.Kind         `json:"kind"`
	Cause    plan.Cause        `json:"cause,omitempty"`
	Declared value.Value       `json:"declared,omitzero"`
	Live     value.Value       `json:"live,omitzero"`
	Baseline value.Value       `json:"baseline,omitzero"`
	Owner    string            `json:"owner,omitempty"`
	Replaces bool              `json:"replaces,omitempty"`
	Detail   string            `json:"detail,omitempty"`
	Origin   provenance.Origin `json:"origin"`

	Marker bool `json:"-"`
}

// A Delta is a field that an apply changes, as chant's change set has it.
type Delta struct {
	Path     string      `json:"path"`
	OldValue value.Value `json:"oldValue,omitzero"`
	NewValue value.Value `json:"newValue,omitzero"`
}

// View returns p with its secrets hidden and its origins traced.
func View(p *plan.Plan) *Plan {
	view := &Plan{Version: "v1", Env: p.Env, Targets: p.TargetNames(), Entries: make([]Entry, len(p.Entries))}
	for _, t := range p.Targets {
		if view.LiveRevision == "" {
			view.LiveRevision = t.Revision.Commit
			view.LiveRevisionDirty = t.Revision.Dirty
		}
	}
	for i, e := range p.Entries {
		entry := Entry{
			Name: e.Name, Lexicon: e.Lexicon, Target: e.Target, Stack: e.Stack, Type: e.Type, ID: e.ID, Action: e.Action, Ownership: e.Ownership,
			Evidence:         Evidence{Declared: e.Declared, InSnapshot: e.InSnapshot, Live: e.Exists, Observed: e.Action != plan.Unobserved},
			UnobservedReason: e.Unobserved, UnobservedDetail: e.UnobservedDetail,
			Blocked: e.Blocked, DataLoss: e.DataLoss, Conflicts: e.Conflicts, Notes: e.Notes,
			Rejected: e.Rejected, HeldBack: e.HeldBack, Takes: e.Takes, Step: e.Step, WaitsFor: e.WaitsFor, Content: e.Content,
			Fields: make([]Field, len(e.Fields)), Span: e.Span, Reconcilable: e.Reconcilable, Watched: e.Watched,
		}
		if entry.Ownership == "" {
			entry.Ownership = plan.UnknownOwner
		}
		for j := range e.Fields {
			f := ViewField(e, &e.Fields[j])
			entry.Fields[j] = f
			if f.Kind.Updates() {
				entry.Deltas = append(entry.Deltas, Delta{f.Path, f.Live, f.Declared})
			}
		}
		view.Entries[i] = entry
	}
	return view
}

// ViewField returns one field of e as it may be shown.
func ViewField(e *plan.Entry, f *plan.Field) Field {
	shown := f.Public()
	view := Field{
		Path: f.Path.String(), Kind: f.Kind, Cause: f.Cause, Owner: f.Owner, Replaces: f.Replaces, Detail: f.Detail, Marker: f.Marker,
		Declared: shown.Declared, Live: shown.Live, Baseline: shown.Baseline,
		Origin: provenance.Of(f.Declared.Origin, e.Span, e.Call),
	}
	if f.Hold != nil {
		view.Declared = HeldValue(f.Hold)
	}
	return view
}

// HeldValue returns what stands for the declared side of a held field.
func HeldValue(h *plan.Hold) value.Value {
	return value.Record(
		value.F("heldElsewhere", value.String("chant:heldElsewhere")),
		value.F("by", value.String(h.By)), value.F("reason", value.String(h.Reason)))
}
