//go:build unix

package step

import (
	"context"
	"os/exec"
	"sync/atomic"
	"syscall"
)

func shellCommand(ctx context.Context, command string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", command)
}

// runTree runs cmd in a process group that ends with its context. The group's
// leader is a guard that kills it when a pipe closes, so it ends too if cantor is killed.
func runTree(cmd *exec.Cmd) error {
	guard := exec.CommandContext(context.Background(), "/bin/sh", "-c", `trap "" TERM; read -r _ || kill -s KILL 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return err
	}
	group := guard.Process.Pid
	var stopped atomic.Bool
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Cancel = func() error {
		stopped.Store(true)
		return syscall.Kill(-group, syscall.SIGTERM)
	}
	err = cmd.Run()
	if stopped.Load() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	} else {
		// What a finished command left in the background may stay.
		_, _ = pipe.Write([]byte("\n"))
	}
	_ = guard.Wait()
	return err
}
