package aws

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
)

// Classes of the entities that are no plain resources.
var (
	parameterClass = &entity.Class{
		Name:      "Parameter",
		Type:      "AWS::CloudFormation::Parameter",
		Lexicon:   name,
		Role:      entity.Marker,
		Construct: newParameter,
	}
	conditionClass = &entity.Class{
		Name:    "templateCondition",
		Type:    "AWS::CloudFormation::Condition",
		Lexicon: name,
		Role:    entity.Marker,
	}
	mappingClass = &entity.Class{
		Name:    "templateMapping",
		Type:    "AWS::CloudFormation::Mapping",
		Lexicon: name,
		Role:    entity.Marker,
	}
	ruleClass   = &entity.Class{Name: "templateRule", Type: "AWS::CloudFormation::Rule", Lexicon: name, Role: entity.Marker}
	outputClass = &entity.Class{
		Name:     "templateOutput",
		Type:     "AWS::CloudFormation::Output",
		IsOutput: true,
		Lexicon:  name,
		Role:     entity.Marker,
	}
	sectionClass = &entity.Class{
		Name:    "templateSection",
		Type:    "AWS::CloudFormation::Section",
		Lexicon: name,
		Role:    entity.Marker,
	}
	transformClass = &entity.Class{
		Name:    "templateTransform",
		Type:    "AWS::CloudFormation::Transform",
		Lexicon: name,
		Role:    entity.Marker,
	}
	tagsClass = &entity.Class{
		Name:    "defaultTags",
		Type:    "AWS::CloudFormation::DefaultTags",
		Lexicon: name,
		Role:    entity.Marker,
	}
	nestedClass = &entity.Class{
		Name:    "nestedStack",
		Type:    catalog.StackType,
		Lexicon: name,
		Role:    entity.Resource,
		Member:  nestedOutputs,
	}
)

// logicalID is the option that gives an entity another name in the template than its own.
const logicalID = "LogicalId"

func markers() map[string]value.Value {
	exports := map[string]value.Value{"Parameter": {Data: parameterClass}}
	for class, parameters := range map[*entity.Class][]parameter{
		conditionClass: {{"value", value.KindOther}, {"options", value.KindUndefined}},
		mappingClass:   {{"value", value.KindObject}, {"options", value.KindUndefined}},
		ruleClass:      {{"value", value.KindObject}, {"options", value.KindUndefined}},
		outputClass:    {{"value", value.KindObject}, {"options", value.KindUndefined}},
		sectionClass:   {{"name", value.KindString}, {"value", value.KindOther}},
		transformClass: {{"value", value.KindOther}},
		tagsClass:      {{"tags", value.KindArray}},
		nestedClass:    {{"name", value.KindString}, {"path", value.KindString}, {"options", value.KindUndefined}},
	} {
		exports[class.Name] = entity.NewFunc(func(args entity.Args) (value.Value, error) {
			props, err := named(class.Name, args, parameters...)
			if err != nil {
				return value.Value{}, err
			}
			return args.New(class, props), nil
		})
	}
	return exports
}

// A parameter is one that a marker's function takes. KindOther takes anything
// but undefined, and KindUndefined is an object that may be left out.
type parameter struct {
	name string
	kind value.Kind
}

// named returns the arguments of a call as an object.
func named(function string, args entity.Args, parameters ...parameter) (value.Value, error) {
	var fields []value.Field
	for i, p := range parameters {
		v := args.At(i)
		want := p.kind
		if want == value.KindUndefined && !v.Nullish() {
			want = value.KindObject
		}
		switch {
		case want == value.KindUndefined:
			continue
		case !v.Defined():
			return value.Value{}, fmt.Errorf("%s needs its argument %s", function, p.name)
		case want != value.KindOther && v.Kind() != want:
			return value.Value{}, fmt.Errorf("argument %s of %s must be of type %s, not %s", p.name, function, want, entity.Describe(v))
		}
		fields = append(fields, value.F(p.name, v))
	}
	return value.Record(fields...).From(value.Written(args.Span)), nil
}

// newParameter takes a type, the options description and defaultValue, and any other keys as a template has them.
func newParameter(args entity.Args) (value.Value, error) {
	return named("Parameter", args,
		parameter{"type", value.KindString},
		parameter{"settings", value.KindUndefined},
		parameter{"options", value.KindUndefined})
}

func nestedOutputs(of *entity.Instance, member string, at source.Span) value.Value {
	if member != "outputs" {
		return value.Value{}
	}
	output := func(key string, at source.Span) value.Value {
		return value.Value{Data: &entity.Attr{Of: of, Name: "Outputs." + key}, Origin: value.Written(at)}
	}
	return value.Value{Data: &entity.Intrinsic{Lexicon: name, Name: "outputs", Member: output}, Origin: value.Written(at)}
}
