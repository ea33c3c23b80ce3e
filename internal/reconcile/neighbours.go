package reconcile

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/project"
)

// A neighbour is another build that an edit may change: of another environment, or of another project in the repository.
type neighbour struct {
	project string // its folder, from the top of the repository; empty for our own
	env     string
	options project.Options
	before  *snapshot // nil if it does not build, as when it needs parameters that this run was not given
}

// neighboursOf builds them all. What the command line names is the source of no environment, and has none.
func neighboursOf(ctx context.Context, b *project.Build) (all []*neighbour) {
	if b.ReplacesSource() {
		return nil
	}
	for _, env := range b.KnownEnvironments() {
		if env != b.Environment {
			options := b.Again()
			options.Env = env
			options.Facts = nil // they are about this environment's targets
			options.Params = paramsFor(env, options.Params, b.Environment)
			all = append(all, &neighbour{env: env, options: options})
		}
	}
	for _, root := range b.OtherRoots() {
		name, _ := filepath.Rel(b.Repository, root) // both are absolute
		options := project.Options{Lexicons: b.Lexicons, Sources: b.Sources, WorkDir: root, WithoutSecrets: true, NoValidate: true, Overlay: b.Overlay}
		envs := []string{""}
		if p, err := project.Open(options); err == nil && len(p.KnownEnvironments()) > 0 {
			envs = p.KnownEnvironments()
		}
		for _, options.Env = range envs {
			all = append(all, &neighbour{project: filepath.ToSlash(name), env: options.Env, options: options})
		}
	}
	for _, n := range all {
		n.before, _ = rebuild(ctx, n.options, nil)
	}
	return all
}

// paramsFor returns the parameters of another environment. One whose value is the name of our own says which is being built.
func paramsFor(env string, params []string, own string) []string {
	params = slices.Clone(params)
	for i, param := range params {
		if name, text, _ := strings.Cut(param, "="); text == own && own != "" {
			params[i] = name + "=" + env
		}
	}
	return params
}

// changes returns what edits move in the neighbour's build, and whether they change it at all.
func (n *neighbour) changes(ctx context.Context, edits edit.Patch) (moves []move, changed bool) {
	isRead := func(e edit.Edit) bool {
		_, found := slices.BinarySearch(n.before.files, e.Span.File.Path)
		return found
	}
	if n.before == nil || !slices.ContainsFunc(edits, isRead) {
		return nil, false
	}
	after, err := rebuild(ctx, n.options, edits)
	if err != nil {
		return nil, true
	}
	v := compareBuilds(n.before, after, nil, nil)
	return v.moves, v.broken != "" || len(v.moves) > 0 || len(v.bookkeeping) > 0
}

// reachedBy returns those of some patches that change the neighbour's build.
func (n *neighbour) reachedBy(ctx context.Context, patches map[*Row]edit.Patch, rows []*Row) (reaching []*Row) {
	var edits edit.Patch
	for _, r := range rows {
		edits = append(edits, patches[r]...)
	}
	moves, changed := n.changes(ctx, edits)
	switch {
	case !changed:
		return nil
	case len(rows) == 1:
		return rows
	}
	// Origins name most of them. The rest are found by halves.
	var rest []*Row
	for _, r := range rows {
		if slices.ContainsFunc(moves, func(m move) bool { return m.old.Scalar() && feeds(patches[r], m.old) }) {
			reaching = append(reaching, r)
		} else {
			rest = append(rest, r)
		}
	}
	half := len(rest) / 2
	return slices.Concat(reaching, n.reachedBy(ctx, patches, rest[:half]), n.reachedBy(ctx, patches, rest[half:]))
}

// mayRead reports whether a neighbour that does not build could use a file that a patch edits.
func (n *neighbour) mayRead(patch edit.Patch, ownRoot string) bool {
	return n.before == nil && (n.project == "" || isOutside(patch, ownRoot))
}

func isOutside(patch edit.Patch, root string) bool {
	return slices.ContainsFunc(patch, func(e edit.Edit) bool { return !input.Within(root, e.Span.File.Path) })
}
