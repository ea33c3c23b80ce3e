package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A hotfix is a kubectl command, and a word in the path of the field that it changes.
type hotfix struct {
	name, word string
	command    []string
}

func hotfixesOf(name string, workload value.Value) []hotfix {
	container := workload.Get("spec", "template", "spec", "containers").Items()[0]
	only := container.Get("name").Str()
	image, _, _ := strings.Cut(container.Get("image").Str(), "@")
	if tag := strings.LastIndex(image, ":"); tag > strings.LastIndex(image, "/") {
		image = image[:tag]
	}
	patch := func(template string) []string {
		return []string{"patch", name, "-p", `{"spec":{"template":` + template + `}}`}
	}
	fixes := []hotfix{
		{"image tag", "].image", []string{"set", "image", name, only + "=" + image + ":v99.1.2"}},
		{"resource limit", "].resources", []string{"set", "resources", name, "-c", only, "--limits=memory=70Gi"}},
		{"variable", "].env", []string{"set", "env", name, "-c", only, "HOTFIX_LEVEL=debug"}},
		{"node selector", "nodeSelector", patch(`{"spec":{"nodeSelector":{"disk":"ssd"}}}`)},
		{"pod annotation", "metadata.annotations", patch(`{"metadata":{"annotations":{"example.com/incident":"4711"}}}`)},
	}
	if workload.Get("kind").Str() != "DaemonSet" {
		fixes = append(fixes, hotfix{"replicas", "spec.replicas", []string{"scale", name, "--replicas=7"}})
	}
	return fixes
}

// callsOut reports whether installing an object would make the API server dial a Service, which is not on loopback.
func callsOut(body value.Value) bool {
	kind := object.KindOf(body)
	return strings.HasSuffix(kind.Kind, "WebhookConfiguration") || kind.Kind == "APIService" || body.Get("spec", "conversion", "webhook").Defined()
}

func (s subject) hotfix(expected objects) error {
	if slices.ContainsFunc(slices.Collect(maps.Values(expected)), callsOut) {
		return errors.New("not installed, as it has a webhook or an API service")
	}
	// A chart that cannot be taken away again only leaves objects in a throwaway cluster.
	defer func() { _, _ = run("helm", "uninstall", release, "-n", s.namespace, "--no-hooks") }()
	if _, err := run("helm", "install", release, s.chart, "-n", s.namespace, "--create-namespace", "--no-hooks", "-f", s.values); err != nil {
		return err
	}
	totals["charts installed"]++
	started := time.Now()
	if text, err := s.cantor("plan", "--strict", "--detailed-exitcode"); err != nil {
		return fmt.Errorf("the plan is not clean: %s%w", text, err)
	}
	planTime := time.Since(started)
	totals["charts installed, with a clean plan --strict"]++

	names := slices.Sorted(maps.Keys(expected))
	at := slices.IndexFunc(names, func(name string) bool {
		return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, expected[name].Get("kind").Str())
	})
	if at < 0 {
		return nil
	}
	fixes := hotfixesOf(names[at], expected[names[at]])
	for _, fix := range fixes {
		if _, err := run("kubectl", append(fix.command, "-n", s.namespace)...); err != nil {
			return err
		}
	}
	started = time.Now()
	text, err := s.cantor("reconcile", "--unclaimed", "--write", "--json")
	times := float64(time.Since(started)) / float64(planTime)
	totals["most plans' time that one reconcile took"] = max(totals["most plans' time that one reconcile took"], int(times+1))
	var report struct{ Fields []reconciled }
	if err := cmp.Or(err, json.Unmarshal(text, &report)); err != nil {
		return err
	}
	written, _ := os.ReadFile(s.values) // it is only shown
	s.say("plan %v, reconcile %.1f times that: %s", planTime.Round(time.Millisecond), times, strings.Join(strings.Fields(string(written)), " "))
	return s.judgeHotfixes(func() (objects, error) { return s.template() }, fixes, report.Fields, names[at], expected)
}

// A reconciled is one row of reconcile --json.
type reconciled struct {
	Path, Resolution, Description string
	Written                       bool
}

// judgeHotfixes counts a hotfix as written if the real tool now renders it. Whatever else that renders otherwise than before is a wrong edit.
func (s subject) judgeHotfixes(render func() (objects, error), fixes []hotfix, rows []reconciled, workload string, before objects) error {
	after, err := render()
	if err != nil {
		totals["wrong edits"]++
		return err
	}
	container := after[workload].Get("spec", "template", "spec", "containers").Items()[0]
	pod := after[workload].Get("spec", "template")
	rendered := map[string]bool{
		"image tag":      strings.HasSuffix(container.Get("image").Str(), ":v99.1.2"),
		"resource limit": container.Get("resources", "limits", "memory").Str() == "70Gi",
		"variable":       strings.Contains(container.Get("env").JSON(), `{"name":"HOTFIX_LEVEL","value":"debug"}`),
		"node selector":  pod.Get("spec", "nodeSelector", "disk").Str() == "ssd",
		"pod annotation": pod.Get("metadata", "annotations", "example.com/incident").Str() == "4711",
		"replicas":       after[workload].Get("spec", "replicas").Num() == 7,
	}
	for _, fix := range fixes {
		totals["hotfixes"]++
		at := slices.IndexFunc(rows, func(row reconciled) bool {
			return strings.Contains(row.Path, fix.word) && !strings.Contains(row.Path, "checksum")
		})
		switch {
		case at < 0:
			s.say("%s: no row", fix.name)
		case rows[at].Written && rendered[fix.name]:
			totals["hotfixes written"]++
		case rows[at].Written:
			totals["wrong edits"]++
			s.say("%s: written, but it is not rendered", fix.name)
		default:
			totals["hotfixes refused as "+rows[at].Resolution]++
			s.say("%s: %s: %s", fix.name, rows[at].Resolution, rows[at].Description)
		}
	}
	again, err := render()
	generated := again.differing(after)
	for name := range after.differing(before) {
		isHotfix := strings.HasPrefix(name, workload+" ") && slices.ContainsFunc(fixes, func(fix hotfix) bool { return strings.Contains(name, fix.word) })
		isRecord := strings.Contains(name, "version") || strings.Contains(name, "checksum")
		owner, _, _ := strings.Cut(name, " ")
		isHook := object.Annotation(before[owner], "helm.sh/hook") != ""
		if !isHotfix && !isRecord && !isHook && !generated[name] {
			totals["wrong edits"]++
			s.say("the edits also moved %s", name)
		}
	}
	return err
}
