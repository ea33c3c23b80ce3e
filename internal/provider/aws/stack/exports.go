package stack

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// exports are the values that the region's stacks export. They are listed when they are first needed.
type exports struct {
	list func() (map[string]string, error)
	// wanted are the names that source imports.
	wanted map[string]bool
}

func (c *client) listExports(ctx context.Context) *exports {
	return &exports{wanted: map[string]bool{}, list: sync.OnceValues(func() (map[string]string, error) {
		all := map[string]string{}
		return all, eachPage(func(token *string) (*string, error) {
			out, err := call(ctx, c.stackPace, c.stacks.ListExports, &cloudformation.ListExportsInput{NextToken: token})
			if err != nil {
				return nil, err
			}
			for _, export := range out.Exports {
				all[aws.ToString(export.Name)] = aws.ToString(export.Value)
			}
			return out.NextToken, nil
		})
	})}
}

// present returns the value that an export has now, or undefined.
func (x *exports) present(name string) value.Value {
	all, _ := x.list() // what was not listed is unknown, and shows as unverifiable
	if text, ok := all[name]; ok {
		return value.String(text)
	}
	return value.Value{}
}

// exportKey tells an export from its namesakes in other regions and accounts.
func (s *session) exportKey(name string) string {
	return strings.Join([]string{"aws export", s.config.Region, s.binding.profile, name}, " ")
}

func stackKey(region, name string) string { return "aws stack " + region + " " + name }

// nextImport returns the value that an export will have when this stack is deployed.
func (s *session) nextImport(name string) value.Value {
	if name == "" {
		return value.Value{}
	}
	s.exports.wanted[name] = true
	switch text, isPromised := s.Promised[s.exportKey(name)]; {
	case !isPromised:
		return s.exports.present(name)
	case text != "":
		return value.String(text)
	}
	return template.Unknown{
		Expression: template.Call("Fn::ImportValue", value.String(name)),
		Why:        "known after apply: another stack exports " + name, Pending: true,
	}.Value()
}

// missingExport says which export v surely imports and nothing provides, or returns "".
func (s *session) missingExport(v value.Value) string {
	for _, leaf := range v.Leaves() {
		u := template.AsUnknown(leaf)
		if u == nil || strings.Contains(u.Expression.JSON(), `"Fn::If"`) {
			continue
		}
		for path, name := range u.Expression.Leaves() {
			if path.Last() != "Fn::ImportValue" || name.Str() == "" || s.nextImport(name.Str()).Defined() {
				continue
			}
			if _, err := s.exports.list(); err == nil {
				return fmt.Sprintf("it imports %s, which no stack in %s exports", name.Str(), s.config.Region)
			}
		}
	}
	return ""
}

// exportsOf returns the resolved value of each export of a template.
func exportsOf(scope *template.Scope, into map[string]value.Value) {
	for _, f := range scope.Template.Get("Outputs").Fields() {
		name := scope.Resolve(f.Value.Get("Export", "Name")).Str()
		if active, known := isActive(scope, f.Value); name != "" && (active || !known) {
			into[name] = scope.Resolve(f.Value.Get("Value"))
		}
	}
}

// ownExports returns what the stack and those nested in it export, now and after the apply.
func (s *session) ownExports() (last, next map[string]value.Value) {
	last = map[string]value.Value{}
	next = map[string]value.Value{}
	if s.live.created() {
		exportsOf(s.live.scope, last)
	}
	for r := range s.live.all() {
		if r.nested.created() {
			exportsOf(r.nested.scope, last)
		}
	}
	if s.Destroy {
		return last, next
	}
	exportsOf(s.root.scope, next)
	for _, it := range s.items {
		if it.nested != nil {
			exportsOf(it.nested.scope, next)
		}
	}
	return last, next
}

