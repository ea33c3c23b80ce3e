package aws

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// nestedParameters holds what a resource passes against the parameters of the template that it deploys.
func (c checker) nestedParameters(m *template.Member) {
	nested := m.Deploys
	if m.Nested != nil {
		nested = m.Nested.Document
	}
	branches := branchesOf(m.Body.Get("Parameters"))
	// Another tool may package something else, and a branch may never be taken.
	isSure := m.Nested != nil && len(branches) == 1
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
			if f.Value.Get("Default").Defined() || given.Get(f.Key).Defined() {
				continue
			}
			d := c.Warningf(m.Span, "%s: the nested stack's parameter %s has no default, and is given no value", m.Name, f.Key)
			if isSure {
				d.Severity = source.Error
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
