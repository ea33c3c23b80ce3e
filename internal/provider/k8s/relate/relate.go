// Package relate reads from objects' bodies how they bear on each other: which
// select which pods, which name which others, and when hooks and waves want them written.
//
// It is pure. A plan uses it to hold back what relies on a refused object, an
// apply for its order, and graph, lint and import for the same facts.
package relate

import (
	"cmp"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// TokenAccountAnnotation names the ServiceAccount of a token Secret.
const TokenAccountAnnotation = "kubernetes.io/service-account.name"

// All returns what each resource selects and refers to. A namespace is left out: one
// that is there serves its purpose, whatever becomes of a change to it.
func All(resources []*lexicon.Resource) (relations []plan.Relation) {
	type name struct{ kind, name string }
	named := map[name][]*lexicon.Resource{}
	definitions := map[object.GroupKind]*lexicon.Resource{}
	var services []Labelled
	for _, r := range resources {
		key := object.KeyOf(r.Body)
		named[name{key.Kind, key.Name}] = append(named[name{key.Kind, key.Name}], r)
		switch key.GroupKind {
		case object.CRD:
			spec := r.Body.Get("spec")
			definitions[object.GroupKind{Group: spec.Get("group").Str(), Kind: spec.Get("names", "kind").Str()}] = r
		case object.Service:
			services = append(services, Labelled{Resource: r, Labels: r.Body.Get("metadata", "labels")})
		}
	}
	pods := NewIndex(Pods(resources))
	monitored := NewIndex(services)

	for _, r := range resources {
		seen := map[*lexicon.Resource]bool{r: true}
		add := func(to *lexicon.Resource, kind plan.RelationKind, via string) {
			if to != nil && !seen[to] {
				seen[to] = true
				relations = append(relations, plan.Relation{From: r.Name, To: to.Name, Kind: kind, Via: via})
			}
		}
		if selector, via := selectorOf(r); IsNarrow(selector) {
			index := pods
			if r.Body.Get("kind").Str() == "ServiceMonitor" {
				index = monitored
			}
			for _, selected := range index.Selected(r, selector) {
				add(selected.Resource, plan.Selects, via)
			}
		}
		for _, ref := range References(r.Body) {
			namespace := cmp.Or(ref.Namespace, object.Meta(r.Body, "namespace"))
			for _, to := range named[name{ref.Kind, ref.Name.Str()}] {
				if ref.Kind != object.Namespace.Kind && mayMatch(namespace, object.Meta(to.Body, "namespace")) {
					add(to, plan.RefersTo, ref.Field)
				}
			}
		}
		add(definitions[object.KindOf(r.Body)], plan.RefersTo, "kind")
	}
	return relations
}

// Together reports whether two objects may be in one namespace.
func Together(a, b *lexicon.Resource) bool {
	return mayMatch(object.Meta(a.Body, "namespace"), object.Meta(b.Body, "namespace"))
}

// mayMatch compares namespaces. An object that names none can be applied to any.
func mayMatch(a, b string) bool { return a == b || a == "" || b == "" }

// A Reference is the name of another object, somewhere in a body.
type Reference struct {
	Kind string
	// Namespace is empty unless the reference names one.
	Namespace string
	Name      value.Value
	// Field is the key that holds the name, after its parent's: configMapRef.name.
	Field string
}

// References returns the names of other objects in o.
func References(o value.Value) (found []Reference) {
	var visit func(parent string, v value.Value)
	visit = func(parent string, v value.Value) {
		for _, item := range v.Items() {
			visit(parent, item)
		}
		for _, f := range v.Fields() {
			if f.Value.Str() == "" {
				visit(f.Key, f.Value)
				continue
			}
			field := parent + "." + f.Key
			kind := kindsByField[field]
			if f.Key == "name" && v.Get("kind").Defined() {
				kind = v.Get("kind").Str()
			}
			if kind != "" {
				found = append(found, Reference{Kind: kind, Namespace: v.Get("namespace").Str(), Name: f.Value, Field: field})
			}
		}
	}
	visit("", o)
	return found
}

// kindsByField holds the kind that a field names, where no kind stands beside it.
var kindsByField = map[string]string{
	"configMapRef.name":    "ConfigMap",
	"configMapKeyRef.name": "ConfigMap",
	"configMap.name":       "ConfigMap",

	"secretRef.name":        "Secret",
	"secretKeyRef.name":     "Secret",
	"secret.name":           "Secret",
	"secret.secretName":     "Secret",
	"imagePullSecrets.name": "Secret",
	"tls.secretName":        "Secret",

	"service.name":        "Service",
	"backend.serviceName": "Service",
	"spec.serviceName":    "Service",
	"backendRefs.name":    "Service",

	"spec.serviceAccountName":               "ServiceAccount",
	"spec.serviceAccount":                   "ServiceAccount",
	"annotations." + TokenAccountAnnotation: "ServiceAccount",

	"persistentVolumeClaim.claimName": "PersistentVolumeClaim",
	"spec.storageClassName":           "StorageClass",
	"spec.priorityClassName":          "PriorityClass",
	"spec.runtimeClassName":           "RuntimeClass",
	"spec.ingressClassName":           "IngressClass",
	"spec.volumeName":                 "PersistentVolume",
	"parentRefs.name":                 "Gateway",

	"metadata.namespace": "Namespace",
	"subjects.namespace": "Namespace",
	"service.namespace":  "Namespace",
}
