package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/support/git"
)

// Source can go unread with no error: discovery passes over it, or a checkout lacks it. What it
// declares then looks as if it had been removed. This file finds such source, so that nothing is pruned for it.

// An Unread is something in the source folder that may declare resources, and is not part of the build.
type Unread struct {
	Path string
	Why  string
	// Files are the real paths of the source in it. Without any, it cannot be read at all.
	Files []string
}

// maxSearched bounds the search for source behind one link, which may lead anywhere.
const maxSearched = 20_000

// isOtherScript reports whether a file is TypeScript under a name that discovery does not take.
func isOtherScript(path string) bool {
	extension := filepath.Ext(path)
	isTypeScript := slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, strings.ToLower(extension))
	return isTypeScript && extension != ".ts" && IsScript(strings.TrimSuffix(path, extension)+".ts")
}

// maybeSource reports whether a file would declare resources if it were read.
func (p *Project) maybeSource(path string) bool {
	claims := func(s input.Source) bool {
		claimer, ok := s.(input.Claimer)
		return ok && claimer.Claims(filepath.Base(path))
	}
	isScript := IsScript(path) || isOtherScript(path)
	return (isScript && filepath.Base(path) != scriptConfig) || slices.ContainsFunc(p.Sources, claims)
}

// isDisowned reports whether build.notSource in the config says that a path is no part of this project.
func (p *Project) isDisowned(path string) bool {
	return slices.ContainsFunc(p.Config.Get("build", "notSource").Strings(), func(listed string) bool {
		return within(filepath.Join(p.Root, filepath.FromSlash(listed)), path)
	})
}

// passOver notes a path that discovery does not take. With [Options.ReadUnread] it returns the source in it instead.
func (p *Project) passOver(path, why string) []string {
	isNoted := slices.ContainsFunc(p.Unread, func(u Unread) bool { return u.Path == path })
	if p.isDisowned(path) || isNoted {
		return nil
	}
	search := &sourceSearch{project: p, seen: map[string]bool{}}
	if err := search.visit(path); err != nil {
		p.Unread = append(p.Unread, Unread{Path: path, Why: err.Error()})
		return nil
	}
	if p.ReadUnread {
		return search.found
	}
	if len(search.found) > 0 {
		p.Unread = append(p.Unread, Unread{Path: path, Why: why, Files: search.found})
	}
	return nil
}

// A sourceSearch lists source through links.
type sourceSearch struct {
	project *Project
	seen    map[string]bool
	found   []string
}

func (s *sourceSearch) visit(path string) error {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		// An editor's lock file is such a link too.
		name := filepath.Base(path)
		couldBeSource := s.project.maybeSource(path) || filepath.Ext(name) == ""
		if couldBeSource && !strings.HasPrefix(name, ".") {
			return errors.New("a link there leads nowhere")
		}
		return nil
	}
	if s.seen[real] {
		return nil
	}
	s.seen[real] = true
	if len(s.seen) > maxSearched {
		return fmt.Errorf("it holds more than %d files", maxSearched)
	}
	if !isFolder(real) {
		if s.project.maybeSource(path) {
			s.found = append(s.found, real)
		}
		return nil
	}
	entries, err := os.ReadDir(real)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if isToolFolder(entry.Name()) {
			continue
		}
		if err := s.visit(filepath.Join(real, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// warnOfUnread names what was passed over, unless source imports from it: then it is a library.
func (p *Project) warnOfUnread() (warnings source.Diagnostics) {
	if len(p.Unread) == 0 {
		return nil
	}
	read := p.FilesRead()
	for _, u := range p.Unread {
		if !slices.ContainsFunc(u.Files, func(path string) bool { return slices.Contains(read, path) }) {
			warnings.Warningf(source.Span{}, "%s is not read: %s", p.Name(u.Path), u.Why).
				WithHint("what it declares is not pruned; if it is no part of this project, list it under build.notSource in the config")
		}
	}
	return warnings
}

// Marks in the listing of git ls-files -t --stage.
const (
	skippedInWorkTree = "S"
	submoduleMode     = "160000"
)

// NotCheckedOut returns the source that git tracks and has left out of the work tree: files outside
// a sparse checkout, and submodules that were never initialized. It asks git, so it is no part of a build.
func (b *Build) NotCheckedOut(ctx context.Context) (missing []Unread) {
	// Outside a checkout, or without git, nothing can have been left out.
	listing, _ := git.Output(git.Command(ctx, b.Repository, nil, "ls-files", "-z", "-t", "--stage"))
	// A source that is given a folder reads whatever is in it.
	listedFolders := map[string]bool{}
	for _, result := range b.Results {
		for _, folder := range result.Folders {
			listedFolders[folder] = true
		}
	}
	for line := range strings.SplitSeq(string(listing), "\x00") {
		details, name, _ := strings.Cut(line, "\t")
		path := filepath.Join(b.Repository, filepath.FromSlash(name))
		inSource := !b.ReplacesSource() && within(b.Dir, path) && !slices.ContainsFunc(strings.Split(name, "/"), isToolFolder)
		switch fields := strings.Fields(details); {
		case len(fields) < 2 || b.isDisowned(path):
		case fields[1] == submoduleMode:
			if entries, _ := os.ReadDir(path); inSource && len(entries) == 0 {
				missing = append(missing, Unread{Path: path, Why: "it is a submodule that is not checked out"})
			}
		case fields[0] != skippedInWorkTree || exists(path):
		case (inSource && b.maybeSource(path)) || listedFolders[filepath.Dir(path)]:
			missing = append(missing, Unread{Path: path, Why: "it is outside the sparse checkout"})
		}
	}
	return missing
}
