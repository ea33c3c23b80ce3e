package kustomize

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// Limits on one run. Bases can include each other many times over, so a few small files may stand for
// very many objects, and the engine's time grows with the square of their number. Each reading counts.
const (
	maxReads   = 20_000
	maxBytes   = 64 << 20
	maxObjects = 5_000
)

// A disk is the file system of one run of the engine.
type disk struct {
	*tree
	ctx      context.Context
	replaced map[string][]byte // by path
	// aliases lead from names that were made up for vendored files to their copies.
	aliases map[string]string

	reads, bytes, objects int
	nesting               int // of folders that configure plugins
	// refusal is why the run must fail.
	refusal error

	stderr       *os.File // the process's own, while it is put aside
	hasOwnSchema bool
}

// fileSystem overrides the two methods through which the engine finds and reads files. It writes none.
type fileSystem struct {
	filesys.FileSystem
	disk *disk
}

func (d *disk) fileSystem() filesys.FileSystem { return fileSystem{filesys.MakeFsOnDisk(), d} }

// CleanedAbs keeps the name of a kustomization that is a link, so that it is still known for one and vetted.
func (f fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	isKept := isKustomization(path) || f.disk.aliases[path] != ""
	if !isKept || isFolder(path) {
		return f.FileSystem.CleanedAbs(path)
	}
	dir, _, err := f.FileSystem.CleanedAbs(filepath.Dir(path))
	return dir, filepath.Base(path), err
}

func (f fileSystem) ReadFile(path string) ([]byte, error) {
	d := f.disk
	if d.refusal != nil {
		return nil, d.refusal
	}
	if copied := d.aliases[path]; copied != "" {
		path = copied
	}
	// The engine tries each name of a kustomization in turn, and each resource as a file first.
	isGenerated := path == d.generatedPath()
	if isFolder(path) || (!exists(path) && !isGenerated) {
		return nil, fmt.Errorf("%s is no file", d.Name(path))
	}
	var data []byte
	data, d.refusal = d.read(path)
	return data, d.refusal
}

func (d *disk) read(path string) ([]byte, error) {
	if err := d.ctx.Err(); err != nil {
		return nil, err
	}
	real := realPath(path)
	if err := d.Confine(d.request, real); err != nil {
		return nil, err
	}
	data, err := d.textOf(path, real)
	if err != nil {
		return nil, err
	}
	if err := d.count(real, data); err != nil {
		return nil, err
	}
	if isKustomization(path) {
		return d.vet(filepath.Dir(path), data)
	}
	return data, nil
}

func (d *disk) textOf(path, real string) ([]byte, error) {
	if text, replaced := d.replaced[real]; replaced {
		return text, nil
	}
	if isKustomization(path) {
		return d.kustomizationText(filepath.Dir(path), real)
	}
	if plain, isSealed := d.unsealed[real]; isSealed {
		return []byte(plain), nil
	}
	if parsed := d.files[real]; parsed != nil {
		return []byte(parsed.file.Text), nil
	}
	return d.ReadBytes(real)
}

func (d *disk) count(path string, data []byte) error {
	d.reads++
	d.bytes += len(data)
	if parsed := d.files[path]; parsed != nil {
		d.objects += len(objectsIn(parsed.documents))
	}
	if d.reads > maxReads || d.bytes > maxBytes || d.objects > maxObjects {
		return source.Errorf(d.site(), "the kustomization passes the limit of %d objects, %d files or %d MiB", maxObjects, maxReads, maxBytes>>20).
			WithHint("a base counts each time that it is included; split the root")
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// realPath follows the links in a path. One that leads nowhere stays as it is.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}
