package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const (
	remoteTimeout = 5 * time.Minute
	// grace is how long git has to remove its locks, and its helpers to let go of its output.
	grace = time.Second
)

func (l *Ledger) command(ctx context.Context, env []string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = l.dir, append(append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C"), env...)
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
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

func (l *Ledger) run(ctx context.Context, env []string, input []byte, args ...string) ([]byte, error) {
	cmd := l.command(ctx, env, args)
	cmd.Stdin = bytes.NewReader(input)
	return output(cmd)
}

func (l *Ledger) git(ctx context.Context, args ...string) (string, error) {
	out, err := l.run(ctx, nil, nil, args...)
	return strings.TrimSpace(string(out)), err
}

// remote runs a git command that talks to the remote, which git would wait for without end.
func (l *Ledger) remote(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := bounded.Context(ctx, remoteTimeout)
	defer cancel()
	// git's HTTP helper outlives it, so that is told to give up too.
	patience := int((bounded.Time(remoteTimeout) + 2*grace).Seconds())
	cmd := l.command(ctx, []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprint("GIT_HTTP_LOW_SPEED_TIME=", patience)}, args)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, grace
	out, err := output(cmd)
	if err != nil && ctx.Err() != nil {
		return "", fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	}
	return strings.TrimSpace(string(out)), err
}
