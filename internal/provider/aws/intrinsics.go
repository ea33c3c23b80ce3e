package aws

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// taggedSub names the intrinsic that Sub`…` makes. Its arguments are text and references in turn.
const taggedSub = "Sub"

// A signature describes how source calls an intrinsic function.
type signature struct {
	name        string
	least, most int
	usage       string
}

// intrinsics returns the functions, the pseudo-parameters, and the objects Fn and AWS that hold them all.
func intrinsics() map[string]value.Value {
	fn := &value.Object{}
	pseudo := &value.Object{}
	for _, s := range []signature{
		{"Ref", 1, 1, "resource, parameter or name"},
		{"GetAtt", 2, 2, "resource, attribute"},
		{"If", 3, 3, "condition, then, else"},
		{"Join", 2, 2, "separator, list"},
		{"Select", 2, 2, "index, list"},
		{"Split", 2, 2, "separator, text"},
		{"Base64", 1, 1, "text"},
		{"GetAZs", 0, 1, "region?"},
		{"Cidr", 3, 3, "block, count, bits"},
		{"FindInMap", 3, 4, "mapping, key, key, options?"},
		{"ImportValue", 1, 1, "name"},
		{"GetStackOutput", 1, 1, "options"},
		{"Equals", 2, 2, "a, b"},
		{"Not", 1, 1, "condition"},
		{"And", 2, 10, "2 to 10 conditions"},
		{"Or", 2, 10, "2 to 10 conditions"},
		{"Condition", 1, 1, "name"},
		{"Length", 1, 1, "list"},
		{"ToJsonString", 1, 1, "value"},
		{"Transform", 1, 1, "macro"},
		{"Contains", 2, 2, "list, text"},
		{"EachMemberEquals", 2, 2, "list, text"},
		{"EachMemberIn", 2, 2, "list, list"},
		{"RefAll", 1, 1, "type"},
		{"ValueOf", 2, 2, "parameter, attribute"},
		{"ValueOfAll", 2, 2, "type, attribute"},
	} {
		fn.Set(s.name, entity.NewFunc(s.call))
	}
	fn.Set("Sub", entity.NewFunc(sub))
	exports := map[string]value.Value{"Fn": {Data: fn}, "AWS": {Data: pseudo}}
	// And and Or are missing here because classes have those names.
	for function := range strings.FieldsSeq("Sub Ref GetAtt If Join Split Base64 GetAZs Cidr FindInMap ImportValue Equals Not") {
		exports[function] = fn.Get(function)
	}
	exports["Select"] = entity.NewFunc(selectByText)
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
		return value.Value{}, source.Errorf(args.Span, "argument %d of %s is undefined", i+1, s.name).
			WithHint("AWS.NoValue leaves a property out")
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
		if !d.Class.IsOutput {
			return "write ${Ref(x)}, or one of its attributes"
		}
	case *entity.Intrinsic:
		if d.Name != "Ref" {
			return `use Join("", […]), or Sub("${name}", { name: … })`
		}
	default:
		return "Sub takes text, numbers, attributes, Ref(x) and pseudo-parameters"
	}
	return ""
}
