package azure

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/deploy"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// Recognizes reports whether file is an ARM template or a parameter file.
func (*Lexicon) Recognizes(file *source.File) bool {
	text := strings.ToLower(strings.TrimSpace(strings.TrimPrefix(file.Text, source.BOM)))
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "/") {
		return false
	}
	doc, err := template.Parse(file)
	if err != nil { // Load will say what is wrong with it
		return strings.Contains(text, "schema.management.azure.com")
	}
	// A kustomization has a list of resources too, but also a kind.
	listsResources := doc.Get("resources").Kind() == value.KindArray && !doc.Get("kind").Defined()
	return listsResources || isParameterFile(doc) || armexpr.Get(doc, "contentVersion").Defined() ||
		strings.Contains(armexpr.Get(doc, "$schema").Str(), "schema.management.azure.com")
}

// isParameterFile goes by the $schema, which people leave out, or else by there being only parameters that have values.
func isParameterFile(doc value.Value) bool {
	if schema := armexpr.Get(doc, "$schema").Str(); schema != "" {
		return strings.Contains(strings.ToLower(schema), "deploymentparameters")
	}
	parameters := armexpr.Get(doc, "parameters").Fields()
	lacksValue := func(f value.Field) bool {
		return !armexpr.Get(f.Value, "value").Defined() && !armexpr.Get(f.Value, "reference").Defined()
	}
	return len(parameters) > 0 && !slices.ContainsFunc(parameters, lacksValue) && !armexpr.Get(doc, "resources").Defined()
}

// Load reads one template and any parameter files.
func (*Lexicon) Load(files []*source.File, c *lexicon.Context) (*lexicon.Output, source.Diagnostics) {
	given := deploy.ParameterFiles{}
	out := &lexicon.Output{Lexicon: Name}
	var found source.Diagnostics
	for _, file := range files {
		doc, err := template.Parse(file)
		switch {
		case err != nil:
			found.Add(err)
		case isParameterFile(doc):
			given = append(given, armexpr.Get(doc, "parameters").Fields()...)
		case out.Document.Defined():
			found.Errorf(doc.Span(), "only one ARM template can be applied at a time")
		case !armexpr.Get(doc, "resources").Container():
			found.Errorf(doc.Span(), "the template has no list of resources")
		default:
			var problems source.Diagnostics
			out.Document = doc.Untraced(template.Untraced)
			out.Resources, problems = template.Resources(out.Document)
			found = append(found, problems...)
		}
	}
	out.Info = given
	if !out.Document.Defined() && len(found) == 0 {
		found.Errorf(source.Span{}, "a parameter file needs its template: pass both with -f")
	}
	return out, append(found, check(out, c)...)
}
