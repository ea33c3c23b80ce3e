package rules

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
)

// selects reports whether a label selector matches labels.
func selects(selector, labels value.Value) bool {
	for _, expression := range selector.Get("matchExpressions").Items() {
		if !satisfies(labels, expression) {
			return false
		}
	}
	return contains(labels, selector.Get("matchLabels"))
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

func contains(labels, wanted value.Value) bool {
	return !slices.ContainsFunc(wanted.Fields(), func(f value.Field) bool { return !value.Equal(labels.Get(f.Key), f.Value) })
}

// A podIndex finds pods by label, so that a large project is not compared pair by pair.
type podIndex struct {
	all     []pod
	byLabel map[[2]string][]pod
}

func indexPods(p *linting.Pass) podIndex {
	index := podIndex{podsOf(p), map[[2]string][]pod{}}
	for _, w := range index.all {
		for _, f := range w.labels.Fields() {
			key := [2]string{f.Key, f.Value.Text()}
			index.byLabel[key] = append(index.byLabel[key], w)
		}
	}
	return index
}

func (index podIndex) selected(by *lexicon.Resource, selector value.Value) []pod {
	candidates := index.all
	for _, f := range selector.Get("matchLabels").Fields() {
		if with := index.byLabel[[2]string{f.Key, f.Value.Text()}]; len(with) < len(candidates) {
			candidates = with
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(w pod) bool {
		return !together(by, w.Resource) || !selects(selector, w.labels)
	})
}

// serviceSelector returns a Service's selector as a label selector, less the labels that controllers add to pods.
func serviceSelector(r *lexicon.Resource) value.Value {
	labels := r.Body.Get("spec", "selector").Clone()
	if labels.Object() != nil {
		labels.Object().Delete("statefulset.kubernetes.io/pod-name")
		labels.Object().Delete("apps.kubernetes.io/pod-index")
	}
	return value.Record(value.F("matchLabels", labels)).From(labels.Origin)
}

func idleSelectors(p *linting.Pass) {
	index := indexPods(p)
	for _, r := range of(p, "Service", "PodDisruptionBudget", "NetworkPolicy") {
		selector := linting.Or(r.Body.Get("spec", "podSelector"), r.Body.Get("spec", "selector"))
		if r.Body.Get("kind").Str() == "Service" {
			selector = serviceSelector(r)
		}
		narrow := !selector.Get("matchLabels").Empty() || !selector.Get("matchExpressions").Empty()
		if narrow && len(index.selected(r, selector)) == 0 {
			p.Report(r, linting.Or(selector.Get("matchLabels"), selector), "the selector matches no pod of this project in its namespace")
		}
	}
}

func targetPorts(p *linting.Pass) {
	index := indexPods(p)
	for _, r := range of(p, "Service") {
		if r.Body.Get("spec", "selector").Empty() {
			continue
		}
		var declared []value.Value
		behind := index.selected(r, serviceSelector(r))
		for _, w := range behind {
			for _, c := range w.containers() {
				declared = append(declared, c.Get("ports").Items()...)
			}
		}
		for _, port := range r.Body.Get("spec", "ports").Items() {
			target := linting.Or(port.Get("targetPort"), port.Get("port"))
			key := "containerPort"
			if target.Kind() == value.KindString {
				key = "name"
			}
			// A container may listen on a number that it does not declare, so pods that declare none say nothing.
			mustBeDeclared := key == "name" || len(declared) > 0
			if len(behind) > 0 && mustBeDeclared && !has(value.List(declared...), key, target) {
				p.Report(r, target, "target port %s is not a port of %s", target, behind[0].Name)
			}
		}
	}
}

func blockedDrains(p *linting.Pass) {
	index := indexPods(p)
	for _, r := range of(p, "PodDisruptionBudget") {
		spec := r.Body.Get("spec")
		least := spec.Get("minAvailable")
		replicas := 0.0
		fixed := true
		for _, w := range index.selected(r, spec.Get("selector")) {
			count := w.Body.Get("spec", "replicas")
			replicas += count.Num()
			fixed = fixed && count.Defined()
		}
		needsAll := fixed && replicas > 0 && least.Num() >= replicas
		if needsAll || linting.Is(spec.Get("maxUnavailable"), "0", "0%") || linting.Is(least, "100%") {
			p.Report(r, linting.Or(least, spec.Get("maxUnavailable")), "no pod may ever be evicted, so a node drain hangs").
				Fix("run more replicas, or allow one to be unavailable")
		}
	}
}
