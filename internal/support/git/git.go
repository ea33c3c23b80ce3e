// Package git asks the user's git program about a repository. It changes neither the work tree nor the index.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Command returns git with arguments, to run in dir. It never prompts, and takes paths literally.
func Command(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(os.Environ(), []string{"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"}, env)
	return cmd
}

// Output runs a [Command]. Its error holds what git said.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch message := strings.TrimSpace(stderr.String()); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a shared ssh connection stays, and holds stderr
		return out, nil
	case message != "":
		return out, fmt.Errorf("git %s: %s", cmd.Args[1], message)
	}
	return out, fmt.Errorf("git %s: %w", cmd.Args[1], err)
}

// Text runs git in dir, and returns what it prints without the space around it.
func Text(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Output(Command(ctx, dir, nil, args...))
	return strings.TrimSpace(string(out)), err
}

// Top returns the top of the work tree around dir.
func Top(ctx context.Context, dir string) (string, error) {
	top, err := Text(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(top)
}

// Resolve returns the commit that a revision names, or "".
func Resolve(ctx context.Context, dir, revision string) string {
	commit, _ := Text(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return commit
}

// IsTracked reports whether the index holds path, or anything below it.
func IsTracked(ctx context.Context, dir, path string) bool {
	listed, _ := Text(ctx, dir, "ls-files", "--", path)
	return listed != ""
}

// AnyChanged reports whether any of some files, by absolute path, is not as the checked-out commit has it.
// top is the top of the work tree.
func AnyChanged(ctx context.Context, top string, paths []string) bool {
	out, err := Output(Command(ctx, top, nil, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"))
	folders := map[string]bool{}
	files := map[string]bool{}
	for _, path := range paths {
		files[path] = true
		folders[filepath.Dir(path)] = true
	}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		const statusWidth = len("XY ")
		if len(entry) <= statusWidth {
			continue
		}
		path := filepath.Join(top, filepath.FromSlash(entry[statusWidth:]))
		// A file that is gone cannot have been read, but may have been source.
		isGoneFromBeside := strings.Contains(entry[:statusWidth], "D") && folders[filepath.Dir(path)]
		if files[path] || isGoneFromBeside {
			return true
		}
	}
	return err != nil
}

// Export writes every file of a commit, and of its submodules, below the folder to.
// git archive would not do: it leaves out what is marked export-ignore.
func Export(ctx context.Context, top, commit, to string) error {
	scratch, err := os.MkdirTemp("", "cantor-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	var staged []byte
	for _, args := range [][]string{
		{"read-tree", "--no-sparse-checkout", commit},
		{"checkout-index", "--all", "--prefix=" + to + string(filepath.Separator)},
		{"ls-files", "--stage", "-z"},
	} {
		if staged, err = Output(Command(ctx, top, env, args...)); err != nil {
			return err
		}
	}
	for entry := range strings.SplitSeq(string(staged), "\x00") {
		const submoduleMode = "160000 "
		details, path, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(details, submoduleMode) {
			continue
		}
		inner := filepath.Join(top, filepath.FromSlash(path))
		// One that is not checked out is as empty here as it is in the work tree.
		if _, err := os.Stat(filepath.Join(inner, ".git")); err != nil {
			continue
		}
		if err := Export(ctx, inner, strings.Fields(details)[1], filepath.Join(to, filepath.FromSlash(path))); err != nil {
			return fmt.Errorf("submodule %s: %w", path, err)
		}
	}
	return nil
}

// Ignore makes sure that git passes over a file, by the exclude list that is this clone's alone.
// It reports whether it had to add the file, and whether git tracks it all the same.
func Ignore(ctx context.Context, path string) (added, tracked bool, err error) {
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return false, false, err
	}
	name := filepath.Base(path)
	prefix, noRepository := Text(ctx, dir, "rev-parse", "--show-prefix")
	if noRepository != nil {
		return false, false, nil //nolint:nilerr // outside a repository there is nothing to hide it from
	}
	if IsTracked(ctx, dir, name) {
		return false, true, nil
	}
	if Command(ctx, dir, []string{"GIT_LITERAL_PATHSPECS=0"}, "check-ignore", "--quiet", "--", "./"+name).Run() == nil {
		return false, false, nil
	}
	list, err := Text(ctx, dir, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(list), 0o755)
	}
	if err != nil {
		return false, false, err
	}
	f, err := os.OpenFile(list, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return false, false, err
	}
	// A pattern has no way to hold a line break, so that is matched as any character.
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?").Replace(prefix + name)
	_, err = fmt.Fprintf(f, "\n/%s\n", literal)
	return true, false, errors.Join(err, f.Close())
}
