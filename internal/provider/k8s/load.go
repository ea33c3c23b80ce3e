package k8s

import (
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/live"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Recognizes takes no file by its looks: a manifest has no mark of its own, and comes here as to the fallback.
func (Lexicon) Recognizes(*source.File) bool { return false }

// IsFallback implements [lexicon.Fallback].
func (Lexicon) IsFallback() {}

// Load reads manifests, and stamps each document with the stack, if there is one.
func (l Lexicon) Load(files []*source.File, c *lexicon.Context) (*lexicon.Output, source.Diagnostics) {
	var problems source.Diagnostics
	var resources []*lexicon.Resource
	for _, file := range files {
		documents, err := ReadManifest(file)
		problems.Add(err)
		for _, document := range documents {
			key := object.KeyOf(document)
			r := &lexicon.Resource{Name: key.ID(), Type: catalog.TypeName(key.GroupKind), Body: document.Untraced("read from a manifest, not built from source"), Span: document.Span()}
			problems.Add(stamp(r, c))
			resources = append(resources, r)
		}
	}
	if len(resources)+len(problems) == 0 && len(files) > 0 {
		problems.Add(fmt.Errorf("%s holds no Kubernetes objects", files[0].Name))
	}
	out := output(resources)
	out.Info = live.Manifest{}
	return out, append(problems, check(resources, &kindSet{stored: l.stored}, c)...)
}

// maxProblems ends the reading of a file that is plainly no manifest: placing each problem takes a search of its text.
const maxProblems = 100

// ReadManifest returns the objects in a YAML or JSON file, with Lists taken apart.
// Each has an apiVersion, a kind and a name or a generateName. With an error, it returns those that do.
func ReadManifest(file *source.File) ([]value.Value, error) {
	documents, err := parseManifest(file)
	var problems source.Diagnostics
	problems.Add(err)
	var objects []value.Value
	var take func(v value.Value)
	take = func(v value.Value) {
		switch kind := v.Get("kind").Str(); {
		case len(problems) >= maxProblems:
		case v.Kind() == value.KindArray:
			for _, item := range v.Items() {
				take(item)
			}
		case strings.HasSuffix(kind, "List") && v.Get("items").Defined():
			for _, item := range v.Get("items").Items() {
				// The items of a typed list, as the API serves it, do not repeat their kind.
				if item.Object() != nil && !item.Get("kind").Defined() {
					item.Object().Set("apiVersion", v.Get("apiVersion"))
					item.Object().Set("kind", value.String(strings.TrimSuffix(kind, "List")).From(v.Get("kind").Origin))
				}
				take(item)
			}
		case kind == "" || v.Get("apiVersion").Str() == "":
			problems.Errorf(v.Span(), "this is not a Kubernetes object: it needs an apiVersion and a kind")
		case !v.Get("metadata").Defined():
			problems.Errorf(v.Span(), "this %s needs a metadata.name that is a string", kind).
				WithHint("if it is the settings file of a tool, such as a kustomization or a kubeconfig, it is no object of a cluster")
		case object.Meta(v, "name") == "" && !namedByServer(v.Get("metadata")):
			problems.Errorf(v.Get("metadata", "name").Span().Or(v.Span()), "this %s needs a metadata.name that is a string", kind)
		default:
			objects = append(objects, v)
		}
	}
	take(value.List(documents...))
	for _, problem := range problems {
		maskLine(problem.Span)
		for _, note := range problem.Notes {
			maskLine(note.Span)
		}
	}
	return objects, problems.Err()
}

// namedByServer reports whether an object asks for a name to be generated.
func namedByServer(metadata value.Value) bool {
	return metadata.Get("name").Nullish() && metadata.Get("generateName").Str() != ""
}

func parseManifest(file *source.File) ([]value.Value, error) {
	// JSON goes to its own parser under any name, because YAML lacks some of its escapes.
	document, err := codec.ParseJSON(file)
	if err == nil {
		return []value.Value{document}, nil
	}
	if strings.HasSuffix(strings.ToLower(file.Name), ".json") {
		return nil, err
	}
	return codec.ParseYAML(file, codec.YAMLOptions{Booleans11: true})
}

// maskLine hides the line of a fault in a file that may hold a Secret: in what
// could not be read, there is no telling which text is secret.
func maskLine(span source.Span) {
	if !span.IsZero() && (strings.Contains(span.File.Text, object.Secret.Kind) || strings.Contains(span.File.Text, "stringData")) {
		line := span.Position().Line
		span.File.Span(span.File.LineStart(line), span.File.LineStart(line+1)).Mask()
	}
}

func stamp(r *lexicon.Resource, c *lexicon.Context) error {
	metadata := r.Body.Get("metadata")
	labels := metadata.Get("labels")
	env := labels.Get(object.EnvLabel)
	if !labels.Nullish() && labels.Kind() != value.KindObject {
		return source.Errorf(labels.Span(), "%s: metadata.labels must be a mapping", r.Name)
	}
	for _, marker := range c.Markers(object.MarkerKeys) {
		if marker.Key != object.EnvLabel || env.Str() == "" {
			metadata.Object().Child("labels", metadata.Origin).Set(marker.Key, marker.Value.From(r.Body.Origin))
		}
	}
	if env.Str() != "" && c.EnvNamed && env.Str() != c.Env {
		return source.Errorf(env.Span(), "%s is labelled for environment %q, but the command names %q", object.KeyOf(r.Body), env.Str(), c.Env)
	}
	return nil
}
