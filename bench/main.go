// Command bench measures cantor beside its peers, on the same generated objects,
// after checking that their outputs agree. make bench runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A comparison is one piece of work, done by cantor and by a peer.
type comparison struct {
	work, peer   string
	ours, theirs sample
	goal         float64 // the least ratio; 0 if it is only reported
}

func (c comparison) ratio() float64 { return float64(c.theirs.elapsed) / float64(c.ours.elapsed) }

type bench struct {
	dir, cantor, tools string
	comparisons        []comparison
	notes              []string
	missed             bool
}

func main() {
	log.SetFlags(0)
	only := flag.String("only", "build,start,kustomize,editor,cluster,reconcile,helm,crowded,growth", "the parts to run")
	chart := flag.String("chart", "", "write the ratios to this SVG `file`")
	flag.Parse()
	if err := run(strings.Split(*only, ","), *chart); err != nil {
		log.Fatal(err)
	}
}

func run(parts []string, chart string) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	b := &bench{cantor: filepath.Join(root, "bin", "cantor"), tools: filepath.Join(root, ".tools")}
	if b.dir, err = os.MkdirTemp("", "cantor-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	growth := slices.Contains(parts, "growth")
	for _, part := range []struct {
		name string
		run  func() error
	}{
		{"build", func() error { return b.builds(growth) }},
		{"start", b.startUp},
		{"kustomize", b.kustomization},
		{"editor", b.editor},
		{"cluster", func() error { return b.cluster(growth) }},
		{"reconcile", func() error { return b.onCluster(1_000, (*stage).reconcile) }},
		{"helm", func() error { return b.onCluster(2, (*stage).helmChart) }},
		{"crowded", func() error { return b.onCluster(100, (*stage).crowded) }},
	} {
		if !slices.Contains(parts, part.name) {
			continue
		}
		if err := part.run(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	b.print()
	if chart != "" {
		if err := os.WriteFile(chart, b.chart(), 0o644); err != nil {
			return err
		}
	}
	if b.missed {
		return fmt.Errorf("a goal was missed")
	}
	return nil
}

func (b *bench) compare(c comparison) {
	log.Printf("%s: %s against %s", c.work, c.ours, c.theirs)
	b.comparisons = append(b.comparisons, c)
	b.missed = b.missed || c.ratio() < c.goal
}

// note records a figure that is not a ratio, and whether it meets its goal.
func (b *bench) note(met bool, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !met {
		text = text + " (MISSED)"
		b.missed = true
	}
	log.Print(text)
	b.notes = append(b.notes, text)
}

func (b *bench) print() {
	fmt.Print("\n| Work | cantor | Peer | Peer's time | Ratio | Goal |\n|---|---|---|---|---|---|\n")
	for _, c := range b.comparisons {
		goal := fmt.Sprintf("%.3g×", c.goal)
		if c.goal == 0 {
			goal = "none"
		}
		if c.ratio() < c.goal {
			goal += " (MISSED)"
		}
		fmt.Printf("| %s | %s | %s | %s | %.2f× | %s |\n", c.work, c.ours, c.peer, c.theirs, c.ratio(), goal)
	}
	fmt.Printf("\n- %s\n", strings.Join(b.notes, "\n- "))
}

func (b *bench) chart() []byte {
	const left, width, row = 230.0, 420.0, 48
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="940" height="%d" font-family="sans-serif" font-size="13">`,
		row*len(b.comparisons)+16)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	for i, c := range b.comparisons {
		y := 12 + i*row
		longest := float64(max(c.ours.elapsed, c.theirs.elapsed))
		fmt.Fprintf(&svg, `<text x="12" y="%d">%s</text>`, y+22, c.work)
		bar := func(y int, colour, label string, elapsed time.Duration) {
			length := width * float64(elapsed) / longest
			fmt.Fprintf(&svg, `<rect x="%g" y="%d" width="%.1f" height="15" fill="%s"/><text x="%.1f" y="%d">%s</text>`,
				left, y, length, colour, left+length+6, y+12, label)
		}
		bar(y, "#1a7f37", fmt.Sprintf("cantor %s, %.2g× as fast", duration(c.ours.elapsed), c.ratio()), c.ours.elapsed)
		bar(y+18, "#afb8c1", c.peer+" "+duration(c.theirs.elapsed), c.theirs.elapsed)
		svg.WriteByte('\n')
	}
	return []byte(svg.String() + "</svg>\n")
}
