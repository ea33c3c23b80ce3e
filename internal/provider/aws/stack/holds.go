package stack

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// keepLiveValues writes the held and the accepted values into a resource, since leaving one out would reset it.
func (it *item) keepLiveValues(resource value.Value) {
	kind := catalog.Lookup(it.Type)
	put := func(path value.Path, v value.Value) {
		if !v.Nullish() && !it.level.put(resource.Object().Child("Properties", nil), path, v) {
			it.Blocked = fmt.Sprintf("the live value of %s cannot be kept, because an intrinsic function writes what is around it", path)
		}
	}
	switch {
	case it.live == nil || it.live.gone:
		for _, hold := range it.member.Holds {
			put(hold.Path, hold.Initial)
		}
		return
	case !it.live.model.Defined() && len(it.member.Holds) > 0:
		it.Blocked = fmt.Sprintf("%s is held elsewhere, and its live value cannot be read, so an apply would reset it", it.member.Holds[0].Path)
	case !it.live.model.Defined() && len(it.level.Baseline[it.Name]) > 0 && it.live.nested == nil:
		it.Blocked = "it has accepted values, and its live values cannot be read, so an apply would reset them"
	}
	for _, f := range it.Fields {
		switch {
		case f.Kind != plan.Held && f.Kind != plan.Accepted:
		case kind.Flags(f.Path).Has(schema.WriteOnly):
			it.Blocked = fmt.Sprintf("%s is held elsewhere, and AWS does not return its value, so an apply would reset it", f.Path)
		default:
			if f.Secret {
				it.level.Secrets.AddLive(f.Live)
			}
			put(f.Path, drift.Writable(kind, f.Path, f.Live))
		}
	}
}

// put stores v at a path of the plan, which leads through properties once their conditions are settled.
func (l *level) put(properties *value.Object, path value.Path, v value.Value) bool {
	if top := path[0].Key; len(path) > 1 && properties.Get(top).Defined() {
		properties.Set(top, l.scope.Choose(properties.Get(top)))
	}
	at := value.Value{Data: properties}
	for i, step := range path {
		if name, _ := template.Intrinsic(at); name != "" {
			return false
		}
		child := v
		if i < len(path)-1 {
			if child = at.At(path[i : i+1]); child.Defined() {
				at = child
				continue
			}
			if child = value.Record(); path[i+1].Element {
				child = value.List()
			}
		}
		if list, ok := at.Data.(*value.Array); ok && step.Element && !at.At(path[i:i+1]).Defined() {
			list.Items = append(list.Items, child)
		} else if !at.Put(path[i:i+1], child) {
			return false
		}
		at = child
	}
	return true
}
