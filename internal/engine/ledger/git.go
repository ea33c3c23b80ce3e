// Package ledger keeps snapshots, accepted deviations and release records on the
// orphan branch chant/lifecycle. It is a record, not state: no deletion reads it.
// It uses git's plumbing alone, so the work tree and the index are never touched.
package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cantor-iac/cantor/internal/support/git"
)

// Branch is where the ledger lives.
const Branch = "chant/lifecycle"

const localRef = "refs/heads/" + Branch

const maxFileSize = 256 << 20

func tooLarge(path string) error {
	return fmt.Errorf("%s on %s is larger than the limit of %d MiB", path, Branch, maxFileSize>>20)
}

// ErrNoRepository means that the project is not in a git checkout.
var ErrNoRepository = errors.New("the project is not in a git repository, and history is kept on its branch " + Branch)

// A Ledger is the branch in one repository.
type Ledger struct {
	dir string
	// Warn hears of a remote that could not be reached. It may be nil.
	Warn func(format string, args ...any)
}

// Open returns the ledger of the checkout whose top is dir.
func Open(dir string) (*Ledger, error) {
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return nil, ErrNoRepository
	}
	return &Ledger{dir: dir}, nil
}

func (l *Ledger) warn(format string, args ...any) {
	if l.Warn != nil {
		l.Warn(format, args...)
	}
}

// Head returns the commit that is checked out, or "" before the first.
func (l *Ledger) Head(ctx context.Context) string { return l.Resolve(ctx, "HEAD") }

// Resolve returns the commit that a revision names, or "".
func (l *Ledger) Resolve(ctx context.Context, revision string) string {
	return git.Resolve(ctx, l.dir, revision)
}

// mayExist looks for the branch without git, so that a project that has no ledger needs no git.
func (l *Ledger) mayExist() bool {
	// In a linked work tree .git is a file, and looking below it gives another error than this.
	if _, err := os.Stat(l.gitPath("refs", "heads", "chant")); !errors.Is(err, os.ErrNotExist) {
		return true
	}
	tracking, _ := filepath.Glob(l.gitPath("refs", "remotes", "*", "chant"))
	packed, err := os.ReadFile(l.gitPath("packed-refs"))
	mayBePacked := bytes.Contains(packed, []byte(Branch)) || (err != nil && !errors.Is(err, os.ErrNotExist))
	return len(tracking) > 0 || mayBePacked || l.has("reftable")
}

func (l *Ledger) gitPath(parts ...string) string {
	return filepath.Join(l.dir, ".git", filepath.Join(parts...))
}

func (l *Ledger) has(name string) bool {
	_, err := os.Stat(l.gitPath(name))
	return err == nil
}

// isPartialClone reports whether the repository has a remote, and not all of its branches. CI
// clones so. A whole clone has the ledger as of its last fetch, and is not kept waiting for the network.
func (l *Ledger) isPartialClone() bool {
	config, _ := os.ReadFile(l.gitPath("config")) // a linked work tree has none of its own, and is no fresh clone
	heads, _ := filepath.Glob(l.gitPath("refs", "remotes", "*", "HEAD"))
	isWhole := len(heads) > 0 && bytes.Contains(config, []byte("refs/heads/*:")) && !l.has("shallow")
	return bytes.Contains(config, []byte("[remote ")) && !isWhole
}

// tips holds the branch as this repository and its first remote have it. Each may be empty.
type tips struct{ remoteName, local, remote string }

func (t tips) trackingRef() string { return "refs/remotes/" + t.remoteName + "/" + Branch }

func (l *Ledger) tips(ctx context.Context) (t tips, err error) {
	remotes, err := l.git(ctx, "remote")
	if err != nil {
		return t, err
	}
	t.remoteName, _, _ = strings.Cut(remotes, "\n")
	refs, err := l.git(ctx, "for-each-ref", "--format=%(refname) %(objectname)", localRef, t.trackingRef())
	for line := range strings.Lines(refs) {
		switch name, commit, _ := strings.Cut(strings.TrimSpace(line), " "); name {
		case localRef:
			t.local = commit
		case t.trackingRef():
			t.remote = commit
		}
	}
	return t, err
}

