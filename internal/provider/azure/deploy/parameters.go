package deploy

import (
	"cmp"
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

// readParameters takes each value of the outermost template from --parameter, a parameter file, the profile or its default.
func (s *session) readParameters() error {
	declared := armexpr.Get(s.Output.Document, "parameters")
	given := map[string]value.Value{}
	for _, f := range s.Profile(lexiconName).Get("parameters").Fields() {
		given[fold(f.Key)] = f.Value
	}
	files, _ := s.Output.Info.(ParameterFiles)
	for _, f := range files {
		if !armexpr.Get(declared, f.Key).Defined() { // ARM refuses it. The parameter that was meant would keep its default.
			s.Warn("%s", strings.TrimSpace(fmt.Sprintf("%s: the template has no parameter %s, so its value is not used; %s",
				f.Span(), f.Key, cmp.Or(source.DidYouMean(f.Key, declared.Object().Keys()), "remove it"))))
		}
		if given[fold(f.Key)] = armexpr.Get(f.Value, "value"); isVaultReference(f.Value) {
			given[fold(f.Key)] = f.Value
		} else if !given[fold(f.Key)].Defined() {
			return source.Errorf(f.Span(), "parameter %s has neither a value nor a Key Vault reference", f.Key)
		}
	}
	// In a project that also has a CloudFormation template, the name may be that one's.
	shared := len(s.Output.Resources) == 0 || slices.Contains(s.Config.Get("lexicons").Strings(), "aws")
	for _, name := range slices.Sorted(maps.Keys(s.Parameters)) {
		if given[fold(name)] = value.String(s.Parameters[name]); !shared && !armexpr.Get(declared, name).Defined() {
			return source.Errorf(source.Span{}, "the ARM template has no parameter %s", name).WithHint(source.DidYouMean(name, declared.Object().Keys()))
		}
	}
	t := s.root.scope.Template
	t.Passed = value.Record()
	for _, f := range declared.Fields() {
		definition := armexpr.Definition(s.root.document, f.Value)
		p := parameterOf(s.root.document, f.Value)
		if v := given[fold(f.Key)]; isVaultReference(v) {
			t.Passed.Object().Set(f.Key, v)
		} else if !v.Nullish() { // null is no value, as in a nested deployment
			p.Value = v
			p.Default = false
			p.Parts.Each(v, s.Secrets.Add)
		}
		evaluatedLater := p.Default && armexpr.Is(p.Value.Str())
		if !p.Value.Nullish() && !evaluatedLater {
			var err error
			if p.Value, err = convert(p.Value, fold(armexpr.Get(definition, "type").Str()), definition); err != nil {
				return source.Errorf(f.Span(), "parameter %s %v", f.Key, err)
			}
		}
		t.Parameters[fold(f.Key)] = p
	}
	return nil
}

func isVaultReference(v value.Value) bool { return armexpr.Get(v, "reference", "keyVault").Defined() }

// parameterOf returns a parameter as it is when nothing is given for it.
func parameterOf(document, written value.Value) armexpr.Parameter {
	definition := armexpr.Definition(document, written)
	p := armexpr.Parameter{
		Value:  armexpr.Get(definition, "defaultValue"),
		Secure: armexpr.IsSecureType(armexpr.Get(definition, "type").Str()),
		Parts:  armexpr.SecrecyOf(document, written),
	}
	if p.Default = p.Value.Defined(); !p.Default && armexpr.Get(definition, "nullable").True() {
		p.Value = value.Value{Data: value.Null{}}
	}
	return p
}

// passParameters gives the template of a nested deployment its parameters. They are evaluated where they are used.
func passParameters(m *module, passed value.Value) error {
	m.scope.Passed = m.deployment.scope.Later(passed)
	declared := armexpr.Get(m.document, "parameters")
	for _, f := range declared.Fields() {
		m.scope.Parameters[fold(f.Key)] = parameterOf(m.document, f.Value)
	}
	if armexpr.Is(passed.Str()) {
		return nil
	}
	for _, f := range passed.Fields() {
		if !armexpr.Get(declared, f.Key).Defined() && !armexpr.Is(f.Key) {
			return source.Errorf(f.Span(), "%s: its template has no parameter %s", m.deployment.Name, f.Key).
				WithHint(source.DidYouMean(f.Key, declared.Object().Keys()))
		}
	}
	if missing := missingParameters(declared, m.scope.Template, passed); len(missing) > 0 {
		return fmt.Errorf("it passes no value for the parameter %s", strings.Join(missing, ", "))
	}
	return nil
}

// checkPassed holds what each deployment in m passes, as far as that is known, to the bounds and the allowed values of its parameters.
func (m *module) checkPassed(h host) (found source.Diagnostics) {
	for _, r := range m.declared {
		if r.module == nil || r.undecided != nil {
			continue
		}
		found = append(found, r.module.checkPassed(h)...)
		for _, f := range armexpr.Get(r.Body, "properties", "parameters").Fields() {
			definition := armexpr.Definition(r.module.document, armexpr.Get(r.module.document, "parameters", f.Key))
			if !slices.ContainsFunc(constraints, func(key string) bool { return armexpr.Get(definition, key).Defined() }) {
				continue
			}
			passed, _ := r.scope.Evaluate(h, f.Value) // whatever uses it reports a fault
			if v := armexpr.Get(passed.Value, "value"); !v.Nullish() {
				if _, err := convert(v, fold(armexpr.Get(definition, "type").Str()), definition); err != nil {
					found.Errorf(f.Span().Or(r.Span), "%s: parameter %s %v", r.Name, f.Key, err)
				}
			}
		}
	}
	return found
}

var constraints = []string{"allowedValues", "minValue", "maxValue", "minLength", "maxLength"}

// missingParameters returns the declared parameters that have no value in t, and none in passed.
func missingParameters(declared value.Value, t *armexpr.Template, passed value.Value) (missing []string) {
	for _, f := range declared.Fields() {
		if !t.Parameters[fold(f.Key)].Value.Defined() && !armexpr.Get(passed, f.Key).Defined() {
			missing = append(missing, f.Key)
		}
	}
	return missing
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
		if v, _ = value.DecodeJSON(text); want == value.KindArray && !strings.HasPrefix(text, "[") {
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
