package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	live "github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/workload"
)

// A Cluster answers what workloads ask about Secrets, Services and nodes. It is not safe for concurrent use.
type Cluster struct {
	client    *cluster.Client
	err       error // why there is no client
	namespace string
	owner     plan.Owner
	reads     map[[3]string]reading
}

type reading struct {
	objects []value.Value
	err     error
}

// NewCluster returns the cluster of the selected environment. namespace is that of workloads which name none.
func NewCluster(c *lexicon.Context, namespace string) *Cluster {
	client, err := cluster.Connect(c.Setting("k8s", "context"))
	if err == nil {
		namespace = cmp.Or(namespace, client.Namespace)
	}
	return &Cluster{client: client, err: err, namespace: namespace, owner: c.Owner, reads: map[[3]string]reading{}}
}

func core(kind, plural string) *cluster.Resource {
	return &cluster.Resource{GroupKind: live.GroupKind{Kind: kind}, APIVersion: "v1", Plural: plural, Namespaced: kind != "Node"}
}

// read gets one object by name, or without a name lists the whole cluster. Each question is asked once.
func (c *Cluster) read(ctx context.Context, r *cluster.Resource, namespace, name, selector string) ([]value.Value, error) {
	key := [3]string{r.Kind + selector, namespace, name}
	got, done := c.reads[key]
	switch {
	case done:
	case c.err != nil:
		got.err = c.err
	case name == "":
		got.objects, got.err = c.client.List(ctx, r, cluster.ListOptions{Selector: selector})
	default:
		var o value.Value
		if o, got.err = c.client.Get(ctx, r, namespace, name); o.Defined() {
			got.objects = []value.Value{o}
		}
	}
	c.reads[key] = got
	return got.objects, got.err
}

func (c *Cluster) namespaceOf(s *workload.Spec) string { return cmp.Or(Namespace(s), c.namespace) }

// SecretExists looks for a Secret in the workload's namespace.
func (c *Cluster) SecretExists(ctx context.Context, of *workload.Spec, secret workload.Secret) (bool, error) {
	if secret.Cluster == nil {
		return false, errors.New("a local_file secret lies on the machine that runs the workload, where cantor cannot look")
	}
	if *secret.Cluster == "" {
		return false, nil
	}
	found, err := c.read(ctx, core("Secret", "secrets"), c.namespaceOf(of), secretName(*secret.Cluster), "")
	return len(found) > 0, err
}

// Deployed looks for a peer's Service.
func (c *Cluster) Deployed(ctx context.Context, of *workload.Spec, identity string) (bool, error) {
	peer, err := c.peer(ctx, Namespace(of), identity, false)
	return peer != nil, err
}

// peer finds a Service by its name in the workload's own namespace, else by its identity anywhere.
func (c *Cluster) peer(ctx context.Context, from, identity string, applying bool) (*workload.Peer, error) {
	if identity == "" {
		return nil, nil
	}
	services := core("Service", "services")
	found, err := c.read(ctx, services, cmp.Or(from, c.namespace), ServiceName(identity), "")
	if err == nil && (len(found) == 0 || cmp.Or(live.Label(found[0], identityLabel), identity) != identity) {
		found, err = c.read(ctx, services, "", "", identityLabel)
		found = slices.DeleteFunc(slices.Clone(found), func(s value.Value) bool {
			env := live.Marks(s).Env
			return live.Label(s, identityLabel) != identity || env != "" && env != c.owner.Env
		})
	}
	switch {
	case err != nil || len(found) == 0:
		return nil, err
	case len(found) > 1:
		return nil, fmt.Errorf("the namespaces %s and %s both have it", live.Meta(found[0], "namespace"), live.Meta(found[1], "namespace"))
	case applying && c.owner.Stack != "" && live.Marks(found[0]).Owner == c.owner && live.Label(found[0], identityLabel) != "":
		return nil, errors.New("it belongs to this stack but is no longer declared, so a prune would delete it")
	}
	peer := &workload.Peer{Identity: identity, Host: hostOf(live.Meta(found[0], "name"), live.Meta(found[0], "namespace"), from, c.namespace)}
	for _, p := range found[0].Get("spec", "ports").Items() {
		port := workload.Port{Number: new(uint16(p.Get("port").Num()))}
		if name := p.Get("name").Str(); name != "" {
			port.Name = &name
		}
		peer.Ports = append(peer.Ports, port)
	}
	return peer, nil
}

func bytesOf(quantity value.Value) int64 {
	q, _ := resource.ParseQuantity(quantity.Text()) // what is not there is 0
	return q.Value()
}

// requested returns the memory that the scheduler reserves for a pod's spec.
func requested(spec value.Value) int64 {
	request := func(of value.Value) int64 { return bytesOf(of.Get("resources", "requests", "memory")) }
	var running, starting int64
	for _, container := range spec.Get("initContainers").Items() {
		starting = max(starting, running+request(container))
		if container.Get("restartPolicy").Str() == "Always" { // a sidecar, which stays
			running += request(container)
		}
	}
	for _, container := range spec.Get("containers").Items() {
		running += request(container)
	}
	return max(running, starting, request(spec)) + bytesOf(spec.Get("overhead", "memory"))
}

// admits reports whether a workload's pods may be placed on a node. The taints
// that Kubernetes sets for a node's condition pass, so they do not count.
func admits(node value.Value, of *workload.Spec) bool {
	marker := of.Annotations[workload.AnnotationTaint]
	repels := func(taint value.Value) bool {
		key := taint.Get("key").Str()
		return key != marker && taint.Get("effect").Str() != "PreferNoSchedule" && !strings.HasPrefix(key, "node.kubernetes.io/")
	}
	return !node.Get("spec", "unschedulable").True() && !slices.ContainsFunc(node.Get("spec", "taints").Items(), repels) &&
		(marker == "" || node.Get("metadata", "labels", marker).Defined())
}

// HasRoom counts the replicas that fit beside what other pods have requested.
func (c *Cluster) HasRoom(ctx context.Context, of *workload.Spec, memoryMB uint32) (bool, error) {
	nodes, err := c.read(ctx, core("Node", "nodes"), "", "", "")
	if err != nil {
		return false, err
	}
	pods, err := c.read(ctx, core("Pod", "pods"), "", "", "")
	reserved := map[string]int64{}
	for _, p := range pods {
		phase := p.Get("status", "phase").Str()
		replaced := live.Meta(p, "namespace") == c.namespaceOf(of) && live.Label(p, identityLabel) == of.Expose.Mesh.Identity
		if phase != "Succeeded" && phase != "Failed" && !replaced {
			reserved[p.Get("spec", "nodeName").Str()] += requested(p.Get("spec"))
		}
	}
	var places int64
	for _, n := range nodes {
		if free := bytesOf(n.Get("status", "allocatable", "memory")) - reserved[live.Meta(n, "name")]; free > 0 && admits(n, of) {
			places += free / max(1, int64(memoryMB)<<20)
		}
	}
	return places >= int64(of.Replicas), err
}
