package input

import (
	"os"
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Recognizer is a source that can guess how to build a file that no project reads, as an editor has to.
type Recognizer interface {
	// Recognize returns the argument of a request that would read file, or undefined. Its paths are absolute.
	Recognize(file *source.File) value.Value
}

// Above returns the nearest folder at or above dir that isRoot accepts, or "". It stays within a repository.
func Above(dir string, isRoot func(dir string) bool) string {
	for !isRoot(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
