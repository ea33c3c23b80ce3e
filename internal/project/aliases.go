package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A specifier that is no path may still name a file of the repository. As in TypeScript,
// tsconfig's paths come first, then a package's imports, then the workspace's packages.

// aliased returns the paths that a specifier, written in the folder dir, may stand for. It returns none for an npm package.
func (l *loader) aliased(specifier, dir string) ([]string, error) {
	paths, err := l.throughTSConfig(specifier, dir)
	if err != nil || slices.ContainsFunc(paths, isModule) {
		return paths, err
	}
	// Under baseUrl every name has a path, so only an entry of paths is worth naming in an error.
	mapped := slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(filepath.ToSlash(path), "/"+specifier) })
	if strings.HasPrefix(specifier, "#") && len(mapped) == 0 {
		return l.throughImports(specifier, dir)
	}
	paths, err = l.inWorkspace(specifier, dir)
	return append(paths, mapped...), err
}

func isModule(path string) bool { return moduleFile(path) != "" }

// upward returns dir and the folders above it, as far as the repository goes.
func (l *loader) upward(dir string) (dirs []string) {
	for within(l.project.Repository, dir) && !slices.Contains(dirs, dir) {
		dirs = append(dirs, dir)
		dir = filepath.Dir(dir)
	}
	return dirs
}

