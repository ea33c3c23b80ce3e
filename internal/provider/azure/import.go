package azure

import (
	"context"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/deploy"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
	"github.com/cantor-iac/cantor/internal/provider/azure/translate"
)

var _ importing.Importer = (*Lexicon)(nil)

// Parse reads a template.
func (*Lexicon) Parse(file *source.File) (value.Value, error) {
	doc, err := template.Parse(file)
	if err != nil {
		return doc, err
	}
	if strings.Contains(strings.ToLower(armexpr.Get(doc, "$schema").Str()), "deploymentparameters") {
		return doc, source.Errorf(doc.Span(), "this is a parameter file, not a template").
			WithHint("its values belong in azure.profiles.<env>.parameters")
	}
	if !doc.Get("resources").Container() {
		return doc, source.Errorf(doc.Span(), "the template has no list of resources")
	}
	var found source.Diagnostics
	translate.Walk(doc, func(_ string, resource value.Value) {
		if armexpr.Get(resource, "type").Str() == "" {
			found.Errorf(resource.Span(), "a resource needs a type")
		}
	})
	return doc, found.Err()
}

// Fetch returns the resources of the environment's group as a template.
func (*Lexicon) Fetch(ctx context.Context, r *importing.Request) (value.Value, error) {
	return deploy.Export(ctx, r)
}

// Translate implements [importing.Importer].
func (*Lexicon) Translate(m *importing.Module, doc value.Value) {
	translate.Template(m, doc, translate.Rendering{AtTop: atTop, Props: propsOf, ID: plainID, ChildName: template.ChildName})
}

// Parts implements [importing.Importer].
func (*Lexicon) Parts(doc value.Value) value.Value { return translate.Parts(doc) }

// plainID returns the expression of the ID of a resource that is attached to no other.
func plainID(t catalog.Type, name string) string {
	return call("resourceId", append([]string{armexpr.Quote(t.Name)}, nameSegments(name, t.Segments())...)...)
}
