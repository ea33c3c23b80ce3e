package live

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// This file holds what is true of particular kinds, fields and managers, and in no schema.

var (
	persistentVolume = object.GroupKind{Kind: "PersistentVolume"}
	service          = object.GroupKind{Kind: "Service"}
	endpoints        = object.GroupKind{Kind: "Endpoints"}
	deployment       = object.GroupKind{Group: "apps", Kind: "Deployment"}
	statefulSet      = object.GroupKind{Group: "apps", Kind: "StatefulSet"}
)

// isBookkeeping reports whether a field that source does not declare is never worth showing.
func (v *view) isBookkeeping(path value.Path) bool {
	switch first := path[0].Key; {
	case first == "status":
		return v.write.HasStatus
	case first == "metadata" && len(path) == 2:
		return isServerMetadata(path[1].Key)
	case first == "metadata" && len(path) == 3:
		switch path[2].Key {
		case object.DigestAnnotation, object.LastAppliedAnnotation, "deployment.kubernetes.io/revision",
			"deprecated.daemonset.template.generation", "kubernetes.io/metadata.name":
			return true
		}
	case v.key.GroupKind == persistentVolume && len(path) == 3 && path[1].Key == "claimRef":
		return path[2].Key != "name" && path[2].Key != "namespace"
	}
	return v.echoesAccount(path)
}

// dropPlaceholders removes the empty values that manifests carry where a controller
// fills in the real one. Sending them would undo its work at every apply.
func dropPlaceholders(kind object.GroupKind, desired value.Value) {
	drop := func(o value.Value, keys ...string) {
		if v := o.Get(keys...); v.Data == "" || v.Container() && v.Empty() {
			o.Put(value.Keys(keys...), value.Value{})
		}
	}
	switch kind.Kind {
	case "ClusterRole":
		if desired.Get("aggregationRule").Defined() {
			drop(desired, "rules")
		}
	case "PersistentVolumeClaim":
		drop(desired, "spec", "volumeName")
	case "Pod":
		drop(desired, "spec", "nodeName")
	case "APIService":
		drop(desired, "spec", "caBundle")
	case "CustomResourceDefinition":
		drop(desired, "spec", "conversion", "webhook", "clientConfig", "caBundle")
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		for _, webhook := range desired.Get("webhooks").Items() {
			drop(webhook, "clientConfig", "caBundle")
		}
	}
}

// staysHeadless reports whether source has dropped clusterIP: None, which the server puts back without a word.
func (v *view) staysHeadless(fields []plan.Field) bool {
	return v.key.GroupKind == service && v.predicted.Get("spec", "clusterIP").Str() == "None" &&
		slices.ContainsFunc(fields, func(f plan.Field) bool { return f.Kind == plan.Removed && f.Path.String() == "spec.clusterIP" })
}

// isController guesses from its name whether a field manager is a program that
// looks after objects. Any other is taken for a person, or a person's script.
func isController(name string) bool {
	switch name {
	case "kubelet", "kube-scheduler", "kube-apiserver", "k3s", "manager", "keda":
		return true
	}
	name = strings.ToLower(name)
	return strings.Contains(name, "controller") || strings.Contains(name, "operator") || strings.Contains(name, "cainjector")
}

// isScale reports whether path is what the scale subresource writes. The server
// records who scaled an object only if somebody owned the field before.
func isScale(path value.Path) bool {
	return len(path) == 2 && path[0].Key == "spec" && path[1].Key == "replicas"
}

// orderMatters reports whether the order of the keyed list under key has a meaning.
func orderMatters(key string) bool { return key == "env" || key == "initContainers" }

// inDeclaredForm returns a live quantity as a number, if that is how source writes it and it has no unit.
func inDeclaredForm(t *schema.Type, declared, live value.Value) value.Value {
	if t != nil && t.Format == schema.FormatQuantity && declared.Kind() == value.KindNumber {
		if n, err := strconv.ParseFloat(live.Str(), 64); err == nil {
			return value.Number(n)
		}
	}
	return live
}

// keepBinding carries over the rest of a bound volume's claimRef. Some servers
// write claimRef as a whole, and a claim whose uid is gone from it becomes Lost.
func keepBinding(kind object.GroupKind, body, live value.Value) {
	declared, bound := body.Get("spec", "claimRef"), live.Get("spec", "claimRef")
	if kind != persistentVolume || declared.Object() == nil ||
		declared.Get("name").Str() != bound.Get("name").Str() || declared.Get("namespace").Str() != bound.Get("namespace").Str() {
		return
	}
	for _, f := range bound.Fields() {
		if !declared.Get(f.Key).Defined() {
			declared.Object().Put(f)
		}
	}
}

// reorderedMetrics reports whether n is an autoscaler's metrics, alike but for their order, which has no meaning.
func (v *view) reorderedMetrics(n plan.Node) bool {
	return v.key.GroupKind == object.Autoscaler && len(n.Path) == 2 && n.Path[1].Key == "metrics" && plan.Rules{
		Declared: func(n plan.Node) plan.Verdict { return verdictIf(isSameQuantity(n), plan.Same) },
		LiveOnly: func(plan.Node) plan.Verdict { return plan.Differs },
		List:     func(plan.Node) plan.ListRule { return plan.ListRule{} },
	}.Matches(n)
}

