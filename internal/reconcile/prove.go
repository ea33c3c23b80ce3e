package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// shownUsers is how many other users of a shared value a refusal names.
const shownUsers = 8

type solver struct {
	build     *project.Build
	plan      *plan.Plan
	matcher   plan.Matcher // may be nil
	resources map[string]*lexicon.Resource
	outlines  map[*source.File][]*container

	rows     []*Row
	accepted []edit
	fixed    map[*plan.Field]bool // by the accepted edits
}

func (s *solver) solve() {
	for {
		var batch []*Row
		var edits []edit
		for _, r := range s.rows {
			for !r.proven && len(r.candidates) > 0 && r.candidates[0].clashes(s.accepted) {
				r.reject(objection{"another drifted field needs a different edit of the same literal", true})
			}
			if !r.proven && len(r.candidates) > 0 && !r.candidates[0].clashes(edits) {
				batch, edits = append(batch, r), append(edits, r.candidates[0]...)
			}
		}
		if len(batch) == 0 {
			return
		}
		s.try(batch)
	}
}

func (r *Row) reject(why objection) {
	r.candidates, r.objections = r.candidates[1:], append(r.objections, why)
}

// try proves the first candidate of each row, or rejects at least one.
func (s *solver) try(batch []*Row) {
	edits := slices.Clone(s.accepted)
	for _, r := range batch {
		edits = append(edits, r.candidates[0]...)
	}
	v := s.judge(edits)
	if v.broken == "" && s.blame(batch, v) {
		return
	}
	switch half := len(batch) / 2; {
	case v.broken == "" && len(v.moves) == 0:
		s.accepted, s.fixed = edits, v.fixed
		for _, r := range batch {
			r.proven = true
		}
	case half > 0:
		s.try(batch[:half])
		s.try(batch[half:])
	case v.broken != "":
		batch[0].reject(objection{text: v.broken})
	default:
		batch[0].reject(sharedWith(batch[0], v.moves))
	}
}

// blame rejects the candidates whose literal feeds a field that moved away, or that miss their own field.
func (s *solver) blame(batch []*Row, v *verdict) (blamed bool) {
	for _, r := range batch {
		caused := slices.DeleteFunc(slices.Clone(v.moves), func(m move) bool { return m.field == r.Field || !r.candidates[0].feeds(m.old) })
		switch {
		case len(caused) > 0:
			r.reject(sharedWith(r, caused))
		case !v.fixed[r.Field]:
			r.reject(objection{text: "editing " + r.candidates[0][0].anchor.String() + " does not give the live value"})
		default:
			continue
		}
		blamed = true
	}
	return blamed
}

// feeds reports whether v was made from a literal that c replaces.
func (c candidate) feeds(v value.Value) (found bool) {
	v.Origin.Walk(func(o *value.Origin) bool {
		found = found || slices.ContainsFunc(c, func(e edit) bool {
			if e.addition != nil {
				return o.How == value.Missing && holds(e.anchor, o.Span) && holds(o.Span, e.anchor) && slices.Equal(o.Path, e.addition.path)
			}
			return o.Detail == nil && holds(e.anchor, o.Span)
		})
		return !found
	})
	return found
}

// holds is [source.Span.Contains] across builds, which each read a file anew.
func holds(outer, inner source.Span) bool {
	return !outer.IsZero() && !inner.IsZero() && outer.File.Path == inner.File.Path && outer.Start <= inner.Start && inner.End <= outer.End
}

func sharedWith(r *Row, moves []move) objection {
	var names []string
	for _, m := range moves[:min(len(moves), shownUsers)] {
		names = append(names, m.name)
	}
	if more := len(moves) - shownUsers; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return objection{fmt.Sprintf("the value at %s is shared with %s, which did not drift alike", r.candidates[0][0].anchor, strings.Join(names, ", ")), true}
}

func (s *solver) rebuild(edits []edit, env string) (*project.Build, error) {
	options := s.build.Options
	options.Env, options.Overlay = env, map[string]string{}
	for _, change := range changesOf(edits) {
		options.Overlay[change.File.Path] = change.Text()
	}
	return project.Load(options)
}

// judge rebuilds with edits in place, and compares the result with the first build and with live.
func (s *solver) judge(edits []edit) *verdict {
	rebuilt, err := s.rebuild(edits, s.build.Env)
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return &verdict{broken: "with the live value in source the build fails: " + s.build.Secrets.Redact(first)}
	}
	v := compareBuilds(s.resources, resourcesOf(rebuilt), s.plan.Entries, s.matcher)
	for field := range s.fixed {
		if v.broken == "" && !v.fixed[field] && len(v.moves) == 0 {
			v.broken = "the edit would undo another"
		}
	}
	return v
}

// nameOtherEnvironments adds to each edit's description the other environments whose build it changes.
func (s *solver) nameOtherEnvironments() {
	affected := map[*Row][]string{}
	for _, env := range s.build.KnownEnvironments() {
		if env == s.build.Environment || len(s.accepted) == 0 {
			continue
		}
		before, err := s.rebuild(nil, env)
		if err != nil {
			continue // it needs parameters that this run was not given
		}
		v := &verdict{broken: "fails"}
		if after, err := s.rebuild(s.accepted, env); err == nil {
			v = compareBuilds(resourcesOf(before), resourcesOf(after), nil, nil)
		}
		for _, r := range s.affecting(v) {
			affected[r] = append(affected[r], env)
		}
	}
	for r, envs := range affected {
		r.Description += "; this also changes the build of " + strings.Join(envs, ", ")
	}
}

// affecting returns the proven rows behind the moves in another environment's build. If a move cannot be traced, all are.
func (s *solver) affecting(v *verdict) []*Row {
	proven := slices.DeleteFunc(slices.Clone(s.rows), func(r *Row) bool { return !r.proven })
	var found []*Row
	for _, m := range v.moves {
		behind := slices.DeleteFunc(slices.Clone(proven), func(r *Row) bool { return !r.candidates[0].feeds(m.old) })
		if len(behind) == 0 {
			return proven
		}
		found = append(found, behind...)
	}
	return slices.DeleteFunc(proven, func(r *Row) bool { return v.broken == "" && !slices.Contains(found, r) })
}
