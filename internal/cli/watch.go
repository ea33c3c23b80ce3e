package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const watchInterval = 200 * time.Millisecond

// watch builds again after each change, until it is interrupted. It polls: that
// works on every file system, and sees editors that replace a file.
func (c *buildCommand) watch(ctx context.Context) error {
	c.expectGarbage()
	root := "."
	read := []string{c.source.ParamsFile} // what the last build read, which may lie outside root
	if p, err := c.engine.Open(c.source.Options); err == nil {
		root = p.Root
	}
	for {
		c.engine = c.newEngine() // an engine remembers the secrets of every build
		before := c.fingerprint(root, read)
		b, err := c.once(ctx)
		if err != nil && ctx.Err() == nil {
			c.fail(err)
		} else if err == nil {
			c.progress("built %d resources; watching for changes", len(b.Resources()))
		}
		// A build that has failed also says which files to watch for the cure.
		if b != nil {
			imported := append(b.FilesRead(), c.source.ParamsFile)
			// If a file changed during the build, the old fingerprint must stand, to start another.
			if !slices.Equal(imported, read) && c.fingerprint(root, read) == before {
				read = imported
				before = c.fingerprint(root, read)
			}
		}
		for c.fingerprint(root, read) == before {
			if bounded.Sleep(ctx, watchInterval) != nil {
				return nil
			}
		}
	}
}

// fingerprint changes when a source file under root does, or one of the others.
func (c *buildCommand) fingerprint(root string, others []string) string {
	var b strings.Builder
	add := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&b, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	// A folder that cannot be read is the build's to report.
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && slices.Contains([]string{"node_modules", ".git", ".chant"}, d.Name()) {
			return fs.SkipDir
		}
		if ext := filepath.Ext(path); ext == ".ts" || ext == ".toml" || filepath.Base(path) == "chant.config.json" {
			add(path)
		}
		return nil
	})
	for _, path := range others {
		add(path)
	}
	return b.String()
}
