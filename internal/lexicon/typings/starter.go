package typings

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const starterConfig = `import type { ChantConfig } from "@intentius/chant";

export default {
  lexicons: [%q],
  sourceDir: "src",
  // cantor marks what it applies with these, and deletes nothing that lacks them.
  ownership: { stack: %q, env: "dev" },
} satisfies ChantConfig;
`

const starterIgnore = `# Built output may hold secrets.
dist/
# Saved plans, and the journals of runs.
*.plan
.chant/runs/
node_modules/
`

// Start writes the files of a new project into dir and returns their names. If one of them exists, it writes none.
func Start(dir string, lex Lexicon) ([]string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	names := []string{"chant.config.ts", filepath.Join("src", "app.ts")}
	for _, name := range append([]string{"chant.config.json"}, names...) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s already exists, and init overwrites nothing", filepath.Join(dir, name))
		}
	}
	starter, err := fs.ReadFile(lex.Files(), "editor/starter.ts")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "src"), 0o755); err != nil {
		return nil, err
	}
	for i, text := range []string{fmt.Sprintf(starterConfig, lex.Name(), stackName(filepath.Base(absolute))), string(starter)} {
		if err := os.WriteFile(filepath.Join(dir, names[i]), []byte(text), 0o644); err != nil {
			return nil, err
		}
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Lstat(ignore); err == nil {
		return names, nil
	}
	return append(names, ".gitignore"), os.WriteFile(ignore, []byte(starterIgnore), 0o644)
}

// stackName makes a folder's name fit for a label or a tag. Many projects lie in a folder
// called infra, and two with one stack name would prune each other, so it ends at random.
func stackName(folder string) string {
	const longest = 40
	name := strings.Join(strings.FieldsFunc(strings.ToLower(folder), func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789", r)
	}), "-")
	return cmp.Or(strings.TrimRight(name[:min(len(name), longest)], "-"), "app") + "-" + strings.ToLower(rand.Text()[:6])
}
