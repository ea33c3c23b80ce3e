package deploy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// ParameterFiles are the parameters of the files given beside a template, as an output's Info.
type ParameterFiles []value.Field

// readParameters takes each value from --parameter, a parameter file, the profile or its default.
func (s *session) readParameters() error {
	s.scope.Parameters = map[string]armexpr.Parameter{}
	s.scope.Variables = armexpr.Get(s.Output.Document, "variables")
	given := map[string]value.Value{}
	for _, f := range s.Profile(lexiconName).Get("parameters").Fields() {
		given[fold(f.Key)] = f.Value
	}
	files, _ := s.Output.Info.(ParameterFiles)
	for _, f := range files {
		if given[fold(f.Key)] = armexpr.Get(f.Value, "value"); !given[fold(f.Key)].Defined() {
			return source.Errorf(f.Span(), "parameter %s has no value; Key Vault references are not supported", f.Key)
		}
	}
	declared := armexpr.Get(s.Output.Document, "parameters")
	// In a project that also has a CloudFormation template, the name may be that one's.
	shared := len(s.Output.Resources) == 0 || slices.Contains(s.Config.Get("lexicons").Strings(), "aws")
	for _, name := range slices.Sorted(maps.Keys(s.Parameters)) {
		if given[fold(name)] = value.String(s.Parameters[name]); !shared && !armexpr.Get(declared, name).Defined() {
			return source.Errorf(source.Span{}, "the ARM template has no parameter %s", name).WithHint(source.DidYouMean(name, declared.Object().Keys()))
		}
	}
	for _, f := range declared.Fields() {
		kind := fold(armexpr.Get(f.Value, "type").Str())
		p := armexpr.Parameter{Value: given[fold(f.Key)], Secure: strings.HasPrefix(kind, "secure")}
		if p.Secure {
			s.Secrets.Add(p.Value)
		}
		if !p.Value.Defined() {
			p.Value = armexpr.Get(f.Value, "defaultValue")
			p.Default = p.Value.Defined()
		}
		evaluatedLater := p.Default && armexpr.Is(p.Value.Str())
		if p.Value.Defined() && !evaluatedLater {
			var err error
			if p.Value, err = convert(p.Value, kind, f.Value); err != nil {
				return source.Errorf(f.Span(), "parameter %s %v", f.Key, err)
			}
		}
		s.scope.Parameters[fold(f.Key)] = p
	}
	return nil
}

// convert gives text the type of its parameter, and checks the result against the definition.
func convert(v value.Value, kind string, definition value.Value) (value.Value, error) {
	want := map[string]value.Kind{
		"int": value.KindNumber, "bool": value.KindBool, "array": value.KindArray, "object": value.KindObject, "secureobject": value.KindObject,
	}[kind]
	if text := v.Str(); want != value.KindUndefined && v.Kind() == value.KindString {
		if want == value.KindBool {
			text = fold(text)
		}
		if v, _ = value.DecodeJSON([]byte(text)); want == value.KindArray && !strings.HasPrefix(text, "[") {
			v = value.Of(strings.FieldsFunc(text, func(r rune) bool { return r == ',' }))
		}
	}
	wrongKind := want != value.KindUndefined && v.Kind() != want && v.Kind() != value.KindNull
	fraction := want == value.KindNumber && strings.Contains(v.Text(), ".") // ARM has only integers
	if wrongKind || fraction {
		return v, fmt.Errorf("must be of type %s", kind)
	}
	allowed := armexpr.Get(definition, "allowedValues")
	if !v.Container() && allowed.Defined() && !slices.ContainsFunc(allowed.Items(), func(a value.Value) bool { return strings.EqualFold(a.Text(), v.Text()) }) {
		return v, errors.New("must be one of its allowedValues")
	}
	length := float64(len([]rune(v.Str())) + len(v.Items()))
	for measure, n := range map[string]float64{"Value": v.Num(), "Length": length} {
		least := armexpr.Get(definition, "min"+measure)
		most := armexpr.Get(definition, "max"+measure)
		below := least.Defined() && n < least.Num()
		above := most.Defined() && n > most.Num()
		if below || above {
			return v, fmt.Errorf("must be within its min%s and max%[1]s", measure)
		}
	}
	return v, nil
}
