// Package rules holds the lint rules for Kubernetes.
package rules

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// All returns the rules in the order of their IDs.
func All() []linting.Rule {
	return []linting.Rule{
		{ID: "K8S001", Severity: source.Error, Summary: "A container is privileged", Check: containers(privileged)},
		{
			ID:       "K8S002",
			Severity: source.Warning,
			Summary:  "An image has no tag, or the tag `latest`",
			Check:    containers(unpinned),
		},
		{
			ID:       "K8S003",
			Severity: source.Error,
			Summary:  "An environment variable holds a secret as a plain value",
			Check:    containers(plainSecret),
		},
		{ID: "K8S004", Severity: source.Error, Summary: "A ConfigMap holds a secret", Check: secretInConfigMap},
		{
			ID:       "K8S005",
			Severity: source.Warning,
			Summary:  "A pod shares the node's network, process or IPC namespace",
			Check:    pods(hostNamespaces),
		},
		{
			ID:       "K8S006",
			Severity: source.Warning,
			Summary:  "A pod mounts the node's root, its configuration or its container runtime",
			Check:    pods(hostPaths),
		},
		{
			ID:       "K8S007",
			Severity: source.Warning,
			Summary:  "A container adds a capability that amounts to root on the node",
			Check:    containers(capabilities),
		},
		{ID: "K8S008", Severity: source.Warning, Summary: "A container is set to run as root", Check: containers(root)},
		{ID: "K8S009", Severity: source.Warning, Summary: "A container has no memory limit", Check: containers(memoryLimit)},
		{
			ID:       "K8S010",
			Severity: source.Error,
			Summary:  "A container requests more than its limit",
			Check:    containers(requestsOverLimits),
		},
		{
			ID:       "K8S011",
			Severity: source.Error,
			Summary:  "A workload's selector does not match its own pods",
			Check:    pods(ownSelector),
		},
		{
			ID:       "K8S012",
			Severity: source.Warning,
			Summary:  "The selector of a Service, disruption budget or network policy matches no pod",
			Check:    idleSelectors,
		},
		{
			ID:       "K8S013",
			Severity: source.Warning,
			Summary:  "A Service targets a port that its pods do not declare",
			Check:    targetPorts,
		},
		{
			ID:       "K8S014",
			Severity: source.Warning,
			Summary:  "An Ingress routes to a Service that is not declared",
			Check:    ingressServices,
		},
		{
			ID:       "K8S015",
			Severity: source.Error,
			Summary:  "An Ingress routes to a port that its Service lacks",
			Check:    ingressPorts,
		},
		{
			ID:       "K8S016",
			Severity: source.Warning,
			Summary:  "A pod needs a ConfigMap, Secret, key, claim or ServiceAccount that is not declared",
			Check:    podReferences,
		},
		{
			ID:       "K8S017",
			Severity: source.Error,
			Summary:  "A container mounts a volume, or probes a named port, that its pod lacks",
			Check:    containers(mountsAndProbes),
		},
		{
			ID:       "K8S018",
			Severity: source.Warning,
			Summary:  "An autoscaler or a role binding names something that is not declared",
			Check:    otherReferences,
		},
		{
			ID:       "K8S019",
			Severity: source.Warning,
			Summary:  "A role allows every verb or every resource, or a binding grants `cluster-admin`",
			Check:    wideAccess,
		},
		{
			ID:       "K8S020",
			Severity: source.Error,
			Summary:  "A ClusterRoleBinding's ServiceAccount has no namespace",
			Check:    subjectNamespaces,
		},
		{ID: "K8S021", Severity: source.Error, Summary: "A network policy has an empty peer", Check: emptyPeers},
		{ID: "K8S022", Severity: source.Warning, Summary: "An Ingress has no TLS", Check: ingressTLS},
		{ID: "K8S023", Severity: source.Error, Summary: "An API version that Kubernetes has removed", Check: removedVersions},
		{
			ID:       "K8S024",
			Severity: source.Warning,
			Summary:  "A disruption budget allows no eviction, so nodes cannot be drained",
			Check:    blockedDrains,
		},
		{
			ID:       "K8S025",
			Severity: source.Warning,
			Summary:  "A change to a ConfigMap or Secret would roll none of the pods that read it",
			Check:    unrolledConfig,
		},
	}
}

// of returns the built-in objects of the given kinds.
func of(p *linting.Pass, kinds ...string) (found []*lexicon.Resource) {
	for _, r := range p.Resources {
		kind := object.KindOf(r.Body)
		builtIn := !strings.Contains(kind.Group, ".") || strings.HasSuffix(kind.Group, ".k8s.io")
		if builtIn && slices.Contains(kinds, kind.Kind) {
			found = append(found, r)
		}
	}
	return found
}

// A pod is a Pod, or the template of a workload.
type pod = relate.Labelled

func podsOf(p *linting.Pass) []pod {
	return relate.Pods(of(p, "Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob"))
}

func pods(check func(*linting.Pass, pod)) func(*linting.Pass) {
	return func(p *linting.Pass) {
		for _, w := range podsOf(p) {
			check(p, w)
		}
	}
}

func containers(check func(*linting.Pass, pod, value.Value)) func(*linting.Pass) {
	return pods(func(p *linting.Pass, w pod) {
		for _, c := range w.Containers() {
			check(p, w, c)
		}
	})
}

// has reports whether an element of list has want under key.
func has(list value.Value, key string, want value.Value) bool {
	return slices.ContainsFunc(list.Items(), func(item value.Value) bool { return value.Equal(item.Get(key), want) })
}