// link tells the engine which exports order this stack among the others.
func (s *session) link(o *lexicon.Observation) {
	last, next := s.ownExports()
	o.Offers = map[string]lexicon.Offer{stackKey(s.config.Region, s.binding.stack): {}}
	for name, v := range next {
		changes := !last[name].Defined() || differs(v, last[name]) || !s.exports.present(name).Defined()
		o.Offers[s.exportKey(name)] = lexicon.Offer{Text: knownText(v), Changes: changes}
	}
	scope := s.root.scope
	if s.Destroy && s.live.created() {
		for name := range last {
			o.Offers[s.exportKey(name)] = lexicon.Offer{}
		}
		// It is what is deployed that holds on to an export, whatever source says.
		scope = &template.Scope{Template: s.live.doc, Values: s.live.scope.Values, Import: s.nextImport}
		scope.Resolve(s.live.doc.Get("Resources"))
	}
	scope.Resolve(scope.Template.Get("Outputs"))
	for name := range s.exports.wanted {
		o.Needs = append(o.Needs, s.exportKey(name))
	}
	for path := range scope.Template.Leaves() {
		if i := slices.IndexFunc(path, func(step value.Step) bool { return step.Key == "Fn::GetStackOutput" }); i >= 0 {
			other := scope.Resolve(scope.Template.At(path[:i+1]))
			region := s.config.Region
			if given := other.Get("Region").Str(); given != "" {
				region = given
			}
			o.Needs = append(o.Needs, stackKey(region, other.Get("StackName").Str()))
		}
	}
}

// guardExports blocks a plan that removes or changes an export which another stack imports: CloudFormation would roll it back.
func (s *session) guardExports(ctx context.Context) {
	if s.refusal != "" {
		return
	}
	last, next := s.ownExports()
	var objections []string
	for _, name := range slices.Sorted(maps.Keys(last)) {
		verb := "removed"
		if next[name].Defined() {
			verb = "changed"
		}
		if next[name].Defined() && !differs(next[name], last[name]) {
			continue
		}
		if users := s.importers(ctx, name); len(users) > 0 {
			objections = append(objections, fmt.Sprintf("the export %s cannot be %s while it is imported by %s", name, verb, phrase.Few(users)))
		}
	}
	if len(objections) == 0 {
		return
	}
	why := strings.Join(objections, "; ") + "; deploy the importers without it first"
	if !s.Destroy {
		s.outputsItem().Blocked = why
		return
	}
	s.refusal = why
	for _, it := range s.items {
		it.Blocked = why
	}
}

// importers returns the stacks that import an export, but for those that go with this one.
func (s *session) importers(ctx context.Context, export string) (users []string) {
	err := eachPage(func(token *string) (*string, error) {
		out, err := call(ctx, s.stackPace, s.stacks.ListImports, &cloudformation.ListImportsInput{ExportName: &export, NextToken: token})
		if err != nil {
			return nil, err
		}
		users = append(users, out.Imports...)
		return out.NextToken, nil
	})
	// That nobody imports it, or that it is not there, comes as a validation error.
	if err != nil && code(err) != "ValidationError" {
		s.Warn("whether the export %s is in use is not known: %s", export, describe(err))
	}
	ours := map[string]bool{}
	for r := range s.live.all() {
		if r.nested != nil {
			ours[aws.ToString(r.nested.StackName)] = true
		}
	}
	for _, sibling := range s.Siblings {
		if b, err := bind(sibling); err == nil && s.Destroy && (b.region == s.binding.region || b.region == s.config.Region) {
			ours[b.stack] = true
		}
	}
	return slices.DeleteFunc(users, func(name string) bool { return ours[name] })
}

// blockMissingImports blocks what would be sent with an import that cannot succeed.
func (s *session) blockMissingImports() {
	for _, it := range s.items {
		if it.member != nil && it.Changes(false) && !it.conditional && it.Action != plan.Delete && it.Blocked == "" {
			it.Blocked = s.missingExport(it.properties)
		}
	}
	for _, f := range s.source.Document.Get("Outputs").Fields() {
		isDeployed := s.live.created() && value.Equal(f.Value, s.live.doc.Get("Outputs", f.Key))
		if active, _ := isActive(s.root.scope, f.Value); active && !isDeployed {
			if why := s.missingExport(s.root.scope.Resolve(f.Value)); why != "" {
				s.outputsItem().Blocked = "output " + f.Key + ": " + why
			}
		}
	}
}
