package gitops

import (
	"context"
	"maps"
	"regexp"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// substituteSwitch is the label or annotation that keeps an object's text as it is.
const substituteSwitch = "kustomize.toolkit.fluxcd.io/substitute"

// variables are those that a Flux Kustomization fills in after the build.
type variables struct {
	*follower
	owner  *holder
	byName map[string]datum
	// inner proposes for the fields that hold no variable.
	inner input.Proposer
	// templates holds the text that each filled-in field had.
	templates map[fieldOf]string
}

type fieldOf struct {
	entity *entity.Entity
	path   string
}

func (f *follower) variablesOf(h *holder) (*variables, error) {
	v := &variables{follower: f, owner: h, byName: map[string]datum{}, templates: map[fieldOf]string{}}
	postBuild := h.spec().Get("postBuild")
	for _, reference := range postBuild.Get("substituteFrom").Items() {
		store, err := f.store(h, reference)
		if err != nil {
			return nil, err
		}
		maps.Copy(v.byName, f.data(store))
	}
	for _, given := range postBuild.Get("substitute").Fields() {
		v.byName[given.Key] = datum{holder: h, path: inlineVariables.Key(given.Key), text: given.Value}
	}
	return v, nil
}

var inlineVariables = value.Keys("spec", "postBuild", "substitute")

// substitute fills in the variables in a result's objects. Without any variable, Flux does not even fill in defaults.
func (v *variables) substitute(result *input.Result) error {
	if len(v.byName) == 0 {
		return nil
	}
	v.owner.lend(inlineVariables)
	var problems source.Diagnostics
	for _, e := range result.Entities {
		if object.Label(e.Props, substituteSwitch) != "disabled" && object.Annotation(e.Props, substituteSwitch) != "disabled" {
			reshape(e, v.fill(e, e.Props, nil, &problems))
		}
	}
	v.inner = result.Proposer
	result.Proposer = v
	return problems.Err()
}

// fill returns a copy of what lies at a path of e, with the variables filled in.
func (v *variables) fill(e *entity.Entity, node value.Value, at value.Path, problems *source.Diagnostics) value.Value {
	switch node.Kind() {
	case value.KindArray:
		items := make([]value.Value, len(node.Items()))
		for i, item := range node.Items() {
			items[i] = v.fill(e, item, at.Index(i), problems)
		}
		return value.List(items...).From(node.Origin)
	case value.KindObject:
		filled := &value.Object{}
		for _, f := range node.Fields() {
			key := v.fill(nil, value.String(f.Key), nil, problems).Text()
			filled.Set(key, v.fill(e, f.Value, at.Key(key), problems))
		}
		return value.Value{Data: filled, Origin: node.Origin}
	}
	if !strings.Contains(node.Str(), "${") {
		return node
	}
	filled, used, err := v.evaluate(node.Str())
	if err != nil {
		problems.Errorf(node.Span(), "Flux cannot substitute the variables here: %s", v.Secrets.Redact(err.Error()))
		return node
	}
	if len(used) == 0 {
		return filled.From(node.Origin)
	}
	v.templates[fieldOf{e, at.Positional()}] = node.Str()
	for _, d := range used {
		if d.isSecret() {
			v.Secrets.AddText(filled.Text())
		}
	}
	last := used[len(used)-1].lent()
	return entity.Stamp(filled, value.Derive(value.Computed, last.Span(), last))
}

// evaluate substitutes within a string's YAML, as Flux does. So "${replicas}" can become a number.
func (v *variables) evaluate(text string) (filled value.Value, used []datum, err error) {
	written, err := yaml.Marshal(text)
	if err != nil {
		return filled, nil, err
	}
	substituted, err := envsubst.Eval(string(written), func(name string) (string, bool) {
		d, defined := v.byName[name]
		if defined {
			used = append(used, d)
		}
		// An undefined variable is empty, and a value loses its line ends.
		return strings.ReplaceAll(d.text.Text(), "\n", ""), true
	})
	if err != nil {
		return filled, nil, err
	}
	data, err := yaml.YAMLToJSON([]byte(substituted))
	if err != nil {
		return filled, nil, err
	}
	filled, err = value.DecodeJSON(data)
	return filled, used, err
}

// Propose changes the variable that gives a field, and leaves other fields to the kustomization.
func (v *variables) Propose(ctx context.Context, editors *edit.Editors, changes []input.Change) []input.Suggestion {
	suggestions := v.inner.Propose(ctx, editors, changes)
	for i, change := range changes {
		if template, filled := v.templates[fieldOf{change.Entity, change.Path.Positional()}]; filled && change.New.Defined() {
			suggestions[i] = v.suggest(ctx, editors, template, change.New.Text())
		}
	}
	return suggestions
}

// suggest tries each variable of a template as the one that differs.
func (v *variables) suggest(ctx context.Context, editors *edit.Editors, template, want string) input.Suggestion {
	suggestion := input.Suggestion{Refusal: "no value of one variable gives the live value"}
	filledText := func(text string) string {
		filled, _ := envsubst.Eval(text, func(name string) (string, bool) { return v.byName[name].text.Text(), true }) // the build has done it
		return filled
	}
	for _, at := range regexp.MustCompile(`\$\{(\w+)(?::?[=-][^}]*)?\}`).FindAllStringSubmatchIndex(template, -1) {
		rest, sameBefore := strings.CutPrefix(want, filledText(template[:at[0]]))
		now, sameAfter := strings.CutSuffix(rest, filledText(template[at[1]:]))
		d, defined := v.byName[template[at[2]:at[3]]]
		if !sameBefore || !sameAfter || !defined || d.isSecret() {
			continue
		}
		candidates, err := d.holder.change(ctx, editors, d.path, value.String(now))
		if err != nil {
			suggestion.Refusal = err.Error()
		}
		suggestion.Candidates = append(suggestion.Candidates, candidates...)
	}
	return suggestion
}

// Owns implements [input.Keeper].
func (v *variables) Owns(at source.Span) bool {
	keeper, ok := v.inner.(input.Keeper)
	return ok && keeper.Owns(at)
}
