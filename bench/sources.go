package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func (b *bench) startUp() error {
	samples, err := medians(31, command{args: []string{b.cantor, "version"}}, command{args: []string{"helm", "version"}})
	if err == nil {
		b.compare(comparison{work: "start-up", peer: "helm version", ours: samples[0], theirs: samples[1], goal: 1 / 0.6})
	}
	return err
}

// kustomization builds an overlay on a base of 100 objects, with the usual transformers and a patch of each kind.
func (b *bench) kustomization() error {
	const apps = 50
	files := map[string]string{}
	var resources []string
	for i := range apps {
		name := fmt.Sprintf("app-%d.yaml", i)
		manifest := "apiVersion: apps/v1\nkind: Deployment\n" + asYAML(deploymentBody) + "---\napiVersion: v1\nkind: Service\n" + asYAML(serviceBody)
		files["base/"+name] = strings.ReplaceAll(manifest, "#", fmt.Sprint(i))
		resources = append(resources, name)
	}
	files["base/kustomization.yaml"] = "resources: [" + strings.Join(resources, ", ") + "]\n"
	files["prod/kustomization.yaml"] = `resources: [../base]
namespace: prod
namePrefix: prod-
labels: [{pairs: {env: prod}}]
images: [{name: registry.example.com/app-1, newTag: 2.0.0}]
replicas: [{name: app-2, count: 5}]
configMapGenerator: [{name: settings, literals: [MODE=production]}]
patches:
  - patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app-3}, spec: {minReadySeconds: 5}}"
  - target: {kind: Deployment}
    patch: "- {op: add, path: /spec/revisionHistoryLimit, value: 3}"
`
	dir := filepath.Join(b.dir, "kustomization")
	if err := writeAll(dir, files); err != nil {
		return err
	}
	ours := command{dir: dir, args: []string{b.cantor, "build", "-k", "prod"}}
	theirs := command{dir: dir, args: []string{"kustomize", "build", "prod"}}
	if err := agree(2*apps+1, ours, theirs); err != nil {
		return err
	}
	samples, err := medians(9, ours, theirs)
	if err == nil {
		b.compare(comparison{work: "build a kustomization of 101", peer: "kustomize build", ours: samples[0], theirs: samples[1], goal: 1 / 1.5})
	}
	return err
}

// asYAML turns the fields of an object in a script into those of a YAML document.
func asYAML(body string) string {
	return strings.NewReplacer(",\n  spec:", "\nspec:", "\n  metadata:", "metadata:").Replace(strings.TrimSuffix(body, ",\n")) + "\n"
}

// helmChart measures the work on a chart that helm has installed.
func (s *stage) helmChart() error {
	if err := os.CopyFS(s.ours.dir, os.DirFS(filepath.Join("bench", "testdata"))); err != nil {
		return err
	}
	shell := func(script string) command { return command{s.ours.dir, s.ours.env, []string{"sh", "-c", script}} }
	const release = "store chart --values prod.yaml -n bench"
	flags := []string{"--chart", "chart", "--release", "store", "--values", "prod.yaml", "-n", "bench"}
	if _, err := shell("helm install " + release).run(nil); err != nil {
		return err
	}
	samples, err := medians(31,
		s.ours.with("plan", "--strict", "--detailed-exitcode").with(flags...),
		shell("helm template "+release+" | kubectl diff --server-side -n bench -f - >/dev/null; test $? -le 1"))
	if err != nil {
		return err
	}
	s.compare(comparison{work: "plan a chart of 16", peer: "helm template, kubectl diff", ours: samples[0], theirs: samples[1], goal: 4})

	const hotfixes = `{"spec": {"replicas": 5, "template": {
	  "metadata": {"annotations": {"oncall": "yes"}},
	  "spec": {"nodeSelector": {"pool": "large"}, "containers": [{
	    "name": "main", "image": "registry.example.com/store/api:2.4.1",
	    "resources": {"limits": {"memory": "1Gi"}}, "env": [{"name": "DEBUG", "value": "1"}]}]}}}}`
	if _, err := s.kubectl.with("patch", "deployment", "store-api", "-n", "bench", "-p", hotfixes).run(nil); err != nil {
		return err
	}
	reconcile := s.ours.with("reconcile", "--unclaimed", "--json").with(flags...)
	if out, err := reconcile.output(); err != nil || strings.Count(string(out), `"propose-parameter"`) != 6 {
		return fmt.Errorf("reconcile did not find six edits: %w\n%s", err, out)
	}
	if samples, err = medians(5, reconcile, s.ours.with("plan").with(flags...)); err == nil {
		s.compare(comparison{work: "reconcile six hotfixes to it", peer: "its own plan", ours: samples[0], theirs: samples[1], goal: 0.1})
	}
	return err
}
