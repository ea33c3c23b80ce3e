package lsp

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project/lint"
)

// A unit is one source that is built whole: a project, or a chart, a kustomization or a file outside any.
// It does not change once its pass has finished.
type unit struct {
	key    string
	source engine.Source
	views  []*view // the selected environment's first

	// session is the reading of the live system that the user has asked for, if any.
	session *engine.Session
	// drift is nil while source does not build.
	drift *engine.Drift
}

// A view is a unit as it is built for one environment.
type view struct {
	*engine.Examination
	env    string
	engine *engine.Engine // an engine keeps the secrets of all that it builds, so each view has its own
}

func newUnit(s engine.Source) *unit {
	key := s.WorkDir
	for _, r := range s.Requests {
		key += "\x00" + r.Source + r.Args.JSON()
	}
	if len(s.SourceFlags) > 0 {
		key += "\x00flags"
	}
	return &unit{key: key, source: s}
}

// isTouchedBy reports whether a change of some files may change the unit's builds.
func (u *unit) isTouchedBy(paths []string) bool {
	if len(u.views) == 0 {
		return true
	}
	first := u.views[0]
	if first.Project == nil || first.Build == nil {
		return true
	}
	read := first.Build.FilesRead()
	return slices.ContainsFunc(paths, func(path string) bool {
		return input.Within(first.Project.Root, path) || slices.Contains(read, path)
	})
}

func (u *unit) examineFirst(ctx context.Context) {
	u.examine(ctx, new(engine.Engine).Environments(u.source)[0])
	if u.session != nil {
		u.drift, _ = u.session.Drift(ctx, u.source.Overlay) // the view shows why it does not build
	}
}

func (u *unit) examineRest(ctx context.Context) {
	for _, env := range new(engine.Engine).Environments(u.source)[1:] {
		u.examine(ctx, env)
	}
}

func (u *unit) examine(ctx context.Context, env string) {
	if ctx.Err() != nil {
		return
	}
	s := u.source
	s.Env = env
	v := &view{env: env, engine: &engine.Engine{}}
	var err error
	if v.Examination, err = v.engine.Examine(ctx, s); err != nil {
		var problems source.Diagnostics
		problems.Add(err)
		v.Examination = &engine.Examination{Result: &lint.Result{}}
		v.Add(problems)
	}
	u.views = append(u.views, v)
}

// view returns the one for an environment, or nil. "" stands for the selected one.
func (u *unit) view(env string) *view {
	for _, v := range u.views {
		if env == "" || v.env == env {
			return v
		}
	}
	return nil
}
