package stack

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// outputs returns what the stack reports. Emulators report none after a change
// set, so then they are worked out from the deployed template, as far as they are known.
func (d *deployed) outputs() map[string]string {
	outputs := outputsOf(d.Stack)
	if len(outputs) > 0 || busy(d.StackStatus) {
		return outputs
	}
	for _, f := range d.doc.Get("Outputs").Fields() {
		if active, known := isActive(d.scope, f.Value); active && known {
			if text := knownText(d.scope.Resolve(f.Value.Get("Value"))); text != "" {
				outputs[f.Key] = text
			}
		}
	}
	return outputs
}

// noteOutputs keeps the outputs of d. CloudFormation does not mask one that is made from a secret.
func (s *session) noteOutputs(d *deployed) {
	s.outputs = d.outputs()
	for name, text := range s.outputs {
		if u := template.UnknownIn(d.scope.Resolve(d.doc.Get("Outputs", name, "Value"))); u != nil && u.Secret {
			s.Secrets.AddText(text)
		}
	}
}

// Outputs implements [lexicon.Session].
func (s *session) Outputs() map[string]string { return s.outputs }

// Forecast implements [lexicon.Forecaster].
func (s *session) Forecast() map[string]string { return s.forecast }

func (s *session) forecastOutputs() map[string]string {
	forecast := map[string]string{}
	for _, f := range s.source.Document.Get("Outputs").Fields() {
		next := s.root.scope.Resolve(f.Value.Get("Value"))
		present, exists := s.outputs[f.Key]
		switch active, known := isActive(s.root.scope, f.Value); {
		case known && !active:
		case exists && !differs(next, s.live.scope.Resolve(s.live.doc.Get("Outputs", f.Key, "Value"))):
			forecast[f.Key] = present
		case knownText(next) != "":
			forecast[f.Key] = knownText(next)
		}
	}
	return forecast
}

func knownText(v value.Value) string {
	if !v.Scalar() {
		return ""
	}
	return v.Text()
}

// differs reports whether a resolved value of source is another than the deployed one.
func differs(next, last value.Value) bool {
	boxed := func(v value.Value) value.Value { return value.Record(value.F("Value", v)) }
	return len(drift.Edits(catalog.Lookup(""), boxed(next), boxed(last), nil)) > 0
}

// planOutputs adds an entry for the stack itself when its outputs change. Beside other changes they go without saying.
func (s *session) planOutputs() {
	isAlone := !slices.ContainsFunc(s.items, func(it *item) bool { return it.Changes(false) })
	if s.live.created() && len(s.source.Members) > 0 && isAlone && len(s.outputEdits()) > 0 {
		s.outputsItem()
	}
}

func (s *session) outputEdits() []plan.Field {
	// Resolved, they also show what a parameter or a mapping changes. An attribute stays as written: it may be a secret.
	outputs := func(whole *template.Scope) value.Value {
		scope := &template.Scope{Template: whole.Template, Values: whole.Values}
		all := value.Record()
		for _, f := range scope.Template.Get("Outputs").Fields() {
			if active, known := isActive(scope, f.Value); active || !known {
				all.Put(value.Keys("Outputs", f.Key), scope.Resolve(f.Value))
			}
		}
		return all
	}
	return drift.Edits(catalog.Lookup(""), outputs(s.root.scope), outputs(s.live.scope), nil)
}

// outputsItem returns the entry of the stack itself, which it adds if need be.
func (s *session) outputsItem() *item {
	e := s.stackEntry()
	if i := slices.IndexFunc(s.items, func(it *item) bool { return it.ID == e.ID }); i >= 0 {
		return s.items[i]
	}
	it := s.add(e, nil)
	it.Action = plan.Create
	if s.live.created() {
		it.Exists = true
		it.Ownership = plan.Owned
		it.Action = plan.Update
		it.Fields = s.outputEdits()
	}
	return it
}

func outputsOf(s types.Stack) map[string]string {
	outputs := map[string]string{}
	for _, output := range s.Outputs {
		outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
	}
	return outputs
}
