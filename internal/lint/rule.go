package lint

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/source"
	"github.com/cantor-iac/cantor/internal/value"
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
	byType   map[string][]*lexicon.Resource
	findings []*Finding
}

// Of returns the resources of the given types.
func (p *Pass) Of(types ...string) (resources []*lexicon.Resource) {
	for _, t := range types {
		resources = append(resources, p.byType[t]...)
	}
	return resources
}

// Report records a finding about the value at, which is part of r's body. For
// something missing, at is the object that lacks it. r is nil for what belongs
// to no resource, such as a parameter.
func (p *Pass) Report(r *lexicon.Resource, at value.Value, format string, args ...any) *Finding {
	f := &Finding{Rule: p.rule.ID, Severity: p.rule.Severity, Message: fmt.Sprintf(format, args...), Lexicon: p.Lexicon, Span: at.Span()}
	if r != nil {
		f.Entity, f.declared = r.Name, r.Span
		if f.Span.IsZero() || f.Span.File.Builtin {
			f.Span = r.Span
		}
	}
	p.findings = append(p.findings, f)
	return f
}

// Fix says what to write instead.
func (f *Finding) Fix(format string, args ...any) *Finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}
