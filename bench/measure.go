package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A sample is the cost of one command.
type sample struct {
	elapsed time.Duration
	mib     int // peak resident memory; 0 where it cannot be read
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func (s sample) String() string {
	if s.mib == 0 {
		return duration(s.elapsed)
	}
	return fmt.Sprintf("%s, %d MiB", duration(s.elapsed), s.mib)
}

// A command is a program to time. It must succeed.
type command struct {
	dir  string
	env  []string
	args []string
}

func (c command) with(args ...string) command {
	c.args = slices.Concat(c.args, args)
	return c
}

func (c command) output() ([]byte, error) {
	var stdout bytes.Buffer
	_, err := c.run(&stdout)
	return stdout.Bytes(), err
}

func (c command) run(stdout *bytes.Buffer) (sample, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), c.env...)
	cmd.Stderr = &stderr
	if stdout != nil {
		cmd.Stdout = stdout
	}
	resetPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%.2000s", strings.Join(c.args, " "), err, &stderr)
	}
	return sample{time.Since(start), peakMiB(cmd.ProcessState)}, nil
}

// medians runs the commands in turn, so that a busy spell of the machine falls on all alike.
func medians(rounds int, commands ...command) ([]sample, error) {
	samples := make([][]sample, len(commands))
	for range rounds {
		for i, c := range commands {
			s, err := c.run(nil)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	middle := make([]sample, len(commands))
	for i := range samples {
		middle[i] = median(samples[i])
	}
	return middle, nil
}

func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.elapsed, b.elapsed) })
	return samples[len(samples)/2]
}
