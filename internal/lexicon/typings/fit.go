package typings

import (
	"regexp"
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Fit foretells what the type checker says of data, given the types that [Classes] writes.
type Fit struct {
	// Skip reports the values that pass for any type, such as expressions. It may be nil.
	Skip func(value.Value) bool
	// TextScalars is that of [Classes].
	TextScalars bool
}

var decimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d+(\.\d+)?$`) })

// Misfits returns the outermost parts of v that do not pass for a t without a cast.
func (f Fit) Misfits(v value.Value, t *schema.Type) []value.Value { return f.misfits(v, t, nil) }

// misfits is Misfits within the unions that are being tried for v.
func (f Fit) misfits(v value.Value, t *schema.Type, unions []*schema.Type) (found []value.Value) {
	skipped := f.Skip != nil && f.Skip(v)
	switch {
	case t == nil || t.Kind == schema.Any || skipped || slices.Contains(unions, t):
		return nil
	case t.Kind == schema.Union && t.Discriminator == "":
		if slices.ContainsFunc(t.Variants, func(variant *schema.Type) bool {
			return f.misfits(v, variant, append(unions, t)) == nil
		}) {
			return nil
		}
		return []value.Value{v}
	}
	t = Merge(t)
	if !f.admits(v, t) {
		return []value.Value{v}
	}
	for _, item := range v.Items() {
		found = append(found, f.Misfits(item, t.Elem)...)
	}
	for _, given := range v.Fields() {
		if field := t.Field(given.Key); field != nil && !field.Flags.Has(schema.ReadOnly) {
			found = append(found, f.Misfits(given.Value, field.Type)...)
		} else if t.Kind == schema.Map {
			found = append(found, f.Misfits(given.Value, t.Elem)...)
		}
	}
	return found
}

// admits reports whether v has the kind of t, and an object the right keys.
func (f Fit) admits(v value.Value, t *schema.Type) bool {
	kind := v.Kind()
	switch {
	case t.Kind == schema.IntOrString || t.Format == schema.FormatQuantity:
		return kind == value.KindString || kind == value.KindNumber
	case t.Kind == schema.String:
		return kind == value.KindString
	case t.Kind == schema.Integer || t.Kind == schema.Number:
		numberAsText := f.TextScalars && decimal().MatchString(v.Str())
		return kind == value.KindNumber || numberAsText
	case t.Kind == schema.Boolean:
		booleanAsText := f.TextScalars && slices.Contains([]string{"true", "false"}, v.Str())
		return kind == value.KindBool || booleanAsText
	case t.Kind == schema.Array:
		return kind == value.KindArray
	case t.Kind == schema.Map || kind != value.KindObject:
		return kind == value.KindObject
	}
	missing := slices.ContainsFunc(t.Fields, func(field schema.Field) bool {
		mustBeGiven := field.Flags.Has(schema.Required) && !field.Flags.Has(schema.ReadOnly)
		return mustBeGiven && !v.Get(field.Name).Defined()
	})
	if t.Open || t.Elem != nil {
		return !missing
	}
	excess := slices.ContainsFunc(v.Fields(), func(given value.Field) bool {
		field := t.Field(given.Key)
		return field == nil || field.Flags.Has(schema.ReadOnly)
	})
	return !missing && !excess
}
