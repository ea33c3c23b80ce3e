package kustomize

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// Owns is [build.Owns] less the bases that lie below the root's folder, and that a kustomization outside this build uses too.
func (p *proposal) Owns(at source.Span) bool {
	if !p.build.Owns(at) {
		return false
	}
	dir := input.Above(filepath.Dir(at.File.Path), func(dir string) bool { return FileIn(dir) != "" })
	isNested := dir != p.root.Dir && input.Within(p.root.Dir, dir)
	return !isNested || !p.sharedBases()[dir]
}

// findSharedBases returns the folders that the repository's other kustomizations include.
// One that includes the root builds on all of it, and is meant to get its changes.
func (b *build) findSharedBases() map[string]bool {
	others := newTree(b.Context, b.request, Root{})
	shared := map[string]bool{}
	var include func(dir string)
	include = func(dir string) {
		for _, reference := range entries(others.written(dir), "resources", "bases", "components") {
			if base := others.pathOf(dir, reference.Str()); base != b.root.Dir && !shared[base] && isFolder(base) {
				shared[base] = true
				include(base)
			}
		}
	}
	top := b.root.Dir
	if input.Within(b.Repository, top) {
		top = b.Repository
	}
	// A folder that cannot be read has no say.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != top && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case isKustomization(path) && b.files[realPath(path)] == nil:
			include(filepath.Dir(path))
		}
		return nil
	})
	return shared
}
