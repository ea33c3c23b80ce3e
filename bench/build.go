package main

import (
	"fmt"
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

const (
	memoryGoal = 200 // MiB, for 10,000 objects
	// growthSlack is how much more than tenfold still counts as in proportion.
	growthSlack = 1.3
)

func (b *bench) installPeers() (jsonnet, cdk8s command, err error) {
	bin := filepath.Join(b.tools, "bin")
	modules := filepath.Join(b.tools, "cdk8s")
	for _, install := range []command{
		{env: []string{"GOBIN=" + bin}, args: []string{"go", "install", "github.com/google/go-jsonnet/cmd/jsonnet@v0.22.0"}},
		{args: []string{"npm", "install", "--no-audit", "--no-fund", "--prefix", modules, "cdk8s@2", "constructs@10"}},
	} {
		if _, err := install.run(nil); err != nil {
			return jsonnet, cdk8s, err
		}
	}
	jsonnet = command{args: []string{filepath.Join(bin, "jsonnet"), "-y", "peers/main.jsonnet"}}
	return jsonnet, command{
		env:  []string{"NODE_PATH=" + filepath.Join(modules, "node_modules")},
		args: []string{"node", "peers/main.js"},
	}, nil
}

func (b *bench) builds(growth bool) error {
	jsonnet, cdk8s, err := b.installPeers()
	if err != nil {
		return err
	}
	var ours command
	for _, c := range []struct {
		comparison
		objects, rounds int
		generate        func(objects int) (dir string, err error)
		command         command
	}{
		{comparison{work: "build 10,000 from composites", peer: "go-jsonnet", goal: 6}, 10_000, 7, b.generateComposites, jsonnet},
		{comparison{work: "build 10 from literals", peer: "cdk8s", goal: 5}, 10, 15, b.generate, cdk8s},
		{comparison{work: "build 1,000 from literals", peer: "go-jsonnet", goal: 5}, 1_000, 9, b.generate, jsonnet},
		{comparison{work: "build 10,000 from literals", peer: "go-jsonnet", goal: 10}, 10_000, 5, b.generate, jsonnet},
	} {
		if c.command.dir, err = c.generate(c.objects); err != nil {
			return err
		}
		ours = command{dir: c.command.dir, args: []string{b.cantor, "build"}}
		if err := agree(c.objects, ours, c.command); err != nil {
			return fmt.Errorf("%s: %w", c.work, err)
		}
		samples, err := medians(c.rounds, ours, c.command)
		if err != nil {
			return err
		}
		c.ours = samples[0]
		c.theirs = samples[1]
		b.compare(c.comparison)
		if c.objects == 10_000 {
			b.note(c.ours.mib <= memoryGoal, "%s peaks at %d MiB; the goal is at most %d", c.work, c.ours.mib, memoryGoal)
		}
	}
	if !growth {
		return nil
	}
	dir, err := b.generate(100_000)
	if err != nil {
		return err
	}
	samples, err := medians(5, ours, command{dir: dir, args: []string{b.cantor, "build"}})
	if err == nil {
		b.noteGrowth("build 100,000", samples[0], samples[1])
	}
	return err
}

func (b *bench) noteGrowth(work string, tenth, whole sample) {
	time := float64(whole.elapsed) / float64(tenth.elapsed)
	memory := float64(whole.mib) / float64(max(1, tenth.mib))
	b.note(max(time, memory) <= 10*growthSlack, "%s takes %s: %.1f times the time and %.1f times the memory of a tenth as many",
		work, whole, time, memory)
}

// agree checks that two commands print the same n documents.
func agree(n int, commands ...command) error {
	var outputs []value.Value
	for _, c := range commands {
		text, err := c.output()
		if err != nil {
			return err
		}
		documents, err := codec.ParseYAML(&source.File{Name: c.args[0], Text: string(text)}, codec.YAMLOptions{})
		if err != nil {
			return err
		}
		outputs = append(outputs, value.List(documents...))
		if len(documents) != n || !value.Equal(outputs[0], outputs[len(outputs)-1]) {
			return fmt.Errorf("%s does not print the same %d objects", c.args[0], n)
		}
	}
	return nil
}
