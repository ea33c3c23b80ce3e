package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lsp/lsptest"
)

// editor types in one file of 1,000 objects, and times each edit until its diagnostics arrive.
func (b *bench) editor() error {
	const edits, name = 1_000, "src/f000000.ts"
	ctx := context.Background()
	dir, err := b.generate(1_000)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	cmd := exec.Command(b.cantor, "serve", "lsp")
	cmd.Dir = dir
	e, err := lsptest.Start(ctx, cmd)
	if err == nil {
		err = e.Open(ctx, name, string(text))
	}
	if err != nil {
		return err
	}
	defer func() { _ = e.Close(ctx) }()
	var typed, cold []sample
	var early int
	for i := range edits {
		start := time.Now()
		if err := e.Type(ctx, name, nil, strings.Replace(string(text), ":1.0.0", "-"+fmt.Sprint(i), 1)); err != nil {
			return err
		}
		if found := e.Diagnostics(name); len(found) != 1 || !strings.Contains(found[0].Message, fmt.Sprint("-", i, " ")) {
			return fmt.Errorf("edit %d gives the diagnostics %v", i, found)
		}
		typed = append(typed, sample{elapsed: time.Since(start)})
		if i%50 == 0 {
			build, err := command{dir: dir, args: []string{b.cantor, "build"}}.run(nil)
			if err != nil {
				return err
			}
			cold = append(cold, build)
		}
		if i == edits/10 {
			early = peakSoFar(e.Process)
		}
	}
	b.compare(comparison{work: "an edit's diagnostics, at 1,000", peer: "its own cold build", ours: median(typed), theirs: median(cold), goal: 1 / 1.5})
	late := peakSoFar(e.Process)
	b.note(float64(late) <= float64(early)*growthSlack, "the language server peaks at %d MiB after 100 edits, and at %d MiB after 1,000", early, late)
	return nil
}
