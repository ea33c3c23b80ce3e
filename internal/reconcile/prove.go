package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/sops"
)

// shownUsers is how many other users of a shared value a refusal names.
const shownUsers = 8

// A solver finds a set of edits that are proven together.
type solver struct {
	build   *project.Build
	before  *snapshot // of build
	plan    *plan.Plan
	matcher plan.Matcher // may be nil
	editors *edit.Editors
	// peers are the solvers of the other stacks, which an edit must not upset either.
	peers []*solver
	// previous is the peer whose edits stand already, or nil.
	previous *solver
	trees    map[*source.File]*syntax.Module
	// flow and neighbours take builds of their own, so each is made when it is first needed.
	flow       func() *flow
	neighbours func() []*neighbour
	// isIsolating means that an edit counts only if it changes no neighbour.
	isIsolating bool
	// isStale means that a row has lost its edit since the others were proven.
	isStale bool

	rows     []*Row
	accepted edit.Patch
	// outcome is what the accepted edits do.
	outcome verdict
}

func newSolver(ctx context.Context, part Part) *solver {
	b := part.Build
	return &solver{
		build: b, before: snapshotOf(b), plan: part.Plan, matcher: part.Matcher,
		editors: &edit.Editors{}, trees: map[*source.File]*syntax.Module{},
		flow:       sync.OnceValue(func() *flow { return flowOf(ctx, b) }),
		neighbours: sync.OnceValue(func() []*neighbour { return neighboursOf(ctx, b) }),
	}
}

func (s *solver) bodyOf(r *Row) value.Value { return s.before.resources[r.Entry.Name].Body }

// solve tries candidates until every row is proven or has none left.
func (s *solver) solve(ctx context.Context) {
	for ctx.Err() == nil {
		batch := s.nextBatch()
		if len(batch) == 0 {
			return
		}
		s.try(ctx, batch)
	}
}

func (r *Row) open() bool { return !r.proven && len(r.candidates) > 0 }

func (r *Row) reject(why objection) {
	r.candidates = r.candidates[1:]
	r.objections = append(r.objections, why)
}

// nextBatch returns open rows whose first candidates can all be made. One that clashes with another waits for a later batch.
func (s *solver) nextBatch() (batch []*Row) {
	var edits edit.Patch
	for _, r := range s.rows {
		for r.open() && r.candidates[0].Clashes(s.accepted) {
			r.reject(objection{RefuseShared, "another drifted field needs a different edit of the same literal"})
		}
		if r.open() && !r.candidates[0].Clashes(edits) {
			batch = append(batch, r)
			edits = append(edits, r.candidates[0]...)
		}
	}
	return batch
}

// try proves the first candidate of each row, or rejects at least one.
func (s *solver) try(ctx context.Context, batch []*Row) {
	edits := slices.Clone(s.accepted)
	for _, r := range batch {
		edits = append(edits, r.candidates[0]...)
	}
	v := s.judge(ctx, edits)
	if v.broken == "" && s.blame(batch, v) {
		return
	}
	if s.isIsolating && v.broken == "" && len(v.moves) == 0 && s.reachesNeighbour(ctx, edits) {
		v.broken = "the edit would change another environment"
	}
	switch half := len(batch) / 2; {
	case v.broken == "" && len(v.moves) == 0 && !slices.ContainsFunc(batch, func(r *Row) bool { return !v.fixed[r.Field] }):
		s.accept(batch, edits, v)
	case half > 0:
		// The origins do not say whose fault it is.
		s.try(ctx, batch[:half])
		s.try(ctx, batch[half:])
	case v.broken != "":
		batch[0].reject(objection{Refuse, v.broken})
	default:
		s.rejectAsShared(batch[0], v.moves)
	}
}

// rejectAsShared drops a candidate that moves other fields. A default is then tried as an argument,
// and an addition where its resource uses the shared value.
func (s *solver) rejectAsShared(r *Row, moves []move) {
	shared := r.candidates[0]
	r.reject(objection{RefuseShared, sharedWith(shared, moves)})
	if s.isIsolating || len(r.sharedEdits) >= maxSharedEdits || len(shared.Changes()) == 0 {
		return
	}
	r.sharedEdits = append(r.sharedEdits, shared)
	if r.result != nil {
		return
	}
	t := &tracer{solver: s, row: r}
	r.candidates = slices.Concat(r.candidates, t.atTheCall(shared))
	if isAddition(r.Field) {
		r.candidates = slices.Concat(r.candidates, t.forThisUser(shared))
	}
}

// maxSharedEdits is for how many of a row's candidates overrides are looked for.
const maxSharedEdits = 3

func (s *solver) accept(batch []*Row, edits edit.Patch, v verdict) {
	for _, r := range batch {
		r.proven = true
	}
	for _, m := range v.bookkeeping {
		isNew := !slices.ContainsFunc(s.outcome.bookkeeping, func(earlier move) bool { return earlier.name == m.name })
		behind := slices.DeleteFunc(slices.Clone(batch), func(r *Row) bool { return !feeds(r.candidates[0], m.old) })
		// A name with a hash of the content moves, wherever it is used, by the edits of the resource that has it.
		if len(behind) == 0 && m.old.Str() != "" {
			behind = slices.DeleteFunc(slices.Clone(batch), func(r *Row) bool { return !s.hasHashedName(r, m.old.Str()) })
		}
		// Where origins do not say whose doing it is, as in a chart, any edit of the same source may be.
		if len(behind) == 0 && isNew {
			behind = slices.DeleteFunc(slices.Clone(batch), func(r *Row) bool { return s.before.results[m.entity] != r.result })
		}
		for _, r := range behind {
			r.bookkeeping = append(r.bookkeeping, m.name)
		}
	}
	s.accepted = edits
	s.outcome = v
}

