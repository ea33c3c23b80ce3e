package live

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Declarable reports whether source could declare objects of a kind.
func Declarable(kind *cluster.Resource) bool { return kind.Allows("list", "patch") && !isEvent(kind) }

// Generated reports whether a controller made o, it came with its namespace, or it is cantor's own lock or record.
func Generated(o value.Value) bool {
	return isControlled(o) || comesWithNamespace(object.KeyOf(o)) || object.IsBookkeeping(o)
}

// HasAuthor reports whether a person, or a tool that people deploy with, set any field of o.
func HasAuthor(o value.Value) bool { return len(authorsOf(o)) > 0 }

// gitOpsManagers are controllers, but they only write what people committed.
var gitOpsManagers = []string{"kustomize-controller", "helm-controller", "argocd-controller"}

func authorsOf(o value.Value) []manager {
	return filter(managersOf(o, "", false), func(m manager) bool {
		if m.role == inherited || slices.Contains(gitOpsManagers, m.name) {
			return true
		}
		// The API server keeps its own flow schemas up to date under this name.
		return m.byHand && !strings.HasPrefix(m.name, "api-priority-and-fairness")
	})
}

// Authored returns the fields of o that its authors set.
func Authored(o value.Value, kind *cluster.Resource) value.Value {
	shape := catalog.Generic()
	if known := catalog.Lookup(kind.APIVersion, kind.Kind); known != nil {
		shape = known.Type
	}
	authors := authorsOf(o)
	set := value.Record()
	for _, m := range authors {
		unite(set, m.fields.Clone())
	}
	body := ownedPart(o.Clone(), set, shape)
	// An update, unlike an apply, also comes to own the defaults that the server filled in.
	updated := slices.ContainsFunc(authors, func(m manager) bool { return m.entry.Get("operation").Str() != "Apply" })
	if updated || len(authors) == 0 {
		dropDefaults(body, shape)
	}

	metadata := value.Record(value.F("name", o.Get("metadata", "name")))
	if kind.Namespaced {
		metadata.Object().Set("namespace", o.Get("metadata", "namespace"))
	}
	for _, key := range []string{"labels", "annotations"} {
		isMark := func(entry value.Field) bool { return isStamp(entry) || isDeployersMark(o, key, entry.Key) }
		if entries := slices.DeleteFunc(body.Get("metadata", key).Fields(), isMark); len(entries) > 0 {
			metadata.Object().Set(key, value.Record(entries...))
		}
	}
	if finalizers := body.Get("metadata", "finalizers"); len(authors) > 0 && finalizers.Defined() {
		metadata.Object().Set("finalizers", finalizers)
	}

	out := value.Record(value.F("apiVersion", o.Get("apiVersion")), value.F("kind", o.Get("kind")), value.F("metadata", metadata))
	for _, f := range body.Fields() {
		switch {
		case out.Get(f.Key).Defined():
		case f.Key == "status" && kind.HasStatus:
		case f.Key == "spec" && f.Value.Empty():
		default:
			out.Object().Put(f)
		}
	}
	return out
}

// isStamp reports whether cantor, kubectl or the cluster put a label or an annotation on an object.
func isStamp(entry value.Field) bool {
	if entry.Key == object.ManagedByLabel {
		return entry.Value.Str() == object.Tool
	}
	return object.MarkerKeys.Has(entry.Key) || slices.Contains(bookkeepingKeys, entry.Key)
}

// isDeployersMark reports whether a label or an annotation ties o to the tool that deploys it. In source, it would outlast a takeover.
func isDeployersMark(o value.Value, section, key string) bool {
	d := deployer.Of(o)
	// Argo CD may track by this label, but charts set it too, and select by it.
	return d != nil && key != "app.kubernetes.io/instance" && d.Stamps(object.KindOf(o), value.Keys("metadata", section, key))
}

// ownedPart returns what set, a part of managedFields, covers of v. An empty set covers all of it.
func ownedPart(v, set value.Value, t *schema.Type) value.Value {
	if set.Empty() || !v.Container() {
		return v
	}
	if v.Kind() == value.KindArray {
		var items []value.Value
		for _, item := range v.Items() {
			if key := elementKey(set, item, t); key != "" {
				items = append(items, ownedPart(item, set.Get(key), t.Element()))
			}
		}
		return value.List(items...)
	}
	var fields []value.Field
	for _, f := range v.Fields() {
		if inner := set.Get("f:" + f.Key); inner.Defined() {
			fields = append(fields, value.F(f.Key, ownedPart(f.Value, inner, t.Child(f.Key))))
		} else if f.Key == "data" && set.Get("f:stringData").Defined() { // the server moves what was written as stringData
			fields = append(fields, f)
		}
	}
	return value.Record(fields...)
}

// Trim implements [plan.Trimmer].
func (s *session) Trim(e *plan.Entry, f *plan.Field) value.Value {
	t := s.named[e.Name]
	if t == nil {
		return f.Live
	}
	shape := t.shape
	for _, step := range f.Path {
		if step.Element {
			shape = shape.Element()
		} else {
			shape = shape.Child(step.Key)
		}
	}
	trimmed := f.Live.Clone()
	dropDefaults(trimmed, shape)
	return trimmed
}

func dropDefaults(v value.Value, t *schema.Type) {
	for _, item := range v.Items() {
		dropDefaults(item, t.Element())
	}
	var filled []string
	for _, f := range v.Fields() {
		if !meaningfulAtDefault(v, f.Key, t) && filledByServer(v, f, t) {
			filled = append(filled, f.Key)
		} else {
			dropDefaults(f.Value, t.Child(f.Key))
		}
	}
	for _, key := range filled {
		v.Object().Delete(key)
	}
}

// meaningfulAtDefault reports whether a field of parent stays in source even with its default value.
func meaningfulAtDefault(parent value.Value, key string, t *schema.Type) bool {
	switch field := t.Field(key); {
	case field == nil || field.Flags.Has(schema.Required), key == "replicas":
		return true
	case key == "completions": // a Job's default depends on its parallelism
		return parent.Get("parallelism").Num() != 1
	}
	return false
}

// alwaysWritten are Go structs and not pointers in the API's types, or get an empty default, so the server writes {} for them.
var alwaysWritten = []string{"securityContext", "resources", "metadata"}

func filledByServer(parent value.Value, f value.Field, t *schema.Type) bool {
	blank := f.Value.Empty() && slices.Contains(alwaysWritten, f.Key)
	return blank || f.Value.Nullish() || catalog.IsDefault(t, parent, f.Key)
}
