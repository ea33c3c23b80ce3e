package k8s

import (
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// dependsOn is the option that holds an object back until others are ready.
const dependsOn = "DependsOn"

// Relations implements [lexicon.Relater].
func (Lexicon) Relations(o *lexicon.Output) []plan.Relation { return relate.All(o.Resources) }

// resolveOrder gives each resource the names that its DependsOn stands for. resources[i] is that of entities[i], or nil.
func resolveOrder(entities []*entity.Entity, resources []*lexicon.Resource) (problems source.Diagnostics) {
	if !slices.ContainsFunc(entities, func(e *entity.Entity) bool { return e.Instance.Options.Get(dependsOn).Defined() }) {
		return nil
	}
	byName := map[string]*lexicon.Resource{}
	for _, r := range resources {
		if r != nil {
			byName[r.Name] = r
		}
	}
	for i, e := range entities {
		if r := resources[i]; r != nil {
			problems = append(problems, addAwaited(r, e.Instance.Options.Get(dependsOn), byName)...)
		}
	}
	return append(problems, findCircle(resources, byName)...)
}

// addAwaited takes a resource, an entity's name, a composite, the call of a source, or a list of those.
func addAwaited(r *lexicon.Resource, v value.Value, byName map[string]*lexicon.Resource) (problems source.Diagnostics) {
	at := v.Span().OwnOr(r.Span)
	add := func(name string) {
		if !slices.Contains(r.Awaits, name) {
			r.Awaits = append(r.Awaits, name)
		}
	}
	instance, isInstance := v.Data.(*entity.Instance)
	switch {
	case v.Nullish(), v.Data == false: // as `ready && job` gives
	case v.Container():
		for _, item := range v.Items() {
			problems = append(problems, addAwaited(r, item, byName)...)
		}
		// A composite may also return plain values beside its members.
		for _, member := range v.Fields() {
			if !member.Value.Scalar() {
				problems = append(problems, addAwaited(r, member.Value, byName)...)
			}
		}
	case isInstance && !instance.Exported():
		problems.Errorf(at, "%s depends on a %s that is not exported, and so is never made", r.Name, instance.Class.Name).
			WithNote(instance.Site(), "it is made here")
	case isInstance && instance.Class.Role == entity.Resource:
		add(instance.Entities[0].Name)
	case isInstance:
		for _, member := range instance.Members {
			add(member.Name)
		}
	case v.Kind() == value.KindString && byName[v.Str()] != nil:
		add(v.Str())
	case v.Kind() == value.KindString:
		problems.Errorf(at, "%s depends on %s, which is no object of this build", r.Name, v.JSON()).
			WithHint(source.DidYouMean(v.Str(), slices.Values(slices.Sorted(maps.Keys(byName)))))
	default:
		problems.Errorf(at, "%s: %s takes resources or their names, not %s", r.Name, dependsOn, entity.Describe(v))
	}
	return problems
}

// findCircle reports the first objects that wait for each other.
func findCircle(resources []*lexicon.Resource, byName map[string]*lexicon.Resource) (problems source.Diagnostics) {
	isClear := map[string]bool{}
	var visit func(r *lexicon.Resource, trail []string)
	visit = func(r *lexicon.Resource, trail []string) {
		if r == nil || isClear[r.Name] || len(problems) > 0 {
			return
		}
		if start := slices.Index(trail, r.Name); start >= 0 {
			problems.Errorf(r.Span, "these wait for each other, so none can be first: %s", strings.Join(append(trail[start:], r.Name), " → "))
			return
		}
		for _, name := range slices.Concat(r.Awaits, r.After) {
			visit(byName[name], append(trail, r.Name))
		}
		isClear[r.Name] = true
	}
	for _, r := range resources {
		visit(r, nil)
	}
	return problems
}