// Fetch brings in what the first remote has. If it cannot be reached, it warns.
func (l *Ledger) Fetch(ctx context.Context) {
	if t, err := l.tips(ctx); err == nil && t.remoteName != "" {
		if _, err := l.fetch(ctx, t); err != nil {
			l.warn("using the local copy of %s: %v", Branch, err)
		}
	}
}

func (l *Ledger) fetch(ctx context.Context, t tips) (remote string, err error) {
	listed, err := l.remote(ctx, "ls-remote", t.remoteName, localRef)
	if remote, _, _ = strings.Cut(listed, "\t"); err != nil || remote == "" || remote == t.remote {
		return remote, err
	}
	_, err = l.remote(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", t.remoteName, "+"+localRef+":"+t.trackingRef())
	if l.Resolve(ctx, remote) != "" {
		return remote, nil // perhaps through another process, which held the lock on the ref
	}
	return "", err
}

// Tip returns the newest commit of the branch that this repository knows, or "".
func (l *Ledger) Tip(ctx context.Context) (string, error) {
	if !l.mayExist() {
		return "", nil
	}
	t, err := l.tips(ctx)
	if err != nil {
		return "", err
	}
	return l.combine(ctx, t.local, t.remote)
}

// Files lists the paths in a commit. An empty commit has none.
func (l *Ledger) Files(ctx context.Context, commit string, under ...string) ([]string, error) {
	if commit == "" {
		return nil, nil
	}
	out, err := l.git(ctx, append([]string{"ls-tree", "-r", "-z", "--name-only", "--full-tree", commit, "--"}, under...)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// ReadAt returns a file as a commit has it, or nil if it is not there.
func (l *Ledger) ReadAt(ctx context.Context, commit, path string) ([]byte, error) {
	if commit == "" {
		return nil, nil
	}
	entry, err := l.git(ctx, "ls-tree", "--long", "--full-tree", commit, "--", path)
	if err != nil || entry == "" {
		return nil, err
	}
	var mode, kind, id string
	var size int64
	_, _ = fmt.Sscan(entry, &mode, &kind, &id, &size)
	if size > maxFileSize { // a folder has no size, and fails below
		return nil, tooLarge(path)
	}
	content, err := l.run(ctx, nil, nil, "cat-file", "blob", commit+":"+path)
	return append([]byte{}, content...), err
}

// Read returns the newest content of a file, or nil if it is not there.
func (l *Ledger) Read(ctx context.Context, path string) ([]byte, error) {
	tip, err := l.Tip(ctx)
	if err != nil {
		return nil, err
	}
	return l.ReadAt(ctx, tip, path)
}

// A Record is one commit of the branch.
type Record struct {
	Commit  string   `json:"commit"`
	Date    string   `json:"date"`
	Message string   `json:"message"`
	Files   []string `json:"files"`
}

// Log lists the commits that touch an environment, or all of them, newest first.
func (l *Ledger) Log(ctx context.Context, env string) ([]Record, error) {
	records := []Record{}
	tip, err := l.Tip(ctx)
	if err != nil || tip == "" {
		return records, err
	}
	args := []string{"log", "--no-merges", "--full-history", "--name-only", "--date=format-local:%Y-%m-%dT%H:%M:%SZ", "--format=%x00%H%n%cd%n%s", tip, "--"}
	if env != "" {
		args = append(args, env+"/")
	}
	out, err := l.run(ctx, []string{"TZ=UTC"}, nil, args...)
	for _, entry := range strings.Split(string(out), "\x00")[1:] {
		if lines := strings.FieldsFunc(entry, func(r rune) bool { return r == '\n' }); len(lines) >= 3 {
			records = append(records, Record{lines[0], lines[1], lines[2], lines[3:]})
		}
	}
	return records, err
}

// CheckName refuses an environment or stack whose name cannot be one part of a path.
func CheckName(what, name string) error {
	if name == "" {
		return fmt.Errorf("name the %s: history is kept for each one", what)
	}
	if strings.ContainsAny(name, "/\\\n\x00") || strings.HasPrefix(name, ".") {
		return fmt.Errorf("%s %q cannot be part of a file's name on %s", what, name, Branch)
	}
	return nil
}
