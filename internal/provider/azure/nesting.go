package azure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// adopt finds the resource that d is written inside of.
func (r *renderer) adopt(d *declaration) {
	given := d.Instance.Options.Get("Parent")
	if in, ok := given.Data.(*entity.Instance); ok && in.Exported() {
		d.parent = r.byEntity[in.Entities[0]]
	}
	for above := d.parent; above != nil; above = above.parent {
		if above == d {
			d.parent = nil
			break
		}
	}
	if d.parent == nil && !given.Nullish() {
		r.diagnostics.Errorf(d.Instance.Site(), "%s: Parent takes another exported Azure resource", d.Name)
	}
}

// relativeType returns d's type below that of its parent, or "" if d is written with its whole type and name.
func (d *declaration) relativeType() string {
	if d.parent == nil {
		return ""
	}
	if written := d.Instance.Options.Get("Template", "type").Str(); written != "" {
		if namespace, _, _ := strings.Cut(written, "/"); strings.Contains(namespace, ".") {
			return ""
		}
		return written
	}
	if prefix := d.parent.kind.Name + "/"; strings.HasPrefix(strings.ToLower(d.kind.Name), strings.ToLower(prefix)) {
		return d.kind.Name[len(prefix):]
	}
	return ""
}

// resources returns the template's resources, each child inside its parent.
func (r *renderer) resources() value.Value {
	rank := map[*declaration]int{}
	for i, item := range r.order {
		if in, ok := item.Data.(*entity.Instance); ok && in.Exported() {
			// Below zero, so that these come before all that have no rank.
			rank[r.byEntity[in.Entities[0]]] = i - len(r.order)
		}
	}
	inside := map[*declaration][]*declaration{}
	for _, d := range slices.SortedStableFunc(slices.Values(r.declarations), func(a, b *declaration) int { return rank[a] - rank[b] }) {
		inside[d.parent] = append(inside[d.parent], d)
	}
	var list func(parent *declaration) value.Value
	list = func(parent *declaration) value.Value {
		var items []value.Value
		named := value.Record()
		symbolic := false
		for _, d := range inside[parent] {
			item := value.Record(slices.Concat(d.resource.Envelope.Fields(), d.resource.Body.Fields())...).From(d.resource.Body.Origin)
			if relative := d.relativeType(); relative != "" {
				item.Object().Set("type", value.String(relative).From(item.Get("type").Origin))
				item.Object().Set("name", value.String(cmp.Or(r.identifier(d, "name"), d.Name)).From(item.Get("name").Origin))
			}
			if len(inside[d]) > 0 {
				item.Object().Set("resources", list(d))
			}
			symbol := d.Instance.Options.Get("Symbol").Str()
			symbolic = symbolic || symbol != ""
			entry := template.Entry{Symbol: symbol}
			if parent != nil {
				entry.Parent = parent.resource
			}
			d.resource.Info = entry
			items = append(items, item)
			named.Object().Set(cmp.Or(symbol, d.Name), item)
		}
		if symbolic {
			return named
		}
		return value.List(items...)
	}
	return list(nil)
}
