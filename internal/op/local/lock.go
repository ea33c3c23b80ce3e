package local

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/op"
)

// ErrRunning refuses a second run of one Op.
var ErrRunning = errors.New("is already running")

const (
	poll = 50 * time.Millisecond
	// patience outlasts a command that only looks at the lock.
	patience = 500 * time.Millisecond
)

// Dir returns the folder that holds the runs of an Op, in the project at root.
func Dir(root, name string) string {
	return filepath.Join(root, ".chant", "runs", strings.ReplaceAll(url.QueryEscape(name), ".", "%2E"))
}

// lock takes the lock of an Op. The system frees it when the process ends, however that happens.
func lock(root, name string, wait time.Duration) (release func(), err error) {
	dir := Dir(root, name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	} else if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(wait); ; time.Sleep(poll) {
		if err = tryLock(f); !errors.Is(err, ErrRunning) || !time.Now().Before(deadline) {
			break
		}
	}
	if err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return func() { _ = f.Close() }, nil
}

// Lock keeps other runs of an Op, and of the components in it, from starting in the project at root.
func Lock(root string, o *op.Op) (release func(), err error) {
	names := []string{o.Name}
	for _, s := range o.Root.Steps {
		if s.Unit != "" && !slices.Contains(names, op.ComponentPrefix+s.Unit) {
			names = append(names, op.ComponentPrefix+s.Unit)
		}
	}
	var held []func()
	release = func() {
		for _, free := range held {
			free()
		}
	}
	for _, name := range names {
		free, err := lock(root, name, patience)
		if err != nil {
			release()
			return nil, err
		}
		held = append(held, free)
	}
	return release, nil
}
