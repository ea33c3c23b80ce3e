package azure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/entity"
	"github.com/cantor-iac/cantor/internal/lexicon/azure/deploy"
	"github.com/cantor-iac/cantor/internal/value"
)

// Types of the markers that write a template's parts as ARM spells them.
const (
	variableType = "Azure::ARM::Variable"
	outputType   = "Azure::ARM::Output"
	settingsType = "Azure::ARM::Settings"
	orderType    = "Azure::ARM::ResourceOrder"
)

// rawExpression names the intrinsic that Expr`…` makes. Its arguments are text and values in turn.
const rawExpression = "Expr"

func sectionExports() map[string]value.Value {
	all := map[string]value.Value{rawExpression: entity.NewFunc(rawExpression, func(a entity.Args) (value.Value, error) {
		texts := a.At(0).Items()
		if len(texts) == 0 || len(texts) != len(a.Values) {
			return value.Value{}, errors.New("write Expr`toLower(${name})`, without the square brackets")
		}
		pieces := []value.Value{texts[0]}
		for i, v := range a.Values[1:] {
			pieces = append(pieces, v, texts[i+1])
		}
		return intrinsic(rawExpression, pieces...), nil
	})}
	for _, m := range []struct {
		name, entityType string
		kind             value.Kind
	}{
		{"templateParameter", ParameterType, value.KindUndefined}, {"templateVariable", variableType, value.KindUndefined},
		{"templateOutput", outputType, value.KindUndefined}, {"templateSettings", settingsType, value.KindObject}, {"resourceOrder", orderType, value.KindArray},
	} {
		class := &entity.Class{Name: m.name, Type: m.entityType, Lexicon: Name, Role: entity.Marker}
		all[m.name] = entity.NewFunc(m.name, func(a entity.Args) (value.Value, error) {
			if m.kind != value.KindUndefined && a.At(0).Kind() != m.kind {
				return value.Value{}, fmt.Errorf("%s takes an %s, not %s", m.name, m.kind, entity.Describe(a.At(0)))
			}
			return a.New(class, value.Record(value.F("written", a.At(0)), value.F("name", a.At(1).Get("name")))), nil
		})
	}
	return all
}

// entryName returns the name of a parameter, a variable or an output in the template.
func entryName(e *entity.Entity) string { return cmp.Or(e.Props.Get("name").Str(), e.Name) }

func (r *renderer) addEntry(section *value.Object, noun string, e *entity.Entity, v value.Value) {
	if section.Find(entryName(e)) >= 0 {
		r.diagnostics.Errorf(e.Instance.Site(), "there is already %s called %s", noun, entryName(e))
	} else if v.Defined() {
		section.Set(entryName(e), v)
	}
}

// addSection puts a top-level key in the template. The entries of an object join those already there.
func addSection(doc value.Value, section value.Field) {
	existing := doc.Get(section.Key).Object()
	if existing == nil || section.Value.Object() == nil {
		doc.Object().Put(section)
		return
	}
	for _, f := range section.Value.Fields() {
		existing.Put(f)
	}
}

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
	} else if prefix := d.parent.kind.Name + "/"; strings.HasPrefix(strings.ToLower(d.kind.Name), strings.ToLower(prefix)) {
		return d.kind.Name[len(prefix):]
	}
	return ""
}

// addWritten gives a resource the keys of its Template option.
func (r *renderer) addWritten(d *declaration, envelope, body value.Value) {
	for _, f := range r.flatten(d.Entity, d.Instance.Options.Get("Template")).Fields() {
		switch strings.ToLower(f.Key) {
		case "type", "scope", "condition", "copy", "existing", "dependson", "comments", "metadata", "resources":
			envelope.Object().Put(f)
			if f.Key == "resources" && !f.Value.Empty() {
				r.diagnostics.Errorf(f.Span().Or(d.Instance.Site()), "%s: declare each child by itself, with the option Parent", d.Name)
			}
		default:
			body.Object().Put(f)
		}
	}
}

// resources returns the template's resources, each child inside its parent.
func (r *renderer) resources() value.Value {
	rank := map[*declaration]int{}
	for i, item := range r.order {
		if in, ok := item.Data.(*entity.Instance); ok && in.Exported() {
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
		named, symbolic := value.Record(), false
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
			if symbol != "" {
				d.resource.Info, symbolic = deploy.Symbol(symbol), true
			}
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
