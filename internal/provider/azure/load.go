package azure

import (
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
	return listsResources || armexpr.Get(doc, "contentVersion").Defined() ||
		strings.Contains(armexpr.Get(doc, "$schema").Str(), "schema.management.azure.com")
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
		case strings.Contains(strings.ToLower(armexpr.Get(doc, "$schema").Str()), "deploymentparameters"):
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
