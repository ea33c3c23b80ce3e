package live

import (
	"cmp"
	"slices"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// Three things order an apply.
//
//	stages      follow from kinds: a namespace before what is in it
//	turns       follow from hooks and waves: each release goes through its own, one after another
//	DependsOn   holds one object back until others are ready
//
// An object is written as soon as its turn has come and what it waits for is ready.
// Those that are free at the same moment go stage by stage.

// Stages of an apply.
const (
	stageContainers = iota // namespaces and CRDs
	stageSettings          // what workloads and bindings refer to
	stageRest
	stageGates // what would intercept requests before the workload behind it exists
)

func stageOf(kind object.GroupKind) int {
	switch kind.String() {
	case object.Namespace.String(), object.CRD.String():
		return stageContainers
	case "ServiceAccount", "Secret", "ConfigMap", "LimitRange", "ResourceQuota", "PersistentVolume",
		"Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io", "PriorityClass.scheduling.k8s.io",
		"StorageClass.storage.k8s.io", "RuntimeClass.node.k8s.io", "IngressClass.networking.k8s.io":
		return stageSettings
	}
	if kind.Group == "admissionregistration.k8s.io" || kind.Group == "apiregistration.k8s.io" {
		return stageGates
	}
	return stageRest
}

func (t *target) stage() int { return stageOf(t.key.GroupKind) }

func byStage(targets []*target) [][]*target {
	stages := groupBy(targets, (*target).stage)
	slices.SortFunc(stages, func(a, b []*target) int { return cmp.Compare(a[0].stage(), b[0].stage()) })
	return stages
}

// order is a target's place among the others.
type order struct {
	placement relate.Placement
	turn      *turn     // nil for a namespace or CRD, which waits for no turn
	follows   []*target // to be written first
	awaits    []*target // to be ready first
	// isAwaited means that something waits for it to be ready.
	isAwaited bool
	// runsOnce means that it is work to be done once for each version of its spec.
	runsOnce bool
	version  string // of that spec
	// inheritsAddress means that another declared Service has to let go of an address first.
	inheritsAddress bool
}

// A turn is the objects of one release that its hooks and waves put at the same point.
type turn struct {
	members  []*target
	previous *turn
}

// A rank says which turn an object has.
type rank struct {
	phase relate.Phase
	wave  int
	// name sets apart the hooks that Helm runs one at a time, in the order of their names.
	name string
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.phase, other.phase), cmp.Compare(r.wave, other.wave), cmp.Compare(r.name, other.name))
}

// link finds the targets that each one names, and with them the work that runs once.
func (s *session) link() {
	for _, t := range s.targets {
		t.follows = s.lookUp(t.After)
		t.awaits = s.lookUp(t.Awaits)
		for _, other := range t.awaits {
			other.isAwaited = true
		}
		// The token controller deletes a token whose account is not there.
		account := object.Key{GroupKind: serviceAccount, Namespace: t.key.Namespace, Name: object.Annotation(t.Body, relate.TokenAccountAnnotation)}
		if other := s.byKey[account]; other != nil && t.key.GroupKind == object.Secret {
			t.follows = append(t.follows, other)
		}
	}
	for _, t := range s.targets {
		t.runsOnce = relate.RunsToCompletion(t.Body) && (t.isAwaited || t.placement.Hook != "")
		if t.runsOnce {
			t.version = t.specVersion()
		}
	}
}

func (s *session) lookUp(names []string) (found []*target) {
	for _, name := range names {
		if t := s.named[name]; t != nil {
			found = append(found, t)
		}
	}
	return found
}

// reaches reports whether from has to wait for to, by way of any others.
func (s *session) reaches(from, to *target) bool {
	leadsThere := func(next *target) bool { return next == to || s.reaches(next, to) }
	return slices.ContainsFunc(from.follows, leadsThere) || slices.ContainsFunc(from.awaits, leadsThere)
}

// arrange gives each target its turn. It needs the live objects, which tell an install from an upgrade.
func (s *session) arrange() {
	for _, release := range groupBy(s.targets, func(t *target) string { return t.Release }) {
		installs := s.isInstall(release)
		ranks := map[*target]rank{}
		var rankOf func(t *target) rank
		rankOf = func(t *target) rank {
			if _, known := ranks[t]; !known {
				ranks[t] = t.ownRank(installs)
				// DependsOn is the stronger: it moves an object back to the turn of what it names.
				for _, first := range slices.Concat(t.follows, t.awaits) {
					if first.Release == t.Release && rankOf(first).compare(ranks[t]) > 0 {
						ranks[t] = ranks[first]
					}
				}
			}
			return ranks[t]
		}
		ordered := filter(release, func(t *target) bool {
			goesFirst := t.stage() == stageContainers && len(t.awaits) == 0
			return !goesFirst && !t.placement.IsNeverApplied()
		})
		turns := groupBy(ordered, rankOf)
		slices.SortFunc(turns, func(a, b []*target) int { return ranks[a[0]].compare(ranks[b[0]]) })
		var previous *turn
		for _, members := range turns {
			previous = &turn{members: members, previous: previous}
			for _, t := range members {
				t.turn = previous
			}
		}
		s.skipHooksNotDue(release, installs)
	}
}

// phase returns the part that t has in this deployment of its release.
func (t *target) phase(installs bool) relate.Phase {
	if installs {
		return t.placement.Install
	}
	return t.placement.Upgrade
}

func (t *target) ownRank(installs bool) rank {
	// What only supports a hook of the other event, such as its account, is kept like any object.
	r := rank{phase: cmp.Or(t.phase(installs), t.phase(!installs)), wave: t.placement.Wave}
	if t.runsOnce && t.placement.Alone {
		r.name = t.key.Name
	}
	return r
}

// showOrder numbers the entries by when they can go, if source asks for any order.
func (s *session) showOrder() {
	isOrdered := slices.ContainsFunc(s.targets, func(t *target) bool {
		return len(t.awaits) > 0 || (t.turn != nil && t.turn.previous != nil)
	})
	if !isOrdered {
		return
	}
	ends := map[*turn]int{}
	var (
		step func(t *target) int
		end  func(past *turn) int
	)
	end = func(past *turn) int {
		if _, known := ends[past]; !known && past != nil {
			ends[past] = 0
			for _, member := range past.members {
				ends[past] = max(ends[past], step(member))
			}
		}
		return ends[past]
	}
	step = func(t *target) int {
		e := t.entry
		if e.Step > 0 {
			return e.Step
		}
		e.Step = 1
		if t.turn != nil {
			e.Step = end(t.turn.previous) + 1
		}
		for _, first := range t.follows {
			e.Step = max(e.Step, step(first))
		}
		for _, first := range t.awaits {
			e.Step = max(e.Step, step(first)+1)
		}
		return e.Step
	}
	hooks := map[*turn][]string{}
	for _, t := range s.targets {
		step(t)
		if t.turn == nil {
			continue
		}
		if _, known := hooks[t.turn]; !known {
			hooks[t.turn] = t.turn.hooksBefore()
		}
		t.entry.WaitsFor = slices.Concat(t.Awaits, hooks[t.turn])
	}
}

// hooksBefore names the hooks that have to complete before this turn.
func (now *turn) hooksBefore() (names []string) {
	for past := now.previous; past != nil; past = past.previous {
		for _, member := range past.members {
			if member.isHookRun() && member.entry.Action != plan.Unobserved {
				names = append(names, member.Name)
			}
		}
	}
	slices.Reverse(names)
	return names
}

func (t *target) isHookRun() bool { return t.runsOnce && t.placement.Hook != "" }
