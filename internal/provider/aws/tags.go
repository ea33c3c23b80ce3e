package aws

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog/meta"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A tag is one that every taggable resource gets.
type tag struct {
	key, value value.Value
	origin     *value.Origin
}

// collectTags gathers the ownership tags and then the default ones. Of two with one key, the later counts.
func (r *renderer) collectTags(entities []*entity.Entity) {
	add := func(t tag) {
		if i := slices.IndexFunc(r.tags, func(other tag) bool { return other.key.Str() == t.key.Str() }); i >= 0 {
			r.tags[i] = t
		} else {
			r.tags = append(r.tags, t)
		}
	}
	for _, marker := range r.Markers(template.MarkerKeys) {
		add(tag{value.String(marker.Key).From(r.Marker), marker.Value, r.Marker})
	}
	for _, e := range entities {
		if e.Instance.Class != tagsClass {
			continue
		}
		f := r.flattener(e)
		for _, item := range plain(f, e.Props.Get("tags")).Items() {
			if item.Get("Key").Str() == "" || !item.Get("Value").Defined() {
				f.Errorf(item, "defaultTags takes a list of { Key, Value }")
			} else {
				add(tag{item.Get("Key"), item.Get("Value"), item.Origin})
			}
		}
		*r.found = append(*r.found, f.Diagnostics...)
	}
}

// stamp puts the shared tags before a resource's own, in the shape of its type.
func (r *renderer) stamp(typeName string, body value.Value) {
	if len(r.tags) == 0 || template.Deferred(body) {
		return
	}
	t := catalog.Lookup(typeName)
	if !t.Stamped {
		return
	}
	path := value.Keys(t.TagProperty)
	if t.TagShape == meta.TagItems {
		path = path.Key("Items")
	}
	tags := r.merged(t.TagShape, body.At(path))
	if i := body.Object().Find(t.TagProperty); i >= 0 && len(path) == 1 {
		body.Fields()[i].Value = tags
	} else {
		body.Put(path, tags)
	}
}

// merged returns own with the shared tags whose keys it lacks. Tags that are
// held, or known only at deployment, stay as they are: the stack's tags reach them.
func (r *renderer) merged(shape meta.TagShape, own value.Value) value.Value {
	switch function, argument := template.Intrinsic(own); {
	case function == "Fn::If" && len(argument.Items()) == 3:
		for i, branch := range argument.Items()[1:] {
			argument.Items()[i+1] = r.merged(shape, branch)
		}
		return own
	case own.Nullish(), function == "Ref" && argument.Str() == "AWS::NoValue":
		own = value.Value{Origin: r.tags[0].origin}
	case function != "",
		shape == meta.TagMap && own.Kind() != value.KindObject,
		shape != meta.TagMap && own.Kind() != value.KindArray:
		return own
	}
	if shape == meta.TagMap {
		var fields []value.Field
		for _, t := range r.tags {
			if !own.Get(t.key.Str()).Defined() {
				fields = append(fields, value.F(t.key.Str(), t.value.Clone()))
			}
		}
		return value.Record(append(fields, own.Fields()...)...).From(own.Origin)
	}
	keyName := "Key"
	valueName := "Value"
	if shape == meta.TagPrefixed {
		keyName = "TagKey"
		valueName = "TagValue"
	}
	var items []value.Value
	for _, t := range r.tags {
		if slices.ContainsFunc(own.Items(), func(item value.Value) bool { return item.Get(keyName).Str() == t.key.Str() }) {
			continue
		}
		item := value.Record(value.F(keyName, t.key), value.F(valueName, t.value.Clone())).From(t.origin)
		if shape == meta.TagPropagated {
			item.Object().Set("PropagateAtLaunch", value.Bool(true).From(value.AddedFor(t.origin.Site(), "the tags of this type need it")))
		}
		items = append(items, item)
	}
	return value.List(append(items, own.Items()...)...).From(own.Origin)
}
