package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// An overlay is a subject whose folder holds a kustomization.
type overlay struct{ subject }

func documentsOf(text []byte, err error) ([]value.Value, error) {
	if err != nil {
		return nil, err
	}
	return object.ParseManifest(&source.File{Text: string(text)})
}

func (o overlay) measure() error {
	built, refusal := documentsOf(run(*cantor, "build", "--no-validate", "-k", o.chart))
	if refusal != nil {
		totals["kustomizations that are empty, remote or refused"]++
		return refusal
	}
	expected, err := documentsOf(run("kustomize", "build", o.chart))
	if err != nil {
		return err
	}
	totals["kustomizations"]++
	if !value.Equal(value.List(built...), value.List(expected...)) {
		return errors.New("differs from kustomize")
	}
	totals["kustomizations equal to kustomize's output"]++
	if err := o.checkOrigins(built); err != nil || !*live {
		return err
	}
	return o.hotfix(built)
}

// checkOrigins counts the origins. For a sample of the texts it changes the scalar that is named, which must move the field.
func (o overlay) checkOrigins(built []value.Value) error {
	text, err := run(*cantor, "explain", "--json", "--no-validate", "-k", o.chart)
	var report struct{ Fields []explained }
	if err := cmp.Or(err, json.Unmarshal(text, &report)); err != nil {
		return err
	}
	// Rows come in the order of the leaves.
	var paths []value.Path
	var candidates []int
	for path, leaf := range value.List(built...).Leaves() {
		row := report.Fields[len(paths)]
		paths = append(paths, slices.Clone(path))
		if object.KindOf(built[path[0].Index]) == object.CRD {
			continue
		}
		totals["fields outside CRDs of origin "+string(row.Origin.Kind)]++
		// Another identity makes another object or element, and not another value.
		isIdentity := slices.Contains([]string{"apiVersion", "kind", "name", "namespace"}, path.Last())
		if row.Origin.Kind == provenance.Unknown {
			o.say("unknown origin of %s %s", row.Entity, row.Path)
		} else if leaf.Str() != "" && !isIdentity {
			candidates = append(candidates, len(paths)-1)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	for _, i := range candidates[:min(len(candidates), *sample)] {
		row := report.Fields[i]
		changed, err := o.buildWithChange(row.Origin)
		if err != nil {
			continue // it is no plain word, or kustomize refuses another
		}
		totals["origins tested"]++
		if value.Equal(value.List(changed...).At(paths[i]), value.List(built...).At(paths[i])) {
			totals["origins that are wrong"]++
			o.say("%s %s does not move with %s:%d", row.Entity, row.Path, row.Origin.File, row.Origin.Line)
		}
	}
	return nil
}

// buildWithChange has kustomize build with a letter added to the line of a scalar.
func (o overlay) buildWithChange(at provenance.Origin) ([]value.Value, error) {
	original, err := os.ReadFile(at.File)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(original), "\n")
	line := lines[at.Line-1]
	if strings.ContainsAny(line, "#|>{[") {
		return nil, errors.New("the scalar does not end its line")
	}
	word := strings.TrimRight(line, "\"' \r")
	lines[at.Line-1] = word + "x" + line[len(word):]
	if err := os.WriteFile(at.File, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
		return nil, err
	}
	changed, err := documentsOf(run("kustomize", "build", o.chart))
	return changed, errors.Join(err, os.WriteFile(at.File, original, 0o644))
}

// wrap writes an overlay of the subject, so that all of it is a shared base. It leaves
// out custom kinds, and what would make the API server call a Service.
func (o overlay) wrap(built []value.Value) (dir string, err error) {
	dir = filepath.Dir(o.values)
	absolute, err := filepath.Abs(o.chart)
	base, unrelated := filepath.Rel(dir, absolute)
	if err := errors.Join(err, unrelated); err != nil {
		return "", err
	}
	var patches []any
	names := map[string]bool{}
	for _, body := range built {
		key := object.KeyOf(body)
		isCustom := key.GroupKind == object.CRD || catalog.Lookup(body.Get("apiVersion").Str(), key.Kind) == nil || isCustomGroup(key.Group)
		// One namespace cannot hold two objects of a name.
		if name := key.Kind + "/" + key.Name; isCustom || callsOut(body) || names[name] {
			patches = append(patches, map[string]any{
				"target": map[string]any{"kind": key.Kind, "name": key.Name, "namespace": key.Namespace},
				"patch":  `{apiVersion: v1, kind: Any, metadata: {name: any}, $patch: delete}`,
			})
		} else {
			names[name] = true
		}
	}
	text := value.Of(map[string]any{"namespace": o.namespace, "resources": []string{filepath.ToSlash(base)}, "patches": patches})
	return dir, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), codec.AppendYAML(nil, text), 0o600)
}

func isCustomGroup(group string) bool {
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") || strings.HasPrefix(group, "gateway.")
}

func (o overlay) hotfix(built []value.Value) error {
	dir, err := o.wrap(built)
	if err != nil {
		return err
	}
	render := func() (objects, error) {
		text, err := run("kustomize", "build", dir)
		found, unparsed := parseObjects(text)
		return found, errors.Join(err, unparsed)
	}
	before, err := render()
	if err != nil || len(before) == 0 {
		return err
	}
	if _, err := run("kubectl", "create", "namespace", o.namespace); err != nil {
		return err
	}
	if _, err := run("kubectl", "apply", "-k", dir); err != nil {
		totals["kustomizations that the server refuses"]++
		return err
	}
	totals["kustomizations applied"]++
	if text, err := run(*cantor, "plan", "-k", dir, "--strict", "--detailed-exitcode"); err != nil {
		return fmt.Errorf("the plan is not clean: %s%w", text, err)
	}
	totals["kustomizations applied, with a clean plan --strict"]++

	names := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(name string) bool {
		return !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, before[name].Get("kind").Str())
	})
	if len(names) == 0 {
		return nil
	}
	// Another workload each time, since many roots share their first.
	workload := names[totals["kustomizations"]%len(names)]
	fixes := hotfixesOf(workload, before[workload])
	for _, fix := range fixes {
		if _, err := run("kubectl", append(fix.command, "-n", o.namespace)...); err != nil {
			return err
		}
	}
	text, err := run(*cantor, "reconcile", "-k", dir, "--unclaimed", "--write", "--json")
	var report struct{ Fields []reconciled }
	if err := cmp.Or(err, json.Unmarshal(text, &report)); err != nil {
		return err
	}
	if _, err := run(*cantor, "plan", "-k", dir, "--strict", "--detailed-exitcode"); err != nil {
		totals["plans that are not clean after reconcile"]++
		o.say("the plan after reconcile is not clean")
	}
	return o.judgeHotfixes(render, fixes, report.Fields, workload, before)
}
