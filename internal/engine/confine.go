package engine

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/project"
)

// Confine returns a path as an absolute one, unless it leads out of the repository of a project.
// It is for paths that come from a program, and not from the user's own command line.
func (e *Engine) Confine(options project.Options, path string) (string, error) {
	p, err := e.Open(options)
	if err != nil {
		return "", err
	}
	absolute := p.Path(path)
	real, err := filepath.EvalSymlinks(absolute)
	if _, missing := os.Lstat(absolute); missing != nil { // a file that is still to be made
		real, err = filepath.EvalSymlinks(filepath.Dir(absolute))
	}
	if err != nil || !input.Within(p.Repository, real) {
		return "", fmt.Errorf("%s does not lie in the repository", path)
	}
	return absolute, nil
}
