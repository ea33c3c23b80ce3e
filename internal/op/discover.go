package op

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/project"
)

// Type is the type of an Op's entity.
const Type = "Chant::Op"

const suffix = ".op.ts"

// A Found is an Op with the file that exports it.
type Found struct {
	*Op
	Path     string
	Instance *entity.Instance
}

// Discover returns the Ops of the whole repository, each after those that it depends on.
func Discover(p *project.Project) ([]Found, error) {
	if err := p.ResolveParams(); err != nil {
		return nil, err
	}
	paths, err := files(p.Repository)
	if err != nil {
		return nil, err
	}
	var found []Found
	var problems source.Diagnostics
	for _, path := range paths {
		exports, err := p.Exports(path)
		if err != nil {
			problems.Add(err)
			continue
		}
		exported := value.Record(exports...).Get("default")
		instance, ok := exported.Data.(*entity.Instance)
		if !ok || instance.Class.Type != Type {
			problems.Errorf(exported.Span(), "the default export of %s is not an Op", p.Name(path)).
				WithHint("write export default Op({…}); of ApplyOp, WatchOp and ReconcileOp, export the member op")
		} else if !slices.ContainsFunc(found, func(f Found) bool { return f.Instance == instance }) {
			parser := &Parser{}
			if parser.Site = parser.SpanOf(instance.Props); parser.Site.IsZero() {
				parser.Site = instance.Site()
			}
			found = append(found, Found{parser.op(instance.Props), path, instance})
			problems = append(problems, parser.Problems...)
		}
	}
	if err := problems.Sorted().Err(); err != nil {
		return nil, err
	}
	return Order("Op", found, func(f Found) (string, []string, source.Span) { return f.Name, f.Depends, f.Span })
}

func files(root string) (paths []string, err error) {
	err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrPermission) && path != root: // such as a database's folder
			return fs.SkipDir
		case err != nil:
			return err
		case d.Type().IsRegular() && strings.HasSuffix(path, suffix):
			paths = append(paths, path)
		case d.IsDir() && path != root && holdsNoSource(d.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return paths, err
}

// Order puts each item after its dependencies, and otherwise by name. A repeated
// name, an unknown dependency and a cycle are errors.
func Order[T any](noun string, items []T, describe func(T) (name string, depends []string, at source.Span)) ([]T, error) {
	byName := map[string]T{}
	var names []string
	for _, item := range items {
		name, _, at := describe(item)
		if first, taken := byName[name]; taken {
			_, _, other := describe(first)
			return nil, source.Errorf(at, "duplicate %s name %q", noun, name).WithNote(other, "the other is here")
		}
		byName[name] = item
		names = append(names, name)
	}
	slices.Sort(names)

	var ordered []T
	done := map[string]bool{}
	var visit func(name string, trail []string) error
	visit = func(name string, trail []string) error {
		_, depends, at := describe(byName[name])
		if i := slices.Index(trail, name); i >= 0 {
			return source.Errorf(at, "%ss depend on each other in a cycle: %s -> %s", noun, strings.Join(trail[i:], " -> "), name)
		}
		if done[name] {
			return nil
		}
		for _, earlier := range depends {
			if _, known := byName[earlier]; !known {
				return source.Errorf(at, "the %s %s depends on the unknown %s %q", noun, name, noun, earlier).
					WithHint(source.DidYouMean(earlier, slices.Values(names)))
			}
			if err := visit(earlier, append(trail, name)); err != nil {
				return err
			}
		}
		ordered = append(ordered, byName[name])
		done[name] = true
		return nil
	}
	for _, name := range names {
		if err := visit(name, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// Find returns the Op of a name.
func Find(found []Found, name string) (Found, error) {
	var names []string
	for _, f := range found {
		names = append(names, f.Name)
		if f.Name == name {
			return f, nil
		}
	}
	if len(names) == 0 {
		return Found{}, fmt.Errorf("unknown Op %q: the repository has no *%s file", name, suffix)
	}
	return Found{}, source.Errorf(source.Span{}, "unknown Op %q: the repository has %s", name, strings.Join(names, ", ")).
		WithHint(source.DidYouMean(name, slices.Values(names)))
}

// ComponentPrefix begins the name of the Op that deploys a component.
const ComponentPrefix = "component:"

func holdsNoSource(folder string) bool {
	return folder == "node_modules" || folder == "dist" || strings.HasPrefix(folder, ".")
}
