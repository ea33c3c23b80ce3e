package helm

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// acceptAll stands in for the schemas that a chart's own refers to. Helm would fetch them, and a build fetches nothing.
type acceptAll struct{}

func (acceptAll) Load(address string) (any, error) { return true, nil }

// checkSchemas checks the values of a chart and of its subcharts against their values.schema.json.
func (r *release) checkSchemas(c *chart.Chart, values map[string]any, prefix value.Path) (problems source.Diagnostics) {
	if c.Schema != nil {
		file := r.chart.file(c, "values.schema.json")
		err := validate(c.Schema, values)
		if violation, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
			problems = r.placeViolations(violation, value.Of(values), prefix, file)
		} else if err != nil {
			if _, malformed := codec.ParseJSON(file); malformed != nil {
				problems.Add(malformed)
			} else {
				problems.Errorf(file.Span(0, 0), "this is not a valid JSON schema: %s", strings.Join(strings.Fields(err.Error()), " "))
			}
		}
	}
	for _, subchart := range c.Dependencies() {
		if own, ok := values[subchart.Name()].(map[string]any); ok {
			problems = append(problems, r.checkSchemas(subchart, own, prefix.Key(subchart.Name()))...)
		}
	}
	return problems
}

func validate(text []byte, values map[string]any) error {
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	cutOutsideReferences(document)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(acceptAll{})
	if err := compiler.AddResource(address, document); err != nil {
		return err
	}
	schema, err := compiler.Compile(address)
	if err != nil {
		return err
	}
	return schema.Validate(values)
}

// cutOutsideReferences makes each reference to a part of a remote schema one to all of it, which [acceptAll] can answer.
func cutOutsideReferences(node any) {
	switch n := node.(type) {
	case map[string]any:
		own, _ := n["$id"].(string)
		if reference, _ := n["$ref"].(string); strings.Contains(reference, "://") && own == "" {
			n["$ref"], _, _ = strings.Cut(reference, "#")
		}
		for _, child := range n {
			cutOutsideReferences(child)
		}
	case []any:
		for _, child := range n {
			cutOutsideReferences(child)
		}
	}
}

// placeViolations reports each innermost violation at the value that it is about.
func (r *release) placeViolations(violation *jsonschema.ValidationError, values value.Value, prefix value.Path, schema *source.File) (problems source.Diagnostics) {
	for _, cause := range violation.Causes {
		problems = append(problems, r.placeViolations(cause, values, prefix, schema)...)
	}
	if len(problems) > 0 {
		return problems
	}
	path := prefix
	for _, key := range violation.InstanceLocation {
		if i, err := strconv.Atoi(key); err == nil && values.At(path[len(prefix):]).Kind() == value.KindArray {
			path = path.Index(i)
		} else {
			path = path.Key(key)
		}
	}
	culprit := path
	if extra, ok := violation.ErrorKind.(*kind.AdditionalProperties); ok {
		culprit = path.Key(extra.Properties[0])
	}
	at := schema.Span(0, 0)
	if l := deciding(r.given, culprit); l != nil {
		at = l.At(culprit).Span().Or(at)
	}
	subject := "the values"
	if len(path) > 0 {
		subject = path.String()
	}
	problems.Errorf(at, "the chart's schema refuses %s: %s", subject, violation.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
	return problems
}
