package step

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

const (
	// grace is how long a process has to end by itself, and to close its output.
	grace = 3 * time.Second
	// maxCaptured bounds, in bytes, what is kept of a stream or a response.
	maxCaptured = 1 << 20
)

func (t *task) shell(ctx context.Context) (value.Value, error) {
	return t.execute(shellCommand(ctx, t.text("cmd")), t.path(""))
}

// execute runs a program with the step's variables. Neither the command nor its
// output goes into the error, which is stored: either may hold a secret that cantor does not know.
func (t *task) execute(cmd *exec.Cmd, dir string) (value.Value, error) {
	if _, err := os.Stat(dir); err != nil {
		return value.Value{}, lexicon.Final(err)
	}
	stdout := &stream{task: t}
	stderr := &stream{task: t}
	cmd.Dir = dir
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = grace
	cmd.Env = cmd.Environ()
	if env := cmp.Or(t.text("env"), t.Env); env != "" {
		cmd.Env = append(cmd.Env, "CHANT_ENV="+env)
	}
	for _, f := range t.args.Get("env").Fields() {
		cmd.Env = append(cmd.Env, f.Key+"="+f.Value.Text())
	}
	err := runTree(cmd)
	result := value.Of(map[string]any{"stdout": stdout.finish(), "stderr": stderr.finish(), "exitCode": 0})
	if errors.Is(err, exec.ErrNotFound) {
		return result, lexicon.Final(err)
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return result, fmt.Errorf("the command ended with %w", err)
	}
	return result, nil
}

// A stream shows a process's output line by line, so that no secret is split, and keeps its beginning.
type stream struct {
	task          *task
	pending, kept []byte
}

func (s *stream) Write(data []byte) (int, error) {
	s.kept = append(s.kept, data[:min(len(data), maxCaptured-len(s.kept))]...)
	s.pending = append(s.pending, data...)
	end := bytes.LastIndexByte(s.pending, '\n') + 1
	if len(s.pending) > maxCaptured {
		end = len(s.pending)
	}
	s.flush(end)
	return len(data), nil
}

func (s *stream) flush(end int) {
	if end == 0 {
		return
	}
	var text strings.Builder
	for line := range strings.Lines(s.task.redact(string(s.pending[:end]))) {
		text.WriteString("  " + source.Printable(strings.TrimRight(line, "\r\n")) + "\n")
	}
	s.task.Display.Say(text.String())
	s.pending = s.pending[end:]
}

func (s *stream) finish() string {
	s.flush(len(s.pending))
	return strings.TrimSpace(string(s.kept))
}
