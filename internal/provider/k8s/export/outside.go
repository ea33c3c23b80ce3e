package export

import (
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/live"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// reachingKinds have no namespace, and yet may serve one: they grant to its accounts, call its Services, or hold its data.
var reachingKinds = []string{
	"ClusterRoleBinding", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService", "PersistentVolume",
}

// warnOfOutsiders names what the import of one namespace leaves behind. It may serve others too, so it is not taken unasked.
func warnOfOutsiders(ctx context.Context, client *cluster.Client, api *cluster.API, r *importing.Request) {
	namespace := selectedNamespace(r)
	if namespace == "" || len(r.Types) > 0 || len(r.Names) > 0 {
		return
	}
	var unread []string
	for _, kind := range api.Kinds {
		if kind.Namespaced || !slices.Contains(reachingKinds, kind.Kind) {
			continue
		}
		objects, err := client.List(ctx, kind, cluster.ListOptions{})
		if err != nil {
			unread = append(unread, kind.Plural)
		}
		for _, o := range objects {
			if !live.HasAuthor(o) {
				continue
			}
			for path, leaf := range o.Leaves() {
				namesIt := path.Last() == "namespace" && leaf.Str() == namespace
				namesItsAccounts := path[0].Key == "subjects" && strings.HasSuffix(leaf.Str(), "system:serviceaccounts:"+namespace)
				namesOneAccount := strings.HasPrefix(leaf.Str(), "system:serviceaccount:"+namespace+":")
				if namesIt || namesItsAccounts || namesOneAccount {
					r.Warn("%s refers to the namespace %s and is not imported, since it lies outside: add it with --type %s --name %s, and no --namespace",
						object.KeyOf(o), namespace, kind.Kind, object.Meta(o, "name"))
					break
				}
			}
		}
	}
	if len(unread) > 0 {
		r.Warn("%s could not be listed, so one that refers to the namespace %s would go unnoticed", phrase.Few(unread), namespace)
	}
}
