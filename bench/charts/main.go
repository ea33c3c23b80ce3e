// Command charts holds cantor against the real helm, on charts that it is given.
//
//	go run ./bench/charts -cantor bin/cantor [-live] CHART...
//
// For each chart it compares the objects, counts the origins, and tests a sample of them by
// changing their keys. With -live it also installs the chart into the cluster of KUBECONFIG,
// which must be a throwaway one, makes six hotfixes, and has reconcile write them back.
// A chart's values are those in CHART.values.yaml, if there is such a file.
//
// A folder with a kustomization is held against the real kustomize in the same ways. Its files are edited
// and restored. kustomize fetches remote bases, so a root that cantor refuses for having one is passed over.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input/kustomize"
)

var (
	cantor = flag.String("cantor", "cantor", "the `program` to measure")
	live   = flag.Bool("live", false, "also install each chart, and reconcile hotfixes")
	sample = flag.Int("sample", 8, "how many keys of each chart to change, to test origins")
)

const release = "demo"

// totals counts outcomes by name.
var totals = map[string]int{}

// A subject is one chart with a scratch copy of its values.
type subject struct {
	chart, namespace, values string
}

func main() {
	flag.Parse()
	scratch, err := os.MkdirTemp("", "charts")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	for i, chart := range flag.Args() {
		chart = filepath.Clean(chart)
		s := subject{chart: chart, namespace: fmt.Sprintf("charts-%d-%d", os.Getpid(), i), values: filepath.Join(scratch, "values.yaml")}
		if err := s.measure(); err != nil {
			s.say("%v", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		fmt.Printf("%7d %s\n", totals[name], name)
	}
}

func (s subject) measure() error {
	if kustomize.FileIn(s.chart) != "" {
		return overlay{s}.measure()
	}
	given, _ := os.ReadFile(s.chart + ".values.yaml") // most charts need none
	if err := os.WriteFile(s.values, given, 0o600); err != nil {
		return err
	}
	expected, err := s.template()
	if err != nil || len(expected) == 0 {
		totals["charts of which helm renders nothing"]++
		return err
	}
	totals["charts"]++
	if err := s.compare(expected); err != nil {
		return err
	}
	if err := s.checkOrigins(expected); err != nil || !*live {
		return err
	}
	return s.hotfix(expected)
}

func (s subject) say(format string, args ...any) {
	fmt.Printf("%s: %.400s\n", filepath.Base(s.chart), fmt.Sprintf(format, args...))
}

// cantor runs a command on the chart.
func (s subject) cantor(arguments ...string) ([]byte, error) {
	return run(*cantor, append(arguments, "--chart", s.chart, "--release", release, "--values", s.values, "-n", s.namespace)...)
}

func run(program string, arguments ...string) ([]byte, error) {
	output, err := exec.Command(program, arguments...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %w: %s", filepath.Base(program), arguments[0], err, strings.Join(strings.Fields(string(failure.Stderr)), " "))
	}
	return bytes.TrimSpace(output), err
}
