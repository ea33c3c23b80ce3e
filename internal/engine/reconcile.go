package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// ReconcileOptions say which drift to bring home, and whether to write it.
type ReconcileOptions struct {
	reconcile.Options
	Write bool
}

// A Reconciliation is the edits that would make source match the live system.
type Reconciliation struct {
	*Session
	Proposal *reconcile.Proposal
	// Written means that the edits are in the files.
	Written bool
}

// Reconcile plans, and proves an edit of source for each field that has drifted.
func (e *Engine) Reconcile(ctx context.Context, r Request, options ReconcileOptions) (*Reconciliation, error) {
	r.Purpose = ToInspect
	r.hidesConflicts = true
	r.WithoutSecrets = true // no edit is ever made to one
	s, err := e.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	s.warnIfNothingIsLive()
	var parts []reconcile.Part
	for _, root := range s.Roots {
		parts = append(parts, reconcile.Part{Build: root.Build, Plan: root.Plan, Matcher: root})
	}
	proposal, err := reconcile.ProposeAll(ctx, parts, options.Options)
	if err != nil {
		return nil, lexicon.Final(err)
	}
	result := &Reconciliation{Session: s, Proposal: proposal}
	if !options.Write || s.Plan.Unreachable() {
		return result, nil
	}
	if err := proposal.Write(); err != nil {
		return nil, err
	}
	result.Written = true
	return result, nil
}

// warnIfNothingIsLive keeps a look in the wrong place from passing for a lack of drift.
func (s *Session) warnIfNothingIsLive() {
	isMissing := func(e *plan.Entry) bool { return e.Action == plan.Create }
	mayBeLive := func(e *plan.Entry) bool { return e.Declared && (e.Exists || e.Blind()) }
	if slices.ContainsFunc(s.Plan.Entries, isMissing) && !slices.ContainsFunc(s.Plan.Entries, mayBeLive) {
		s.engine.warn("nothing that source declares is live on %s, so nothing was compared; cantor plan shows where each resource was looked for",
			strings.Join(s.Plan.TargetNames(), " and "))
	}
}

// Trim implements [plan.Trimmer], by asking the entry's target.
func (root *Root) Trim(e *plan.Entry, f *plan.Field) value.Value {
	for _, t := range root.targets {
		if trimmer, ok := t.session.(plan.Trimmer); ok && t.Name == e.Target {
			return trimmer.Trim(e, f)
		}
	}
	return f.Live
}

// Edits returns the changed files, for a front end that takes them elsewhere than to the work tree.
// Like writing them, it needs every target: one that is out of reach may hold other users of a shared literal.
func (r *Reconciliation) Edits() ([]*reconcile.FileChange, error) {
	if err := r.Reachable(); err != nil {
		return nil, err
	}
	return r.Proposal.Files, nil
}
