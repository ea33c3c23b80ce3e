package schema

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// AsWritten returns a number that reading has respelled, such as 1.30 or 065, as the text
// that is in its file. Any other value it returns as it is.
func AsWritten(v value.Value) value.Value {
	if v.Kind() != value.KindNumber || v.Origin == nil || v.Origin.How != value.Literal {
		return v
	}
	// An anchor is part of the span, and a tag says that a number is meant.
	words := strings.Fields(v.Origin.Span.Text())
	if len(words) == 0 || strings.Contains(v.Origin.Span.Text(), "!") {
		return v
	}
	if written := words[len(words)-1]; written != v.Text() {
		return value.String(written).From(v.Origin)
	}
	return v
}

// KeepSpelling applies [AsWritten] wherever t takes text. It changes v's containers in place.
func KeepSpelling(v value.Value, t *Type) value.Value {
	if t = t.For(v); t == nil {
		return v
	}
	if t.Kind == String && t.Format != FormatQuantity {
		return AsWritten(v)
	}
	items := v.Items()
	for i := range items {
		items[i] = KeepSpelling(items[i], t.Element())
	}
	fields := v.Fields()
	for i := range fields {
		fields[i].Value = KeepSpelling(fields[i].Value, t.Child(fields[i].Key))
	}
	return v
}
