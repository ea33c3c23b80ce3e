package rules

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// A directory holds a build's objects by kind and name.
type directory map[[2]string][]*lexicon.Resource

func directoryOf(p *linting.Pass) directory {
	d := directory{}
	for _, r := range p.Resources {
		key := [2]string{r.Body.Get("kind").Str(), object.Meta(r.Body, "name")}
		d[key] = append(d[key], r)
		if writesSecret(r) {
			for _, name := range []value.Value{
				r.Body.Get("metadata", "name"),
				r.Body.Get("spec", "secretName"),
				r.Body.Get("spec", "target", "name"),
			} {
				if key := [2]string{"Secret", name.Str()}; name.Defined() {
					d[key] = append(d[key], r)
				}
			}
		}
	}
	return d
}

// writesSecret reports whether r is a custom resource from which an operator makes a Secret, such as an ExternalSecret.
func writesSecret(r *lexicon.Resource) bool {
	kind := object.KindOf(r.Body)
	namedSo := strings.HasSuffix(kind.Kind, "Secret") || kind.Kind == "Certificate"
	return namedSo && strings.Contains(kind.Group, ".")
}

// keysAreDeclared reports whether source shows all the keys of a ConfigMap or a Secret.
func keysAreDeclared(r *lexicon.Resource, kind string) bool {
	filledByCluster := r.Body.Get("type").Str() == "kubernetes.io/service-account-token"
	return r.Body.Get("kind").Str() == kind && len(r.Holds) == 0 && !filledByCluster
}
func (d directory) find(from *lexicon.Resource, kind string, name value.Value) *lexicon.Resource {
	for _, r := range d[[2]string{kind, name.Str()}] {
		if relate.Together(from, r) {
			return r
		}
	}
	return nil
}

// require reports a name that leads nowhere, and otherwise returns what it names.
func (d directory) require(p *linting.Pass, from *lexicon.Resource, kind string, name value.Value) *lexicon.Resource {
	found := d.find(from, kind, name)
	if found == nil && name.Str() != "" {
		p.Report(from, name, "%s %s is not declared in this namespace", kind, name).
			Fix("correct the name, or disable this rule here if something else creates it")
	}
	return found
}

func backends(ingress *lexicon.Resource) []value.Value {
	found := []value.Value{ingress.Body.Get("spec", "defaultBackend", "service")}
	for _, rule := range ingress.Body.Get("spec", "rules").Items() {
		for _, route := range rule.Get("http", "paths").Items() {
			found = append(found, route.Get("backend", "service"))
		}
	}
	// The AWS load balancer controller takes this port name for an action in an annotation.
	return slices.DeleteFunc(found, func(b value.Value) bool {
		return !b.Defined() || b.Get("port", "name").Str() == "use-annotation"
	})
}

func ingressServices(p *linting.Pass) {
	d := directoryOf(p)
	for _, r := range of(p, "Ingress") {
		for _, backend := range backends(r) {
			d.require(p, r, "Service", backend.Get("name"))
		}
	}
}

func ingressPorts(p *linting.Pass) {
	d := directoryOf(p)
	for _, r := range of(p, "Ingress") {
		for _, backend := range backends(r) {
			service := d.find(r, "Service", backend.Get("name"))
			if service == nil {
				continue
			}
			ports := service.Body.Get("spec", "ports")
			port := linting.Or(backend.Get("port", "number"), backend.Get("port", "name"))
			isServed := has(ports, "port", port) || has(ports, "name", port)
			if !ports.Empty() && port.Defined() && !isServed {
				p.Report(r, port, "Service %s has no port %s", backend.Get("name"), port)
			}
		}
	}
}

func podReferences(p *linting.Pass) {
	d := directoryOf(p)
	for _, w := range podsOf(p) {
		need := func(kind string, ref value.Value, nameKey string) {
			if ref.Get("optional").True() || ref.Get(nameKey).Str() == "kube-root-ca.crt" {
				return
			}
			target := d.require(p, w.Resource, kind, ref.Get(nameKey))
			key := ref.Get("key")
			if target == nil || !key.Defined() || !keysAreDeclared(target, kind) {
				return
			}
			if !slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(part string) bool {
				return target.Body.Get(part, key.Str()).Defined()
			}) {
				p.Report(w.Resource, key, "%s %s has no key %s", kind, ref.Get(nameKey), key)
			}
		}
		for _, c := range w.Containers() {
			for _, variable := range c.Get("env").Items() {
				need("ConfigMap", variable.Get("valueFrom", "configMapKeyRef"), "name")
				need("Secret", variable.Get("valueFrom", "secretKeyRef"), "name")
			}
			for _, from := range c.Get("envFrom").Items() {
				need("ConfigMap", from.Get("configMapRef"), "name")
				need("Secret", from.Get("secretRef"), "name")
			}
		}
		for _, volume := range w.Spec.Get("volumes").Items() {
			need("ConfigMap", volume.Get("configMap"), "name")
			need("Secret", volume.Get("secret"), "secretName")
			need("PersistentVolumeClaim", volume.Get("persistentVolumeClaim"), "claimName")
		}
		if account := w.Spec.Get("serviceAccountName"); account.Str() != "default" {
			d.require(p, w.Resource, "ServiceAccount", account)
		}
	}
}

func otherReferences(p *linting.Pass) {
	d := directoryOf(p)
	for _, r := range of(p, "HorizontalPodAutoscaler", "RoleBinding") {
		// ClusterRoles are left out: most bindings name one that comes with the cluster.
		if ref := linting.Or(r.Body.Get("spec", "scaleTargetRef"), r.Body.Get("roleRef")); ref.Get("kind").Str() != "ClusterRole" {
			d.require(p, r, ref.Get("kind").Str(), ref.Get("name"))
		}
	}
}
