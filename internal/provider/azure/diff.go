package azure

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// Identify implements [lexicon.Differ]. A name that is an expression stays as it is written.
func (*Lexicon) Identify(r *lexicon.Resource, _ *lexicon.Context) (string, plan.Ref) {
	name := r.Body.Get("name").Str()
	id := strings.TrimPrefix(r.Envelope.Get("scope").Str()+"/"+r.Type+"/"+name, "/")
	return id, plan.Ref{Kind: r.Type, Name: name}
}

// Edits implements [lexicon.Differ].
func (*Lexicon) Edits(r, former *lexicon.Resource) []plan.Field {
	byName := func(plan.Node) plan.ListRule {
		return plan.ListRule{Ordered: true, Key: func(element value.Value) string { return element.Get("name").Str() }}
	}
	return plan.Edits(byName, r.Body, former.Body, catalog.Find(r.Type).Schema, r.Holds)
}

// Frame implements [lexicon.Differ].
func (*Lexicon) Frame(o *lexicon.Output) value.Value { return o.Document.Without("resources") }

// Binding implements [lexicon.Bindable].
func (*Lexicon) Binding() lexicon.Binding {
	return lexicon.Binding{
		Keys:   []string{"resourceGroup", "subscription", "location", "endpoint", "managementGroup"},
		Others: []string{"parameters", "concurrency", "templateUri"},
	}
}
