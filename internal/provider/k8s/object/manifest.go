package object

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// YAML is the dialect in which kubectl reads manifests.
var YAML = codec.YAMLOptions{Booleans11: true, LastKeyWins: true}

// HelmYAML is the dialect in which Helm reads values, and what templates give. It uses kubectl's library.
var HelmYAML = YAML

// maxProblems ends the reading of a file that is plainly no manifest: placing each problem takes a search of its text.
const maxProblems = 100

// ReadManifest returns the objects in a YAML or JSON file, with Lists taken apart.
// Each has an apiVersion, a kind and a name or a generateName. With an error, it returns those that do.
func ReadManifest(file *source.File) ([]value.Value, error) {
	objects, problems := ReadAndWarn(file)
	return objects, problems.Err()
}

// ReadAndWarn is [ReadManifest] that also returns the warnings, such as for a repeated key.
func ReadAndWarn(file *source.File) ([]value.Value, source.Diagnostics) {
	var r manifestReader
	var warnings source.Diagnostics
	documents, err := parseManifest(file, func(d *source.Diagnostic) {
		if len(warnings) < maxProblems {
			warnings = append(warnings, d)
		}
	})
	r.problems.Add(err)
	r.takeAll(documents)
	r.problems = append(r.problems, warnings...)
	for _, problem := range r.problems {
		maskLine(problem.Span)
		for _, note := range problem.Notes {
			maskLine(note.Span)
		}
	}
	return r.objects, r.problems
}

// Objects is [ReadManifest] for documents that are parsed already.
func Objects(documents []value.Value) ([]value.Value, error) {
	var r manifestReader
	r.takeAll(documents)
	return r.objects, r.problems.Err()
}

// ParseManifest returns the documents of a YAML or JSON file, whatever they hold.
func ParseManifest(file *source.File) ([]value.Value, error) { return parseManifest(file, nil) }

func parseManifest(file *source.File, warn func(*source.Diagnostic)) ([]value.Value, error) {
	// JSON goes to its own parser under any name, because YAML lacks some of its escapes.
	document, err := codec.ParseJSON(file)
	if err == nil {
		return []value.Value{document}, nil
	}
	// JSON that repeats a key is read like YAML that does.
	if strings.HasSuffix(strings.ToLower(file.Name), ".json") && !strings.Contains(err.Error(), value.DuplicateKey) {
		return nil, err
	}
	options := YAML
	options.Warn = warn
	return codec.ParseYAML(file, options)
}

// NamedByServer reports whether an object's metadata asks for a name to be generated.
func NamedByServer(metadata value.Value) bool {
	return metadata.Get("name").Nullish() && metadata.Get("generateName").Str() != ""
}

type manifestReader struct {
	objects  []value.Value
	problems source.Diagnostics
}

func (r *manifestReader) takeAll(documents []value.Value) {
	for _, document := range documents {
		if len(r.problems) < maxProblems {
			r.take(document)
		}
	}
}

func (r *manifestReader) take(v value.Value) {
	kind := v.Get("kind").Str()
	switch {
	case v.Kind() == value.KindArray:
		r.takeAll(v.Items())
	case strings.HasSuffix(kind, "List") && v.Get("items").Defined():
		r.takeAll(itemsOf(v))
	case kind == "" || v.Get("apiVersion").Str() == "":
		r.problems.Errorf(v.Span(), "this is not a Kubernetes object: it needs an apiVersion and a kind").
			WithHint("a chart's values go with --values, and a kustomization's folder with --kustomize")
	case !v.Get("metadata").Defined():
		r.problems.Errorf(v.Span(), "this %s needs a metadata.name that is a string", kind).
			WithHint("if it is the settings file of a tool, such as a kustomization or a kubeconfig, it is no object of a cluster")
	case Meta(v, "name") == "" && !NamedByServer(v.Get("metadata")):
		r.problems.Errorf(v.Get("metadata", "name").Span().Or(v.Span()), "this %s needs a metadata.name that is a string", kind)
	default:
		r.objects = append(r.objects, v)
	}
}

// itemsOf returns the items of a List. Those of a typed list, as the API serves it, do not repeat their kind, and get it here.
func itemsOf(list value.Value) []value.Value {
	kind := list.Get("kind")
	items := list.Get("items").Items()
	for _, item := range items {
		if item.Object() != nil && !item.Get("kind").Defined() {
			item.Object().Set("apiVersion", list.Get("apiVersion"))
			item.Object().Set("kind", value.String(strings.TrimSuffix(kind.Str(), "List")).From(kind.Origin))
		}
	}
	return items
}

// maskLine hides the line of a fault in a file that may hold a Secret: in what
// could not be read, there is no telling which text is secret.
func maskLine(span source.Span) {
	if span.IsZero() {
		return
	}
	file := span.File
	if strings.Contains(file.Text, Secret.Kind) || strings.Contains(file.Text, "stringData") {
		line := span.Position().Line
		file.Span(file.LineStart(line), file.LineStart(line+1)).Mask()
	}
}
