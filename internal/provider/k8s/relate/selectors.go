package relate

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A Labelled is something that a selector can match: an object, or the pods of a workload.
type Labelled struct {
	*lexicon.Resource
	Labels value.Value
	// Spec is that of the pods.
	Spec value.Value
}

// Containers returns the containers of the pods, those for initialization first.
func (l Labelled) Containers() []value.Value {
	return slices.Concat(l.Spec.Get("initContainers").Items(), l.Spec.Get("containers").Items())
}

// Template returns the pod, or the template of pods, that o is or has.
func Template(o value.Value) value.Value {
	kind := object.KindOf(o)
	isBuiltIn := !strings.Contains(kind.Group, ".")
	switch {
	case isBuiltIn && kind.Kind == "Pod":
		return o
	case isBuiltIn && kind.Kind == "CronJob":
		return o.Get("spec", "jobTemplate", "spec", "template")
	case isBuiltIn, o.Get("spec", "template", "spec", "containers").Defined():
		return o.Get("spec", "template") // a custom workload, such as a Rollout, has one too
	}
	return value.Value{}
}

// Pods returns the Pods among resources, and the templates of the workloads.
func Pods(resources []*lexicon.Resource) (found []Labelled) {
	for _, r := range resources {
		if template := Template(r.Body); template.Defined() {
			found = append(found, Labelled{Resource: r, Labels: template.Get("metadata", "labels"), Spec: template.Get("spec")})
		}
	}
	return found
}

// selectorOf returns the label selector by which r picks what other objects make, and the field that holds it.
func selectorOf(r *lexicon.Resource) (selector value.Value, field string) {
	spec := r.Body.Get("spec")
	switch {
	case Template(r.Body).Defined():
		return value.Value{}, "" // a workload selects its own pods
	case object.KindOf(r.Body) == object.Service:
		return ServiceSelector(r), "spec.selector"
	case spec.Get("podSelector").Defined():
		return spec.Get("podSelector"), "spec.podSelector"
	}
	return spec.Get("selector"), "spec.selector"
}

// ServiceSelector returns a Service's selector as a label selector, less the labels that controllers add to pods.
func ServiceSelector(r *lexicon.Resource) value.Value {
	labels := r.Body.Get("spec", "selector")
	written := labels.Without("statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index")
	return value.Record(value.F("matchLabels", written)).From(labels.Origin)
}

// IsNarrow reports whether a selector picks some pods, and not every one in its namespace.
func IsNarrow(selector value.Value) bool {
	return len(selector.Get("matchLabels").Fields())+len(selector.Get("matchExpressions").Items()) > 0
}

// Selects reports whether a label selector matches labels.
func Selects(selector, labels value.Value) bool {
	for _, expression := range selector.Get("matchExpressions").Items() {
		if !satisfies(labels, expression) {
			return false
		}
	}
	differs := func(f value.Field) bool { return !value.Equal(labels.Get(f.Key), f.Value) }
	return !slices.ContainsFunc(selector.Get("matchLabels").Fields(), differs)
}

func satisfies(labels, expression value.Value) bool {
	label := labels.Get(expression.Get("key").Str())
	listed := label.Defined() && slices.Contains(expression.Get("values").Strings(), label.Str())
	switch expression.Get("operator").Str() {
	case "In":
		return listed
	case "NotIn":
		return !listed
	case "Exists":
		return label.Defined()
	case "DoesNotExist":
		return !label.Defined()
	}
	return false
}

// An Index finds things by label, so that a large project is not compared pair by pair.
type Index struct {
	all     []Labelled
	byLabel map[[2]string][]Labelled
}

// NewIndex returns an index of things.
func NewIndex(things []Labelled) Index {
	index := Index{all: things, byLabel: map[[2]string][]Labelled{}}
	for _, thing := range things {
		for _, f := range thing.Labels.Fields() {
			key := [2]string{f.Key, f.Value.Text()}
			index.byLabel[key] = append(index.byLabel[key], thing)
		}
	}
	return index
}

// Selected returns what a selector of the object by matches.
func (index Index) Selected(by *lexicon.Resource, selector value.Value) []Labelled {
	candidates := index.all
	for _, f := range selector.Get("matchLabels").Fields() {
		if with := index.byLabel[[2]string{f.Key, f.Value.Text()}]; len(with) < len(candidates) {
			candidates = with
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(thing Labelled) bool {
		return !Together(by, thing.Resource) || !Selects(selector, thing.Labels)
	})
}
