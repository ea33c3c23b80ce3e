package live

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// This file holds what is true of particular kinds, fields and managers, and in no schema.

var (
	persistentVolume = object.GroupKind{Kind: "PersistentVolume"}
	volumeClaim      = object.GroupKind{Kind: "PersistentVolumeClaim"}
	serviceAccount   = object.GroupKind{Kind: "ServiceAccount"}
	endpoints        = object.GroupKind{Kind: "Endpoints"}
	deployment       = object.GroupKind{Group: "apps", Kind: "Deployment"}
	statefulSet      = object.GroupKind{Group: "apps", Kind: "StatefulSet"}
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// restartAnnotation is how kubectl rollout restart changes a pod template. To remove it would restart the pods again.
const restartAnnotation = "kubectl.kubernetes.io/restartedAt"

// ourAnnotations are what an apply notes on an object for later plans.
var ourAnnotations = []string{object.DigestAnnotation, object.FieldsAnnotation, object.SecretFieldsAnnotation}

// bookkeepingKeys are the labels and annotations that cantor, kubectl or the cluster keep for themselves.
var bookkeepingKeys = slices.Concat(ourAnnotations, []string{
	object.LastAppliedAnnotation, revisionAnnotation, "deprecated.daemonset.template.generation", "kubernetes.io/metadata.name",
})

// isBookkeeping reports whether a field that source does not declare is never worth showing.
func (v *view) isBookkeeping(path value.Path) bool {
	switch first := path[0].Key; {
	case path.Last() == restartAnnotation:
		return true
	case first == "status":
		return v.write.HasStatus
	case first == "metadata" && len(path) == 2:
		return isServerMetadata(path[1].Key)
	case first == "metadata" && len(path) == 3:
		if slices.Contains(bookkeepingKeys, path[2].Key) {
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
		if v := o.Get(keys...); v.Data == "" || (v.Container() && v.Empty()) {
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
	dropsAddress := func(f plan.Field) bool { return f.Kind == plan.Removed && f.Path.String() == "spec.clusterIP" }
	isHeadless := v.key.GroupKind == object.Service && v.predicted.Get("spec", "clusterIP").Str() == "None"
	return isHeadless && slices.ContainsFunc(fields, dropsAddress)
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
	declared := body.Get("spec", "claimRef")
	bound := live.Get("spec", "claimRef")
	isSameClaim := declared.Get("name").Str() == bound.Get("name").Str() && declared.Get("namespace").Str() == bound.Get("namespace").Str()
	if kind != persistentVolume || declared.Object() == nil || !isSameClaim {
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
	if v.key.GroupKind != object.Autoscaler || len(n.Path) != 2 || n.Path[1].Key != "metrics" {
		return false
	}
	inAnyOrder := plan.Rules{
		Declared: func(n plan.Node) plan.Verdict { return verdictIf(isSameQuantity(n), plan.Same) },
		LiveOnly: func(plan.Node) plan.Verdict { return plan.Differs },
		List:     func(plan.Node) plan.ListRule { return plan.ListRule{} },
	}
	return inAnyOrder.Matches(n)
}

func keepMetricOrder(v *view, body value.Value) {
	path := value.Keys("spec", "metrics")
	n := plan.Node{Path: path, Type: v.shape.Child("spec").Child("metrics"), Declared: body.At(path), Live: v.live.At(path)}
	if !n.Declared.Empty() && v.reorderedMetrics(n) {
		body.Put(path, n.Live.Clone())
	}
}

// rolloutTypes are the fields that pick how a workload rolls out. The server
// refuses rollingUpdate settings beside any type but RollingUpdate.
var rolloutTypes = []string{"spec.strategy.type", "spec.updateStrategy.type"}

func acceptsRolloutType(f plan.Field) bool {
	return f.Kind == plan.Accepted && slices.Contains(rolloutTypes, f.Path.String())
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
	kind := declared.Get("type").Str()
	staysRolling := v.keepsRollout || kind == "" || kind == "RollingUpdate"
	isLeftOver := !declared.Get("rollingUpdate").Defined() && v.live.At(path).Get("rollingUpdate").Defined()
	if staysRolling || !isLeftOver {
		return nil
	}
	return path
}

// comesWithNamespace reports whether the cluster puts an object into every namespace.
func comesWithNamespace(key object.Key) bool {
	switch key.GroupKind {
	case serviceAccount:
		return key.Name == "default"
	case object.ConfigMap:
		return key.Name == "kube-root-ca.crt"
	}
	return false
}
