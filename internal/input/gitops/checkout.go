package gitops

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
)

// checkoutOf returns the root of the repository that h was read from: its git checkout, else the build's.
func (f *follower) checkoutOf(h *holder) string {
	if site := h.site(); !site.IsZero() && site.File.Path != "" {
		for dir := filepath.Dir(site.File.Path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
				return dir
			}
		}
	}
	return f.Repository
}

// locate returns the real path of what h names within the git repository at an address, which may be unknown.
// Only this checkout can be read, and it stands for whichever revision is named.
func (f *follower) locate(h *holder, address, within string) (string, error) {
	root := f.checkoutOf(h)
	if names := remoteNames(root); address != "" && len(names) > 0 && !slices.Contains(names, repositoryName(address)) {
		return "", unfollowed("it reads the repository %s, which is not this one", repositoryName(address))
	}
	real, err := filepath.EvalSymlinks(filepath.Join(root, filepath.FromSlash(within)))
	if err != nil {
		return "", &unfollowedError{why: "this repository has no " + within, isMissing: true}
	}
	if !input.Within(root, real) {
		return "", unfollowed("%s lies outside the repository", within)
	}
	return real, f.Confine(h.request(), real)
}

// locateAll is [follower.locate] for a pattern, whose matches come in the order of their names.
func (f *follower) locateAll(h *holder, address, pattern string) (found []string, err error) {
	if strings.Contains(pattern, "**") {
		return nil, unfollowed("cantor does not read ** in %s", pattern)
	}
	matches, _ := fs.Glob(os.DirFS(f.checkoutOf(h)), path.Clean(pattern)) // a malformed one is taken for a name
	if len(matches) == 0 {
		matches = []string{pattern}
	}
	for _, match := range matches {
		real, err := f.locate(h, address, match)
		if err != nil {
			return nil, err
		}
		found = append(found, real)
	}
	return found, nil
}

// repositoryName returns the last part of an address. Forks and mirrors share it.
func repositoryName(address string) string {
	name := path.Base(strings.ReplaceAll(strings.TrimRight(address, "/"), ":", "/"))
	return strings.ToLower(strings.TrimSuffix(name, ".git"))
}

// remoteNames returns the names of the hosted repositories that a checkout fetches from.
func remoteNames(root string) (names []string) {
	config, _ := os.ReadFile(filepath.Join(root, ".git", "config")) // without one, any address may be this repository's
	for _, match := range regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S+:\S+)`).FindAllSubmatch(config, -1) {
		names = append(names, repositoryName(string(match[1])))
	}
	return names
}

// filesBelow lists what take accepts below dir, by relative paths with slashes. A folder that it accepts is not entered.
func filesBelow(dir string, recurse bool, take func(relative string, isFolder bool) bool) (found []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(relative string, entry fs.DirEntry, err error) error {
		if err != nil || relative == "." {
			return err
		}
		isHidden := strings.HasPrefix(entry.Name(), ".")
		taken := !isHidden && take(relative, entry.IsDir())
		if taken {
			found = append(found, relative)
		}
		isPassedOver := taken || isHidden || !recurse
		if entry.IsDir() && isPassedOver {
			return fs.SkipDir
		}
		return nil
	})
	return found, err
}
