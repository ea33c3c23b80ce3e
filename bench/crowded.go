package main

import (
	"fmt"
	"strings"
	"time"
)

// crowded measures what must not grow with other people's things: their kinds, their data, and the distance to the cluster.
func (s *stage) crowded() error {
	for _, measure := range []func() error{s.manyKeys, s.othersData, s.manyKinds} {
		if err := measure(); err != nil {
			return err
		}
	}
	return nil
}

// manifest writes a file, and returns the flags that make it a stack.
func (s *stage) manifest(stack, text string) ([]string, error) {
	return []string{"-f", stack + ".yaml", "--stack", stack, "-n", "bench"}, writeAll(s.ours.dir, map[string]string{stack + ".yaml": text})
}

func repeated(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func (s *stage) deploy(stack, text string) (flags []string, err error) {
	if flags, err = s.manifest(stack, text); err == nil {
		_, err = s.ours.with("apply", "--yes").with(flags...).run(nil)
	}
	return flags, err
}

func (s *stage) manyKeys() error {
	var plans []command
	for _, keys := range []int{1_000, 10_000} {
		name := fmt.Sprint("keys-", keys)
		text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n" + repeated(keys, "  key-#: old\n")
		flags, err := s.deploy(name, text)
		if err == nil {
			_, err = s.manifest(name, strings.ReplaceAll(text, "old", "new"))
		}
		if err != nil {
			return err
		}
		plans = append(plans, s.ours.with("plan").with(flags...))
	}
	samples, err := medians(3, plans...)
	if err == nil {
		s.noteGrowth("a plan of 10,000 changed keys in one ConfigMap", samples[0], samples[1])
	}
	return err
}

func (s *stage) othersData() error {
	const configMap = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s-#}, data: {text: %s}}\n"
	if _, err := s.deploy("large", repeated(36, fmt.Sprintf(configMap, "large", strings.Repeat("x", 500_000)))); err != nil {
		return err
	}
	flags, err := s.deploy("small", repeated(1, fmt.Sprintf(configMap, "small", "x")))
	if err != nil {
		return err
	}
	seen, err := s.watch(s.ours.with("plan").with(flags...), 0)
	if err == nil {
		s.note(seen.bytes < 1<<20, "beside 18 MB of another stack's ConfigMaps, a plan of one downloads %d KB", seen.bytes>>10)
	}
	return err
}

const definition = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things#.group#.example.com}
spec:
  group: group#.example.com
  scope: Namespaced
  names: {kind: Thing#, plural: things#}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func (s *stage) manyKinds() error {
	const latency = 50 * time.Millisecond
	if _, err := s.deploy("kinds", repeated(300, definition)); err != nil {
		return err
	}
	var plan, diff traffic
	var err error
	for range 2 { // the first round warms the server's caches, and kubectl's
		if plan, err = s.watch(s.in("bench", "plan", "--detailed-exitcode"), latency); err != nil {
			return err
		}
		if diff, err = s.watch(s.peer("diff", "bench"), latency); err != nil {
			return err
		}
	}
	s.compare(comparison{work: "plan 100, with 300 CRDs and 50 ms of latency", peer: "kubectl diff --server-side", ours: plan.sample, theirs: diff.sample})

	flags, err := s.deploy("spaces", repeated(21, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: space-#}}\n"))
	if err == nil {
		_, err = s.manifest("spaces", "{apiVersion: v1, kind: Namespace, metadata: {name: space-0}}")
	}
	if err != nil {
		return err
	}
	seen, err := s.watch(s.ours.with("plan").with(flags...), 0)
	if err == nil {
		s.note(len(seen.reads) < 1_000, "there, a plan that deletes 20 namespaces sends %d requests", len(seen.reads))
	}
	return err
}