func keepMetricOrder(v *view, body value.Value) {
	path := value.Keys("spec", "metrics")
	n := plan.Node{Path: path, Type: v.shape.Child("spec").Child("metrics"), Declared: body.At(path), Live: v.live.At(path)}
	if !n.Declared.Empty() && v.reorderedMetrics(n) {
		body.Put(path, n.Live.Clone())
	}
}

// outdatedRollout returns the path of a strategy whose rollingUpdate, which the
// server filled in and no apply would remove, is invalid with the declared type.
func (v *view) outdatedRollout() value.Path {
	var path value.Path
	switch v.key.GroupKind {
	case deployment:
		path = value.Keys("spec", "strategy")
	case statefulSet:
		path = value.Keys("spec", "updateStrategy")
	default:
		return nil
	}
	declared := v.desired.At(path)
	if kind := declared.Get("type").Str(); v.keepsRollout || kind == "" || kind == "RollingUpdate" ||
		declared.Get("rollingUpdate").Defined() || !v.live.At(path).Get("rollingUpdate").Defined() {
		return nil
	}
	return path
}

// immutableFields returns the fields of a refusal, if the server's only objection is that they cannot change.
func immutableFields(err error) (fields []string) {
	refusal := cluster.Status(err)
	if refusal.Reason != "Invalid" {
		return nil
	}
	wordings := []string{
		"is immutable", "may not change", "may not be changed", "cannot change roleRef",
		"updates to statefulset spec for fields other than", "are forbidden.",
	}
	for _, cause := range refusal.Causes {
		// Values may hold any text. One is quoted before the verdict, or a diff of them follows it.
		verdict, _, _ := strings.Cut(cause.Message, "\n")
		if cause.Reason == "FieldValueInvalid" {
			verdict = verdict[strings.LastIndex(verdict, ": ")+1:]
		}
		if !slices.ContainsFunc(wordings, func(wording string) bool { return strings.Contains(verdict, wording) }) {
			return nil
		}
		fields = append(fields, cause.Field)
	}
	return fields
}

// narrowSpec names the culprits where the server refuses a spec as a whole, and lists the parts that may change.
func narrowSpec(immutable []string, err error, fields []plan.Field) []string {
	if !slices.Equal(immutable, []string{"spec"}) {
		return immutable
	}
	exceptions, _, _ := strings.Cut(cluster.Status(err).Causes[0].Message, "\n")
	var culprits []string
	for _, f := range fields {
		if f.Kind.Updates() && len(f.Path) > 1 && f.Path[0].Key == "spec" && !strings.Contains(exceptions, f.Path[1].Key) {
			culprits = append(culprits, f.Path[:2].String())
		}
	}
	if culprits == nil {
		return immutable
	}
	return culprits
}

// storesData reports whether deleting o may destroy data.
func storesData(kind object.GroupKind, o value.Value) bool {
	switch kind {
	case object.Namespace, object.CRD, persistentVolume, object.GroupKind{Kind: "PersistentVolumeClaim"},
		object.GroupKind{Group: "postgresql.cnpg.io", Kind: "Cluster"}, object.GroupKind{Group: "crdb.cockroachlabs.com", Kind: "CrdbCluster"}:
		return true
	case statefulSet:
		return o.Get("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Str() == "Delete"
	case object.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "Bucket"}:
		return false // it only points at one
	}
	endings := []string{"Volume", "Snapshot", "SnapshotContent", "Backup", "Bucket", "Database", "DBInstance", "DBCluster", "Table", "Vault", "Key"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(kind.Kind, ending) })
}

// comesWithNamespace reports whether the cluster puts an object into every namespace.
func comesWithNamespace(key object.Key) bool {
	return key.Group == "" && (key.Kind == "ServiceAccount" && key.Name == "default" || key.Kind == "ConfigMap" && key.Name == "kube-root-ca.crt")
}

// Stages of an apply.
const (
	stageContainers = iota // namespaces and CRDs
	stageSettings          // what workloads and bindings refer to
	stageRest
	stageGates // what would intercept requests before the workload behind it exists
)

func stageOf(kind object.GroupKind) int {
	switch kind.String() {
	case object.Namespace.String(), object.CRD.String():
		return stageContainers
	case "ServiceAccount", "Secret", "ConfigMap", "LimitRange", "ResourceQuota", "PersistentVolume",
		"Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io", "PriorityClass.scheduling.k8s.io",
		"StorageClass.storage.k8s.io", "RuntimeClass.node.k8s.io", "IngressClass.networking.k8s.io":
		return stageSettings
	}
	if kind.Group == "admissionregistration.k8s.io" || kind.Group == "apiregistration.k8s.io" {
		return stageGates
	}
	return stageRest
}
