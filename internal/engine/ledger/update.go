package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const maxAttempts = 40

// Update commits one file and pushes the branch with a lease. change gets the
// newest content, nil if there is none, and is asked again whenever another
// writer gets in first, so no write is lost. If the remote cannot be reached the
// commit stays local, with a warning, and goes out with the next one.
func (l *Ledger) Update(ctx context.Context, path, message string, change func(old []byte) ([]byte, error)) error {
	var lost error
	for attempt := range maxAttempts {
		if lost = l.attempt(ctx, path, message, change); !errors.Is(lost, errRace) {
			return lost
		}
		if err := bounded.Sleep(ctx, rand.N(time.Duration(attempt+1)*25*time.Millisecond)); err != nil {
			return err
		}
	}
	return fmt.Errorf("write %s on %s: %w", path, Branch, lost)
}

var errRace = errors.New("another writer got in first")

func (l *Ledger) attempt(ctx context.Context, path, message string, change func([]byte) ([]byte, error)) error {
	t, err := l.tips(ctx)
	if err != nil {
		return err
	}
	var offline error
	if t.remoteName != "" {
		var remote string
		if remote, offline = l.fetch(ctx, t); offline == nil {
			t.remote = remote
		}
	}
	base, err := l.combine(ctx, t.local, t.remote)
	if err != nil {
		return err
	}
	old, err := l.ReadAt(ctx, base, path)
	if err != nil {
		return err
	}
	content, err := change(old)
	if err != nil {
		return err
	}
	if len(content) > maxFileSize {
		return tooLarge(path)
	}
	commit, err := l.commit(ctx, message, map[string][]byte{path: content}, base)
	if err != nil {
		return err
	}
	if t.remoteName != "" && offline == nil {
		if offline = l.push(ctx, t, commit); offline == nil {
			// The remote has it. If a local writer has moved the ref meanwhile, the next write joins the two.
			_, _ = l.git(ctx, "update-ref", localRef, commit, t.local)
			return nil
		}
		if errors.Is(offline, errRace) {
			return offline
		}
	}
	if _, err := l.git(ctx, "update-ref", localRef, commit, t.local); err != nil {
		return fmt.Errorf("%w: %w", errRace, err)
	}
	if offline != nil {
		l.warn("%s is committed locally but not pushed: %v", path, offline)
	}
	return nil
}

func (l *Ledger) push(ctx context.Context, t tips, commit string) error {
	_, err := l.remote(ctx, "push", "--quiet", "--no-verify", "--force-with-lease="+localRef+":"+t.remote, t.remoteName, commit+":"+localRef)
	if err == nil {
		return nil
	}
	switch now, unreachable := l.fetch(ctx, t); {
	case unreachable == nil && now != "" && l.isAncestor(ctx, commit, now):
		return nil // only the reply was lost
	case unreachable == nil && now != t.remote, strings.Contains(err.Error(), "cannot lock ref"):
		return fmt.Errorf("%w: %w", errRace, err)
	}
	return err
}

func (l *Ledger) isAncestor(ctx context.Context, older, newer string) bool {
	_, err := l.git(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// commit writes files over the tree of the first parent, through an index of its own.
func (l *Ledger) commit(ctx context.Context, message string, files map[string][]byte, parents ...string) (string, error) {
	scratch, err := os.MkdirTemp("", "cantor-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	if _, err := l.git(ctx, "var", "GIT_COMMITTER_IDENT"); err != nil {
		env = append(env, "GIT_AUTHOR_NAME=cantor", "GIT_AUTHOR_EMAIL=cantor@localhost", "GIT_COMMITTER_NAME=cantor", "GIT_COMMITTER_EMAIL=cantor@localhost")
	}
	step := func(input []byte, args ...string) string {
		var out []byte
		if err == nil {
			out, err = l.run(ctx, env, input, args...)
		}
		return string(bytes.TrimSpace(out))
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message}
	if parents[0] != "" {
		step(nil, "read-tree", parents[0])
		for _, parent := range parents {
			args = append(args, "-p", parent)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		step(nil, "update-index", "--add", "--cacheinfo", "100644", step(files[path], "hash-object", "-w", "--stdin"), path)
	}
	commit := step(nil, append(args, step(nil, "write-tree"))...)
	return commit, err
}

// combine returns a commit that holds all that either side has.
func (l *Ledger) combine(ctx context.Context, local, remote string) (string, error) {
	switch {
	case remote == "" || local == remote:
		return local, nil
	case local == "" || l.isAncestor(ctx, local, remote):
		return remote, nil
	case l.isAncestor(ctx, remote, local):
		return local, nil
	}
	base, _ := l.git(ctx, "merge-base", local, remote) // two orphans have none
	paths, err := l.Files(ctx, local)
	merged := map[string][]byte{}
	read := func(commit, path string) (content []byte) {
		if err == nil {
			content, err = l.ReadAt(ctx, commit, path)
		}
		return content
	}
	for _, path := range paths {
		was := read(base, path)
		ours := read(local, path)
		theirs := read(remote, path)
		if err == nil && !bytes.Equal(ours, was) && !bytes.Equal(ours, theirs) {
			merged[path], err = mergeFile(path, was, ours, theirs)
		}
	}
	if err != nil {
		return "", err
	}
	return l.commit(ctx, "Merge lifecycle records", merged, remote, local)
}

// mergeFile joins two changes of a file. Of two snapshots ours wins, and the other stays in history.
func mergeFile(path string, was, ours, theirs []byte) ([]byte, error) {
	switch {
	case bytes.Equal(theirs, was):
	case strings.HasSuffix(path, ".jsonl"):
		merged := slices.Clone(theirs)
		for line := range bytes.Lines(ours) {
			if !bytes.Contains(theirs, bytes.TrimSpace(line)) {
				merged = AppendLine(merged, bytes.TrimSpace(line))
			}
		}
		return merged, nil
	case strings.HasSuffix(path, "/"+baselineFile):
		return mergeBaselines(path, was, ours, theirs)
	}
	return ours, nil
}

// AppendLine adds a line to a file of lines, whose last may lack its end.
func AppendLine(file, line []byte) []byte {
	if len(file) > 0 && !bytes.HasSuffix(file, []byte("\n")) {
		file = append(file, '\n')
	}
	return append(append(file, line...), '\n')
}
