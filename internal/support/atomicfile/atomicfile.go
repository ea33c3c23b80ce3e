// Package atomicfile replaces files so that a reader, or a crash, meets the old
// content or the new and never a part.
package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Pending file has been written beside its target, and is not yet in its place.
type Pending struct{ temporary, target string }

// Stage writes the next content of path. An existing file's mode is kept, and a link is followed.
func Stage(path string, text []byte) (*Pending, error) { return stage(path, fs.ModePerm, Text(text)) }

// A Content writes what a file is to hold.
type Content func(io.Writer) error

// Text returns the content that is text.
func Text(text []byte) Content {
	return func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
}

// stage gives the file no permission beyond allowed.
func stage(path string, allowed fs.FileMode, content Content) (*Pending, error) {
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
	if err := errors.Join(f.Chmod(mode&allowed), content(f), f.Close()); err != nil {
		p.Discard()
		return nil, err
	}
	return p, nil
}

// Commit puts the file in its place.
func (p *Pending) Commit() error { return os.Rename(p.temporary, p.target) }

// Discard removes the file, unless it was committed.
func (p *Pending) Discard() { _ = os.Remove(p.temporary) }

// Write is [Fill] for a text.
func Write(path string, text []byte) error { return Fill(path, Text(text)) }

// Fill replaces the content of path. A device or a pipe is written to directly.
func Fill(path string, content Content) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(content(f), f.Close())
	}
	return replace(path, fs.ModePerm, content)
}

// FillPrivate replaces the content of a regular file, and leaves it to its owner alone.
func FillPrivate(path string, content Content) error { return replace(path, 0o700, content) }

func replace(path string, allowed fs.FileMode, content Content) error {
	p, err := stage(path, allowed, content)
	if err != nil {
		return err
	}
	defer p.Discard()
	return p.Commit()
}
