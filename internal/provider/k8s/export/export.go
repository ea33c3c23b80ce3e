// Package export reads a cluster for the import command. It lists every kind, and
// keeps the objects that people wrote: not what a controller made, what the
// cluster came with, or what belongs to another stack.
package export

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/live"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Objects returns the selected objects, without what the cluster filled in. It is undefined if there are none.
func Objects(ctx context.Context, r *importing.Request) (value.Value, error) {
	client, err := cluster.Connect(r.Setting("k8s", "context"))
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

	kinds := slices.DeleteFunc(slices.Clone(api.Kinds), func(kind *cluster.Resource) bool { return !wantsKind(r, kind) })
	found := make([][]value.Value, len(kinds))
	failures := make([]error, len(kinds))
	cluster.Each(kinds, func(i int, kind *cluster.Resource) {
		found[i], failures[i] = list(ctx, client, r, kind)
	})
	warnOfOutsiders(ctx, client, api, r)
	objects := slices.Concat(found...)
	if err := cmp.Or(failures...); err != nil || len(objects) == 0 {
		return value.Value{}, err
	}
	slices.SortFunc(objects, func(a, b value.Value) int { return compareKeys(object.KeyOf(a), object.KeyOf(b)) })
	return value.List(objects...), nil
}

// selectedNamespace is the one that this command names. A profile's is only a default for objects, and selects nothing.
func selectedNamespace(r *importing.Request) string { return r.Settings["k8s.namespace"] }

func compareKeys(a, b object.Key) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID(), b.ID()))
}

func list(ctx context.Context, client *cluster.Client, r *importing.Request, kind *cluster.Resource) (kept []value.Value, err error) {
	options := cluster.ListOptions{}
	if kind.Namespaced {
		options.Namespace = selectedNamespace(r)
	}
	objects, err := client.List(ctx, kind, options)
	// Few accounts may list every kind, so a refusal is an error only for a kind that was asked for.
	if cluster.IsForbidden(err) && len(r.Types) == 0 {
		r.Warn("%s is not imported: %v", kind.GroupKind, err)
	} else if err != nil {
		return nil, fmt.Errorf("list %s: %w", kind.GroupKind, err)
	}
	for _, o := range objects {
		if wantsObject(r, o) {
			kept = append(kept, live.Authored(o, kind))
		}
	}
	return kept, nil
}

func wantsKind(r *importing.Request, kind *cluster.Resource) bool {
	if !live.Declarable(kind) {
		return false
	}
	if len(r.Types) == 0 && isRuntimeKind(kind.GroupKind) {
		return false
	}
	// Of what has no namespace, only the Namespace itself is part of one.
	if selectedNamespace(r) != "" && !kind.Namespaced && kind.GroupKind != object.Namespace {
		return false
	}
	return r.WantsType(kind.Kind, kind.Plural, kind.String(), catalog.TypeName(kind.GroupKind))
}

// runtimeKinds record the cluster's state, and not anyone's intent.
var runtimeKinds = []string{"Node", "Lease", "CSINode", "VolumeAttachment", "CertificateSigningRequest", "IPAddress"}

func isRuntimeKind(kind object.GroupKind) bool {
	builtIn := kind.Group == "" || strings.HasSuffix(kind.Group, ".k8s.io")
	return builtIn && slices.Contains(runtimeKinds, kind.Kind)
}

// systemNamespaces are left out, unless the request names a namespace or an object.
var systemNamespaces = []string{"kube-system", "kube-public", "kube-node-lease"}

func wantsObject(r *importing.Request, o value.Value) bool {
	key := object.KeyOf(o)
	marks := object.Marks(o)
	namespace := key.Namespace
	if key.GroupKind == object.Namespace {
		namespace = key.Name
	}
	otherStack := r.Owner.Stack != "" && marks.Stack != "" && marks.Stack != r.Owner.Stack
	otherEnv := marks.Env != "" && marks.Env != r.Env

	switch {
	case !r.WantsName(key.Name, key.Namespace+"/"+key.Name),
		selectedNamespace(r) != "" && namespace != selectedNamespace(r),
		selectedNamespace(r) == "" && len(r.Names) == 0 && slices.Contains(systemNamespaces, namespace),
		r.OwnedOnly && !marks.Managed,
		live.Generated(o), object.Terminating(o), isRecord(o):
		return false
	case otherStack || otherEnv:
		if !r.OwnedOnly {
			r.Warn("%s is not imported: it is marked for another stack or environment", key)
		}
		return false
	case marks.Managed || live.HasAuthor(o):
		return true
	}
	// An object with no fields that anyone could own, such as a bare ServiceAccount, lists no managers.
	// Then only its place and name tell whether the cluster came with it.
	unmanaged := o.Get("metadata", "managedFields").Empty()
	return unmanaged && namespace != "default" && !strings.HasPrefix(key.Name, "system")
}

// isRecord reports whether o is the bookkeeping of the API server's own start-up, or of Helm.
func isRecord(o value.Value) bool {
	helmRelease := object.KindOf(o) == object.Secret && o.Get("type").Str() == "helm.sh/release.v1"
	return helmRelease || object.Label(o, "kubernetes.io/bootstrapping") != ""
}
