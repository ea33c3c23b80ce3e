package project

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/eval"
)

// Retrace builds the same once more, and keeps a trace. The new build has the very files of b, so the spans of one hold in the other.
func (b *Build) Retrace(ctx context.Context) (*Build, *eval.Trace, error) {
	options := b.Again()
	options.trace = &eval.Trace{}
	options.Shared = b.Share()
	traced, err := Load(ctx, options)
	return traced, options.trace, err
}

// OtherRoots returns the folder of every other project in the repository.
func (p *Project) OtherRoots() (roots []string) {
	// A folder that cannot be read holds no project that could be built.
	_ = filepath.WalkDir(p.Repository, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // as above
		}
		isForeign := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || exists(path, ".git")
		if isForeign && path != p.Repository {
			return filepath.SkipDir
		}
		if hasConfig := exists(path, scriptConfig) || exists(path, jsonConfig); hasConfig && path != p.Root {
			roots = append(roots, path)
		}
		return nil
	})
	return roots
}
