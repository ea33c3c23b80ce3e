package aws

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// Identify implements [lexicon.Differ].
func (Lexicon) Identify(r *lexicon.Resource, _ *lexicon.Context) (string, plan.Ref) {
	path := r.Info.(*template.Member).Path
	return path, plan.Ref{Kind: r.Type, Name: path}
}

// Edits implements [lexicon.Differ]. They are those that CloudFormation would find, replacements included.
func (Lexicon) Edits(r, former *lexicon.Resource) []plan.Field {
	return drift.Edits(catalog.Lookup(r.Type), r.Body, former.Body, r.Holds)
}

// Frame implements [lexicon.Differ].
func (Lexicon) Frame(o *lexicon.Output) value.Value { return o.Document.Without("Resources") }

// Binding implements [lexicon.Bindable].
func (Lexicon) Binding() lexicon.Binding {
	return lexicon.Binding{
		Keys:   []string{"stack", "region", "profile", "endpoint", "templateBucket"},
		Others: []string{"parameters", "nestedChangeSets"},
	}
}
