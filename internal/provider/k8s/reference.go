package k8s

import (
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// reference writes out what refers to another resource.
func reference(f *entity.Flattener, v value.Value) value.Value {
	switch ref := v.Data.(type) {
	case *entity.Instance:
		return value.String(ref.Entities[len(ref.Entities)-1].Name)
	case *entity.Attr:
		if ref.Of.Class.Lexicon == Name {
			return attribute(f, v, ref)
		}
	}
	f.Errorf(v, "%s cannot be used in a Kubernetes object", entity.Describe(v)).
		WithHint("it is known only after a deployment; export output(value, name) of it, and use that")
	return value.Value{}
}

func attribute(f *entity.Flattener, v value.Value, ref *entity.Attr) value.Value {
	e := ref.Of.Entities[0]
	if ref.Name != "name" && ref.Name != "namespace" {
		f.Errorf(v, "%s.%s is not known until the object exists", e.Name, ref.Name).WithHint("only name and namespace can be referred to")
		return value.Value{}
	}
	found := f.Flatten(member(member(e.Props, "metadata"), ref.Name))
	switch {
	case !found.Nullish():
	case ref.Name == "name":
		found = derivedName(e)
	default:
		f.Errorf(v, "%s.namespace is used, but %[1]s gives no metadata.namespace", e.Name).
			WithNote(ref.Of.Site(), "%s is declared here", e.Name)
		return value.Value{}
	}
	return found.From(v.Origin.Onto(found.Origin))
}

// member reads a field of what source wrote, which may be a property instance.
func member(v value.Value, key string) value.Value {
	if instance, ok := v.Data.(*entity.Instance); ok {
		v = instance.Props.From(v.Origin.Onto(instance.Props.Origin))
	}
	return v.Origin.Through(value.Step{Key: key}, v.Get(key))
}
