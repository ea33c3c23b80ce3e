package azure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

var _ typings.Lexicon = (*Lexicon)(nil)

// Declare describes the classes to an editor.
func (l *Lexicon) Declare(c *typings.Classes) error {
	c.Options = `import("../index").ResourceOptions`
	c.Expression = "`[${string}]`"
	c.TextScalars = true
	// Definitions are kept by type and by provider: a property class may name one that only a sibling type uses.
	definitions := map[string]map[string]*schema.Type{}
	var properties []*entity.Class
	for name := range catalog.ClassNames() {
		class := l.Class(name)
		if class.Role != entity.Resource {
			properties = append(properties, class)
			continue
		}
		t := catalog.Find(class.Type)
		c.Add(class, propsOf(t), computedMembers(t)...)
		provider, _, _ := strings.Cut(class.Type, "/")
		for _, owner := range []string{class.Type, provider} {
			if definitions[owner] == nil {
				definitions[owner] = map[string]*schema.Type{}
			}
			typings.Definitions(t.Schema, definitions[owner])
		}
	}
	for _, class := range properties {
		provider, _, _ := strings.Cut(class.Type, "/")
		dot := strings.LastIndex(class.Type, ".")
		owner := class.Type[:max(dot, 0)]
		name := class.Type[dot+1:]
		c.Add(class, cmp.Or(definitions[owner][name], definitions[provider][name]))
	}
	return nil
}

// propsOf returns what the class of a type takes: the fields of properties stand beside the others.
func propsOf(t catalog.Type) *schema.Type {
	top := typings.Merge(t.Schema)
	if top == nil {
		return nil
	}
	props := &schema.Type{Kind: schema.Object, Fields: slices.Clone(top.Fields)}
	if f := top.Field("properties"); f != nil {
		props.Fields = slices.DeleteFunc(props.Fields, func(f schema.Field) bool { return f.Name == "properties" })
		inner := typings.Merge(f.Type)
		props.Open = inner == nil || inner.Kind != schema.Object || inner.Open
		for name := range inner.FieldNames(schema.ReadOnly) {
			field := *inner.Field(name)
			if !f.Flags.Has(schema.Required) {
				field.Flags &^= schema.Required
			}
			if !atTop(t, name) || !catalog.Writable(top, name) {
				typings.Put(props, field)
			}
		}
	}
	text := &schema.Type{Kind: schema.String}
	for _, name := range []string{"name", "location", "scope"} {
		if !catalog.Writable(props, name) {
			typings.Put(props, schema.Field{Name: name, Type: text})
		}
	}
	if t.Taggable() {
		typings.Put(props, schema.Field{Name: "tags", Type: &schema.Type{Kind: schema.Map, Elem: text}})
	}
	typings.Optional(props, "name", "location")
	return props
}

// computedMembers returns the attributes that [computedProperty] makes.
func computedMembers(t catalog.Type) []string {
	properties := t.Schema.Child("properties")
	return slices.DeleteFunc(slices.Collect(properties.FieldNames(0)), func(name string) bool { return catalog.Writable(properties, name) })
}
