// Package atomicfile replaces files so that a reader, or a crash, meets the old
// content or the new and never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A Pending file has been written beside its target, and is not yet in its place.
type Pending struct{ temporary, target string }

// Stage writes the next content of path. An existing file's mode is kept, and a link is followed.
func Stage(path string, chunks ...[]byte) (*Pending, error) { return stage(path, fs.ModePerm, chunks) }

// stage gives the file no permission beyond allowed.
func stage(path string, allowed fs.FileMode, chunks [][]byte) (*Pending, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return nil, err
	}
	p := &Pending{f.Name(), path}
	if err := errors.Join(f.Chmod(mode&allowed), writeAndClose(f, chunks)); err != nil {
		p.Discard()
		return nil, err
	}
	return p, nil
}

func writeAndClose(f *os.File, chunks [][]byte) (err error) {
	for i := 0; i < len(chunks) && err == nil; i++ {
		_, err = f.Write(chunks[i])
	}
	return errors.Join(err, f.Close())
}

// Commit puts the file in its place.
func (p *Pending) Commit() error { return os.Rename(p.temporary, p.target) }

// Discard removes the file, unless it was committed.
func (p *Pending) Discard() { _ = os.Remove(p.temporary) }

// Write replaces the content of path. A device or a pipe is written to directly.
func Write(path string, chunks ...[]byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return writeAndClose(f, chunks)
	}
	return replace(path, fs.ModePerm, chunks)
}

// WritePrivate replaces the content of a regular file, and leaves it to its owner alone.
func WritePrivate(path string, chunks ...[]byte) error { return replace(path, 0o700, chunks) }

func replace(path string, allowed fs.FileMode, chunks [][]byte) error {
	p, err := stage(path, allowed, chunks)
	if err != nil {
		return err
	}
	defer p.Discard()
	return p.Commit()
}
