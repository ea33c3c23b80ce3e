package kustomize

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

var _ input.Bundler = Source{}

// Bundle knows a kustomization, by its folder or its file.
func (Source) Bundle(path string) input.Flags {
	if isKustomization(path) && !isFolder(path) {
		path = filepath.Dir(path)
	}
	entries, _ := os.ReadDir(path) // what is no folder holds none
	if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !entry.IsDir() && isKustomization(entry.Name()) }) {
		return nil
	}
	return input.Flags{Name: {path}}
}

// Calls makes one of each folder. A kustomization sets its namespace itself.
func (s Source) Calls(given input.Flags, _ string) ([]value.Value, error) {
	return s.Requested(given, nil)
}
