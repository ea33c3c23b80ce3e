package aws

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// reference writes out an attribute, an intrinsic or an exported instance.
func (r *renderer) reference(f *entity.Flattener, v value.Value) value.Value {
	switch d := v.Data.(type) {
	case *entity.Attr:
		if id, ok := r.idOf(f, v, d.Of, 0); ok {
			return template.Call("Fn::GetAtt", value.List(value.String(id), value.String(d.Name)))
		}
	case *entity.Instance:
		id, ok := r.idOf(f, v, d, len(d.Entities)-1)
		switch {
		case !ok:
		case d.Class == conditionClass:
			return template.Call("Condition", value.String(id))
		case d.Class == parameterClass || d.Class.Role == entity.Resource:
			return template.Ref(id)
		default:
			f.Errorf(v, "%s cannot be used as a value", entity.Describe(v))
		}
	case *entity.Intrinsic:
		if d.Lexicon == name {
			return r.intrinsic(f, v, d)
		}
		f.Errorf(v, "%s belongs to the %s lexicon, and cannot be used in a CloudFormation template", entity.Describe(v), d.Lexicon)
	}
	return value.Value{}
}

// idOf returns the logical ID of the entity at position i among those of an instance.
func (r *renderer) idOf(f *entity.Flattener, use value.Value, of *entity.Instance, i int) (string, bool) {
	switch {
	case !of.Exported():
		f.Errorf(use, "%s is referred to but not exported", of.Class.Name).WithNote(of.Site(), "export it")
	case of.Entities[i].Lexicon != name:
		f.Errorf(use, "%s belongs to the %s lexicon, and cannot be referred to in a CloudFormation template",
			of.Entities[i].Name, of.Entities[i].Lexicon)
	case r.ids[of.Entities[i]] == "":
		f.Errorf(use, "%s is not in this template", of.Entities[i].Name).
			WithHint("export an output of it there, and use that: as a value in another of the config's stacks, or through a nested stack's parameters")
	default:
		return r.ids[of.Entities[i]], true
	}
	return "", false
}

// target returns the logical ID that v names, be it an instance or text.
func (r *renderer) target(f *entity.Flattener, v value.Value) value.Value {
	if of, ok := v.Data.(*entity.Instance); ok {
		if id, ok := r.idOf(f, v, of, len(of.Entities)-1); ok {
			return value.String(id).From(value.Derive(value.Computed, v.Span(), v))
		}
		return value.Value{}
	}
	if id, ok := r.renamed[v.Str()]; ok {
		return value.String(id).From(v.Origin)
	}
	return f.Flatten(v)
}

// takeLogicalID are the functions whose first argument names an entry of the template.
var takeLogicalID = []string{"Ref", "Condition", "Fn::GetAtt", "Fn::If", "Fn::FindInMap", "Fn::ValueOf"}

func (r *renderer) intrinsic(f *entity.Flattener, v value.Value, in *entity.Intrinsic) value.Value {
	if in.Name == assetKey {
		return template.Call(assetKey, in.Args[0])
	}
	if in.Name == taggedSub {
		return template.Call("Fn::Sub", r.subText(f, v, in.Args))
	}
	args := make([]value.Value, len(in.Args))
	for i, arg := range in.Args {
		if i == 0 && slices.Contains(takeLogicalID, in.Name) {
			args[i] = r.target(f, arg)
		} else {
			args[i] = f.Flatten(arg)
		}
		for _, leaf := range args[i].Leaves() {
			if _, held := leaf.Data.(*entity.Held); held {
				f.Errorf(leaf, "heldElsewhere stands for a whole property, and cannot be inside %s", in.Name)
				return value.Value{}
			}
		}
	}
	if in.Name == "Ref" && args[0].Container() {
		if inner, _ := template.Intrinsic(args[0]); inner == "" || inner == "Fn::GetAtt" {
			f.Errorf(v, "Ref takes a resource, a parameter or a name, not %s", entity.Describe(in.Args[0]))
		}
	}
	if len(args) == 1 && bare(in.Name) {
		return template.Call(in.Name, args[0])
	}
	return template.Call(in.Name, value.List(args...))
}

// bare reports whether the template takes the one argument as it is, and not in a list.
func bare(function string) bool {
	return slices.Contains([]string{"Ref", "Fn::Sub", "Fn::Base64", "Fn::GetAZs", "Fn::ImportValue", "Fn::Length",
		"Fn::ToJsonString", "Fn::Transform", "Fn::RefAll", "Fn::GetStackOutput", "Condition"}, function)
}

func (r *renderer) subText(f *entity.Flattener, v value.Value, pieces []value.Value) value.Value {
	var text strings.Builder
	inputs := make([]value.Value, len(pieces))
	for i, piece := range pieces {
		inputs[i] = f.Flatten(piece)
		if function, argument := template.Intrinsic(inputs[i]); function != "" {
			// What is written here is a name, so the piece leads to no literal of the user's.
			inputs[i] = value.String("${" + argument.Str() + strings.Join(argument.Strings(), ".") + "}")
		}
		text.WriteString(inputs[i].Text())
	}
	return value.String(text.String()).From(value.Derive(value.Joined, v.Span(), inputs...))
}
