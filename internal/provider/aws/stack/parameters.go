package stack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// givenParameters returns the values that the profile and the command line give, the latter winning.
func givenParameters(r *lexicon.Request, b binding, doc value.Value) (map[string]string, error) {
	declared := doc.Get("Parameters")
	given := map[string]string{}
	var found source.Diagnostics
	for _, f := range b.parameters.Fields() {
		if template.NoEcho(declared.Get(f.Key)) {
			r.Secrets.Add(f.Value)
		}
		if f.Value.Nullish() {
			continue
		}
		if declared.Get(f.Key).Defined() {
			given[f.Key] = parameterText(f.Value)
		} else if isForOtherStacks := r.Unit != ""; !r.Destroy && !isForOtherStacks {
			r.Warn("aws.profiles.%s.parameters sets %s, which the template does not declare", r.Env, f.Key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		if given[name] = r.Parameters[name]; !declared.Get(name).Defined() {
			found.Errorf(source.Span{}, "--parameter %s: the template has no such parameter", name).WithHint(source.DidYouMean(name, declared.Object().Keys()))
		} else if template.NoEcho(declared.Get(name)) {
			r.Secrets.AddText(given[name])
		}
	}
	return given, found.Err()
}

// parameterText returns a value as CloudFormation takes it: a list is text with commas.
func parameterText(v value.Value) string {
	parts := []string{}
	for _, item := range v.AsList() {
		parts = append(parts, item.Text())
	}
	return strings.Join(parts, ",")
}

// parameter returns the text that d was given for a parameter. d may be nil.
func (d *deployed) parameter(name string) (string, bool) {
	if d.created() {
		for _, p := range d.Parameters {
			if aws.ToString(p.ParameterKey) == name {
				return aws.ToString(p.ParameterValue), true
			}
		}
	}
	return "", false
}

// parameterValue returns what a Ref gives for a parameter that is passed text, if ok.
func (d *deployed) parameterValue(name string, declaration value.Value, text string, ok bool) value.Value {
	switch {
	case template.NoEcho(declaration):
		return template.Unknown{Why: "parameter " + name + " is NoEcho", Secret: true}.Value()
	case !ok:
		return template.Unknown{Why: "parameter " + name + " has no value"}.Value()
	case !readsSSM(declaration):
		return template.ParameterValue(declaration, text)
	}
	if d.created() {
		for _, p := range d.Parameters {
			if aws.ToString(p.ParameterKey) == name && aws.ToString(p.ParameterValue) == text && p.ResolvedValue != nil {
				return template.ParameterValue(declaration, *p.ResolvedValue)
			}
		}
	}
	return template.Unknown{Expression: template.Call("ssm", value.String(text)), Why: "parameter " + name + " is read from Systems Manager"}.Value()
}

// nextParameterValue is [deployed.parameterValue] for the next deployment, which reads Systems Manager anew.
func (s *session) nextParameterValue(d *deployed, name string, declaration value.Value, text string, ok bool) value.Value {
	last := d.parameterValue(name, declaration, text, ok)
	previous, had := d.parameter(name)
	isBeyondCompare := had && previous == text && template.AsUnknown(last) != nil
	if !ok || !readsSSM(declaration) || template.NoEcho(declaration) || isBeyondCompare || s.Destroy {
		return last
	}
	stored, err := s.storedValue(text)
	if err != nil {
		return last
	}
	return template.ParameterValue(declaration, stored)
}

// parameterStore returns a function that reads each parameter of Systems Manager once.
func (s *session) parameterStore(ctx context.Context) func(name string) (string, error) {
	read := map[string]func() (string, error){}
	return func(name string) (string, error) {
		if read[name] == nil {
			read[name] = sync.OnceValues(func() (string, error) {
				out, err := s.store(ctx, "GetParameter", storeRequest{Name: name})
				if err == nil && out.Parameter == nil {
					err = errors.New("GetParameter: the answer holds no parameter")
				}
				if err != nil {
					s.Warn("%s could not be read from Systems Manager, so the plan does not show what its value changes: %s", name, describe(err))
					return "", err
				}
				return out.Parameter.Value, nil
			})
		}
		return read[name]()
	}
}

func readsSSM(declaration value.Value) bool {
	return strings.HasPrefix(declaration.Get("Type").Str(), "AWS::SSM::Parameter::Value")
}

// arguments are the parameters of the next deployment.
type arguments struct {
	send    []types.Parameter
	missing []string
	// differ means that the deployment may not get the values that the last one had.
	differ bool
	// hidden means that a NoEcho value is given, which may or may not be new.
	hidden bool
}

// rootArguments settles each parameter: the given value, else the stack's own,
// else the default. A stack that ran on the old default follows the new one.
func (s *session) rootArguments(values map[string]value.Value) arguments {
	var args arguments
	live := s.live
	for _, f := range s.source.Document.Get("Parameters").Fields() {
		text, ok := s.given[f.Key]
		previous, had := live.parameter(f.Key)
		fallback := f.Value.Get("Default")
		var before value.Value
		if had {
			before = live.doc.Get("Parameters", f.Key)
		}
		followsDefault := fallback.Defined() && before.Get("Default").Defined() && before.Get("Default").Text() == previous && fallback.Text() != previous
		switch {
		case ok:
			args.send = append(args.send, types.Parameter{ParameterKey: &f.Key, ParameterValue: &text})
			args.hidden = args.hidden || template.NoEcho(f.Value)
		case had && !followsDefault:
			text = previous
			ok = true
			args.send = append(args.send, types.Parameter{ParameterKey: &f.Key, UsePreviousValue: aws.Bool(true)})
		case fallback.Defined():
			text = fallback.Text()
			ok = true
			if had {
				args.send = append(args.send, types.Parameter{ParameterKey: &f.Key, ParameterValue: &text})
			}
		default:
			args.missing = append(args.missing, f.Key)
		}
		deployedText := fallback.Text()
		if had {
			deployedText = previous
		}
		// A hidden value cannot be compared, and one in Systems Manager may have moved.
		if text != deployedText || args.hidden || readsSSM(f.Value) {
			args.differ = true
		}
		values[f.Key] = s.nextParameterValue(live, f.Key, f.Value, text, ok)
	}
	return args
}

// nestedValues settles the parameters of a nested stack from what its parent passes.
func (s *session) nestedValues(doc, passed value.Value, live *deployed, values map[string]value.Value) {
	for _, f := range doc.Get("Parameters").Fields() {
		v := passed.Get(f.Key)
		if !v.Defined() {
			v = f.Value.Get("Default")
		}
		u := template.UnknownIn(v)
		switch {
		case u == nil || template.NoEcho(f.Value):
			values[f.Key] = s.nextParameterValue(live, f.Key, f.Value, parameterText(v), v.Defined())
		case !u.Pending && live.created() && live.scope.Values[f.Key].Defined():
			// Had the expression changed, the parent's own entry would show it.
			values[f.Key] = live.scope.Values[f.Key]
		default:
			values[f.Key] = u.Value()
		}
		// A secret stays one although the nested stack does not call it so.
		if u != nil && u.Secret && !template.NoEcho(f.Value) {
			values[f.Key] = template.Unknown{Why: u.Why, Secret: true}.Value()
			if live.created() {
				live.scope.Values[f.Key] = values[f.Key]
			}
		}
	}
}

func (args arguments) complete(env string) error {
	if len(args.missing) == 0 {
		return nil
	}
	return fmt.Errorf("no value for parameter %s: pass --parameter %s=…, or set aws.profiles.%s.parameters", strings.Join(args.missing, ", "), args.missing[0], env)
}

// values returns the parameters and pseudo-parameters with which d was deployed.
func (d *deployed) values(region string) map[string]value.Value {
	values := pseudoParameters(region, aws.ToString(d.StackName), d)
	for _, f := range d.doc.Get("Parameters").Fields() {
		text, ok := d.parameter(f.Key)
		if fallback := f.Value.Get("Default"); !ok && fallback.Defined() {
			text = fallback.Text()
			ok = true
		}
		values[f.Key] = d.parameterValue(f.Key, f.Value, text, ok)
	}
	return values
}

func pseudoParameters(region, name string, d *deployed) map[string]value.Value {
	partitionName, domain := partition(region)
	values := map[string]value.Value{
		"AWS::Region": value.String(region), "AWS::StackName": value.String(name),
		"AWS::Partition": value.String(partitionName), "AWS::URLSuffix": value.String(domain),
	}
	if d == nil {
		return values
	}
	values["AWS::StackId"], values["AWS::NotificationARNs"] = value.String(aws.ToString(d.StackId)), value.Of(append([]string{}, d.NotificationARNs...))
	if arn := strings.Split(aws.ToString(d.StackId), ":"); len(arn) > 5 {
		values["AWS::Partition"], values["AWS::AccountId"] = value.String(arn[1]), value.String(arn[4])
	}
	return values
}