// hasHashedName reports whether name is that of the row's resource, and has a hash in it.
func (s *solver) hasHashedName(r *Row, name string) bool {
	return strings.HasSuffix(r.Entry.ID, "/"+name) && s.before.digests.Replace(name) != name
}

// blame rejects the candidates whose literal feeds a field that moved away, or that miss their own field.
func (s *solver) blame(batch []*Row, v verdict) (blamed bool) {
	users := map[source.Span]int{}
	for _, r := range batch {
		users[r.candidates[0][0].Anchor]++
	}
	for _, r := range batch {
		candidate := r.candidates[0]
		caused := slices.DeleteFunc(slices.Clone(v.moves), func(m move) bool { return m.field == r.Field || !feeds(candidate, m.old) })
		// Another edit may have upset the resource, such as by moving its elements, and so have hidden this one's effect.
		isObscured := len(batch) > 1 && slices.ContainsFunc(v.moves, func(m move) bool { return m.entity == r.Entry.Name && m.field != r.Field })
		// So may one that is written into the same literal.
		isObscured = isObscured || users[candidate[0].Anchor] > 1
		switch {
		case len(caused) > 0:
			s.rejectAsShared(r, caused)
		case !v.fixed[r.Field] && !isObscured:
			r.reject(objection{Refuse, "editing " + candidate[0].Anchor.String() + " does not give the live value"})
		default:
			continue
		}
		blamed = true
	}
	return blamed
}

// feeds reports whether v was made from a literal that a patch replaces, or from a gap that it fills.
func feeds(patch edit.Patch, v value.Value) (found bool) {
	v.Origin.Resolved().Walk(func(o *value.Origin) bool {
		found = found || slices.ContainsFunc(patch, func(e edit.Edit) bool { return touches(e, o) })
		return !found
	})
	return found
}

func touches(e edit.Edit, o *value.Origin) bool {
	if added := e.Added(); added != nil {
		inSameObject := holds(e.Anchor, o.Span) && holds(o.Span, e.Anchor)
		return o.How == value.Missing && inSameObject && slices.Equal(o.Path, added)
	}
	isLiteral := o.Basis == nil
	return isLiteral && holds(e.Anchor, o.Span)
}

// holds is [source.Span.Contains] across builds, which each read a file anew.
func holds(outer, inner source.Span) bool {
	if outer.IsZero() || inner.IsZero() {
		return false
	}
	return outer.File.Path == inner.File.Path && outer.Start <= inner.Start && inner.End <= outer.End
}

func sharedWith(patch edit.Patch, moves []move) string {
	var names []string
	for _, m := range moves[:min(len(moves), shownUsers)] {
		names = append(names, m.name)
	}
	if more := len(moves) - shownUsers; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return fmt.Sprintf("the value at %s is shared with %s, which did not drift alike", patch[0].Anchor, strings.Join(names, ", "))
}

// rebuild builds with edits laid over the files, and over any unsaved texts that options have.
func rebuild(ctx context.Context, options project.Options, edits edit.Patch) (*snapshot, error) {
	overlay := map[string]string{}
	maps.Copy(overlay, options.Overlay)
	for _, change := range edits.Files() {
		overlay[change.File.Path] = change.Text()
	}
	options.Overlay = overlay
	b, err := project.Load(ctx, options)
	if err != nil {
		return nil, err
	}
	return snapshotOf(b), nil
}

// effectOf rebuilds with edits in place, and compares the result with the first build and with live.
func (s *solver) effectOf(ctx context.Context, edits edit.Patch) verdict {
	after, err := rebuild(ctx, s.build.Again(), edits)
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return verdict{broken: "with the live value in source the build fails: " + s.build.Secrets.Redact(first)}
	}
	return compareBuilds(s.before, after, s.plan.Entries, s.matcher)
}

// judge says what edits do to every stack.
func (s *solver) judge(ctx context.Context, edits edit.Patch) verdict {
	for _, change := range edits.Files() {
		// Its checksum covers even the values that it keeps in the clear.
		if sops.IsEncrypted(change.File.Text) {
			return verdict{broken: change.File.Name + " is encrypted; edit it with sops"}
		}
	}
	v := s.effectOf(ctx, edits)
	for _, peer := range s.peers {
		if v.broken != "" {
			break
		}
		theirs := peer.effectOf(ctx, edits)
		v.broken = theirs.broken
		maps.Copy(v.fixed, theirs.fixed)
		for _, m := range theirs.moves {
			v.moves = append(v.moves, move{name: m.name + " in stack " + peer.build.Unit, old: m.old, field: m.field})
		}
	}
	if v.broken != "" || len(v.moves) > 0 {
		return v
	}
	for field := range s.outcome.fixed {
		if !v.fixed[field] {
			v.broken = "the edit would undo another"
		}
	}
	return v
}