// nearest returns the path of the first file of that name at or above dir, or "".
func (l *loader) nearest(name, dir string) string {
	for _, folder := range l.upward(dir) {
		if exists(folder, name) {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// settings reads a tsconfig.json or a package.json. With comments and trailing commas, it is an expression of TypeScript.
func (l *loader) settings(path string) (value.Value, error) {
	if known, ok := l.settingsRead[path]; ok || !exists(path) {
		return known, nil
	}
	file, err := l.project.Read(path)
	if err != nil {
		return value.Value{}, err
	}
	text := cmp.Or(strings.TrimSpace(strings.TrimPrefix(file.Text, source.BOM)), "{}")
	exports, err := l.project.Interp.Exports(eval.Script(file.Name, func() (*syntax.Module, error) {
		return syntax.ParseToRun(&source.File{Name: file.Name, Text: "export default " + text})
	}))
	if err != nil {
		return value.Value{}, fmt.Errorf("cannot read %s", err.Error())
	}
	l.settingsRead[path] = exports[0].Value
	return exports[0].Value, nil
}

// A pathMap is the paths and the baseUrl of a tsconfig.json, after those that it extends.
type pathMap struct {
	paths    value.Value
	pathsDir string // of the file that gave the paths
	baseURL  string
}

func (l *loader) readPathMap(into *pathMap, path string, extending []string) error {
	if slices.Contains(extending, path) {
		return fmt.Errorf("%s extends itself", l.project.Name(path))
	}
	config, err := l.settings(path)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	for _, base := range config.Get("extends").AsList() {
		if parent := l.extended(base.Str(), dir); parent != "" {
			if err := l.readPathMap(into, parent, append(extending, path)); err != nil {
				return err
			}
		}
	}
	if paths := config.Get("compilerOptions", "paths"); paths.Defined() {
		into.paths = paths
		into.pathsDir = dir
	}
	if base := config.Get("compilerOptions", "baseUrl"); base.Str() != "" {
		into.baseURL = joinPath(dir, base.Str())
	}
	return nil
}

// extended returns the file that a tsconfig.json in dir extends, or "" for one of npm's, which maps no paths of ours.
func (l *loader) extended(name, dir string) string {
	path := joinPath(dir, name)
	if !strings.HasPrefix(name, ".") {
		pkg, sub := cutPackage(name)
		folder, _ := l.workspacePackage(pkg, dir) // a broken manifest is reported when a package is imported
		if folder == "" {
			return ""
		}
		path = joinPath(folder, cmp.Or(sub, "tsconfig.json"))
	}
	if !within(l.project.Repository, path) {
		return ""
	}
	return strings.TrimSuffix(path, ".json") + ".json"
}

func (l *loader) throughTSConfig(specifier, dir string) (paths []string, err error) {
	config := l.nearest("tsconfig.json", dir)
	if config == "" {
		return nil, nil
	}
	var m pathMap
	if err := l.readPathMap(&m, config, nil); err != nil {
		return nil, err
	}
	targets, star := bestMatch(m.paths, specifier)
	for _, target := range targets.Strings() {
		target = strings.Replace(target, "${configDir}", filepath.Dir(config), 1)
		paths = append(paths, joinPath(cmp.Or(m.baseURL, m.pathsDir), strings.Replace(target, "*", star, 1)))
	}
	if m.baseURL != "" {
		paths = append(paths, joinPath(m.baseURL, specifier))
	}
	return paths, nil
}

// bestMatch returns the entry for a specifier, and what its * stands for. An exact key wins, then the longest start.
func bestMatch(entries value.Value, specifier string) (target value.Value, star string) {
	longest := -1
	for _, f := range entries.Fields() {
		if f.Key == specifier {
			return f.Value, ""
		}
		prefix, suffix, isPattern := strings.Cut(f.Key, "*")
		rest, starts := strings.CutPrefix(specifier, prefix)
		middle, ends := strings.CutSuffix(rest, suffix)
		if isPattern && starts && ends && len(prefix) > longest {
			target = f.Value
			star = middle
			longest = len(prefix)
		}
	}
	return target, star
}

// conditions are those of package.json that a build meets.
var conditions = []string{"import", "module", "node", "default"}

// targetsOf returns the files that an entry of imports or exports names, the preferred first.
func targetsOf(entry value.Value, star string) (targets []string) {
	if entry.Kind() == value.KindString {
		return []string{strings.ReplaceAll(entry.Str(), "*", star)}
	}
	for _, item := range entry.Items() {
		targets = append(targets, targetsOf(item, star)...)
	}
	for _, f := range entry.Fields() {
		if slices.Contains(conditions, f.Key) {
			targets = append(targets, targetsOf(f.Value, star)...)
		}
	}
	// A package that has not been compiled may point its types at its source.
	if types := entry.Get("types"); isSource(types.Str()) {
		targets = append(targets, targetsOf(types, star)...)
	}
	return targets
}

func isSource(path string) bool {
	return strings.HasSuffix(path, ".ts") && !strings.HasSuffix(path, ".d.ts")
}

func (l *loader) throughImports(specifier, dir string) ([]string, error) {
	path := l.nearest("package.json", dir)
	manifest, err := l.settings(path)
	if err != nil {
		return nil, err
	}
	targets := targetsOf(bestMatch(manifest.Get("imports"), specifier))
	if len(targets) == 0 {
		return nil, fmt.Errorf("cannot import %q: the nearest package.json has no such entry under imports", specifier)
	}
	if !strings.HasPrefix(targets[0], ".") {
		return l.inWorkspace(targets[0], dir)
	}
	return joinPaths(filepath.Dir(path), targets), nil
}

// cutPackage cuts a specifier into the package's name, with its scope, and the path within it.
func cutPackage(specifier string) (pkg, sub string) {
	pkg, sub, _ = strings.Cut(specifier, "/")
	if strings.HasPrefix(pkg, "@") {
		name, rest, _ := strings.Cut(sub, "/")
		return pkg + "/" + name, rest
	}
	return pkg, sub
}

func (l *loader) inWorkspace(specifier, dir string) ([]string, error) {
	pkg, sub := cutPackage(specifier)
	folder, err := l.workspacePackage(pkg, dir)
	if folder == "" {
		return nil, err
	}
	manifest, err := l.settings(filepath.Join(folder, "package.json"))
	if err != nil {
		return nil, err
	}
	exports := manifest.Get("exports")
	switch {
	case !exports.Nullish():
		listsPaths := slices.ContainsFunc(exports.Fields(), func(f value.Field) bool { return strings.HasPrefix(f.Key, ".") })
		if !listsPaths {
			exports = value.Record(value.F(".", exports))
		}
		targets := targetsOf(bestMatch(exports, strings.TrimSuffix("./"+sub, "/")))
		if len(targets) == 0 {
			return nil, fmt.Errorf("cannot import %q: the package.json of %s has no such entry under exports", specifier, pkg)
		}
		return joinPaths(folder, targets), nil
	case sub != "":
		return []string{joinPath(folder, sub)}, nil
	}
	targets := value.List(manifest.Get("module"), manifest.Get("main")).Strings()
	if types := manifest.Get("types").Str(); isSource(types) {
		targets = append(targets, types)
	}
	return joinPaths(folder, append(targets, "index")), nil
}

// workspacePackage returns the folder of a package of this repository, or "". It need not have been installed.
func (l *loader) workspacePackage(pkg, dir string) (string, error) {
	for _, above := range l.upward(dir) {
		linked, err := filepath.EvalSymlinks(filepath.Join(above, "node_modules", pkg))
		if err == nil && l.isOwn(linked) {
			return linked, nil
		}
		members, err := l.workspaceMembers(above)
		if err != nil {
			return "", err
		}
		for _, folder := range append(members, above) {
			manifest, err := l.settings(filepath.Join(folder, "package.json"))
			if err != nil {
				return "", err
			}
			if manifest.Get("name").Str() == pkg {
				return folder, nil
			}
		}
	}
	return "", nil
}

// isOwn reports whether a path is in the repository, and not among what npm has downloaded.
func (l *loader) isOwn(path string) bool {
	inner := strings.Split(strings.TrimPrefix(path, l.project.Repository), string(filepath.Separator))
	return within(l.project.Repository, path) && !slices.Contains(inner, "node_modules")
}

// workspaceMembers returns the folders that the package.json or pnpm-workspace.yaml in root lists.
func (l *loader) workspaceMembers(root string) (folders []string, err error) {
	manifest, err := l.settings(filepath.Join(root, "package.json"))
	if err != nil {
		return nil, err
	}
	patterns := append(manifest.Get("workspaces").Strings(), manifest.Get("workspaces", "packages").Strings()...)
	if file, missing := l.readIfThere(filepath.Join(root, "pnpm-workspace.yaml")); !missing {
		documents, err := codec.ParseYAML(file, codec.YAMLOptions{})
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			patterns = append(patterns, document.Get("packages").Strings()...)
		}
	}
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		matches := globFolders(root, pattern)
		if excludes {
			folders = slices.DeleteFunc(folders, func(folder string) bool { return slices.Contains(matches, folder) })
		} else {
			folders = append(folders, matches...)
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !l.isOwn(folder) }), nil
}

func (l *loader) readIfThere(path string) (file *source.File, missing bool) {
	if !exists(path) {
		return nil, true
	}
	file, err := l.project.Read(path)
	return file, err != nil
}

// globFolders matches a workspace's pattern, in which ** stands for up to three levels.
func globFolders(root, pattern string) (folders []string) {
	for _, levels := range []string{"*", "*/*", "*/*/*"} {
		matches, _ := filepath.Glob(joinPath(root, strings.Replace(pattern, "**", levels, 1))) // a malformed pattern lists nothing
		folders = append(folders, matches...)
		if !strings.Contains(pattern, "**") {
			break
		}
	}
	return folders
}

func joinPath(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func joinPaths(dir string, paths []string) []string {
	joined := make([]string, len(paths))
	for i, path := range paths {
		joined[i] = joinPath(dir, path)
	}
	return joined
}
