package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// objects are by kind and name. They are read by Kubernetes' own parser, and not by cantor's.
type objects map[string]value.Value

func parseObjects(text []byte) (objects, error) {
	found := objects{}
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(append(text, '\n'))))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		var data any
		if err := cmp.Or(err, yaml.Unmarshal(document, &data)); err != nil {
			return nil, err
		}
		bodies := []value.Value{value.Of(data)}
		if strings.HasSuffix(bodies[0].Get("kind").Str(), "List") {
			bodies = bodies[0].Get("items").Items()
		}
		for _, body := range bodies {
			if !body.Empty() {
				found[body.Get("kind").Str()+"/"+object.Meta(body, "name")] = body
			}
		}
	}
}

// differing returns the leaves, as kind/name and path, that either side has and the other has otherwise.
func (a objects) differing(b objects) map[string]bool {
	found := map[string]bool{}
	for _, sides := range [][2]objects{{a, b}, {b, a}} {
		for name, body := range sides[0] {
			for path, leaf := range body.Leaves() {
				if !value.Equal(leaf, sides[1][name].At(path)) {
					found[name+" "+path.String()] = true
				}
			}
		}
	}
	return found
}

func (s subject) template(more ...string) (objects, error) {
	arguments := []string{"template", release, s.chart, "--include-crds", "--kube-version", "1.34.0", "-n", s.namespace, "-f", s.values}
	text, err := run("helm", append(arguments, more...)...)
	if err != nil {
		return nil, err
	}
	return parseObjects(text)
}

// compare leaves out the fields in which two runs of helm differ.
func (s subject) compare(expected objects) error {
	text, err := s.cantor("build")
	if err != nil {
		return err
	}
	built, err := parseObjects(text)
	if err != nil {
		return err
	}
	differing := built.differing(expected)
	if len(differing) > 0 {
		again, err := s.template()
		if err != nil {
			return err
		}
		generated := again.differing(expected)
		maps.DeleteFunc(differing, func(name string, _ bool) bool { return generated[name] })
	}
	if len(differing) > 0 {
		return fmt.Errorf("differs from helm in %v", slices.Sorted(maps.Keys(differing)))
	}
	totals["charts equal to helm's output"]++
	totals["objects in those"] += len(expected)
	return nil
}

// An explained is one row of explain --json.
type explained struct {
	Entity, Path string
	Value        any
	Origin       provenance.Origin
}

// object returns the kind and the name in the row's entity.
func (e explained) object() string {
	parts := strings.Split(e.Entity, "/")
	kind := slices.IndexFunc(parts, func(part string) bool { return part != strings.ToLower(part) })
	return parts[max(kind, 0)] + "/" + parts[len(parts)-1]
}

func (s subject) explain() ([]explained, error) {
	text, err := s.cantor("explain", "--json")
	var report struct{ Fields []explained }
	return report.Fields, cmp.Or(err, json.Unmarshal(text, &report))
}

var plainKey = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// checkOrigins counts the origins. Then it has helm render with one key changed: each field that names
// that key alone must move, and each field that moves must name it.
func (s subject) checkOrigins(expected objects) error {
	rows, err := s.explain()
	if err != nil {
		return err
	}
	// Rows come in the order of the leaves, which gives each its path by position.
	text, err := s.cantor("build")
	if err != nil {
		return err
	}
	built, err := object.ParseManifest(&source.File{Text: string(text)})
	if err != nil {
		return err
	}
	paths := map[string][]value.Path{}
	for _, body := range built {
		name := body.Get("kind").Str() + "/" + object.Meta(body, "name")
		for path := range body.Leaves() {
			paths[name] = append(paths[name], slices.Clone(path))
		}
	}
	byObject := map[string][]explained{}
	samples := map[string]any{}
	for _, row := range rows {
		byObject[row.object()] = append(byObject[row.object()], row)
		if !strings.HasPrefix(row.object(), "CustomResourceDefinition/") {
			totals["fields outside CRDs"]++
			totals["fields outside CRDs of origin "+string(row.Origin.Kind)]++
		}
		if row.Origin.Kind == provenance.Unknown {
			s.say("unknown origin of %s %s", row.Entity, row.Path)
		}
		if keys := row.Origin.Parameters; len(keys) == 1 && plainKey.MatchString(keys[0]) {
			samples[keys[0]] = row.Value
		}
	}
	keys := slices.Sorted(maps.Keys(samples))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	again, err := s.template()
	if err != nil {
		return err
	}
	generated := again.differing(expected)
	for _, key := range keys[:min(len(keys), *sample)] {
		moved, err := s.templateWith(key, samples[key])
		if err != nil {
			continue // the chart refuses the value
		}
		for name, rows := range byObject {
			for i, row := range rows {
				inStep := len(rows) == len(paths[name]) && strings.Contains(row.Path, paths[name][i].Last())
				if inStep && !generated[name+" "+paths[name][i].String()] {
					s.judgeOrigin(row, key, expected[name], moved[name], paths[name][i])
				}
			}
		}
	}
	return nil
}

func (s subject) templateWith(key string, now any) (objects, error) {
	var other any = "changed"
	switch v := now.(type) {
	case float64:
		other = v + 1
	case bool:
		other = !v
	case map[string]any, []any, nil:
		return nil, errors.ErrUnsupported
	}
	values := value.Record()
	values.Put(value.Keys(strings.Split(key, ".")...), value.Of(other))
	if err := os.WriteFile(s.values+".json", []byte(values.JSON()), 0o600); err != nil {
		return nil, err
	}
	return s.template("-f", s.values+".json")
}

func (s subject) judgeOrigin(row explained, key string, before, after value.Value, path value.Path) {
	// A key may also decide which objects and elements there are, and then positions say nothing.
	for depth := range path {
		if len(before.At(path[:depth]).Items()) != len(after.At(path[:depth]).Items()) {
			return
		}
	}
	if !after.At(path).Defined() {
		return
	}
	moves := !value.Equal(before.At(path), after.At(path))
	named := slices.ContainsFunc(row.Origin.Parameters, func(parameter string) bool { return value.Overlap(parameter, key) })
	switch {
	case moves && row.Origin.Kind == provenance.Fixed:
		totals["origins tested, false"]++
		s.say("%s %s is called fixed, and moves with %s", row.Entity, row.Path, key)
	case !moves && slices.Equal(row.Origin.Parameters, []string{key}):
		totals["origins tested, false"]++
		s.say("%s %s names %s, and does not move with it", row.Entity, row.Path, key)
	case moves && !named && row.Origin.Kind == provenance.Parameter:
		totals["origins tested, that leave out a key which moves the field"]++
		s.say("%s %s names %.100s, and also moves with %s", row.Entity, row.Path, strings.Join(row.Origin.Parameters, ","), key)
	case moves && named:
		totals["origins tested, true"]++
	}
}
