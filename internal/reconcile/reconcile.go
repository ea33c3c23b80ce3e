// Package reconcile turns live drift into edits of the source that wrote the field.
//
// Each field goes through three steps:
//
//  1. The policy refuses what must not be edited, such as a secret. See policy.go.
//  2. Candidate edits are guessed, the best first: by the field's source if it has an
//     [input.Proposer], and otherwise by following the field's origin to its literals.
//  3. No guess is trusted. The project is rebuilt in memory with the edits in place, and
//     one is kept only if its field now equals the live value and nothing else has moved.
//
// The other environments and projects are then rebuilt too. An edit that changes one of them gives
// way to an override at a place of use, if one can be proven. See environments.go and overrides.go.
//
// All fields' candidates are tried in one rebuild, and those to blame for a failure
// drop out, so the number of rebuilds does not grow with the number of fields.
// How an edit is spelled in a file is for package edit to say.
package reconcile

import (
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// Options say which fields to resolve.
type Options struct {
	// Everywhere means that the new values are right for all environments, so no edit tries to spare one.
	Everywhere bool
	// Only names the entities or fields to resolve. Empty means all.
	Only []string
	// Unclaimed also declares the fields that somebody added.
	Unclaimed bool
	// Isolate refuses every edit that changes another environment or project.
	Isolate bool
}

// A Row is the resolution of one field.
type Row struct {
	Entry       *plan.Entry
	Field       *plan.Field
	Origin      provenance.Origin
	Resolution  Resolution
	Description string

	result     *input.Result // of the source that gave the entity, if one did
	candidates []edit.Patch  // those not yet ruled out; of a proven row, the first is its edit
	objections []objection
	// lastWord is the policy's refusal, if that holds only where no edit is found.
	lastWord []objection
	proven   bool
	// bookkeeping names the fields that move along with the edit.
	bookkeeping []string
	// sharedEdits are candidates that failed because they also move other fields.
	sharedEdits []edit.Patch
	// passages say through which parameter of a composite some candidates go.
	passages []passage
	// reach says which other builds the edit changes.
	reach []string
}

type passage struct {
	patch     edit.Patch
	parameter *value.Origin
}

func (r *Row) notePassage(patch edit.Patch, parameter *value.Origin) {
	if parameter != nil {
		r.passages = append(r.passages, passage{patch, parameter})
	}
}

// Edits reports whether the row has a proven edit.
func (r *Row) Edits() bool { return r.proven }

// Name returns entity.path.
func (r *Row) Name() string { return fieldName(r.Entry.Name, r.Field.Path.String()) }

func fieldName(entity, path string) string {
	if path == "" || path[0] == '[' {
		return entity + path
	}
	return entity + "." + path
}

func (r *Row) namedBy(name string) bool {
	byPosition := fieldName(r.Entry.Name, r.Field.Path.Positional())
	return value.Within(r.Name(), name) || value.Within(byPosition, name)
}

// A FileChange is one file with its edits.
type FileChange = edit.FileChange

// A Proposal is the resolution of every field, and the files that the proven edits change.
type Proposal struct {
	Rows  []*Row
	Files []*FileChange
	// Unobserved names the declared resources that could not be read.
	Unobserved []string

	repository string
}

// Covers reports whether some row lies at or below entity[.path].
func (p *Proposal) Covers(name string) bool {
	return slices.ContainsFunc(p.Rows, func(r *Row) bool { return r.namedBy(name) })
}

// Propose resolves each field of p that is not a source change. It writes nothing.
// Without a matcher, only equal data equals a live value.
func Propose(ctx context.Context, b *project.Build, p *plan.Plan, matcher plan.Matcher, options Options) (*Proposal, error) {
	return ProposeAll(ctx, []Part{{Build: b, Plan: p, Matcher: matcher}}, options)
}

// A Part is one separately built stack, and its plan.
type Part struct {
	Build   *project.Build
	Plan    *plan.Plan
	Matcher plan.Matcher // may be nil
}

// ProposeAll is [Propose] for stacks whose builds share their files. Each edit is proven against all of them.
func ProposeAll(ctx context.Context, parts []Part, options Options) (*Proposal, error) {
	var solvers []*solver
	var entries []*plan.Entry
	for _, part := range parts {
		solvers = append(solvers, newSolver(ctx, part))
		entries = append(entries, part.Plan.Entries...)
	}
	if err := checkNames(entries, options.Only); err != nil {
		return nil, err
	}
	proposal := &Proposal{repository: parts[0].Build.Repository}
	for i, s := range solvers {
		s.peers = slices.Delete(slices.Clone(solvers), i, i+1)
		if i > 0 {
			s.previous = solvers[i-1]
			s.reopen()
		}
		s.propose(ctx, proposal, options)
	}
	// An interrupted rebuild says nothing about its edits.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return proposal, nil
}

// propose adds the rows of one part, and the edits that have been accepted so far.
func (s *solver) propose(ctx context.Context, proposal *Proposal, options Options) {
	for _, e := range s.plan.Entries {
		if !e.Declared {
			continue
		}
		if e.Blind() {
			proposal.Unobserved = append(proposal.Unobserved, e.Name)
		}
		s.addRows(e, options)
	}
	s.guess(ctx)
	s.solve(ctx)
	if !options.Everywhere {
		s.spareNeighbours(ctx, options.Isolate)
	}
	if s.isStale {
		s.reopen()
		s.solve(ctx)
	}
	for _, row := range s.rows {
		row.conclude()
	}
	s.noteSuccessors()
	proposal.Rows = append(proposal.Rows, s.rows...)
	proposal.Files = s.accepted.Files()
}

// addRows adds the selected fields of e. Those that the policy refuses are resolved at once.
func (s *solver) addRows(e *plan.Entry, options Options) {
	for i := range e.Fields {
		f := &e.Fields[i]
		row := &Row{Entry: e, Field: f, result: s.before.results[e.Name]}
		named := slices.ContainsFunc(options.Only, row.namedBy)
		selected := named || len(options.Only) == 0
		if f.Cause == plan.CauseSource || !selected {
			continue
		}
		facts := circumstances{field: f, name: row.Name(), named: named, hasProposer: row.proposer() != nil}
		written := f.Declared
		if s.declares(e, f, options) {
			facts.declares = true
			if row.proposer() == nil {
				f.Tail = survivingTail(e, f, s.bodyOf(row))
			}
			if trimmer, ok := s.matcher.(plan.Trimmer); ok && !f.Secret {
				f.Live = trimmer.Trim(e, f)
			}
			written, _ = nearestDeclared(s.bodyOf(row), f.Path)
		}
		row.Origin = provenance.Of(written.Origin, e.Span, e.Call)
		facts.origin = row.Origin
		facts.addedByCantor = isAddedByCantor(written)
		row.Resolution, row.Description = facts.refusal()
		if facts.mayHaveAnotherWay(row.Resolution) {
			row.lastWord = []objection{{row.Resolution, row.Description}}
			row.Resolution = ""
		}
		s.rows = append(s.rows, row)
	}
}

func checkNames(entries []*plan.Entry, only []string) error {
	var entities []string
	for _, e := range entries {
		entities = append(entities, e.Name)
	}
	for _, name := range only {
		if !slices.ContainsFunc(entities, func(entity string) bool { return value.Within(name, entity) }) {
			entity, _, _ := strings.Cut(name, ".")
			return source.Errorf(source.Span{}, "--only: there is no entity %q", entity).
				WithHint(source.DidYouMean(entity, slices.Values(entities)))
		}
	}
	return nil
}
