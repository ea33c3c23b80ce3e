package value

import "slices"

// Rewrite replaces each node of v, in place and from the top down, with f's result for it.
func (v Value) Rewrite(f func(Value) Value) Value {
	v = f(v)
	items := v.Items()
	fields := v.Fields()
	for i := range items {
		items[i] = items[i].Rewrite(f)
	}
	for i := range fields {
		fields[i].Value = fields[i].Value.Rewrite(f)
	}
	return v
}

// Untraced gives every node of v, in place, an [Unknown] origin that keeps its span.
func (v Value) Untraced(why string) Value {
	return v.Rewrite(func(node Value) Value { return node.From(Unknowable(node.Span(), why)) })
}

// AsList returns the elements of an array, none for undefined or null, and anything else alone.
func (v Value) AsList() []Value {
	if v.Nullish() || v.Kind() == KindArray {
		return v.Items()
	}
	return []Value{v}
}

// Without returns a shallow copy of the object v that lacks keys.
func (v Value) Without(keys ...string) Value {
	return Record(slices.DeleteFunc(slices.Clone(v.Fields()), func(f Field) bool { return slices.Contains(keys, f.Key) })...).From(v.Origin)
}
