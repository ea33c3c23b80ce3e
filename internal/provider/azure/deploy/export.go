package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// Export returns the selected resources of the environment's group as a template, without what Azure filled in.
func Export(ctx context.Context, r *importing.Request) (none value.Value, err error) {
	s := newSession(&lexicon.Request{Context: r.Context, Output: &lexicon.Output{}})
	target, err := s.bind()
	if err == nil {
		s.group, err = s.client.Get(ctx, s.groupID, resourcesVersion)
	}
	if err != nil {
		return none, err
	} else if !s.group.Defined() {
		r.Warn("there is no %s", target)
		return none, nil
	}
	s.record, _ = s.recordsOn(s.group)
	listing, err := s.list(ctx)
	if err != nil {
		return none, err
	}
	var found []*resource
	seen := map[string]bool{}
	add := func(id string) {
		if resourceType, _ := splitID(id); !seen[fold(id)] && checkID(id) == nil && isBelow(id, s.groupID) {
			seen[fold(id)], found = true, append(found, &resource{Resource: &lexicon.Resource{}, address: address{id: id, kind: catalog.Find(resourceType)}})
		}
	}
	for _, item := range listing {
		id := item.Get("id").Str()
		marks := marksOf(item)
		resourceType, name := splitID(id)
		switch {
		case !r.WantsType(resourceType, lastSegment(resourceType)), !r.WantsName(name, lastSegment(id)), item.Get("managedBy").Str() != "", r.OwnedOnly && !marks.Managed:
		case s.owner.Stack != "" && marks.Stack != "" && marks.Stack != s.owner.Stack, marks.Env != "" && marks.Env != s.owner.Env:
			if !r.OwnedOnly {
				r.Warn("%s is not imported: it is marked for another stack or environment", name)
			}
		default:
			add(id)
			for _, child := range s.ledgerOf(id, item).children {
				add(id + "/" + child)
			}
		}
	}
	failures := make([]error, len(found))
	bounded.Each(found, s.concurrency, func(i int, res *resource) {
		if res.version = res.kind.SchemaVersion; res.version == "" {
			res.version = s.versionOf(ctx, res.kind)
		}
		var err error
		if res.live, err = s.read(ctx, res); err != nil {
			failures[i] = fmt.Errorf("read %s: %w", res.id, err)
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return none, err
	}
	if found = slices.DeleteFunc(found, func(res *resource) bool { return !res.live.Defined() }); len(found) == 0 {
		return none, nil
	}
	return exported(found), nil
}

func exported(found []*resource) value.Value {
	slices.SortFunc(found, func(a, b *resource) int { return cmp.Compare(fold(a.id), fold(b.id)) })
	expressions := map[string]string{} // by folded ID
	for _, r := range found {
		_, name := splitID(r.id)
		args := []string{armexpr.Quote(r.kind.Name)}
		for segment := range strings.SplitSeq(name, "/") {
			args = append(args, armexpr.Quote(segment))
		}
		expressions[fold(r.id)] = "[resourceId(" + strings.Join(args, ", ") + ")]"
	}
	var resources []value.Value
	for _, r := range found {
		var dependsOn []value.Value
		need := func(id string) {
			if v := value.String(expressions[id]); v.Str() != "" && id != fold(r.id) && !slices.Contains(dependsOn, v) {
				dependsOn = append(dependsOn, v)
			}
		}
		body := writable(withoutMarkers(r.live, "id", "name", "type", "apiVersion", "systemData"), r.kind.Schema).Map(func(leaf value.Value) value.Value {
			if id := fold(leaf.Str()); expressions[id] != "" && id != fold(r.id) {
				need(id)
				return value.String(expressions[id])
			} else if isID(id) && family(id) != family(r.id) {
				need(family(id))
			} else if text := leaf.Str(); strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
				return value.String("[" + text)
			}
			return leaf
		})
		need(family(r.id))
		_, name := splitID(r.id)
		out := value.Record(value.F("type", value.String(r.kind.Name)), value.F("apiVersion", value.String(r.version)), value.F("name", value.String(name)))
		for _, f := range append(body.Fields(), value.F("dependsOn", value.List(dependsOn...))) {
			if !f.Value.Empty() {
				out.Object().Put(f)
			}
		}
		resources = append(resources, out)
	}
	return value.Record(
		value.F("$schema", value.String(catalog.TemplateSchema(catalog.ResourceGroup))), value.F("contentVersion", value.String("1.0.0.0")),
		value.F("resources", value.List(resources...)),
	)
}

// writable returns v without the fields that only Azure sets.
func writable(v value.Value, t *schema.Type) value.Value {
	t = t.For(v)
	if v.Kind() == value.KindArray {
		items := make([]value.Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = writable(item, t.Element())
		}
		return value.List(items...)
	} else if v.Kind() != value.KindObject {
		return v
	}
	// A child inside its parent has an ID that follows from its name.
	inline := v.Get("name").Defined() && v.Get("properties").Defined()
	var fields []value.Field
	for _, f := range v.Fields() {
		field := catalog.FindField(t, f.Key)
		isResourceType := f.Key == "type" && strings.Contains(f.Value.Str(), "/")
		identifies := f.Key == "id" || isResourceType
		implied := inline && identifies
		readOnly := field != nil && field.Flags.Has(schema.ReadOnly)
		if implied || readOnly || f.Value.Nullish() || slices.Contains(bookkeepingKeys, f.Key) {
			continue
		}
		if kept := writable(f.Value, t.Child(f.Key)); !kept.Empty() || f.Value.Empty() || t == nil || t.Kind == schema.Map {
			fields = append(fields, value.F(f.Key, kept))
		}
	}
	return value.Record(fields...)
}
