package aws

import (
	"context"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/aws/stack"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
	"github.com/cantor-iac/cantor/internal/provider/aws/translate"
)

var _ importing.Importer = Lexicon{}

// Parse reads a template.
func (Lexicon) Parse(file *source.File) (value.Value, error) {
	doc, err := template.Parse(file)
	if err != nil {
		return doc, err
	}
	var found source.Diagnostics
	if resources := doc.Get("Resources"); resources.Object() == nil {
		found.Errorf(resources.Span().Or(doc.Span()), "Resources must be an object")
	}
	for _, f := range doc.Get("Resources").Fields() {
		if properties := f.Value.Get("Properties"); !strings.HasPrefix(f.Key, "Fn::") && f.Value.Get("Type").Str() == "" {
			found.Errorf(f.Span(), "resource %s has no Type", f.Key)
		} else if !properties.Nullish() && properties.Object() == nil {
			found.Errorf(properties.Span(), "the Properties of %s must be an object", f.Key)
		}
	}
	return doc, found.Err()
}

// Fetch returns the template that the environment's stack was deployed with.
func (Lexicon) Fetch(ctx context.Context, r *importing.Request) (value.Value, error) {
	return stack.Export(ctx, r)
}

// Translate implements [importing.Importer].
func (Lexicon) Translate(m *importing.Module, doc value.Value) { translate.Template(m, doc) }

// Parts implements [importing.Importer].
func (Lexicon) Parts(doc value.Value) value.Value { return translate.Parts(doc) }
