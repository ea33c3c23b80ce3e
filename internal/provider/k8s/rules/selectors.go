package rules

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

func indexPods(p *linting.Pass) relate.Index { return relate.NewIndex(podsOf(p)) }

func idleSelectors(p *linting.Pass) {
	index := indexPods(p)
	for _, r := range of(p, "Service", "PodDisruptionBudget", "NetworkPolicy") {
		selector := linting.Or(r.Body.Get("spec", "podSelector"), r.Body.Get("spec", "selector"))
		if r.Body.Get("kind").Str() == "Service" {
			selector = relate.ServiceSelector(r)
		}
		if relate.IsNarrow(selector) && len(index.Selected(r, selector)) == 0 {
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
		behind := index.Selected(r, relate.ServiceSelector(r))
		for _, w := range behind {
			for _, c := range w.Containers() {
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
		for _, w := range index.Selected(r, spec.Get("selector")) {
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
