package project

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project/sops"
)

// MaxSourceBytes is what the text files of one build may hold together. All stay in memory, for their origins.
const MaxSourceBytes = 256 << 20

// A fileSet holds the files that one build has read. Each build makes its own
// [source.File] of a text, so what one of them masks, no other sees.
type fileSet struct {
	mu     sync.Mutex
	byPath map[string]func() (*source.File, error)
	// others are the paths that were read as bytes.
	others map[string]bool
	// sealed holds an error for each file that could not be decrypted.
	sealed []error
	// hasSealed is set with the first of those, and isSwayed once source has decided something by a stand-in.
	hasSealed, isSwayed atomic.Bool
	size                atomic.Int64
}

// Read loads the file at an absolute path, or its overlay. Every call for one path gives the same file.
func (p *Project) Read(path string) (*source.File, error) {
	p.files.mu.Lock()
	load := p.files.byPath[path]
	if load == nil {
		load = sync.OnceValues(func() (*source.File, error) {
			if text, edited := p.Overlay[path]; edited {
				return &source.File{Name: p.Name(path), Path: path, Text: text}, nil
			}
			if p.files.size.Load() > MaxSourceBytes {
				return nil, errTooMuchSource
			}
			file, err := source.Read(path, p.Name(path))
			if err == nil && p.files.size.Add(int64(len(file.Text))) > MaxSourceBytes {
				return nil, errTooMuchSource
			}
			return file, err
		})
		p.files.byPath[path] = load
	}
	p.files.mu.Unlock()
	return load()
}

// errTooMuchSource names no file: they are read in parallel, so which one passes the limit is chance.
var errTooMuchSource = fmt.Errorf("the files of this build pass the limit of %d MiB in all", MaxSourceBytes>>20)

// ReadBytes is [Project.Read] for a file that need not be text.
func (p *Project) ReadBytes(path string) ([]byte, error) {
	p.files.mu.Lock()
	p.files.others[path] = true
	p.files.mu.Unlock()
	if text, edited := p.Overlay[path]; edited {
		return []byte(text), nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, source.MaxFileSize+1))
	if len(data) > source.MaxFileSize {
		return nil, fmt.Errorf("%s: file is larger than the limit of %d MiB", p.Name(path), source.MaxFileSize>>20)
	}
	return data, err
}

// FilesRead returns the paths of all files that have been read so far, in order.
func (p *Project) FilesRead() []string {
	p.files.mu.Lock()
	defer p.files.mu.Unlock()
	paths := slices.AppendSeq(slices.Collect(maps.Keys(p.files.byPath)), maps.Keys(p.files.others))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// streams keep the text of what can be read only once, or takes a program to read.
type streams struct {
	mu    sync.Mutex
	texts map[string]string
	sops  sops.Program
}

// ReadStream loads a pipe or [input.StandardInput], to be shown as name. A rebuild gets the same text.
func (p *Project) ReadStream(path, name string) (*source.File, error) {
	p.streams.mu.Lock()
	defer p.streams.mu.Unlock()
	text, known := p.streams.texts[path]
	if !known {
		file, err := readStream(path, name)
		if err != nil {
			return nil, err
		}
		text = file.Text
		p.streams.texts[path] = text
	}
	return &source.File{Name: name, Text: text}, nil
}

func readStream(path, name string) (*source.File, error) {
	if path == input.StandardInput {
		return source.ReadFrom(os.Stdin, name)
	}
	return source.Read(path, name)
}

// Path resolves a path from the command line.
func (p *Project) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.WorkDir, path)
}

// Name returns how the file at an absolute path is shown: from the project's root,
// or where the command line names the source, as the user would type it.
func (p *Project) Name(path string) string {
	base := p.Root
	if p.ReplacesSource() {
		base = p.WorkDir
	}
	rel, err := filepath.Rel(base, path)
	isFarAway := p.ReplacesSource() && len(rel) > len(path)
	if err != nil || isFarAway {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(rel)
}

func realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func within(dir, path string) bool { return input.Within(dir, path) }
