package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// A module is one deployment of a template: the outermost, or a nested one.
// No deployment is made. Its resources join those of the session.
type module struct {
	parent     *module
	deployment *resource // in the parent; nil for the outermost
	document   value.Value
	place      armexpr.Place // where its resources go
	scope      *armexpr.Scope
	// outer means that its expressions see the parent's parameters, variables and place.
	outer bool

	// declared holds an entry for each resource and each iteration, nested deployments and what is skipped included.
	declared []*resource
}

func moduleOf(at *armexpr.Scope) *module { return at.Site.(*module) }

// path returns what the names of m's resources begin with.
func (m *module) path() string {
	if m.deployment == nil {
		return ""
	}
	return m.deployment.Name + "/"
}

func (m *module) depth() int {
	if m.parent == nil {
		return 0
	}
	return m.parent.depth() + 1
}

// newTemplate returns what the expressions of a document can name, but for its parameters.
func newTemplate(document value.Value, place armexpr.Place) *armexpr.Template {
	return &armexpr.Template{
		Place:      place,
		Parameters: map[string]armexpr.Parameter{},
		Variables:  armexpr.Get(document, "variables"),
		Functions:  armexpr.Get(document, "functions"),
	}
}

// open returns the module that a nested deployment deploys.
func (s *session) open(h host, r *resource, place armexpr.Place) (*module, error) {
	properties := r.Body.Get("properties")
	mode, modeErr := h.static(r, "mode", armexpr.Get(properties, "mode"))
	evaluation, evaluationErr := h.static(r, "scope", armexpr.Get(properties, "expressionEvaluationOptions", "scope"))
	document, alone, documentErr := templateOf(h, r)
	switch err := cmp.Or(modeErr, evaluationErr, documentErr); {
	case err != nil:
		return nil, err
	case strings.EqualFold(mode.Str(), "Complete"):
		return nil, errors.New("the mode Complete is not supported, since it deletes what is not ours: use Incremental, and --prune")
	case armexpr.Get(properties, "parametersLink").Defined():
		return nil, errors.New("parametersLink is not supported: write the parameters in place")
	case r.in.depth() >= template.MaxNesting:
		return nil, fmt.Errorf("deployments nest deeper than the limit of %d", template.MaxNesting)
	}
	m := &module{parent: r.in, deployment: r, document: document, place: place}
	innerByDefault := armexpr.Get(r.in.document, "languageVersion").Defined()
	m.outer = !alone && !strings.EqualFold(evaluation.Str(), "inner") && (evaluation.Defined() || !innerByDefault)
	if m.outer {
		m.scope = new(*r.scope)
		m.scope.Site = m
		return m, nil
	}
	m.scope = &armexpr.Scope{Template: newTemplate(document, place), Site: m}
	return m, passParameters(m, armexpr.Get(properties, "parameters"))
}

// templateOf returns the template of a nested deployment, and whether it stands alone, whatever scope is asked
// for: it lies in a file of its own, or an expression gives it, which has used up the outer scope.
func templateOf(h host, r *resource) (document value.Value, alone bool, err error) {
	properties := r.Body.Get("properties")
	link := armexpr.Get(properties, "templateLink")
	if link.Nullish() {
		document = armexpr.Get(properties, "template")
		if alone = armexpr.Is(document.Str()); alone {
			document, err = h.static(r, "template", document)
			document = document.Rewrite(func(node value.Value) value.Value { return node.From(value.Unknowable(r.Span, template.Untraced)) })
		}
		if err == nil && document.Kind() != value.KindObject {
			err = errors.New("a nested deployment needs a template or a templateLink")
		}
		return document, alone, err
	}
	evaluated, err := h.static(r, "templateLink", link)
	if err != nil {
		return document, true, err
	}
	path := armexpr.Get(evaluated, "relativePath").Str()
	uri := armexpr.Get(evaluated, "uri").Str()
	address, _ := url.Parse(uri) // what is no URL is refused below
	switch local := h.localCopyOf(uri); {
	case local != "":
		path = local
	case path != "":
		path = filepath.Join(template.Folder(link), path)
	case armexpr.Get(evaluated, "id").Defined():
		return document, true, errors.New("a template spec is not supported: save its template, and link to it by relativePath")
	case address == nil || address.Scheme != "file":
		return document, true, errors.New("a linked template on another host is not supported: save it and link to it by relativePath, " +
			"or say in " + h.setting("templateUri") + " where this template's folder is published")
	default:
		path = filepath.FromSlash(address.Path)
	}
	document, err = template.Read(path, link)
	return document, true, err
}

