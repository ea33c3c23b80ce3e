package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A deletion is a live object that an entry deletes, for good or to replace it.
type deletion struct {
	entry    *plan.Entry
	resource *cluster.Resource
	key      object.Key
	live     value.Value
}

// A candidate is a live object that is to be pruned, or would be if it were provably ours.
type candidate = deletion

func uidOf(o value.Value) string { return object.Meta(o, "uid") }

func isControlled(o value.Value) bool {
	return slices.ContainsFunc(o.Get("metadata", "ownerReferences").Items(), func(ref value.Value) bool { return ref.Get("controller").True() })
}

// proves reports whether o is provably owner's. Labels alone prove nothing, since operators copy them to their children.
func (s *session) proves(o value.Value, owner plan.Owner) bool {
	return owner.Stack != "" && doubt(o, owner) == ""
}

// doubt says where the proof that o is owner's falls short, or returns "".
func doubt(o value.Value, owner plan.Owner) string {
	manager := object.Manager(owner.Stack)
	switch marks := object.Marks(o); {
	case !marks.Managed:
		return "it has no ownership marker"
	case marks.Stack != owner.Stack:
		return "its stack label is " + cmp.Or(marks.Stack, "missing")
	case marks.Env != owner.Env:
		return "its environment label is " + cmp.Or(marks.Env, "missing")
	case isControlled(o):
		return "a controller owns it"
	case !appliedBy(o, manager):
		return "it was never applied by " + manager
	}
	return ""
}

// learn keeps the objects that were read, and who owns them.
func (s *session) learn(listings []*listing) {
	var objects []value.Value
	// Of two readings of one object the first counts: a later one may come from the server's cache.
	seen := make(map[string]bool, len(s.targets))
	keep := func(o value.Value) {
		if uid := uidOf(o); o.Defined() && !seen[uid] {
			seen[uid] = true
			objects = append(objects, o)
		}
	}
	for _, t := range s.targets {
		keep(t.live)
	}
	for _, l := range listings {
		for _, o := range l.objects {
			keep(o)
		}
	}
	s.lineage.learn(objects)
}

// judgeUndeclared finds the candidates among the marked objects and, in a destroy, among the declared ones.
func (s *session) judgeUndeclared(ctx context.Context, listings []*listing) {
	s.incomplete = s.searchFailure(listings)
	// One object may be served in several groups and versions, so only its UID tells that it is declared.
	seen := map[string]bool{}
	unread := map[string][]*target{}
	for _, t := range s.targets {
		seen[uidOf(t.live)] = true
		if s.Destroy && t.live.Defined() {
			s.consider(t.read, t.live, t)
		}
		if t.entry.Action == plan.Unobserved {
			unread[t.key.Name] = append(unread[t.key.Name], t)
		}
	}
	for _, l := range listings {
		for _, o := range l.objects {
			key := l.resource.Key(o)
			if !seen[uidOf(o)] && !s.mayBeDeclared(key, unread[key.Name]) && !s.isOffspring(o) {
				s.consider(l.resource, o, nil)
			}
			seen[uidOf(o)] = true
		}
	}
	slices.SortFunc(s.candidates, func(a, b *candidate) int { return cmp.Compare(a.entry.ID, b.entry.ID) })

	moved := s.placedByContext()
	cluster.Each(s.prunings(), func(_ int, c *candidate) {
		isWhole := s.readWhole(ctx, c)
		c.entry.DataLoss = storesData(c.key.GroupKind, c.live) || (!isWhole && c.key.GroupKind == statefulSet)
		c.entry.Blocked = protection(c.live)
		if t := moved[object.Key{GroupKind: c.key.GroupKind, Name: c.key.Name}]; t != nil && !s.Destroy {
			c.entry.Blocked = fmt.Sprintf("source still declares %s, and only the shell's context puts it in namespace %s; "+
				"name the namespace in source, in k8s.profiles.<env>.namespace or with --namespace", t.Name, t.key.Namespace)
		}
	})
}

// prunings returns the candidates that are provably ours.
func (s *session) prunings() []*candidate {
	return filter(s.candidates, func(c *candidate) bool { return c.entry.Action == plan.Delete })
}

// placedByContext returns the targets that another shell would put elsewhere, by their keys without a namespace.
func (s *session) placedByContext() map[object.Key]*target {
	placed := map[object.Key]*target{}
	for _, t := range s.targets {
		if t.inContextNamespace {
			placed[object.Key{GroupKind: t.key.GroupKind, Name: t.key.Name}] = t
		}
	}
	return placed
}

