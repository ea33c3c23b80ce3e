// Package linting is the contract between the lint command and a provider's rules.
//
// A [Rule] reads built values through a [Pass], and reports the value that is at
// fault. That value's origin leads back to the line of source, so a rule knows
// nothing of TypeScript, composites or files.
package linting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// A Linter is a lexicon that has rules.
type Linter interface {
	Rules() []Rule
}

// A Rule looks for one kind of mistake.
type Rule struct {
	ID       string
	Severity source.Severity // unless the config gives another
	Summary  string
	Check    func(*Pass)
}

// A Pass is one rule's look at one lexicon's output.
type Pass struct {
	*lexicon.Output

	rule     *Rule
	secrets  *secret.Set
	byType   map[string][]*lexicon.Resource // in lower case
	findings []*Finding
}

// Run checks an output against rules. No finding shows any of secrets.
func Run(rules []Rule, output *lexicon.Output, secrets *secret.Set) []*Finding {
	p := &Pass{Output: output, secrets: secrets, byType: map[string][]*lexicon.Resource{}}
	for _, r := range output.Resources {
		key := strings.ToLower(r.Type)
		p.byType[key] = append(p.byType[key], r)
	}
	for i := range rules {
		p.rule = &rules[i]
		p.rule.Check(p)
	}
	return p.findings
}

// Of returns the resources of the given types, in any letter case.
func (p *Pass) Of(types ...string) (resources []*lexicon.Resource) {
	for _, t := range types {
		resources = append(resources, p.byType[strings.ToLower(t)]...)
	}
	return resources
}

// Each returns a check that looks at every resource of the given types.
func Each(check func(*Pass, *lexicon.Resource), types ...string) func(*Pass) {
	return func(p *Pass) {
		for _, r := range p.Of(types...) {
			check(p, r)
		}
	}
}

// Report records a finding about the value at, which is part of r's body. For
// something missing, at is the object that lacks it. r is nil for what belongs
// to no resource, such as a parameter. An argument that is a [value.Value] is
// shown as its text, unless it is a secret.
func (p *Pass) Report(r *lexicon.Resource, at value.Value, format string, args ...any) *Finding {
	shown := slices.Clone(args)
	for i, arg := range args {
		if v, ok := arg.(value.Value); ok {
			shown[i] = p.secrets.Hide(v).Text()
		}
	}
	f := &Finding{
		Rule:     p.rule.ID,
		Severity: p.rule.Severity,
		Message:  fmt.Sprintf(format, shown...),
		Lexicon:  p.Lexicon,
		Span:     at.Span(),
	}
	if r != nil {
		f.resource = r
		f.Entity = r.Name
		f.Declared = r.Span
		f.Span = f.Span.OwnOr(r.Span)
	}
	p.findings = append(p.findings, f)
	return f
}

// Conceal records a secret that only a rule knows to be one, so that nothing shows it later.
func (p *Pass) Conceal(v value.Value) { p.secrets.Add(v) }