// check refuses what cannot be evaluated in m, whether or not it would be reached.
func (m *module) check(resources []*lexicon.Resource) (found source.Diagnostics) {
	var visit func(v value.Value)
	visit = func(v value.Value) {
		if armexpr.Is(v.Str()) {
			e, err := armexpr.Parse(v.Str())
			if err == nil {
				err = m.scope.Check(e)
			}
			if err != nil {
				found.Errorf(v.Span(), "%v", err)
			}
		}
		for _, item := range v.Items() {
			visit(item)
		}
		for _, f := range v.Fields() {
			if f.Key != "metadata" || !armexpr.Get(v, "type").Defined() {
				visit(f.Value)
			}
		}
	}
	if !m.outer {
		visit(m.scope.Variables)
		visit(m.scope.Functions)
	}
	visit(armexpr.Get(m.document, "outputs"))
	for _, r := range resources {
		if visit(r.Envelope); template.IsDeployment(r.Type) {
			visit(r.Body.Get("properties", "parameters"))
		} else {
			visit(r.Body)
		}
	}
	return found
}

// outputs returns the outputs of m as a deployment has them. Their values are evaluated when they are used.
func (m *module) outputs() value.Value {
	all := value.Record()
	for _, f := range armexpr.Get(m.document, "outputs").Fields() {
		v := m.scope.Later(armexpr.Get(f.Value, "value"))
		if loop := armexpr.Get(f.Value, "copy"); loop.Defined() {
			v = m.scope.Repeat(armexpr.Loop{Name: f.Key, Count: armexpr.Get(loop, "count"), Input: armexpr.Get(loop, "input")})
		}
		kind := armexpr.Get(armexpr.Definition(m.document, f.Value), "type")
		v = armexpr.SecrecyOf(m.document, f.Value).Guard(v)
		all.Object().Set(f.Key, value.Record(value.F("type", value.String(kind.Str())), value.F("value", v)))
	}
	return all
}

// find returns what dependsOn or reference can mean by target among m's own resources.
// What a condition leaves out is found only if nothing else is.
func (m *module) find(target string) []*resource {
	exact := func(r *resource) bool { return slices.Contains(r.labels, target) || strings.EqualFold(r.id, target) }
	named := func(r *resource) bool {
		isLabel := slices.ContainsFunc(r.labels, func(label string) bool { return strings.EqualFold(label, target) })
		return isLabel || strings.EqualFold(target, r.liveName) || strings.EqualFold(target, r.Type+"/"+r.liveName) ||
			strings.HasSuffix(fold(r.id), "/providers/"+fold(target))
	}
	// A child may go by its last name alone.
	byLastName := func(r *resource) bool { return strings.EqualFold(target, lastSegment(r.id)) }
	for _, skipped := range []bool{false, true} {
		for _, matches := range []func(*resource) bool{exact, named, byLastName} {
			var found []*resource
			for _, r := range m.declared {
				if r.skipped == skipped && target != "" && matches(r) {
					found = append(found, r)
				}
			}
			if found != nil {
				return found
			}
		}
	}
	return nil
}

// lookUp returns what an expression in m can mean by target.
func (s *session) lookUp(m *module, target string) []*resource {
	s.identities.RLock()
	defer s.identities.RUnlock()
	found := m.find(target)
	for found == nil && m.outer {
		m = m.parent
		found = m.find(target)
	}
	return found
}

// members returns the resources that r stands for: itself, or all that it deploys.
func (r *resource) members() (all []*resource) {
	switch {
	case r.skipped:
		return nil
	case r.module == nil:
		return []*resource{r}
	}
	for _, inner := range r.module.declared {
		all = append(all, inner.members()...)
	}
	return all
}
