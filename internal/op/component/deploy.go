package component

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/step"
	"github.com/cantor-iac/cantor/internal/project"
)

// Deployment returns the Op that deploys the component of a name, or [All] in the order of their dependencies.
func Deployment(p *project.Project, components []*Component, name string) (*op.Op, error) {
	chosen, err := Select(components, name)
	if err != nil {
		return nil, err
	}
	autoRecord := p.Config.Get("release", "autoRecord")
	o := &op.Op{Name: op.ComponentPrefix + name, Root: &op.Step{Kind: op.Phase}}
	parser := &op.Parser{}
	for _, c := range chosen {
		o.Root.Steps = append(o.Root.Steps, c.phase(parser, autoRecord.Nullish() || autoRecord.True()))
	}
	parser.Number(o.Root)
	for _, unit := range o.Root.Steps {
		wire(parser, unit, components)
	}
	return o, parser.Problems.Sorted().Err()
}

// phase returns the component as one phase: deploy, verify and the record, with rollback for a failure.
func (c *Component) phase(p *op.Parser, record bool) *op.Step {
	p.Site = c.span
	unit := &op.Step{Kind: op.Phase, Name: c.Name, Unit: c.Name, Steps: slices.Concat(c.steps(p, c.props, "deploy"), c.steps(p, c.props, "verify"))}
	if rollback := c.steps(p, c.props, "rollback"); len(rollback) > 0 {
		unit.OnFailure = []*op.Step{{Kind: op.Phase, Name: "rollback", Steps: rollback}}
	}
	if record && len(applies(unit)) > 0 {
		unit.Steps = append(unit.Steps, p.Activity(value.Value{}, step.RecordRelease, value.Record(value.F("component", value.String(c.Name))), "fastIdempotent"))
	}
	return unit
}

func (c *Component) steps(p *op.Parser, parent value.Value, key string) (steps []*op.Step) {
	for _, v := range p.List(parent, key) {
		switch {
		case v.Get("phase").Defined():
			steps = append(steps, &op.Step{
				Kind: op.Phase, Name: p.Name(v, "phase", "a phase"), Parallel: v.Get("parallel").True(),
				Steps: c.steps(p, v, "steps"), OnFailure: c.steps(p, v, "onFailure"),
			})
		case v.Get("kind").Str() == string(op.Gate):
			steps = append(steps, p.Gate(v))
		default:
			steps = append(steps, c.activity(p, v))
		}
	}
	return steps
}

func (c *Component) activity(p *op.Parser, v value.Value) *op.Step {
	kind := p.Name(v, "kind", "a step of a component")
	profile := "longInfra"
	args := value.Record(slices.DeleteFunc(slices.Clone(v.Fields()), func(f value.Field) bool {
		return slices.Contains([]string{"kind", "profile", "timeout", "retry", "outcomeAttribute"}, f.Key)
	})...)
	if isApply(kind) && args.Get("stack").Str() == "" {
		args.Object().Set("stack", value.String(c.Name))
	}
	s := p.Activity(v, kind, args, profile)
	// A component's commands are such things as migrations, which are not safe to repeat unasked.
	if kind == "shell" && !v.Get("profile").Defined() && !v.Get("retry").Defined() {
		s.Retry.Attempts = 1
	}
	return s
}

func isApply(kind string) bool { return kind == step.KubectlApply || kind == step.CfnDeploy }

// applies returns the steps of a phase that deploy something, without those for a failure.
func applies(phase *op.Step) (found []*op.Step) {
	for _, s := range phase.Steps {
		if s.Kind == op.Activity && isApply(s.Name) && !s.Args.Get("dryRun").True() {
			found = append(found, s)
		}
		found = append(found, applies(s)...)
	}
	return found
}

// wire connects the steps of one component to the results and outputs that they read.
func wire(p *op.Parser, unit *op.Step, components []*Component) {
	all := unit.All()
	for i, s := range all {
		if s.Name == step.RecordRelease && s.Kind == op.Activity {
			s.Args.Object().Set("digests", step.ResultOf(applies(unit), "digest").Get("steps"))
			continue
		}
		p.Site = s.Span
		s.Args = step.Rewrite(s.Args, func(key string, v value.Value) (value.Value, bool) {
			if reference := v.Get("stackOutput"); reference.Defined() {
				return outputOf(p, reference, components), true
			}
			phase, path, dotted := strings.Cut(strings.TrimPrefix(v.Str(), "@"), ".")
			isFreeText := key == "cmd" || key == "reason" || key == "noRollback"
			if !strings.HasPrefix(v.Str(), "@") || !dotted || isFreeText {
				return v, false
			}
			for _, earlier := range slices.Backward(all[1:i]) {
				if earlier.Kind == op.Phase && earlier.Name == phase {
					return step.ResultOf(slices.DeleteFunc(earlier.All(), func(s *op.Step) bool { return s.Kind != op.Activity }), path), true
				}
			}
			if !strings.ContainsAny(phase, "/@:") {
				p.Errorf(v, "%s reads the phase %s, and %s has none of that name before it", key, phase, unit.Name)
			}
			return v, false
		})
	}
}

// outputOf finds the stacks of the component that a stackOutput names, or else the stack of that name.
func outputOf(p *op.Parser, reference value.Value, components []*Component) value.Value {
	name := reference.Get("stack").Str()
	var stacks []*op.Step
	for _, c := range components {
		for _, s := range applies(c.phase(&op.Parser{}, false)) {
			if s.Name == step.CfnDeploy && (c.Name == name || s.Args.Get("stack").Str() == name) {
				stacks = append(stacks, s)
			}
		}
	}
	if len(stacks) == 0 {
		p.Errorf(reference, "stackOutput names %q, which is no component with a cfn-deploy step", name)
	}
	return step.OutputOf(stacks, p.Name(reference, "name", "a stackOutput"))
}
