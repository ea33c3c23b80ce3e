package live

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// mostNamespaces is how many are listed one by one before a list of the whole cluster is cheaper.
const mostNamespaces = 2

// A census is the metadata of all that some deletions could take with them, whatever its labels.
// Nothing in Kubernetes leads from an owner to its dependents, so every kind has to be listed.
type census struct {
	lists        []*kindList
	undiscovered []string // the groups whose kinds are not known
}

// A kindList is the objects of one kind.
type kindList struct {
	resource *cluster.Resource
	objects  []value.Value
	errs     map[string]error // by the namespace that could not be listed; "" stands for all
}

// takeCensus lists the surroundings of deletions, and adds what it finds to the lineage.
func (s *session) takeCensus(ctx context.Context, deletions []*deletion) *census {
	if len(deletions) == 0 {
		return &census{}
	}
	namespaces := map[string]bool{}
	var reachesCluster, reachesAll, hasContainer bool
	for _, d := range deletions {
		hasContainer = hasContainer || d.isContainer()
		switch {
		case d.key.GroupKind == object.Namespace:
			namespaces[d.key.Name] = true
			reachesCluster = true
		case d.key.Namespace != "":
			namespaces[d.key.Namespace] = true // an owner's dependents are in its own namespace
		default:
			reachesAll = true
		}
	}
	c := &census{}
	api := s.api
	if hasContainer {
		// A kind may have been added since the plan began.
		var err error
		if api, err = s.client.Discover(ctx); err != nil {
			return &census{undiscovered: []string{"the cluster's kinds"}}
		}
		c.undiscovered = s.undiscovered(api)
	}
	for _, r := range api.Kinds {
		isInReach := r.Namespaced || reachesCluster || reachesAll
		if isInReach && r.Allows("list", "delete") && !isEvent(r) {
			c.lists = append(c.lists, &kindList{resource: r, errs: map[string]error{}})
		}
	}
	names := slices.Sorted(maps.Keys(namespaces))
	cluster.Each(c.lists, func(_ int, l *kindList) { s.fill(ctx, l, names, reachesAll) })
	var all []value.Value
	for _, l := range c.lists {
		all = append(all, l.objects...)
	}
	s.lineage.learn(all)
	for _, d := range deletions {
		s.bindStorage(ctx, d, all)
	}
	return c
}

func (s *session) fill(ctx context.Context, l *kindList, namespaces []string, everywhere bool) {
	list := func(namespace string) error {
		objects, err := s.client.List(ctx, l.resource, cluster.ListOptions{Namespace: namespace, MetadataOnly: true})
		l.objects = append(l.objects, objects...)
		if s.withdrawn(ctx, l.resource, err) {
			return nil
		}
		return err
	}
	if !l.resource.Namespaced || everywhere || len(namespaces) > mostNamespaces {
		err := list("")
		if err == nil {
			return
		}
		if !l.resource.Namespaced || everywhere || !cluster.IsDenied(err) {
			l.errs[""] = err
		}
		if !l.resource.Namespaced || !cluster.IsDenied(err) {
			return
		}
	}
	for _, namespace := range namespaces {
		l.errs[namespace] = list(namespace)
	}
}

// errIn returns why a namespace could not be listed, or with "" all of them.
func (l *kindList) errIn(namespace string) error {
	if err, wasListed := l.errs[namespace]; wasListed {
		return err
	}
	return l.errs[""]
}

// isContainer reports whether deleting d deletes other objects, whoever owns them.
func (d *deletion) isContainer() bool { return stageOf(d.key.GroupKind) == stageContainers }

// holds reports whether an object of the given resource would go with the container d.
func (d *deletion) holds(r *cluster.Resource, namespace string) bool {
	if d.key.GroupKind == object.Namespace {
		return namespace == d.key.Name
	}
	return r != nil && r.Plural+"."+r.Group == d.key.Name
}

// contents returns what a namespace or CRD holds, and names the kinds that could not be listed.
func (c *census) contents(d *deletion) (objects []value.Value, unread []string) {
	namespace := ""
	lists := filter(c.lists, func(l *kindList) bool { return d.holds(l.resource, "") })
	if d.key.GroupKind == object.Namespace {
		namespace = d.key.Name
		unread = slices.Clone(c.undiscovered)
		lists = filter(c.lists, func(l *kindList) bool { return l.resource.Namespaced })
	} else if len(lists) == 0 {
		plural, _, _ := strings.Cut(d.key.Name, ".")
		return nil, []string{plural}
	}
	for _, l := range lists {
		if l.errIn(namespace) != nil {
			unread = append(unread, l.resource.Plural)
		}
		objects = append(objects, filter(l.objects, func(o value.Value) bool { return d.holds(l.resource, object.Meta(o, "namespace")) })...)
	}
	return objects, unread
}

// failedKinds names the kinds whose list failed around d for want of anything but permission.
// Credentials that reach only some kinds are usual, and must still be able to prune.
func (c *census) failedKinds(d *deletion) (plurals []string) {
	for _, l := range c.lists {
		err := l.errIn(d.key.Namespace)
		if err != nil && !cluster.IsDenied(err) {
			plurals = append(plurals, l.resource.Plural)
		}
	}
	return plurals
}

func isEvent(r *cluster.Resource) bool {
	return r.Kind == "Event" && (r.Group == "" || r.Group == "events.k8s.io")
}
