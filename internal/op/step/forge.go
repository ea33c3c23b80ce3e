package step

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

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/reconcile"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// A forge is the repository and the service that hosts it.
type forge struct {
	*task
	project     *project.Project
	title, body string
	branch      string
	env         []string
}

func (f *forge) call(ctx context.Context, input, program string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = f.project.Repository
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = grace
	cmd.Env = slices.Concat(cmd.Environ(), f.env, []string{"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1"})
	if err := runTree(cmd); err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(stdout.String()), nil
}

func (f *forge) git(ctx context.Context, args ...string) (string, error) {
	return f.call(ctx, "", "git", args...)
}

// commit puts the edits on a new branch above HEAD, through an index of its own, so the
// work tree, the user's index and the current branch stay as they are. The same edits give the same branch.
func (f *forge) commit(ctx context.Context, files []*reconcile.FileChange) (string, error) {
	dir, err := os.MkdirTemp("", "cantor-index-")
	if err != nil {
		return "", err
	}
	defer func() {
		_ = os.RemoveAll(dir)
		f.env = nil
	}()
	f.env = []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	if _, err := f.git(ctx, "var", "GIT_AUTHOR_IDENT"); err != nil {
		f.env = append(f.env, "GIT_AUTHOR_NAME=cantor", "GIT_AUTHOR_EMAIL=cantor@localhost", "GIT_COMMITTER_NAME=cantor", "GIT_COMMITTER_EMAIL=cantor@localhost")
	}
	if _, err := f.git(ctx, "read-tree", "HEAD"); err != nil {
		return "", lexicon.Final(err)
	} else if err := f.checkPushed(ctx); err != nil {
		return "", err
	}
	blobs := map[string]string{}
	var edits []string
	for _, change := range files {
		blob, err := f.stage(ctx, change)
		if err != nil {
			return "", err
		}
		if other := blobs[change.File.Path]; other != "" && other != blob {
			return "", refuse("two stacks need different edits of %s", change.File.Name)
		}
		blobs[change.File.Path] = blob
		edits = append(edits, change.File.Name, blob)
	}
	if f.branch, err = f.branchFor(ctx, edits); err != nil {
		return "", err
	}
	if _, err := f.git(ctx, "rev-parse", "--verify", "--quiet", "refs/heads/"+f.branch); err == nil {
		return f.branch, nil
	}
	tree, err := f.git(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	commit, err := f.git(ctx, "commit-tree", tree, "-p", "HEAD", "-m", f.title)
	if err != nil {
		return "", err
	}
	f.say("committed %s to the branch %s", phrase.Count(len(blobs), "file"), f.branch)
	_, err = f.git(ctx, "update-ref", "refs/heads/"+f.branch, commit, "")
	return f.branch, err
}

// checkPushed refuses a branch that is ahead of its remotes: pushing the edits would publish its commits.
// Where no remote is known to have any of its history, as in some checkouts of CI, nothing tells.
func (f *forge) checkPushed(ctx context.Context) error {
	current, _ := f.git(ctx, "branch", "--show-current")
	commits, err := f.git(ctx, "rev-list", "--boundary", "HEAD", "--not", "--remotes", "--")
	// A commit that a remote has is listed only at the boundary, after a dash.
	if shared := strings.Count(commits, "-"); current != "" && shared > 0 {
		return refuse("%s has %s that no remote has, which a pull request must not carry: push first",
			current, phrase.Count(len(strings.Fields(commits))-shared, "commit"))
	}
	return err
}

// branchFor names the branch of some edits. It passes over one that was merged: this drift has come back since.
func (f *forge) branchFor(ctx context.Context, edits []string) (string, error) {
	for hash := plan.Hash(edits...); ; hash = plan.Hash(hash) {
		name := "cantor/reconcile-" + f.project.Environment + "-" + hash[:8]
		if merged, err := f.git(ctx, "for-each-ref", "--merged", "HEAD", "refs/heads/"+name, "refs/remotes/*/"+name); merged == "" {
			return name, err
		}
	}
}

// stage adds one edited file to the index, and returns its blob.
func (f *forge) stage(ctx context.Context, change *reconcile.FileChange) (string, error) {
	path, err := filepath.Rel(f.project.Repository, change.File.Path)
	if err != nil {
		return "", err
	}
	path = filepath.ToSlash(path)
	hash := []string{"hash-object", "--stdin", "--path", path}
	before, err := f.call(ctx, change.File.Text, "git", hash...)
	entry, listErr := f.git(ctx, "ls-tree", "HEAD", "--", path)
	if err := errors.Join(err, listErr); err != nil {
		return "", err
	}
	if !strings.Contains(entry, " "+before+"\t") {
		return "", refuse("%s has uncommitted changes, which a pull request must not carry: commit or stash them", path)
	}
	blob, err := f.call(ctx, change.Text(), "git", append(hash, "-w")...)
	if err != nil {
		return "", err
	}
	mode, _, _ := strings.Cut(entry, " ")
	_, err = f.git(ctx, "update-index", "--cacheinfo", mode, blob, path)
	return blob, err
}

// locate returns the remote, if there is one, and the program that talks to its service.
func (f *forge) locate(ctx context.Context) (remote, program string, err error) {
	remotes, _ := f.git(ctx, "remote")
	remote, _, _ = strings.Cut(remotes, "\n")
	if slices.Contains(strings.Fields(remotes), "origin") {
		remote = "origin"
	}
	programs := []string{"gh", "glab"}
	if address, _ := f.git(ctx, "config", "--get", "remote."+remote+".url"); strings.Contains(strings.ToLower(address), "gitlab") || os.Getenv("GITLAB_CI") != "" {
		slices.Reverse(programs)
	}
	if program = installed(programs...); program == "" {
		err = refuse("neither gh nor glab is installed, so nothing was opened")
	}
	return remote, program, err
}

func (f *forge) openPullRequest(ctx context.Context) (string, error) {
	remote, program, missing := f.locate(ctx)
	if remote != "" {
		ref := "refs/heads/" + f.branch
		pushed, err := f.git(ctx, "ls-remote", "--", remote, ref)
		if err == nil && pushed == "" {
			_, err = f.git(ctx, "push", "--", remote, ref+":"+ref)
		}
		if err != nil {
			return "", err
		}
	}
	if missing != nil {
		return "", fmt.Errorf("the edits are on the branch %s, but %w", f.branch, missing)
	}
	args := []string{"pr", "create", "--head", f.branch, "--title", f.title, "--body", f.body}
	base := "--base"
	if program == "glab" {
		args = []string{"mr", "create", "--source-branch", f.branch, "--title", f.title, "--description", f.body, "--yes"}
		base = "--target-branch"
	}
	if current, _ := f.git(ctx, "branch", "--show-current"); current != "" {
		args = append(args, base, current)
	}
	url, err := f.call(ctx, "", program, args...)
	if err != nil && strings.Contains(err.Error(), "already exists") {
		f.say("the branch %s already has its pull request", f.branch)
		return "", nil
	}
	if err != nil && remote == "" {
		return "", refuse("the edits are on the branch %s, but the repository has no remote: %w", f.branch, err)
	}
	return url, err
}

// openIssue opens one issue for one state of drift, however often a schedule finds it.
func (f *forge) openIssue(ctx context.Context) (string, error) {
	_, program, err := f.locate(ctx)
	if err != nil {
		return "", err
	}
	mark := plan.Hash(f.body)[:8]
	if open, err := f.call(ctx, "", program, "issue", "list", "--search", mark); err == nil && strings.Contains(open, "("+mark+")") {
		f.say("this drift already has its issue")
		return "", nil
	}
	args := []string{"issue", "create", "--title", f.title + " (" + mark + ")"}
	if program == "glab" {
		return f.call(ctx, "", program, append(args, "--description", f.body, "--yes")...)
	}
	return f.call(ctx, "", program, append(args, "--body", f.body)...)
}

// installed returns the first of some programs that is on PATH, or "".
func installed(programs ...string) string {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			return program
		}
	}
	return ""
}
