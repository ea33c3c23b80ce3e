package reconcile

import (
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
)

// nameOtherEnvironments adds to each edit's description the other environments whose build it changes.
func (s *solver) nameOtherEnvironments(ctx context.Context) {
	// What the command line names is the source of no environment.
	if len(s.accepted) == 0 || s.build.ReplacesSource() {
		return
	}
	affected := map[*Row][]string{}
	for _, env := range s.build.KnownEnvironments() {
		if env == s.build.Environment {
			continue
		}
		for _, r := range s.changing(ctx, env) {
			affected[r] = append(affected[r], env)
		}
	}
	for r, envs := range affected {
		r.Description += "; this also changes the build of " + strings.Join(envs, ", ")
	}
}

// noteOtherProjects warns of each edit outside the project's folder. The proof has not built whatever else uses that file.
func (s *solver) noteOtherProjects() {
	if s.build.ReplacesSource() {
		return
	}
	isOutside := func(e edit.Edit) bool { return !input.Within(s.build.Root, e.Span.File.Path) }
	for _, r := range s.rows {
		if r.proven && slices.ContainsFunc(r.candidates[0], isOutside) {
			r.Description += "; the file lies outside this project, so this also changes any other that uses it"
		}
	}
}

// changing returns the proven rows that change another environment's build. If a change cannot be traced, all may.
func (s *solver) changing(ctx context.Context, env string) []*Row {
	options := s.build.Again()
	options.Env = env
	options.Facts = nil // they are about this environment's targets
	before, err := rebuild(ctx, options, nil)
	if err != nil {
		return nil // it needs parameters that this run was not given
	}
	proven := slices.DeleteFunc(slices.Clone(s.rows), func(r *Row) bool { return !r.proven })
	after, err := rebuild(ctx, options, s.accepted)
	if err != nil {
		return proven
	}
	v := compareBuilds(before, after, nil, nil)
	if v.broken != "" {
		return proven
	}
	isBehindMove := map[*Row]bool{}
	for _, m := range v.moves {
		traced := false
		for _, r := range proven {
			if feeds(r.candidates[0], m.old) {
				isBehindMove[r] = true
				traced = true
			}
		}
		if !traced {
			return proven
		}
	}
	return slices.DeleteFunc(proven, func(r *Row) bool { return !isBehindMove[r] })
}
