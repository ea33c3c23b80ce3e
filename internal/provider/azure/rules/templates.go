package rules

import (
	"fmt"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// throughout makes each rule look inside nested deployments too.
func throughout(rules []linting.Rule) []linting.Rule {
	var found sync.Map // an output -> the templates nested in it
	nestedIn := func(output *lexicon.Output) []*lexicon.Output {
		if known, seen := found.Load(output); seen {
			return known.([]*lexicon.Output)
		}
		var all []*lexicon.Output
		template.EachNested(output.Resources, func(document value.Value, resources []*lexicon.Resource) {
			all = append(all, &lexicon.Output{Lexicon: output.Lexicon, Document: document, Resources: resources})
		})
		found.Store(output, all)
		return all
	}
	for i, rule := range rules {
		if rule.ID == undeclaredRule { // a module is meant to use what others declare
			continue
		}
		rules[i].Check = func(p *linting.Pass) {
			rule.Check(p)
			for _, nested := range nestedIn(p.Output) {
				p.Within(nested, rule.Check)
			}
		}
	}
	return rules
}

const undeclaredRule = "ARM016"

func listedOutputs(p *linting.Pass) {
	for _, output := range armexpr.Get(p.Document, "outputs").Fields() {
		if armexpr.IsSecureType(armexpr.Get(output.Value, "type").Str()) {
			continue
		}
		for _, v := range output.Value.Leaves() {
			if action := listActionIn(v); action != "" {
				p.Report(nil, v, "output %s holds the result of %s, which a deployment's history shows to every reader", output.Key, action).
					Fix("output the resource's ID, and call it where the secret is used; or give the output the type securestring")
			}
		}
	}
}

// listActionIn returns the name of a list function that the expression v calls, or "".
func listActionIn(v value.Value) (name string) {
	if !armexpr.Is(v.Str()) {
		return ""
	}
	if e, err := armexpr.Parse(v.Str()); err == nil { // a plan reports the others
		e.Walk(func(e *armexpr.Expr) {
			if e.CallsListAction() {
				name = e.Func
			}
		})
	}
	return name
}

func previewDefaults(p *linting.Pass) {
	for _, r := range p.Resources {
		t := catalog.Find(r.Type)
		version := r.Envelope.Get("apiVersion")
		isDefault := version.Origin != nil && version.Origin.How == value.Added
		if isDefault && catalog.IsPreview(version.Str()) && t.SchemaVersion != "" && !catalog.IsPreview(t.SchemaVersion) {
			p.Report(r, version, "its class defaults to the preview API version %s, which Azure may withdraw; the newest stable one is %s", version, t.SchemaVersion).
				Fix(fmt.Sprintf("pass { apiVersion: %q } as the second argument", t.SchemaVersion))
		}
	}
}
