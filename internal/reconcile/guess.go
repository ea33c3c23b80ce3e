package reconcile

import (
	"cmp"
	"context"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// maxCandidates bounds the rebuilds that one field's origin can cause.
const maxCandidates = 16

func (r *Row) proposer() input.Proposer {
	if r.result == nil || r.result.IsTraceable {
		return nil
	}
	return r.result.Proposer
}

// guess finds the candidates of every row that the policy has left open.
func (s *solver) guess(ctx context.Context) {
	byResult := map[*input.Result][]*Row{}
	for _, r := range s.rows {
		if r.Resolution == "" && r.result != nil && r.result.Proposer != nil {
			byResult[r.result] = append(byResult[r.result], r)
		}
	}
	for _, result := range s.build.Results {
		if rows := byResult[result]; len(rows) > 0 {
			s.ask(ctx, result.Proposer, rows)
		}
	}
	for _, r := range s.rows {
		if r.Resolution == "" && r.proposer() == nil {
			found := (&tracer{solver: s, row: r}).forField()
			r.candidates = append(r.candidates, found[:min(len(found), maxCandidates)]...)
		}
	}
}

// ask has a source guess for all the rows of one request.
func (s *solver) ask(ctx context.Context, proposer input.Proposer, rows []*Row) {
	changes := make([]input.Change, len(rows))
	for i, r := range rows {
		changes[i] = s.changeOf(r)
	}
	for i, suggestion := range proposer.Propose(ctx, s.editors, changes) {
		r := rows[i]
		for _, candidate := range suggestion.Candidates {
			if len(candidate) > 0 {
				r.candidates = append(r.candidates, candidate)
			}
		}
		if suggestion.Origin != nil {
			r.Origin = provenance.Of(suggestion.Origin, r.Entry.Span, r.Entry.Call)
		}
		switch {
		case suggestion.Fixed:
			r.objections = append(r.objections, objection{RefuseFixed, cmp.Or(suggestion.Refusal, fixedInside(r.Origin))})
		case suggestion.Shared:
			r.objections = append(r.objections, objection{RefuseShared, suggestion.Refusal})
		case suggestion.Refusal != "":
			r.objections = append(r.objections, objection{Refuse, suggestion.Refusal})
		}
	}
}

func (s *solver) changeOf(r *Row) input.Change {
	f := r.Field
	change := input.Change{Entity: s.before.entities[r.Entry.Name], Path: f.Path, Old: f.Declared, New: f.Live, Tail: f.Tail}
	if renumbered, key := successor(r.Entry, f); renumbered != nil {
		change.Path = f.Path.Key(key)
		change.Old = f.Declared.Get(key)
		change.New = renumbered.Live.Get(key)
	}
	if change.New.Nullish() {
		change.New = value.Value{}
	}
	return change
}
