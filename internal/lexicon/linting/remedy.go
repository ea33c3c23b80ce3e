package linting

import (
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Remedy is a value that would end a finding. An editor offers to write it.
type Remedy struct {
	Resource *lexicon.Resource

	at    value.Value // a part of the resource's body
	below value.Path
	to    value.Value
}

// Set says that the finding ends once at, or what lies at some keys below it, has a value.
func (f *Finding) Set(at value.Value, to any, below ...string) *Finding {
	if f.resource != nil {
		f.Remedy = &Remedy{Resource: f.resource, at: at, below: value.Keys(below...), to: value.Of(to)}
	}
	return f
}

func (r *Remedy) String() string {
	name := r.below
	if paths := pathsTo(r.at, r.Resource.Body, nil); len(name) == 0 && len(paths) > 0 {
		name = value.Keys(paths[0].Last())
	}
	return fmt.Sprintf("Set %s to %s", name, r.to.JSON())
}

// Fields returns the remedy as the drift whose live side is right.
func (r *Remedy) Fields() (fields []plan.Field) {
	for _, path := range pathsTo(r.at, r.Resource.Body, nil) {
		f := plan.Field{Path: slices.Concat(path, r.below), Kind: plan.Changed, Cause: plan.CauseLive, Live: r.to}
		if f.Declared = r.Resource.Body.At(f.Path); !f.Declared.Defined() {
			f.Kind = plan.Unclaimed
		}
		fields = append(fields, f)
	}
	return fields
}

// pathsTo returns where the very value wanted lies at or below node.
func pathsTo(wanted, node value.Value, path value.Path) (found []value.Path) {
	if node.Origin == wanted.Origin && node.Data == wanted.Data {
		return []value.Path{path}
	}
	for _, f := range node.Fields() {
		found = append(found, pathsTo(wanted, f.Value, path.Key(f.Key))...)
	}
	for i, item := range node.Items() {
		found = append(found, pathsTo(wanted, item, path.Index(i))...)
	}
	return found
}
