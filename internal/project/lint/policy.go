package lint

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/eval"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// Enforce runs the policies that the project lists. The result's Err is non-nil if
// one of them found an error, or could not be run: a broken policy never passes.
func Enforce(b *project.Build) source.Diagnostics {
	var problems source.Diagnostics
	s, err := readSettings(b.Project)
	if len(s.policies) == 0 && !b.Config.Get("lint", "policies").Defined() {
		return nil // whatever else is wrong with the settings is for lint to report
	}
	if err != nil {
		return s.problems
	}
	run := runPolicies(b, s)
	for _, f := range run.findings {
		problems = append(problems, &source.Diagnostic{Severity: f.Severity, Span: f.Span, Message: f.Text()})
	}
	return append(problems, run.problems...)
}

// A policyRun is what came of a project's policies.
type policyRun struct {
	*project.Build
	settings *settings
	sites    map[string]source.Span // of the entities, by name

	rules    []Rule // one for each ID met
	findings []Finding
	problems source.Diagnostics
}

func runPolicies(b *project.Build, s *settings) *policyRun {
	r := &policyRun{Build: b, settings: s, sites: map[string]source.Span{}}
	if len(s.policies) == 0 {
		return r
	}
	for _, e := range b.Entities {
		r.sites[e.Name] = e.Instance.Site()
	}
	// A body may share objects with source, and a policy could change those.
	for _, resource := range b.Resources() {
		for i, f := range resource.Body.Fields() {
			resource.Body.Fields()[i].Value = f.Value.Clone()
		}
	}
	ctx := policyContext(b)
	done := map[any]bool{}
	for _, m := range s.policies {
		for _, policy := range r.load(m) {
			if !done[policy.Data] {
				done[policy.Data] = true
				r.check(policy, ctx)
			}
		}
	}
	for _, problem := range r.problems {
		problem.Message = b.Secrets.Redact(problem.Message)
	}
	return r
}

// load returns the policies that a module exports, alone or in a list.
func (r *policyRun) load(m module) (policies []value.Value) {
	candidates := []string{strings.TrimSuffix(m.path, ".js") + ".ts", m.path, filepath.Join(m.path, "index.ts")}
	i := slices.IndexFunc(candidates, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular()
	})
	if i < 0 {
		r.problems.Errorf(m.span, "cannot find the policy module %s", r.Name(m.path))
		return nil
	}
	path, err := filepath.EvalSymlinks(candidates[i])
	if rel, _ := filepath.Rel(r.Repository, path); err != nil || !filepath.IsLocal(rel) {
		r.problems.Errorf(m.span, "the policy module %s lies outside the project's repository", r.Name(m.path))
		return nil
	}
	exports, err := r.Exports(path)
	if err != nil {
		r.problems.Add(err)
		return nil
	}
	for _, export := range exports {
		for _, v := range append([]value.Value{export.Value}, export.Value.Items()...) {
			if r.member(v, "id").Kind() == value.KindString && eval.Callable(r.member(v, "check")) {
				policies = append(policies, v)
			}
		}
	}
	if len(policies) == 0 {
		r.problems.Warningf(m.span, "%s exports no policy", r.Name(path)).WithHint("export an object shaped {id, description, check(ctx)}")
	}
	return policies
}

// member is undefined for what has no members.
func (r *policyRun) member(v value.Value, name string) value.Value {
	member, _ := r.Interp.Member(v, name)
	return member
}

func (r *policyRun) check(policy, ctx value.Value) {
	id := r.member(policy, "id")
	r.rules = append(r.rules, Rule{ID: id.Str(), Summary: r.member(policy, "description").Str()})
	result, err := r.Interp.CallMethod(policy, "check", ctx)
	if err != nil {
		r.problems.Add(err)
		r.problems[len(r.problems)-1].WithNote(id.Span(), "in the policy %s", id.Str())
		return
	}
	if result.Kind() != value.KindArray {
		r.problems.Errorf(id.Span(), "the policy %s must return a list of findings, not %s", id.Str(), entity.Describe(result))
	}
	for _, item := range result.Items() {
		severity, ok := parseSeverity(item.Get("severity").Str())
		if !ok {
			r.problems.Errorf(item.Span().Or(id.Span()), "a finding of the policy %s needs a severity: error, warning or info", id.Str())
			continue
		}
		f := Finding{
			Rule: cmp.Or(item.Get("checkId").Str(), id.Str()), Severity: severity, Policy: true,
			Message: r.shown(item.Get("message")), Entity: r.shown(item.Get("entity")), Lexicon: item.Get("lexicon").Text(),
		}
		f.Span = r.sites[f.Entity].Or(id.Span())
		if !slices.ContainsFunc(r.rules, func(rule Rule) bool { return rule.ID == f.Rule }) {
			r.rules = append(r.rules, Rule{ID: f.Rule, Summary: r.member(policy, "description").Str()})
		}
		if r.settings.settle(&f) {
			r.findings = append(r.findings, f)
		}
	}
}

// shown returns a policy's text without the secrets that it quotes or was computed from.
func (r *policyRun) shown(v value.Value) string {
	if !r.Secrets.Holds(v) {
		return v.Text()
	}
	if v.Origin != nil && v.Origin.How == value.Joined {
		var text string
		for _, part := range v.Origin.Inputs {
			text += r.shown(part)
		}
		return r.Secrets.Redact(text)
	}
	if redacted := r.Secrets.Redact(v.Text()); redacted != v.Text() {
		return redacted
	}
	return source.Masked
}

func policyContext(b *project.Build) value.Value {
	var outputs, entities []value.Field
	for _, o := range b.Printed() {
		outputs = append(outputs, value.F(o.Lexicon, outputText(o)))
	}
	for _, e := range b.Entities {
		i := e.Instance
		if e.Props.Data != i.Props.Data { // propagate gave it more
			i = &entity.Instance{
				Class:    i.Class,
				Props:    e.Props,
				Options:  i.Options,
				Span:     i.Span,
				Call:     i.Call,
				Entities: i.Entities,
			}
		}
		entities = append(entities, value.F(e.Name, value.Value{Data: i}))
	}
	var warnings []value.Value
	for _, w := range b.Warnings {
		warnings = append(warnings, value.String(w.Message))
	}
	var env value.Value
	if b.Environment != "" {
		env = value.String(b.Environment)
	}
	shared := []value.Field{value.F("outputs", eval.NewMap(outputs)), value.F("entities", eval.NewMap(entities))}
	result := slices.Concat(shared, []value.Field{
		value.F("warnings", value.List(warnings...)),
		value.F("errors", value.List()),
		value.F("sourceFileCount", value.Number(len(b.Files))),
	})
	return value.Record(append(shared, value.F("env", env), value.F("buildResult", value.Record(result...)))...)
}

func outputText(o *lexicon.Output) value.Value {
	var text strings.Builder
	_ = project.Print(&text, []*lexicon.Output{o}, "") // a builder takes anything
	primary := value.String(text.String())
	if len(o.Files) == 0 {
		return primary
	}
	var files []value.Field
	for _, name := range slices.Sorted(maps.Keys(o.Files)) {
		files = append(files, value.F(name, value.String(string(project.PrintTemplate(o.Files[name], project.JSON)))))
	}
	return value.Record(value.F("primary", primary), value.F("files", value.Record(files...)))
}
