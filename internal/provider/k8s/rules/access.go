package rules

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
)

func wideAccess(p *linting.Pass) {
	for _, r := range of(p, "Role", "ClusterRole") {
		for _, rule := range r.Body.Get("rules").Items() {
			for _, key := range []string{"verbs", "resources"} {
				if slices.Contains(rule.Get(key).Strings(), "*") {
					p.Report(r, rule.Get(key), "a rule has the wildcard * in its %s", key).Fix("list what is needed")
					break
				}
			}
		}
	}
	for _, r := range of(p, "RoleBinding", "ClusterRoleBinding") {
		if name := r.Body.Get("roleRef", "name"); name.Str() == "cluster-admin" {
			p.Report(r, name, "the binding grants cluster-admin").Fix("bind a role that lists what is needed")
		}
	}
}

func subjectNamespaces(p *linting.Pass) {
	for _, r := range of(p, "ClusterRoleBinding") {
		for _, subject := range r.Body.Get("subjects").Items() {
			if subject.Get("kind").Str() == "ServiceAccount" && subject.Get("namespace").Str() == "" {
				p.Report(r, subject, "ServiceAccount %s has no namespace, so the API server rejects the binding", subject.Get("name")).
					Fix("pass namespace")
			}
		}
	}
}

func emptyPeers(p *linting.Pass) {
	for _, r := range of(p, "NetworkPolicy") {
		for _, rule := range slices.Concat(r.Body.Get("spec", "ingress").Items(), r.Body.Get("spec", "egress").Items()) {
			for _, peer := range slices.Concat(rule.Get("from").Items(), rule.Get("to").Items()) {
				if peer.Empty() {
					p.Report(r, peer, "a peer is empty, so the API server rejects the policy").
						Fix("pass a podSelector or a namespaceSelector for each peer")
				}
			}
		}
	}
}

func ingressTLS(p *linting.Pass) {
	for _, r := range of(p, "Ingress") {
		// Cloud load balancers take their certificates from annotations.
		annotations := r.Body.Get("metadata", "annotations").Fields()
		annotated := slices.ContainsFunc(annotations, func(f value.Field) bool { return strings.Contains(f.Key, "cert") })
		if spec := r.Body.Get("spec"); spec.Get("tls").Empty() && !annotated && !r.Held("spec.tls") {
			p.Report(r, spec, "the Ingress has no TLS, so it serves plain HTTP").Fix("set spec.tls")
		}
	}
}

func removedVersions(p *linting.Pass) {
	removed := strings.Fields(`extensions/v1beta1 apps/v1beta1 apps/v1beta2 batch/v1beta1 policy/v1beta1
		autoscaling/v2beta1 autoscaling/v2beta2 rbac.authorization.k8s.io/v1beta1 apiextensions.k8s.io/v1beta1
		scheduling.k8s.io/v1beta1 discovery.k8s.io/v1beta1 node.k8s.io/v1beta1`)
	for _, r := range p.Resources {
		version := r.Body.Get("apiVersion")
		// Other kinds are still served in this version.
		oldIngress := version.Str() == "networking.k8s.io/v1beta1" && strings.HasPrefix(r.Body.Get("kind").Str(), "Ingress")
		if oldIngress || slices.Contains(removed, version.Str()) {
			p.Report(r, version, "no supported Kubernetes serves %s", version).Fix("move to the kind's current version")
		}
	}
}
