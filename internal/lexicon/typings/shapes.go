package typings

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/schema"
)

// Merge returns an object that has the fields of every variant of a union. It
// returns any other type as it is.
func Merge(t *schema.Type) *schema.Type {
	if t == nil || t.Kind != schema.Union {
		return t
	}
	merged := &schema.Type{Kind: schema.Object, Name: t.Name, Fields: slices.Clone(t.Fields)}
	tags := &schema.Type{Kind: schema.String}
	pending := slices.Clone(t.Variants)
	seen := map[*schema.Type]bool{nil: true, t: true}
	for ; len(pending) > 0; pending = pending[1:] {
		if variant := pending[0]; !seen[variant] {
			seen[variant] = true
			pending = append(pending, variant.Variants...)
			merged.Open = merged.Open || variant.Open
			if variant.Tag != "" {
				tags.Enum = append(tags.Enum, variant.Tag)
			}
			for _, f := range variant.Fields {
				widen(merged, f)
			}
		}
	}
	if t.Discriminator != "" {
		Put(merged, schema.Field{Name: t.Discriminator, Type: tags})
	}
	return merged
}

// widen lets an object have the field f, in addition to any that it has of that name.
func widen(t *schema.Type, f schema.Field) {
	f.Flags &^= schema.Required
	switch old := t.Field(f.Name); {
	case old == nil || old.Flags.Has(schema.ReadOnly):
		Put(t, f)
	case old.Type != f.Type && !f.Flags.Has(schema.ReadOnly):
		old.Type = &schema.Type{Kind: schema.Union, Variants: []*schema.Type{old.Type, f.Type}}
	}
}

// Put adds a field to an object under construction, in place of any of that name.
func Put(t *schema.Type, f schema.Field) {
	if old := t.Field(f.Name); old != nil {
		*old = f
		return
	}
	t.Fields = append(t.Fields, f)
	t.SortFields()
}

// Optional makes the named fields of an object under construction optional.
func Optional(t *schema.Type, names ...string) {
	for _, name := range names {
		if f := t.Field(name); f != nil {
			f.Flags &^= schema.Required
		}
	}
}

// Definitions adds to found the named objects within t, by name. The first of a name wins.
func Definitions(t *schema.Type, found map[string]*schema.Type) {
	seen := map[*schema.Type]bool{nil: true}
	var visit func(t *schema.Type)
	visit = func(t *schema.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		isObject := t.Kind == schema.Object || t.Discriminator != ""
		if isObject && t.Name != "" && found[t.Name] == nil {
			found[t.Name] = t
		}
		for _, f := range t.Fields {
			visit(f.Type)
		}
		for _, variant := range t.Variants {
			visit(variant)
		}
		visit(t.Elem)
	}
	visit(t)
}
