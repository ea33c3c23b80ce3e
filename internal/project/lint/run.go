package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/lexicon/mistake"
	"github.com/cantor-iac/cantor/internal/project"
)

// BuildRule is the ID under which a report lists what stops the build itself.
const BuildRule = "build"

// IdleSetting is the rule for a source's advice.
var IdleSetting = Rule{ID: "SRC001", Severity: source.Warning, Summary: "A key in a chart's values has no effect"}

// A Result is what lint found in one build.
type Result struct {
	Rules    []Rule // all that could have had a finding
	Findings []Finding
	// Notes are about the settings, not about the resources.
	Notes source.Diagnostics

	// judged holds the warnings of the build that were made findings, or turned off.
	judged map[*source.Diagnostic]bool
}

// Rules returns the rules of the lexicons that have any.
func Rules(lexicons []lexicon.Lexicon) (rules []Rule) {
	for _, lex := range lexicons {
		if linter, ok := lex.(linting.Linter); ok {
			rules = append(rules, linter.Rules()...)
		}
	}
	return rules
}

// Run checks a build against its lexicons' rules and the project's policies. The advice is that of its sources.
func Run(b *project.Build, advice ...*source.Diagnostic) (*Result, error) {
	s, err := readSettings(b.Project)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	var found []*Finding
	for _, output := range b.Printed() {
		rules := Rules([]lexicon.Lexicon{b.Lexicon(output.Lexicon)})
		result.Rules = append(result.Rules, rules...)
		found = append(found, linting.Run(rules, output, b.Secrets)...)
	}
	if len(advice) > 0 {
		result.Rules = append(result.Rules, IdleSetting)
	}
	for _, d := range advice {
		found = append(found, &Finding{Rule: IdleSetting.ID, Severity: d.Severity, Message: d.Message, Hint: d.Hint, Span: d.Span})
	}
	found = append(found, result.refusals(b.Warnings, found)...)
	comments := directives{}
	seen := map[Finding]bool{} // the members of a composite often share one faulty value
	for _, f := range found {
		isOn := s.settle(f)
		identity := *f
		identity.Remedy = nil
		if !isOn || seen[identity] {
			continue
		}
		if comments.disable(f.Rule, f.Span) || comments.disable(f.Rule, f.Declared) {
			continue
		}
		seen[identity] = true
		result.Findings = append(result.Findings, *f)
	}
	policies := runPolicies(b, s)
	result.Rules = append(result.Rules, policies.rules...)
	result.Findings = append(result.Findings, policies.findings...)
	result.Add(policies.problems)
	result.noteUnknown(s, slices.Concat(Rules(b.Lexicons), policies.rules, []Rule{IdleSetting, refusedRule}))
	return result, nil
}

var refusedRule = Rule{ID: mistake.Rule, Severity: source.Warning, Summary: "The service would refuse this"}

// refusals returns the build's warnings of mistakes as findings, but for those that a rule has found too.
func (r *Result) refusals(warnings source.Diagnostics, found []*Finding) (more []*Finding) {
	reported := map[source.Span]bool{}
	for _, f := range found {
		reported[f.Span] = reported[f.Span] || f.Severity == source.Error
	}
	if r.judged == nil {
		r.judged = map[*source.Diagnostic]bool{}
	}
	for _, d := range warnings {
		if d.Rule == "" || r.judged[d] {
			continue
		}
		r.judged[d] = true
		if !reported[d.Span] {
			more = append(more, &Finding{Rule: d.Rule, Severity: d.Severity, Message: d.Message, Hint: d.Hint, Span: d.Span})
		}
	}
	if len(more) > 0 {
		r.Rules = append(r.Rules, refusedRule)
	}
	return more
}

// Add lists the errors among problems as findings and the rest as notes, and puts the findings in order.
func (r *Result) Add(problems source.Diagnostics) {
	for _, f := range r.refusals(problems, nil) {
		r.Findings = append(r.Findings, *f)
	}
	for _, d := range problems {
		if d.Rule != "" {
			continue
		}
		if d.Severity != source.Error {
			r.Notes = append(r.Notes, d)
			continue
		}
		if !slices.ContainsFunc(r.Rules, func(rule Rule) bool { return rule.ID == BuildRule }) {
			r.Rules = append(r.Rules, Rule{ID: BuildRule, Summary: "The project does not build"})
		}
		f := Finding{Rule: BuildRule, Message: d.Message, Hint: d.Hint, Span: d.Span}
		for _, note := range d.Notes {
			f.Span = f.Span.OwnOr(note.Span)
		}
		r.Findings = append(r.Findings, f)
	}
	name := func(f Finding) string {
		if f.Span.IsZero() {
			return ""
		}
		return f.Span.File.Name
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Span.Start, b.Span.Start))
	})
}

// Count returns how many findings have a severity.
func (r *Result) Count(severity source.Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

func (r *Result) noteUnknown(s *settings, known []Rule) {
	var unknown []string
	for _, l := range s.levels {
		if !slices.Contains(unknown, l.rule) && !slices.ContainsFunc(known, func(rule Rule) bool { return rule.ID == l.rule }) {
			unknown = append(unknown, l.rule)
		}
	}
	if len(unknown) > 0 {
		r.Notes = append(r.Notes, &source.Diagnostic{
			Severity: source.Info,
			Message:  "the config names rules that cantor lacks, which are ignored: " + strings.Join(unknown, ", "),
			Hint:     "cantor lint --rules lists its own",
		})
	}
}
