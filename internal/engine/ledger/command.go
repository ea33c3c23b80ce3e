package ledger

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/cantor-iac/cantor/internal/support/bounded"
	"github.com/cantor-iac/cantor/internal/support/git"
)

const (
	remoteTimeout = 5 * time.Minute
	// grace is how long git has to remove its locks, and its helpers to let go of its output.
	grace = time.Second
)

func (l *Ledger) run(ctx context.Context, env []string, input []byte, args ...string) ([]byte, error) {
	cmd := git.Command(ctx, l.dir, env, args...)
	cmd.Stdin = bytes.NewReader(input)
	return git.Output(cmd)
}

func (l *Ledger) git(ctx context.Context, args ...string) (string, error) {
	return git.Text(ctx, l.dir, args...)
}

// remote runs a git command that talks to the remote, which git would wait for without end.
func (l *Ledger) remote(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := bounded.Context(ctx, remoteTimeout)
	defer cancel()
	// git's HTTP helper outlives it, so that is told to give up too.
	patience := int((bounded.Time(remoteTimeout) + 2*grace).Seconds())
	cmd := git.Command(ctx, l.dir, []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", fmt.Sprint("GIT_HTTP_LOW_SPEED_TIME=", patience)}, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = grace
	out, err := git.Output(cmd)
	if err != nil && ctx.Err() != nil {
		return "", fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	}
	return strings.TrimSpace(string(out)), err
}
