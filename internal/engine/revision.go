package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/git"
)

// A checkout is the files of one commit, in a temporary folder.
type checkout struct {
	commit string
	// repository is the top of the user's work tree, and dir stands for it.
	repository, dir string
	workDir         string // where the command runs, in the user's work tree
}

// checkOut writes out a revision of the repository around workDir. The work tree and its index stay as they are.
func checkOut(ctx context.Context, workDir, revision string) (_ *checkout, err error) {
	c := &checkout{}
	if c.workDir, err = filepath.Abs(workDir); err == nil {
		c.workDir, err = filepath.EvalSymlinks(c.workDir)
	}
	if err != nil {
		return nil, err
	}
	if c.repository, err = git.Top(ctx, c.workDir); err != nil {
		return nil, fmt.Errorf("cannot build the revision %s: %w", revision, err)
	}
	if c.commit = git.Resolve(ctx, c.repository, revision); c.commit == "" {
		return nil, fmt.Errorf("the repository has no revision %s; in a shallow clone, fetch it first", revision)
	}
	if c.dir, err = os.MkdirTemp("", "cantor-revision-"); err != nil {
		return nil, err
	}
	// The empty .git tells a build where the repository ends.
	err = errors.Join(git.Export(ctx, c.repository, c.commit, c.dir), os.Mkdir(filepath.Join(c.dir, ".git"), 0o700))
	if err == nil {
		c.dir, err = filepath.EvalSymlinks(c.dir)
	}
	if err == nil {
		err = os.MkdirAll(c.path(c.workDir), 0o700) // the folder may be newer than the revision
	}
	if err != nil {
		c.remove()
		return nil, fmt.Errorf("cannot build the revision %s: %w", revision, err)
	}
	return c, nil
}

func (c *checkout) remove() { _ = os.RemoveAll(c.dir) }

// restore puts the files back where they were, for a build that is made again.
func (c *checkout) restore(ctx context.Context) error {
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		return err
	}
	return errors.Join(git.Export(ctx, c.repository, c.commit, c.dir), os.Mkdir(filepath.Join(c.dir, ".git"), 0o700), os.MkdirAll(c.path(c.workDir), 0o700))
}

// path returns where the revision has what an absolute path names. One outside the repository stays.
func (c *checkout) path(absolute string) string {
	relative, err := filepath.Rel(c.repository, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return absolute
	}
	return filepath.Join(c.dir, relative)
}

// argument translates a path from the command line. A file that git does not know, such as
// one of parameters that CI has just written, is the same for every revision.
func (c *checkout) argument(ctx context.Context, text string) string {
	absolute := text
	if !filepath.IsAbs(text) {
		absolute = filepath.Join(c.workDir, text)
	}
	isInside := c.path(absolute) != absolute
	isVersioned := isInside && (exists(c.path(absolute)) || git.IsTracked(ctx, c.repository, absolute))
	switch {
	case text == "", !isVersioned && !exists(absolute): // such as an address
		return text
	case !isVersioned:
		return absolute
	case filepath.IsAbs(text):
		return c.path(absolute)
	}
	return text
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// translate returns options that build the revision.
func (c *checkout) translate(ctx context.Context, options project.Options) project.Options {
	options.WorkDir = c.path(c.workDir)
	if filepath.IsAbs(options.Dir) {
		options.Dir = c.path(options.Dir)
	}
	options.ParamsFile = c.argument(ctx, options.ParamsFile)
	flags := input.Flags{}
	for name, texts := range options.SourceFlags {
		for _, text := range texts {
			if input.TakesPath(options.Sources, name) {
				text = c.argument(ctx, text)
			}
			flags[name] = append(flags[name], text)
		}
	}
	options.SourceFlags = flags
	options.Overlay = nil
	return options
}

// repository returns the top of the work tree that b's source belongs to.
func (s *Session) repository(b *project.Build) string {
	if s.checkout != nil {
		return s.checkout.repository
	}
	return b.Repository
}

// revision returns what the session's source is a state of. It is zero outside a repository.
func (s *Session) revision(ctx context.Context) plan.Revision {
	if s.checkout != nil {
		return plan.Revision{Commit: s.checkout.commit}
	}
	b := s.Build()
	if !exists(filepath.Join(b.Repository, ".git")) {
		return plan.Revision{}
	}
	commit := git.Resolve(ctx, b.Repository, "HEAD")
	return plan.Revision{Commit: commit, Dirty: commit != "" && git.AnyChanged(ctx, b.Repository, b.FilesRead())}
}

// recordTimeout bounds the last write of an apply, which is made even after an interrupt.
const recordTimeout = 5 * time.Second

// record has each target keep the revision that it was written from.
func (s *Session) record(ctx context.Context, targets []*target) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	revision := sync.OnceValue(func() plan.Revision { return s.revision(ctx) })
	for _, t := range targets {
		if recorder, ok := t.session.(lexicon.Recorder); ok && !t.isLeftOut {
			if err := recorder.Record(ctx, revision); err != nil {
				s.engine.warn("%v", err)
			}
		}
	}
}
