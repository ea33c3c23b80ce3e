package live

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// A lineage remembers who owns whom, also after the owners are gone.
type lineage struct {
	mu          sync.Mutex
	owners      map[string][]string // by UID
	terminating map[string]bool
}

func (l *lineage) learn(objects []value.Value) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owners == nil {
		l.owners, l.terminating = map[string][]string{}, map[string]bool{}
	}
	services := map[object.Key]string{}
	for _, o := range objects {
		if object.KindOf(o) == service {
			services[service.Key(o)] = uidOf(o)
		}
	}
	for _, o := range objects {
		var owners []string
		for _, ref := range o.Get("metadata", "ownerReferences").Items() {
			owners = append(owners, ref.Get("uid").Str())
		}
		// A Service's Endpoints go with it, but carry no reference to it.
		if owners == nil && object.KindOf(o) == endpoints && writtenOnlyByControlPlane(o) {
			if owners = l.owners[uidOf(o)]; services[service.Key(o)] != "" {
				owners = []string{services[service.Key(o)]}
			}
		}
		if l.owners[uidOf(o)] = owners; object.Terminating(o) {
			l.terminating[uidOf(o)] = true
		}
	}
}

// goes reports whether an object disappears anyway once the doomed ones are deleted.
func (l *lineage) goes(uid string, doomed map[string]bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	settled := map[string]bool{}
	var goes func(uid string) bool
	goes = func(uid string) bool {
		if _, seen := settled[uid]; !seen {
			settled[uid] = false // objects that own each other stay
			owners := l.owners[uid]
			settled[uid] = doomed[uid] || l.terminating[uid] || len(owners) > 0 && !slices.ContainsFunc(owners, func(owner string) bool { return !goes(owner) })
		}
		return settled[uid]
	}
	return goes(uid)
}

// ancestors returns the owners of an object, and theirs.
func (l *lineage) ancestors(uid string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := []string{uid}
	for i := 0; i < len(found); i++ {
		for _, owner := range l.owners[found[i]] {
			if !slices.Contains(found, owner) {
				found = append(found, owner)
			}
		}
	}
	return found[1:]
}

// isContainer reports whether deleting c deletes other objects, whoever owns them.
func (c *candidate) isContainer() bool { return stageOf(c.key.GroupKind) == stageContainers }

// holds reports whether an object of the given resource would go with the container c.
func (c *candidate) holds(r *cluster.Resource, namespace string) bool {
	if c.key.GroupKind == object.Namespace {
		return namespace == c.key.Name
	}
	return r != nil && r.Plural+"."+r.Group == c.key.Name
}

// obstacle says why a namespace or CRD must stay although the doomed objects go, or returns "".
func (s *session) obstacle(ctx context.Context, c *candidate, doomed map[string]bool) string {
	if c.key.GroupKind == object.Namespace && slices.Contains([]string{"default", "kube-system", "kube-public"}, c.key.Name) {
		return "the cluster does not let this namespace be deleted"
	}
	var declared, protected, strangers []string
	for _, t := range s.targets {
		if !s.Destroy && c.holds(t.write, t.key.Namespace) {
			declared = append(declared, t.key.String())
		}
	}
	if len(declared) > 0 {
		return holding(declared, "declared")
	}
	objects, unread := s.contents(ctx, c)
	s.lineage.learn(objects)
	for _, o := range objects {
		switch key := object.KeyOf(o); {
		case protection(o) != "" && !object.Terminating(o):
			protected = append(protected, key.String())
		case !comesWithNamespace(key) && !s.lineage.goes(uidOf(o), doomed):
			strangers = append(strangers, key.String())
		}
	}
	switch {
	case len(protected) > 0:
		return holding(protected, "protected")
	case len(strangers) > 0:
		return holding(strangers, "foreign")
	case len(unread) > 0:
		return "may hold foreign objects: could not read " + phrase.Few(unread)
	}
	return ""
}

func holding(names []string, adjective string) string {
	noun := "objects"
	if len(names) == 1 {
		noun = "object"
	}
	return fmt.Sprintf("holds %d %s %s: %s", len(names), adjective, noun, phrase.Few(names))
}

// contents lists what a namespace or CRD holds, whatever its labels, and names the kinds that it could not list.
func (s *session) contents(ctx context.Context, c *candidate) (objects []value.Value, unread []string) {
	// Discovery is repeated, since a kind may have been added while the plan waited for approval.
	api, err := s.client.Discover(ctx)
	if err != nil {
		return nil, []string{"the cluster's kinds"}
	}
	options := cluster.ListOptions{MetadataOnly: true}
	kinds := filter(api.Kinds, func(r *cluster.Resource) bool { return c.holds(r, "") })
	if c.key.GroupKind == object.Namespace {
		options.Namespace, unread = c.key.Name, s.undiscovered(api)
		kinds = filter(api.Kinds, func(r *cluster.Resource) bool { return r.Namespaced && r.Allows("list", "delete") && !isEvent(r) })
	} else if len(kinds) == 0 {
		plural, _, _ := strings.Cut(c.key.Name, ".")
		return nil, []string{plural}
	}
	lists, errs := make([][]value.Value, len(kinds)), make([]error, len(kinds))
	cluster.Each(kinds, func(i int, r *cluster.Resource) { lists[i], errs[i] = s.client.List(ctx, r, options) })
	for i, err := range errs {
		if err != nil && !s.withdrawn(ctx, kinds[i], err) {
			unread = append(unread, kinds[i].Plural)
		}
	}
	return slices.Concat(lists...), unread
}

func isEvent(r *cluster.Resource) bool {
	return r.Kind == "Event" && (r.Group == "" || r.Group == "events.k8s.io")
}
