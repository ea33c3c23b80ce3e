package k8s

import (
	"cmp"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/live"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Identify implements [lexicon.Differ]. An object that only the shell's context places has no namespace here.
func (Lexicon) Identify(r *lexicon.Resource, c *lexicon.Context) (string, plan.Ref) {
	key := object.KeyOf(r.Body)
	key.Name = cmp.Or(key.Name, object.Meta(r.Body, "generateName"))
	if r.Native && r.Handling.Stage == entity.Filtered {
		return r.Name, key.Ref() // each render gives it another name
	}
	if !catalog.IsClusterWide(r.Body.Get("apiVersion").Str(), key.Kind) {
		key.Namespace = cmp.Or(key.Namespace, c.Setting(Name, "namespace"))
	}
	return key.ID(), key.Ref()
}

// Edits implements [lexicon.Differ].
func (Lexicon) Edits(r, former *lexicon.Resource) []plan.Field {
	shape, _ := r.Info.(*schema.Type)
	return plan.Edits(live.List, r.Body, former.Body, shape, r.Holds)
}

// Frame returns nothing: manifests stand alone.
func (Lexicon) Frame(*lexicon.Output) value.Value { return value.Value{} }

// Binding implements [lexicon.Bindable].
func (Lexicon) Binding() lexicon.Binding {
	return lexicon.Binding{
		Keys:     []string{"context", "namespace"},
		Sections: []string{"search", "search.kinds", "search.namespaces"},
		Aliases:  []string{"kubernetes", "kube", "k8"},
	}
}
