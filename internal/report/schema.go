package report

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
)

// A Class is one that source can construct.
type Class struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Package string `json:"package"`
}

// Classes returns the names of classes, and where each is imported from.
func Classes(classes []typings.Class) (shown []Class) {
	for _, c := range classes {
		shown = append(shown, Class{Name: c.Name, Type: c.Type, Package: typings.PackageOf(c.Lexicon)})
	}
	return shown
}

// A SchemaField is one field of an object's type.
type SchemaField struct {
	Name        string      `json:"name"`
	Type        string      `json:"type"`
	Required    bool        `json:"required,omitempty"`
	ReadOnly    bool        `json:"readOnly,omitempty"`
	Replaces    bool        `json:"replaces,omitempty"`
	Choices     []string    `json:"choices,omitempty"`
	Default     value.Value `json:"default,omitzero"`
	Description string      `json:"description,omitempty"`
}

// SchemaFields returns the fields of the object at a dotted path in a type. The path passes through lists and maps.
func SchemaFields(t *schema.Type, path string) (fields []SchemaField, err error) {
	t = objectIn(t)
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		name, _, _ = strings.Cut(name, "[")
		if t.Field(name) == nil {
			return nil, source.Errorf(source.Span{}, "there is no field %q", name).WithHint(source.DidYouMean(name, t.FieldNames(0)))
		}
		t = objectIn(t.Child(name))
	}
	for name := range t.FieldNames(0) {
		f := t.Field(name)
		shown := SchemaField{
			Name: name, Type: typeName(f.Type, 0), Default: f.Default, Description: f.Description,
			Required: f.Flags.Has(schema.Required), ReadOnly: f.Flags.Has(schema.ReadOnly), Replaces: f.Flags.Has(schema.CreateOnly),
		}
		if f.Type != nil {
			shown.Choices = f.Type.Enum
		}
		fields = append(fields, shown)
	}
	return fields, nil
}

// deepestContainer ends the way through a list or a map that holds itself.
const deepestContainer = 4

func isContainer(t *schema.Type) bool {
	return t != nil && (t.Kind == schema.Array || t.Kind == schema.Map)
}

func objectIn(t *schema.Type) *schema.Type {
	for depth := 0; isContainer(t) && depth < deepestContainer; depth++ {
		t = t.Elem
	}
	return typings.Merge(t)
}

func typeName(t *schema.Type, depth int) string {
	switch {
	case t == nil:
		return schema.Any.String()
	case isContainer(t) && depth < deepestContainer:
		return t.Kind.String() + " of " + typeName(t.Elem, depth+1)
	case t.Format == schema.FormatQuantity:
		return t.Format
	}
	return t.Kind.String()
}
