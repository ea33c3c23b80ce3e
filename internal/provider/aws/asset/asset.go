// Package asset reads a folder or a file that is to be uploaded, and packs it.
//
// What it gives depends on names, contents and run bits alone, and not on times, owners or the
// order of a listing. So the same source has the same hash, and the same zip, on every machine.
package asset

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// Limits on what is read. It all stays in memory, so that what is uploaded is what was hashed.
const (
	// MaxCodeBytes is what Lambda takes, unzipped.
	MaxCodeBytes = 250 << 20
	MaxSiteBytes = 1 << 30
	MaxFiles     = 200_000
)

// A File is one file of an asset.
type File struct {
	Name       string // with slashes, from the asset's folder
	Executable bool
	Data       []byte
}

// A reader lists the files of one asset.
type reader struct {
	boundary string
	ignored  ignoreRules
	limit    int64

	files   []File
	paths   []string // of files, on disk
	size    int64
	entries int
}

// Read returns the files at a path, in order. Nothing may lie outside boundary, not even through a link.
func Read(root, boundary string, limit int64) ([]File, error) {
	boundary, err := filepath.EvalSymlinks(boundary)
	if err != nil {
		return nil, err
	}
	r := &reader{boundary: boundary, limit: limit}
	real, info, err := r.resolve(root, filepath.Base(root))
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		if r.ignored, err = readIgnoreFile(real); err == nil {
			err = r.folder(real, "", nil)
		}
	} else {
		err = r.file(real, filepath.Base(root), info)
	}
	if err == nil && len(r.files) == 0 {
		err = fmt.Errorf("%s holds no files", filepath.Base(root))
	}
	for i := 0; err == nil && i < len(r.files); i++ {
		r.files[i].Data, err = os.ReadFile(r.paths[i])
	}
	return r.files, err
}

func (r *reader) resolve(onDisk, name string) (string, fs.FileInfo, error) {
	real, err := filepath.EvalSymlinks(onDisk)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	case err != nil:
		return "", nil, err
	case !Within(r.boundary, real):
		return "", nil, fmt.Errorf("%s lies outside the project's repository", name)
	}
	info, err := os.Stat(real)
	return real, info, err
}

func (r *reader) folder(dir, prefix string, around []string) error {
	if slices.Contains(around, dir) {
		return fmt.Errorf("the link %s leads to a folder that contains it", prefix)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(prefix, entry.Name())
		if r.entries++; r.entries > MaxFiles {
			return fmt.Errorf("it has more than the limit of %d files", MaxFiles)
		}
		if entry.Name() == ".git" || name == IgnoreFile || r.ignored.match(name, entry.IsDir()) {
			continue
		}
		real, info, err := r.resolve(filepath.Join(dir, entry.Name()), name)
		switch {
		case err != nil:
		case !info.IsDir():
			err = r.file(real, name, info)
		case !r.ignored.match(name, true):
			err = r.folder(real, name, append(around, dir))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) file(onDisk, name string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is no regular file", name)
	}
	if r.size += info.Size(); r.size > r.limit {
		return fmt.Errorf("it is larger than the limit of %d MiB", r.limit>>20)
	}
	r.files = append(r.files, File{Name: name, Executable: info.Mode()&0o100 != 0})
	r.paths = append(r.paths, onDisk)
	return nil
}

// Hash identifies files. It is not that of their zip, whose bytes a newer compressor may change.
func Hash(files []File) string {
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%q %t %d\n", f.Name, f.Executable, len(f.Data))
		hash.Write(f.Data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Zip packs files. All can be read by everybody, as Lambda needs them to be.
func Zip(files []File) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.Name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		if f.Executable {
			header.SetMode(0o755)
		}
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.Data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// Within reports whether an absolute path is dir or lies below it.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
