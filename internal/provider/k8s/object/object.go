// Package object reads the identity and the ownership markers of Kubernetes objects.
package object

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// Keys of labels and annotations.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	StackLabel     = "chant.intentius.io/stack"
	EnvLabel       = "chant.intentius.io/env"

	DigestAnnotation      = "chant.intentius.io/digest"
	LastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"

	// FieldsAnnotation holds a short hash of each field as it was last applied.
	FieldsAnnotation = "chant.intentius.io/fields"
	// SecretFieldsAnnotation lists the paths that held a secret at the last apply,
	// so that their values stay hidden after source has let go of them.
	SecretFieldsAnnotation = "chant.intentius.io/secret-fields"
	// BookkeepingLabel marks cantor's own locks and records. Its value stands for their stack and environment.
	BookkeepingLabel = "chant.intentius.io/bookkeeping"

	// ProtectMarker, set to "true" on a live object, blocks its deletion.
	ProtectMarker = "chant.intentius.io/protect"
	// ReplaceMarker, set to "true" in source, lets an apply delete and recreate
	// the object in order to change an immutable field.
	ReplaceMarker = "chant.intentius.io/replace"
)

// Tool is the value of [ManagedByLabel], and the first part of our field managers' names.
const Tool = plan.Tool

// A GroupKind is a kind in all its versions.
type GroupKind struct{ Group, Kind string }

// The kinds that several packages treat specially.
var (
	Namespace  = GroupKind{Kind: "Namespace"}
	Secret     = GroupKind{Kind: "Secret"}
	ConfigMap  = GroupKind{Kind: "ConfigMap"}
	Service    = GroupKind{Kind: "Service"}
	Pod        = GroupKind{Kind: "Pod"}
	Job        = GroupKind{"batch", "Job"}
	Lease      = GroupKind{"coordination.k8s.io", "Lease"}
	CRD        = GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	Autoscaler = GroupKind{"autoscaling", "HorizontalPodAutoscaler"}
)

func (k GroupKind) String() string { return strings.TrimSuffix(k.Kind+"."+k.Group, ".") }

// Group returns the group of an apiVersion. That of the core API is empty.
func Group(apiVersion string) string {
	if group, _, ok := strings.Cut(apiVersion, "/"); ok {
		return group
	}
	return ""
}

// KindOf returns the kind of an object, or of a reference to one.
func KindOf(o value.Value) GroupKind {
	return GroupKind{Group(o.Get("apiVersion").Str()), o.Get("kind").Str()}
}

// A Key identifies an object in a cluster.
type Key struct {
	GroupKind
	Namespace, Name string
}

// Key returns the key of o, which is of kind k whatever it says itself.
func (k GroupKind) Key(o value.Value) Key {
	return Key{k, Meta(o, "namespace"), Meta(o, "name")}
}

// KeyOf returns the key of o.
func KeyOf(o value.Value) Key { return KindOf(o).Key(o) }

// Ref returns k as the result of an apply names it.
func (k Key) Ref() plan.Ref {
	return plan.Ref{Kind: k.Kind, Name: strings.TrimPrefix(k.Namespace+"/"+k.Name, "/")}
}

// ID returns k as a plan names it: apps/Deployment/shop/web.
func (k Key) ID() string { return strings.TrimPrefix(k.Group+"/"+k.Kind+"/"+k.Ref().Name, "/") }

func (k Key) String() string { return k.Ref().String() }

// Scaled returns the key of the workload that o scales, if o is an autoscaler in namespace.
func Scaled(o value.Value, namespace string) (Key, bool) {
	if KindOf(o) != Autoscaler {
		return Key{}, false
	}
	ref := o.Get("spec", "scaleTargetRef")
	key := Key{KindOf(ref), namespace, ref.Get("name").Str()}
	if !ref.Get("apiVersion").Defined() {
		key.Group = "apps"
	}
	return key, true
}

// Meta returns a string in the metadata of o.
func Meta(o value.Value, key string) string { return o.Get("metadata", key).Str() }

// Label returns a label of o.
func Label(o value.Value, key string) string { return o.Get("metadata", "labels", key).Str() }

// Annotation returns an annotation of o.
func Annotation(o value.Value, key string) string {
	return o.Get("metadata", "annotations", key).Str()
}

// Marked reports whether o has marker set to true, as an annotation or as a label.
func Marked(o value.Value, marker string) bool {
	return strings.EqualFold(Annotation(o, marker), "true") || strings.EqualFold(Label(o, marker), "true")
}

// Terminating reports whether the deletion of o has begun.
func Terminating(o value.Value) bool { return Meta(o, "deletionTimestamp") != "" }

// IsBookkeeping reports whether o is one of cantor's own locks or records, of whatever stack.
func IsBookkeeping(o value.Value) bool {
	kind := KindOf(o)
	return (kind == Lease || kind == ConfigMap) && Label(o, BookkeepingLabel) != ""
}

// MarkerKeys are the ownership labels.
var MarkerKeys = plan.MarkerKeys{ManagedBy: ManagedByLabel, Stack: StackLabel, Env: EnvLabel}

// Marks returns the ownership markers of o.
func Marks(o value.Value) plan.Marks {
	return MarkerKeys.Read(func(key string) string { return Label(o, key) })
}

// Manager returns the field manager as which a stack applies.
func Manager(stack string) string { return strings.TrimSuffix(Tool+":"+stack, ":") }

// IsToolManager reports whether name is the field manager of any stack.
func IsToolManager(name string) bool { return name == Tool || strings.HasPrefix(name, Tool+":") }

// SecretParts returns the parts of o that are never shown. A misspelt stringData is one of them.
func SecretParts(o value.Value) []value.Value {
	if o.Get("kind").Str() != Secret.Kind {
		return nil
	}
	parts := []value.Value{o.Get("metadata", "annotations", LastAppliedAnnotation)}
	for _, f := range o.Fields() {
		switch f.Key {
		case "apiVersion", "kind", "metadata", "type", "immutable":
		default:
			parts = append(parts, f.Value)
		}
	}
	return parts
}

// IsSecretPath reports whether path, in a Secret, leads to or into one of its [SecretParts].
func IsSecretPath(path value.Path) bool {
	if len(path) == 0 {
		return false
	}
	return path[0].Key == "data" || path[0].Key == "stringData" || path.Last() == LastAppliedAnnotation
}

// QuotesData reports whether v holds a copy of a Secret's manifest, such as deployment tools keep in an annotation.
func QuotesData(v value.Value) bool {
	for _, leaf := range v.Leaves() {
		if text := leaf.Str(); strings.Contains(text, `"data"`) || strings.Contains(text, "stringData") {
			return true
		}
	}
	return false
}
