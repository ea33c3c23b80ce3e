package helm

import (
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A layer is one set of values, with their origins: a document of a file, or the values in a call.
type layer struct {
	value.Value
	file *source.File // nil for the values in a call
}

// decides reports whether the layer settles what is at a path: it has that, or a list or a scalar on the way to it.
func (l layer) decides(path value.Path) bool {
	v := l.Value
	for _, step := range path {
		if v.Kind() != value.KindObject || step.Element {
			break
		}
		v = v.Get(step.Key)
	}
	return v.Defined()
}

// deciding returns the first layer that settles what is at a path, or nil.
func deciding(layers []layer, path value.Path) *layer {
	if i := slices.IndexFunc(layers, func(l layer) bool { return l.decides(path) }); i >= 0 {
		return &layers[i]
	}
	return nil
}

// readValues reads the user's values. Later files win over earlier ones, and the values in the call over all.
func (r *release) readValues(c *input.Context) error {
	var problems source.Diagnostics
	r.values = map[string]any{}
	for _, arg := range r.Args.Get("valuesFiles").Items() {
		problems.Add(r.readValuesFile(c, arg))
	}
	if inline := r.Args.Get("values"); inline.Kind() == value.KindObject {
		for path, leaf := range inline.Leaves() {
			if leaf.Kind() == value.KindOther {
				problems.Errorf(leaf.Span(), "the value %s must be plain data, not %s", path, entity.Describe(leaf))
			}
		}
		r.given = append(r.given, layer{Value: inline})
		r.values = loader.MergeMaps(r.values, inline.Any().(map[string]any))
	}
	slices.Reverse(r.given)
	for _, l := range r.given {
		recordLikelySecrets(l.Value, c.Secrets)
	}
	return problems.Err()
}

func (r *release) readValuesFile(c *input.Context, arg value.Value) error {
	file, err := c.ReadArgument(r.Request, arg)
	if err != nil {
		return err
	}
	documents, err := parseValues(file)
	if err != nil {
		return err
	}
	// What the templates get is read by Helm's own parser.
	data, err := loader.LoadValues(strings.NewReader(strings.TrimPrefix(file.Text, source.BOM)))
	if err != nil {
		return source.Errorf(file.Span(0, 0), "Helm cannot read these values: %v", err)
	}
	if slices.ContainsFunc(documents, func(document value.Value) bool { return document.Get("sops", "mac").Defined() }) {
		documents = c.Unseal(file, documents)
		data = map[string]any{}
		for _, document := range documents {
			data = loader.MergeMaps(data, document.Any().(map[string]any))
		}
	}
	r.values = loader.MergeMaps(r.values, data)
	if len(documents) == 0 {
		documents = append(documents, value.Record())
	}
	for _, document := range documents {
		r.given = append(r.given, layer{Value: document, file: file})
	}
	return nil
}

// parseValues returns the documents of a values file, each of which is a mapping.
func parseValues(file *source.File) ([]value.Value, error) {
	var problems source.Diagnostics
	documents, err := codec.ParseYAML(file, object.HelmYAML)
	problems.Add(err)
	for _, document := range documents {
		if document.Kind() != value.KindObject {
			problems.Errorf(document.Span(), "values must be a mapping of keys, not %s", entity.Describe(document))
		}
	}
	if len(problems) > 0 {
		maskUnparsed(file)
	}
	return documents, problems.Err()
}

// maskUnparsed masks what follows each key that is named like a secret, in a file that could not be parsed.
func maskUnparsed(file *source.File) {
	start := 0
	previous := ""
	for line := range strings.Lines(file.Text) {
		text := strings.TrimLeft(line, " \t-")
		key := text[:max(strings.IndexAny(text, ":= \t"), 0)]
		rest := strings.TrimSpace(strings.TrimLeft(text[len(key):], ":= \t"))
		named := key
		if key == "value" {
			named = previous // of a variable whose name is on the line above
		}
		if rest != "" && (secret.Likely(strings.Trim(named, `"'`), rest) || secret.Assigned(strings.ReplaceAll(text, ": ", "="))) {
			at := start + strings.LastIndex(line, rest)
			file.Span(at, at+len(rest)).Mask()
		}
		previous = rest
		start += len(line)
	}
}

// defaults returns the values of a chart and of its subcharts, each under the key that leads to it, the strongest first.
func (b *bundle) defaults(c *chart.Chart, prefix value.Path) (layers []layer) {
	if file := b.file(c, "values.yaml"); file != nil {
		documents, _ := codec.ParseYAML(file, object.HelmYAML) // Helm has read it; at worst its keys have no places
		for _, document := range slices.Backward(documents) {
			for _, step := range slices.Backward(prefix) {
				document = value.Record(value.F(step.Key, document))
			}
			layers = append(layers, layer{Value: document, file: file})
		}
	}
	for _, subchart := range c.Dependencies() {
		layers = append(layers, b.defaults(subchart, prefix.Key(subchart.Name()))...)
	}
	return layers
}

// copyData returns a deep copy of values. Templates may change those that they are given.
func copyData(data any) any {
	switch d := data.(type) {
	case map[string]any:
		table := make(map[string]any, len(d))
		for key, entry := range d {
			table[key] = copyData(entry)
		}
		return table
	case []any:
		list := make([]any, len(d))
		for i, element := range d {
			list[i] = copyData(element)
		}
		return list
	}
	return data
}
