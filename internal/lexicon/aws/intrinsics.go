package aws

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/entity"
	"github.com/cantor-iac/cantor/internal/lexicon/aws/template"
	"github.com/cantor-iac/cantor/internal/source"
	"github.com/cantor-iac/cantor/internal/value"
)

// taggedSub names the intrinsic that Sub`…` makes. Its arguments are text and references in turn.
const taggedSub = "Sub"

// A signature describes how source calls an intrinsic function.
type signature struct {
	name        string
	least, most int
	usage       string
}

// bare reports whether the template takes the one argument as it is, and not in a list.
func bare(function string) bool {
	return slices.Contains([]string{"Ref", "Fn::Sub", "Fn::Base64", "Fn::GetAZs", "Fn::ImportValue", "Fn::Length",
		"Fn::ToJsonString", "Fn::Transform", "Fn::RefAll", "Fn::GetStackOutput", "Condition"}, function)
}

// intrinsics returns the functions, the pseudo-parameters, and the objects Fn and AWS that hold them all.
func intrinsics() map[string]value.Value {
	fn, pseudo := &value.Object{}, &value.Object{}
	for _, s := range []signature{
		{"Ref", 1, 1, "resource, parameter or name"}, {"GetAtt", 2, 2, "resource, attribute"}, {"If", 3, 3, "condition, then, else"},
		{"Join", 2, 2, "separator, list"}, {"Select", 2, 2, "index, list"}, {"Split", 2, 2, "separator, text"},
		{"Base64", 1, 1, "text"}, {"GetAZs", 0, 1, "region?"}, {"Cidr", 3, 3, "block, count, bits"},
		{"FindInMap", 3, 4, "mapping, key, key, options?"}, {"ImportValue", 1, 1, "name"}, {"GetStackOutput", 1, 1, "options"},
		{"Equals", 2, 2, "a, b"}, {"Not", 1, 1, "condition"}, {"And", 2, 10, "2 to 10 conditions"}, {"Or", 2, 10, "2 to 10 conditions"},
		{"Condition", 1, 1, "name"}, {"Length", 1, 1, "list"}, {"ToJsonString", 1, 1, "value"}, {"Transform", 1, 1, "macro"},
		{"Contains", 2, 2, "list, text"}, {"EachMemberEquals", 2, 2, "list, text"}, {"EachMemberIn", 2, 2, "list, list"},
		{"RefAll", 1, 1, "type"}, {"ValueOf", 2, 2, "parameter, attribute"}, {"ValueOfAll", 2, 2, "type, attribute"},
	} {
		fn.Set(s.name, entity.NewFunc(s.name, s.call))
	}
	fn.Set("Sub", entity.NewFunc("Sub", sub))
	exports := map[string]value.Value{"Fn": {Data: fn}, "AWS": {Data: pseudo}}
	// And and Or are missing here because classes have those names.
	for function := range strings.FieldsSeq("Sub Ref GetAtt If Join Split Base64 GetAZs Cidr FindInMap ImportValue Equals Not") {
		exports[function] = fn.Get(function)
	}
	exports["Select"] = entity.NewFunc("Select", selectByText)
	for _, parameter := range template.PseudoParameters() {
		exports[parameter] = value.Value{Data: &entity.Intrinsic{
			Lexicon: name, Name: "Ref", Args: []value.Value{value.String("AWS::" + parameter)}, Text: "${AWS::" + parameter + "}",
		}}
		pseudo.Set(parameter, exports[parameter])
	}
	return exports
}

func (s signature) call(args entity.Args) (value.Value, error) {
	given := slices.Clone(args.Values)
	for len(given) > s.least && !given[len(given)-1].Defined() {
		given = given[:len(given)-1]
	}
	if len(given) < s.least || len(given) > s.most {
		return value.Value{}, fmt.Errorf("wrong number of arguments: write %s(%s)", s.name, s.usage)
	}
	if i := slices.IndexFunc(given, func(v value.Value) bool { return !v.Defined() }); i >= 0 {
		return value.Value{}, source.Errorf(args.Span, "argument %d of %s is undefined", i+1, s.name).WithHint("AWS.NoValue leaves a property out")
	}
	function := "Fn::" + s.name
	switch s.name {
	case "Ref", "Condition":
		if inner, ok := given[0].Data.(*entity.Intrinsic); ok && inner.Name == s.name {
			return given[0], nil
		}
		function = s.name
	case "GetAZs":
		if len(given) == 0 {
			given = []value.Value{value.String("")}
		}
	}
	return intrinsic(function, args, given), nil
}

// selectByText is chant's Select, which writes its index as text. Fn.Select keeps a number.
func selectByText(args entity.Args) (value.Value, error) {
	if index := args.At(0); index.Kind() == value.KindNumber {
		args.Values = slices.Clone(args.Values)
		args.Values[0] = value.String(index.Text()).From(index.Origin)
	}
	return signature{"Select", 2, 2, "index, list"}.call(args)
}

func intrinsic(function string, args entity.Args, values []value.Value) value.Value {
	return value.Value{
		Data:   &entity.Intrinsic{Lexicon: name, Name: function, Args: values},
		Origin: value.Derive(value.Computed, args.Span, values...),
	}
}

// sub is Sub`…`, and also Sub(text, variables?) as a template writes it.
func sub(args entity.Args) (value.Value, error) {
	if args.At(0).Kind() == value.KindString {
		if args.At(1).Defined() {
			return intrinsic("Fn::Sub", args, args.Values[:2]), nil
		}
		return intrinsic("Fn::Sub", args, args.Values[:1]), nil
	}
	texts := args.At(0).Items()
	if len(texts) == 0 || len(texts) != len(args.Values) {
		return value.Value{}, errors.New("write Sub`text ${value}` or Sub(text, variables)")
	}
	pieces := []value.Value{texts[0]}
	for i, v := range args.Values[1:] {
		if hint := unfitForSub(v); hint != "" {
			return value.Value{}, source.Errorf(args.Span, "%s cannot be used in Sub", entity.Describe(v)).WithHint(hint)
		}
		pieces = append(pieces, v, texts[i+1])
	}
	return intrinsic(taggedSub, args, pieces), nil
}

// unfitForSub says what to write in place of v, or "" if v has a place in Sub`…`.
func unfitForSub(v value.Value) string {
	switch d := v.Data.(type) {
	case string, float64, bool, value.BigInt, *entity.Attr:
	case *entity.Instance:
		return "write ${Ref(x)}, or one of its attributes"
	case *entity.Intrinsic:
		if d.Name != "Ref" {
			return `use Join("", […]), or Sub("${name}", { name: … })`
		}
	default:
		return "Sub takes text, numbers, attributes, Ref(x) and pseudo-parameters"
	}
	return ""
}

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
		f.Errorf(use, "%s belongs to the %s lexicon, and cannot be referred to in a CloudFormation template", of.Entities[i].Name, of.Entities[i].Lexicon)
	case r.ids[of.Entities[i]] == "":
		f.Errorf(use, "%s is not in this template", of.Entities[i].Name).WithHint("pass values between stacks through parameters and outputs")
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

func (r *renderer) intrinsic(f *entity.Flattener, v value.Value, in *entity.Intrinsic) value.Value {
	if in.Name == taggedSub {
		return template.Call("Fn::Sub", r.subText(f, v, in.Args))
	}
	args := make([]value.Value, len(in.Args))
	for i, arg := range in.Args {
		if i == 0 && slices.Contains([]string{"Ref", "Condition", "Fn::GetAtt", "Fn::If", "Fn::FindInMap", "Fn::ValueOf"}, in.Name) {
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
