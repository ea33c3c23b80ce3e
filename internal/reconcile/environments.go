package reconcile

import (
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
)

// spareNeighbours looks again at the rows whose edit would change another build, and prefers for each an edit that does not.
// With isolate, a row that has none is refused.
func (s *solver) spareNeighbours(ctx context.Context, isolate bool) {
	spreading := s.spreading(ctx)
	if len(spreading) == 0 {
		s.noteReach(nil, isolate)
		return
	}
	// First only what reaches nobody is accepted.
	fallbacks := map[*Row][]edit.Patch{}
	reasons := map[*Row][]objection{}
	for _, r := range s.rows {
		if _, isOpen := spreading[r]; !isOpen {
			continue
		}
		shared := r.sharedEdits
		var others []edit.Patch
		if r.proven {
			fallbacks[r] = r.candidates[:1]
			shared = slices.Concat(fallbacks[r], shared)
			others = r.candidates[1:]
		}
		reasons[r] = r.objections
		if r.proposer() == nil {
			t := &tracer{solver: s, row: r}
			var inPlace []edit.Patch
			for _, patch := range shared {
				inPlace = append(inPlace, t.behindSettings(patch)...)
			}
			others = slices.Concat(inPlace, others, t.forThisEnvironment(shared, isolate))
			for _, patch := range r.sharedEdits {
				others = append(others, t.forThisUserHere(patch)...)
			}
		}
		r.candidates = others
	}
	s.reopen()
	s.isIsolating = true
	s.solve(ctx)
	s.isIsolating = false

	for r, objections := range reasons {
		if r.proven {
			continue
		}
		r.objections = objections // why an override failed is of no use to anybody
		r.candidates = fallbacks[r]
		if isolate && r.candidates != nil {
			r.refuseToSpread(describeReach(spreading[r], "it would also change"))
		}
	}
	s.solve(ctx)
	s.noteReach(s.reach(ctx, s.provenEdits()), isolate)
}

func (r *Row) refuseToSpread(why string) {
	r.objections = []objection{{RefuseShared, "--isolate refuses to " + r.candidates[0].Describe() + ": " + why}}
	r.lastWord = nil
	r.candidates = nil
	r.proven = false
}

// reopen forgets what has been proven, and keeps the candidates.
func (s *solver) reopen() {
	s.accepted = nil
	s.outcome = verdict{}
	if s.previous != nil {
		s.accepted = s.previous.accepted
		s.outcome = s.previous.outcome
	}
	for _, r := range s.rows {
		r.proven = false
		r.bookkeeping = nil
	}
}

func (s *solver) provenEdits() map[*Row]edit.Patch {
	patches := map[*Row]edit.Patch{}
	for _, r := range s.rows {
		if r.proven {
			patches[r] = r.candidates[0]
		}
	}
	return patches
}

// spreading returns the neighbours that each row's edit changes. A row that was refused because its literal
// has other users in this build is listed with none: an override that is this environment's may help it too.
func (s *solver) spreading(ctx context.Context) map[*Row][]*neighbour {
	reach := s.reach(ctx, s.provenEdits())
	for _, r := range s.rows {
		if !r.proven && len(r.sharedEdits) > 0 && len(s.neighbours()) > 0 {
			reach[r] = nil
		}
	}
	return reach
}

func (s *solver) reach(ctx context.Context, patches map[*Row]edit.Patch) map[*Row][]*neighbour {
	reach := map[*Row][]*neighbour{}
	if len(patches) == 0 {
		return reach
	}
	rows := slices.DeleteFunc(slices.Clone(s.rows), func(r *Row) bool { return patches[r] == nil })
	for _, n := range s.neighbours() {
		for _, r := range n.reachedBy(ctx, patches, rows) {
			reach[r] = append(reach[r], n)
		}
	}
	return reach
}

// reachesNeighbour reports whether edits change any other build.
func (s *solver) reachesNeighbour(ctx context.Context, edits edit.Patch) bool {
	if s.previous != nil {
		edits = edits[len(s.previous.accepted):] // whom those reach has been said
	}
	return slices.ContainsFunc(s.neighbours(), func(n *neighbour) bool {
		_, changed := n.changes(ctx, edits)
		return changed
	})
}

// noteReach notes on each proven row whom else it changes, or may change. With isolate, the latter is reason enough to refuse.
func (s *solver) noteReach(reach map[*Row][]*neighbour, isolate bool) {
	for r, patch := range s.provenEdits() {
		unknown := slices.DeleteFunc(slices.Clone(s.neighbours()), func(n *neighbour) bool { return !n.mayRead(patch, s.build.Root) })
		hasProject := slices.ContainsFunc(slices.Concat(reach[r], unknown), func(n *neighbour) bool { return n.project != "" })
		if len(reach[r]) > 0 {
			r.reach = append(r.reach, describeReach(reach[r], "this also changes"))
		}
		if len(unknown) > 0 {
			r.reach = append(r.reach, describeReach(unknown, "it may change")+", which cannot be built here")
		}
		if isolate && len(r.reach) > 0 {
			r.refuseToSpread(strings.Join(r.reach, "; "))
			s.isStale = true
		} else if !hasProject && !s.build.ReplacesSource() && isOutside(patch, s.build.Root) {
			r.reach = append(r.reach, "the file lies outside this project")
		}
	}
}

func describeReach(neighbours []*neighbour, verb string) string {
	var projects []string
	envs := map[string][]string{}
	for _, n := range neighbours {
		if envs[n.project] == nil {
			projects = append(projects, n.project)
		}
		envs[n.project] = append(envs[n.project], n.env)
	}
	var parts []string
	for _, project := range projects {
		switch names := strings.Join(envs[project], ", "); {
		case project == "":
			parts = append(parts, "the build of "+names)
		case names == "":
			parts = append(parts, "the project "+project)
		default:
			parts = append(parts, "the project "+project+" ("+names+")")
		}
	}
	return verb + " " + strings.Join(parts, " and ")
}
