package main

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog/meta"
)

func dotted(pointer string) string { return strings.Join(steps(pointer), ".") }

// facts returns what d says beside t, the type of its properties.
func (d *document) facts(t *schema.Type) meta.Facts {
	facts := meta.Facts{Readable: d.Handlers["read"] != nil, Transforms: map[string]string{}}
	for _, pointer := range d.PrimaryIdentifier {
		facts.Identifier = append(facts.Identifier, dotted(pointer))
	}
	for _, pointer := range d.ReadOnlyProperties {
		if !strings.Contains(pointer, "*") {
			facts.Attributes = append(facts.Attributes, dotted(pointer))
		}
	}
	slices.Sort(facts.Attributes)
	for _, pointer := range d.ConditionalCreateOnlyProperties {
		facts.MayReplace = append(facts.MayReplace, dotted(pointer))
	}
	for pointer, expression := range d.PropertyTransform {
		facts.Transforms[dotted(pointer)] = expression
	}
	for _, name := range []string{dotted(d.Tagging.TagProperty), "Tags"} {
		if f := t.Field(name); f != nil && !f.Flags.Has(schema.ReadOnly) && tagShape(f.Type) != "" {
			facts.TagProperty = name
			facts.TagShape = tagShape(f.Type)
			break
		}
	}
	return facts
}

// addTags gives the usual list of tags to a type that gained them after its schema was published.
func (d *document) addTags() {
	property := dotted(d.Tagging.TagProperty)
	tagsElsewhere := property != "" && property != "Tags"
	if tagsElsewhere || d.Properties["Tags"] != nil {
		return
	}
	text := &node{Type: typeNames{"string"}}
	d.Properties["Tags"] = &node{Type: typeNames{"array"}, InsertionOrder: new(false), Items: &node{
		Properties: map[string]*node{"Key": text, "Value": text}, Required: []string{"Key"},
	}}
}

func tagShape(t *schema.Type) meta.TagShape {
	if t == nil {
		return ""
	}
	element := t.Element()
	if element != nil && element.Kind == schema.Union {
		return meta.TagList
	}
	switch {
	case t.Kind == schema.Union:
		return tagShape(t.Variants[0])
	case t.Kind == schema.Map || t.Kind == schema.Any:
		return meta.TagMap
	case t.Field("Items") != nil:
		return meta.TagItems
	case element.Field("PropagateAtLaunch") != nil:
		return meta.TagPropagated
	case element.Field("Key") != nil:
		return meta.TagList
	case element.Field("TagKey") != nil:
		return meta.TagPrefixed
	}
	return ""
}
