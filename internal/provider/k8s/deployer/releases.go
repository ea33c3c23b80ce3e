package deployer

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// storages are where Helm keeps its releases: in Secrets, unless it is told otherwise.
var storages = []*cluster.Resource{
	{GroupKind: object.Secret, APIVersion: "v1", Plural: "secrets", Namespaced: true},
	{GroupKind: object.ConfigMap, APIVersion: "v1", Plural: "configmaps", Namespaced: true},
}

// A History is all that Helm stores of one release.
type History struct {
	Name    string
	Storage *cluster.Resource
	// Revisions are the metadata of the stored objects, oldest first.
	Revisions []value.Value
}

// Histories returns those in a namespace. With a name, it looks for that release alone.
func Histories(ctx context.Context, client *cluster.Client, namespace, name string) (found []*History, err error) {
	selector := "owner=helm"
	if name != "" {
		selector += ",name=" + name
	}
	for _, storage := range storages {
		stored, err := client.List(ctx, storage, cluster.ListOptions{Namespace: namespace, Selector: selector, MetadataOnly: true})
		if err != nil {
			return found, err
		}
		slices.SortStableFunc(stored, func(a, b value.Value) int { return cmp.Compare(revisionOf(a), revisionOf(b)) })
		byName := map[string]*History{}
		for _, o := range stored {
			release := object.Label(o, "name")
			if byName[release] == nil {
				byName[release] = &History{Name: release, Storage: storage}
				found = append(found, byName[release])
			}
			byName[release].Revisions = append(byName[release].Revisions, o)
		}
		if name != "" && len(found) > 0 {
			break
		}
	}
	return found, nil
}

func revisionOf(stored value.Value) int {
	number, _ := strconv.Atoi(object.Label(stored, "version")) // one without a number comes first
	return number
}

// deployed returns the revision that Helm calls deployed, and else the last.
func (h *History) deployed() value.Value {
	for _, o := range slices.Backward(h.Revisions) {
		if object.Label(o, "status") == "deployed" {
			return o
		}
	}
	return h.last()
}

// Revision returns the number of the revision that is deployed.
func (h *History) Revision() int { return revisionOf(h.deployed()) }

func (h *History) last() value.Value { return h.Revisions[len(h.Revisions)-1] }

// IsBusy reports whether Helm is in the middle of changing the release.
func (h *History) IsBusy() bool {
	status := object.Label(h.last(), "status")
	return strings.HasPrefix(status, "pending") || status == "uninstalling"
}

// Objects returns what the release has put on the cluster: that of its deployed revision, and of a later one that failed.
func (h *History) Objects(ctx context.Context, client *cluster.Client) ([]value.Value, error) {
	objects, err := h.objectsOf(ctx, client, h.deployed())
	if err != nil || revisionOf(h.last()) == revisionOf(h.deployed()) {
		return objects, err
	}
	later, err := h.objectsOf(ctx, client, h.last())
	return append(objects, later...), err
}