// readWhole reads more than the metadata of a candidate where that says what goes with it, or is a secret
// that other objects may still repeat. It reports whether c then holds all of the object.
func (s *session) readWhole(ctx context.Context, c *candidate) bool {
	kind := c.key.GroupKind
	if kind != statefulSet && kind != volumeClaim && kind != object.Secret {
		return false
	}
	if !c.live.Get("spec").Defined() && !c.live.Get("type").Defined() {
		whole, err := s.client.Get(ctx, c.resource, c.key.Namespace, c.key.Name)
		// A later version has not passed the proof, and will have to before it is deleted.
		if err != nil || uidOf(whole) != uidOf(c.live) {
			return false
		}
		whole.Object().Set("metadata", c.live.Get("metadata"))
		c.live = whole
	}
	s.recordSecrets(c.live)
	return true
}

// mayBeDeclared reports whether key is declared, or may be one of its unread namesakes in another group.
func (s *session) mayBeDeclared(key object.Key, namesakes []*target) bool {
	if t := s.byKey[key]; t != nil {
		return !s.Destroy || t.entry.Action == plan.Unobserved
	}
	return slices.ContainsFunc(namesakes, func(t *target) bool {
		mayShareNamespace := t.key.Namespace == key.Namespace || t.write == nil
		return t.key.Kind == key.Kind && mayShareNamespace
	})
}

// isOffspring reports whether a controller made o, from a known object or without saying from what.
func (s *session) isOffspring(o value.Value) bool {
	if appliedBy(o, s.manager) && !isControlled(o) {
		return false
	}
	if owners := s.lineage.ownersOf(uidOf(o)); len(owners) > 0 {
		return slices.ContainsFunc(owners, s.lineage.knows)
	}
	return writtenOnlyByControlPlane(o)
}

func writtenOnlyByControlPlane(o value.Value) bool {
	entries := o.Get("metadata", "managedFields").Items()
	isOthers := func(entry value.Value) bool {
		return !slices.Contains([]string{"kube-controller-manager", "kube-scheduler", "k3s"}, entry.Get("manager").Str())
	}
	return len(entries) > 0 && !slices.ContainsFunc(entries, isOthers)
}

func (s *session) consider(r *cluster.Resource, o value.Value, declared *target) {
	c := &candidate{resource: r, key: r.Key(o), live: o}
	action, listed := s.Owner.Undeclared(object.Marks(o), s.proves(o, s.Owner))
	if !listed && declared == nil {
		return
	}
	if object.Terminating(o) {
		if action == plan.Delete {
			s.warn(fmt.Sprintf("%s is still being deleted", c.key))
			s.lingering = append(s.lingering, c)
		}
		return
	}
	c.entry = newEntry(c.key)
	if declared != nil {
		c.entry = declared.entry
	}
	e := c.entry
	describe(e, o)
	e.Action = plan.Delete
	e.Ownership = plan.Owned
	if action != plan.Delete {
		e.Action = plan.Adopt
		e.Ownership = plan.UnknownOwner
		e.Notes = []string{"never deleted: " + doubt(o, s.Owner)}
	}
	if policy := keepPolicy(o); policy != "" && action == plan.Delete {
		e.Action = plan.Adopt
		e.Notes = []string{"never deleted: it has " + policy}
	}
	if !listed {
		e.Ownership = plan.Foreign
	}
	s.candidates = append(s.candidates, c)
}

// keepPolicy returns the annotation by which o asks Helm, Flux or Argo CD never to delete it, or "". Source that comes from them still means it.
func keepPolicy(o value.Value) string {
	for _, policy := range [][2]string{
		{"helm.sh/resource-policy", "keep"},
		{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
		{"argocd.argoproj.io/sync-options", "Prune=false"},
		{"argocd.argoproj.io/sync-options", "Delete=false"},
	} {
		for option := range strings.SplitSeq(cmp.Or(object.Annotation(o, policy[0]), object.Label(o, policy[0])), ",") {
			if strings.EqualFold(strings.TrimSpace(option), policy[1]) {
				return policy[0] + ": " + policy[1]
			}
		}
	}
	return ""
}

func protection(o value.Value) string {
	if object.Marked(o, object.ProtectMarker) {
		return "protected by " + object.ProtectMarker
	}
	return ""
}
