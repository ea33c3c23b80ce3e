// Package testenv finds what tests need from outside the repository. Where
// something is missing a test skips, saying why, or fails if CI is set.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the top folder of the repository.
func Root() string {
	if _, file, _, ok := runtime.Caller(0); ok && filepath.IsAbs(file) {
		return filepath.Join(file, "..", "..", "..", "..")
	}
	// With -trimpath only the working directory leads there.
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Shared returns a path under the folder "shared" beside the repository.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		missing(t, "this test reads reference data that is kept beside the repository: %v", err)
	}
	return path
}

// Find returns the path of a program that is on PATH or that scripts/tools installed.
func Find(name string) (path string, ok bool) {
	if path, err := exec.LookPath(name); err == nil {
		return path, true
	}
	path, err := exec.LookPath(filepath.Join(Root(), ".tools", "bin", name))
	return path, err == nil
}

// Program returns the path of a program that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, ok := Find(name)
	if !ok {
		missing(t, "%s is not installed: put it on PATH, or run scripts/tools %s", name, group(name))
	}
	return path
}

// group returns the argument with which scripts/tools installs a program.
func group(program string) string {
	switch program {
	case "etcd", "kube-apiserver", "kube-controller-manager", "kubectl":
		return "kubernetes"
	case "moto_server":
		return "moto"
	case "nvim":
		return "editors"
	case "actionlint", "shellcheck", "jq", "curl":
		return "forges"
	case "age-keygen":
		return "sops"
	case "node", "npm", "tsc":
		return "typescript"
	}
	return program
}

func missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
