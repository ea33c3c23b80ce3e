package aws

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// nestedParameters holds what a resource passes against the parameters of the template that it deploys.
func (c checker) nestedParameters(m *template.Member) {
	nested := m.Deploys
	// Only a template that takes part in the plan is sure to be the one that is deployed.
	report := c.Warningf
	if m.Nested != nil {
		nested = m.Nested.Document
	}
	branches := branchesOf(m.Body.Get("Parameters"))
	if m.Nested != nil && len(branches) == 1 {
		report = c.Errorf
	}
	declared := nested.Get("Parameters")
	for _, given := range branches {
		if !nested.Defined() || template.Deferred(given) {
			continue
		}
		for _, f := range given.Fields() {
			if f.Key != template.BasePath && !declared.Get(f.Key).Defined() {
				c.Warningf(f.Span().Or(m.Span), "%s: the nested stack has no parameter %s", m.Name, f.Key).
					WithHint(source.DidYouMean(f.Key, declared.Object().Keys()))
			}
		}
		for _, f := range declared.Fields() {
			if !f.Value.Get("Default").Defined() && !given.Get(f.Key).Defined() {
				report(m.Span, "%s: the nested stack's parameter %s has no default, and is given no value", m.Name, f.Key)
			}
		}
	}
}

// branchesOf returns each value that v may be, by its conditions.
func branchesOf(v value.Value) []value.Value {
	if function, argument := template.Intrinsic(v); function == "Fn::If" && len(argument.Items()) == 3 {
		return append(branchesOf(argument.Items()[1]), branchesOf(argument.Items()[2])...)
	}
	return []value.Value{v}
}
