package cli

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	watchInterval = 200 * time.Millisecond
	// coarsestClock is by how much a file system may round down the time of a change.
	coarsestClock = 2 * time.Second
)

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
		started := time.Now()
		before := stampSources(root, read)
		b, err := c.once(ctx)
		if err != nil && ctx.Err() == nil {
			c.fail(err)
		} else if err == nil {
			c.progress("built %d resources; watching for changes", len(b.Resources()))
		}
		watched := read
		// A build that has failed also says which files to watch for the cure.
		if b != nil {
			read = append(b.FilesRead(), c.source.ParamsFile)
			watched = slices.Concat(watched, read)
			before.addUnchanged(read, started)
		}
		for maps.Equal(stampSources(root, watched), before) {
			if bounded.Sleep(ctx, watchInterval) != nil {
				return nil
			}
		}
	}
}

// stamps hold what changes when a file does, by its path.
type stamps map[string]stamp

type stamp struct{ size, modified int64 }

func (s stamps) add(path string) {
	if info, err := os.Stat(path); err == nil {
		s[path] = stamp{info.Size(), info.ModTime().UnixNano()}
	}
}

// addUnchanged adds the files that s lacks, unless they may have changed since a moment. Those then count as a change.
func (s stamps) addUnchanged(paths []string, since time.Time) {
	for _, path := range paths {
		if _, known := s[path]; known {
			continue
		}
		if s.add(path); s[path].modified > since.Add(-coarsestClock).UnixNano() {
			delete(s, path)
		}
	}
}

// stampSources stamps the source files under root, and the others.
func stampSources(root string, others []string) stamps {
	s := stamps{}
	// A folder that cannot be read is the build's to report.
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && slices.Contains([]string{"node_modules", ".git", ".chant"}, d.Name()) {
			return fs.SkipDir
		}
		if ext := filepath.Ext(path); ext == ".ts" || ext == ".toml" || filepath.Base(path) == "chant.config.json" {
			s.add(path)
		}
		return nil
	})
	for _, path := range others {
		s.add(path)
	}
	return s
}
