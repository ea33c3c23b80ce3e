package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/project/importer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Export returns the selected objects that people wrote, without what the cluster filled in.
func Export(ctx context.Context, r *importer.Request) (value.Value, error) {
	client, err := cluster.Connect(r.Setting(lexiconName, "context"))
	if err != nil {
		return value.Value{}, err
	}
	api, err := client.Discover(ctx)
	if err != nil {
		return value.Value{}, err
	}
	for _, version := range slices.Sorted(maps.Keys(api.Unread)) {
		r.Warn("the kinds of %s are not imported: %v", version, api.Unread[version])
	}
	kinds := filter(api.Kinds, func(kind *cluster.Resource) bool {
		return kind.Allows("list", "patch") && !isEvent(kind) && r.WantsType(kind.Kind, kind.Plural, kind.String(), catalog.TypeName(kind.GroupKind)) &&
			(len(r.Types) > 0 || !isRuntimeKind(kind.GroupKind)) && (kind.Namespaced || r.Namespace == "" || kind.GroupKind == object.Namespace)
	})
	found, failures := make([][]value.Value, len(kinds)), make([]error, len(kinds))
	cluster.Each(kinds, func(i int, kind *cluster.Resource) {
		options := cluster.ListOptions{}
		if kind.Namespaced {
			options.Namespace = r.Namespace
		}
		objects, err := client.List(ctx, kind, options)
		if cluster.Status(err).Code == http.StatusForbidden && len(r.Types) == 0 {
			r.Warn("%s is not imported: %v", kind.GroupKind, err)
		} else if err != nil {
			failures[i] = fmt.Errorf("list %s: %w", kind.GroupKind, err)
		}
		for _, o := range objects {
			if wanted(r, o) {
				found[i] = append(found[i], authored(o, kind))
			}
		}
	})
	objects := slices.Concat(found...)
	if err := cmp.Or(failures...); err != nil || len(objects) == 0 {
		return value.Value{}, err
	}
	slices.SortFunc(objects, func(a, b value.Value) int {
		x, y := object.KeyOf(a), object.KeyOf(b)
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID(), y.ID()))
	})
	return value.List(objects...), nil
}

// isRuntimeKind reports whether objects of a kind record the cluster's state, and not anyone's intent.
func isRuntimeKind(kind object.GroupKind) bool {
	return (kind.Group == "" || strings.HasSuffix(kind.Group, ".k8s.io")) &&
		slices.Contains([]string{"Node", "Lease", "CSINode", "VolumeAttachment", "CertificateSigningRequest", "IPAddress"}, kind.Kind)
}

func wanted(r *importer.Request, o value.Value) bool {
	key, marks := object.KeyOf(o), object.Marks(o)
	namespace := key.Namespace
	if key.GroupKind == object.Namespace {
		namespace = key.Name
	}
	switch {
	case !r.WantsName(key.Name, key.Namespace+"/"+key.Name), r.Namespace != "" && namespace != r.Namespace,
		isControlled(o), object.Terminating(o), comesWithNamespace(key),
		r.Namespace == "" && len(r.Names) == 0 && slices.Contains([]string{"kube-system", "kube-public", "kube-node-lease"}, namespace),
		object.Label(o, "kubernetes.io/bootstrapping") != "",
		key.GroupKind == object.Secret && o.Get("type").Str() == "helm.sh/release.v1",
		r.OwnedOnly && !marks.Managed:
		return false
	case r.Owner.Stack != "" && marks.Stack != "" && marks.Stack != r.Owner.Stack, marks.Env != "" && marks.Env != r.Env:
		if !r.OwnedOnly {
			r.Warn("%s is not imported: it is marked for another stack or environment", key)
		}
		return false
	}
	return len(authorsOf(o)) > 0 || o.Get("metadata", "managedFields").Empty() && namespace != "default" && !strings.HasPrefix(key.Name, "system") || marks.Managed
}

// authorsOf returns the managers of o that are people, or the tools that they deploy with.
func authorsOf(o value.Value) []manager {
	return filter(managersOf(o, "", false), func(m manager) bool {
		deploys := m.name == "kustomize-controller" || m.name == "helm-controller" || m.name == "argocd-controller" || m.role == inherited
		return deploys || m.byHand && !strings.HasPrefix(m.name, "api-priority-and-fairness")
	})
}

// authored returns the fields of o that its authors set.
func authored(o value.Value, kind *cluster.Resource) value.Value {
	shape := catalog.Generic()
	if known := catalog.Lookup(kind.APIVersion, kind.Kind); known != nil {
		shape = known.Type
	}
	authors, set := authorsOf(o), value.Record()
	for _, m := range authors {
		unite(set, m.fields.Clone())
	}
	body := ownedPart(o.Clone(), set, shape)
	// An update, unlike an apply, also comes to own the defaults that the server filled in.
	if len(authors) == 0 || slices.ContainsFunc(authors, func(m manager) bool { return m.entry.Get("operation").Str() != "Apply" }) {
		dropDefaults(body, shape)
	}
	metadata := value.Record(value.F("name", o.Get("metadata", "name")))
	if kind.Namespaced {
		metadata.Object().Set("namespace", o.Get("metadata", "namespace"))
	}
	for _, key := range []string{"labels", "annotations"} {
		entries := slices.DeleteFunc(body.Get("metadata", key).Fields(), func(f value.Field) bool {
			return f.Key == object.ManagedByLabel && f.Value.Str() == object.Tool || slices.Contains([]string{
				object.StackLabel, object.EnvLabel, object.DigestAnnotation, object.LastAppliedAnnotation,
				"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation", "kubernetes.io/metadata.name",
			}, f.Key)
		})
		if len(entries) > 0 {
			metadata.Object().Set(key, value.Record(entries...))
		}
	}
	if finalizers := body.Get("metadata", "finalizers"); len(authors) > 0 && finalizers.Defined() {
		metadata.Object().Set("finalizers", finalizers)
	}
	out := value.Record(value.F("apiVersion", o.Get("apiVersion")), value.F("kind", o.Get("kind")), value.F("metadata", metadata))
	for _, f := range body.Fields() {
		if !out.Get(f.Key).Defined() && (f.Key != "status" || !kind.HasStatus) && (f.Key != "spec" || !f.Value.Empty()) {
			out.Object().Put(f)
		}
	}
	return out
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

func dropDefaults(v value.Value, t *schema.Type) {
	for _, item := range v.Items() {
		dropDefaults(item, t.Element())
	}
	var filled []string
	for _, f := range v.Fields() {
		field := t.Field(f.Key)
		// A count says something even at its default, and a Job's completions depend on its parallelism.
		kept := field == nil || field.Flags.Has(schema.Required) || f.Key == "replicas" || f.Key == "completions" && v.Get("parallelism").Num() != 1
		blank := f.Value.Empty() && slices.Contains([]string{"securityContext", "resources", "metadata"}, f.Key)
		if !kept && (f.Value.Nullish() || blank || catalog.IsDefault(t, v, f.Key)) {
			filled = append(filled, f.Key)
		} else {
			dropDefaults(f.Value, t.Child(f.Key))
		}
	}
	for _, key := range filled {
		v.Object().Delete(key)
	}
}
