package k8s

import (
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
)

// place appends spec and then the other props, each where the kind has it.
func place(fields []value.Field, props value.Value, class catalog.Class, kind *catalog.Kind, implied *value.Origin) []value.Field {
	spec := props.Get("spec")
	written := !spec.Nullish()
	var rest []value.Field
	for _, field := range props.Fields() {
		switch {
		case field.Key == "apiVersion" || field.Key == "kind" || field.Key == "metadata" || field.Key == "spec":
		case kind != nil && inSpec(kind.Type, field.Key, spec, written), kind == nil && !written && inCustomSpec(class, field.Key):
			if spec.Nullish() {
				spec = value.Record().From(props.Origin)
			}
			spec.Object().Put(field)
		default:
			rest = append(rest, field)
		}
	}
	if !spec.Nullish() {
		field := value.F("spec", entity.Stamp(spec, implied))
		if written {
			field.KeySpan = props.Fields()[props.Object().Find("spec")].KeySpan
		}
		fields = append(fields, field)
	}
	return append(fields, rest...)
}

func inSpec(t *schema.Type, key string, spec value.Value, written bool) bool {
	if t.Field(key) != nil || t.Field("spec") == nil {
		return false
	}
	if !written {
		return true
	}
	vacant := spec.Object() != nil && !spec.Get(key).Defined()
	return vacant && t.Child("spec").Field(key) != nil
}

// inCustomSpec decides for a kind whose schema is not at hand. The generated
// classes of custom resources all keep their settings in spec.
func inCustomSpec(class catalog.Class, key string) bool {
	switch key {
	case "status":
		return class.Name == ""
	case "rules", "subjects", "roleRef", "data", "stringData", "binaryData", "type", "immutable",
		"automountServiceAccountToken", "secrets", "imagePullSecrets":
		return class.Name != ""
	}
	return true
}
