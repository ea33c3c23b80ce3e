package asset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// IgnoreFile, at the top of an asset's folder, lists what is left out, in the notation of .gitignore.
const IgnoreFile = ".cantorignore"

// An ignoreRule is one line of the file.
type ignoreRule struct {
	segments              []string
	restores, onlyFolders bool
}

type ignoreRules []ignoreRule

func readIgnoreFile(dir string) (rules ignoreRules, err error) {
	file, err := source.Read(filepath.Join(dir, IgnoreFile), IgnoreFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(strings.TrimPrefix(file.Text, source.BOM), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		var rule ignoreRule
		line, rule.restores = strings.CutPrefix(line, "!")
		line, rule.onlyFolders = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		line = strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^")
		if _, err := path.Match(line, ""); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", IgnoreFile, i+1, err)
		}
		rule.segments = slices.CompactFunc(strings.Split(line, "/"), func(a, b string) bool { return a == "**" && b == "**" })
		rules = append(rules, rule)
	}
	return rules, nil
}

// match reports whether a file is left out. The last rule that fits decides.
func (rules ignoreRules) match(name string, isFolder bool) (ignored bool) {
	for _, rule := range rules {
		if (isFolder || !rule.onlyFolders) && fits(rule.segments, strings.Split(name, "/")) {
			ignored = !rule.restores
		}
	}
	return ignored
}

func fits(pattern, name []string) bool {
	switch {
	case len(pattern) == 0 || len(name) == 0:
		return len(pattern) == len(name)
	case pattern[0] == "**":
		return len(pattern) == 1 || fits(pattern[1:], name) || fits(pattern, name[1:])
	}
	matches, _ := path.Match(pattern[0], name[0]) // the pattern has been checked
	return matches && fits(pattern[1:], name[1:])
}
