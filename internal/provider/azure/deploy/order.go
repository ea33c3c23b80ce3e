package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

func needsOf(r *resource) []*resource { return r.needs }

// orderDeclared makes each resource wait for its dependsOn, and for those of the deployments around it.
func (s *session) orderDeclared(ctx context.Context) (found source.Diagnostics) {
	waits := map[*resource][]*resource{}
	var waitsOf func(r *resource) []*resource
	waitsOf = func(r *resource) []*resource {
		if known, seen := waits[r]; seen || r == nil {
			return known
		}
		waits[r] = nil
		named, err := s.dependsOn(ctx, r)
		found.Add(err)
		all := slices.Clone(waitsOf(r.in.deployment))
		for _, other := range append(named, r.after...) {
			members := other.members()
			if len(members) == 0 && !other.skipped { // a deployment of nothing still passes its order on
				members = waitsOf(other)
			}
			all = append(all, members...)
		}
		waits[r] = all
		return all
	}
	for _, r := range s.resources {
		r.needs = slices.Clone(waitsOf(r))
	}
	return found
}

// dependsOn returns what r's dependsOn names. What is not found is outside the template.
func (s *session) dependsOn(ctx context.Context, r *resource) (named []*resource, err error) {
	var targets []value.Value
	for _, written := range r.Envelope.Get("dependsOn").AsList() {
		result, err := r.scope.Evaluate(s.liveHost(ctx), written)
		switch {
		case err == nil:
			targets = append(targets, result.Value)
		case !errors.Is(err, armexpr.ErrUnknown):
			return nil, errorAt(r.Resource, written, fmt.Errorf("dependsOn: %w", err))
		}
		// What is unknown may be any of those whose own names are.
		for _, other := range r.in.declared {
			if err != nil && other != r && other.id == "" {
				r.namesakes = append(r.namesakes, other.members()...)
			}
		}
	}
	for _, leaf := range value.List(targets...).Leaves() {
		target := leaf.Str()
		others := r.in.find(target)
		// With the outer scope, resourceId gives IDs in the parent's group.
		if _, inGroup, found := strings.Cut(target, "/providers/"); found && others == nil && r.in.outer {
			others = r.in.find(inGroup)
		}
		others = slices.DeleteFunc(others, func(other *resource) bool { return other == r && !isID(target) })
		// Of several with one name, some may not be meant, and waiting for those could close a cycle.
		if len(others) > 1 && !slices.Contains(others[0].labels, target) && r.module == nil {
			for _, other := range others {
				r.namesakes = append(r.namesakes, other.members()...)
			}
			continue
		}
		named = append(named, others...)
	}
	return named, nil
}

// order also makes each resource wait for what it reads, for what it names, and for its parents.
func (s *session) order(ctx context.Context) error {
	var found source.Diagnostics
	preferred := map[*resource][]*resource{}
	for _, r := range s.resources {
		if r.entry.Unobserved != "" {
			continue
		}
		preferred[r] = r.namesakes
		h := s.dryHost(ctx, func(other *resource, byID bool) {
			// By its ID, a resource may be read as it is before the template changes it, even by itself.
			if !byID && other.in == r.in && other.draft == nil {
				r.needs = append(r.needs, other)
			} else {
				preferred[r] = append(preferred[r], other)
			}
		})
		for _, conditional := range r.undecided {
			_, _ = h.condition(conditional) // only to learn what it reads
		}
		_, _ = r.scope.Evaluate(h, r.Envelope.Get("scope")) // likewise
		body := evaluate(h, r.scope, r.Body)
		r.generates = len(body.generated) > 0
		if region := body.want.Get("location").Str(); !armexpr.Is(region) && fold(region) != "global" {
			r.region = region
		}
		if body.fault != nil && r.undecided == nil {
			found.Add(errorAt(r.Resource, body.faultAt, body.fault))
		}
		for _, id := range idsIn(body.want) {
			preferred[r] = append(preferred[r], cmp.Or(roleDefinition(s.byID, id), nearest(s.byID, id)))
		}
	}
	if cycle := Cycle(s.resources, needsOf); cycle != nil {
		var names []string
		for _, r := range cycle {
			names = append(names, r.Name)
		}
		found.Errorf(cycle[0].Span, "dependency cycle: %s", strings.Join(names, " -> "))
	}
	for _, r := range s.resources {
		s.adopt(r)
	}
	// An ID in a body usually must exist first, but not always: two resources may name each other.
	for _, r := range s.resources {
		for _, other := range preferred[r] {
			if other != nil {
				r.prefer(cmp.Or(other.draft, other))
			}
		}
	}
	// A lock would keep out the writes below it.
	for _, lock := range s.resources {
		for _, other := range s.resources {
			if lock.locks(other.address) {
				lock.prefer(other)
			}
		}
	}
	return found.Err()
}

// prefer makes r wait for other, unless other waits for r.
func (r *resource) prefer(other *resource) {
	if !slices.Contains(r.needs, other) && !reaches(other, r, needsOf) {
		r.needs = append(r.needs, other)
	}
}

// locks reports whether a is a lock, and other lies within its scope and is none.
func (a address) locks(other address) bool {
	if !a.kind.Is(lockType) || other.kind.Is(lockType) {
		return false
	}
	scope, _, found := strings.Cut(fold(a.id), "/providers/"+fold(lockType))
	return found && isBelow(other.id+"/", scope)
}

// roleDefinition returns what byID has for a role's ID. A role has one GUID, whatever scope it is named at.
func roleDefinition[T any](byID map[string]*T, id string) *T {
	if _, guid, isRole := strings.Cut(fold(id), "/roledefinitions/"); isRole {
		for other, found := range byID {
			if strings.HasSuffix(other, "/roledefinitions/"+guid) {
				return found
			}
		}
	}
	return nil
}

// adopt ties r to its declared ancestors.
func (s *session) adopt(r *resource) {
	for id := range ancestors(r.id) {
		if ancestor := s.byID[id]; ancestor != nil {
			r.prefer(cmp.Or(ancestor.draft, ancestor)) // a parent that exists already may be updated after its child
			// One whose name comes from a live value has no parent until it is made, so the group always records it.
			canHold := ancestor.kind.KeepsTags() && !ancestor.kind.Is(groupType) && !ancestor.isExisting()
			if canHold && !r.derived && !r.hidden && !r.isExisting() {
				r.holder = ancestor
			}
		}
	}
	if r.holder != nil {
		r.holder.children = append(r.holder.children, r)
	}
}

func idsIn(v value.Value) (ids []string) {
	for path, leaf := range v.Leaves() {
		for _, text := range []string{leaf.Str(), path.Last()} {
			if isID(text) {
				ids = append(ids, text)
			}
		}
	}
	return ids
}

// nearest returns what byID has for id, or else for its closest ancestor.
func nearest[T any](byID map[string]*T, id string) *T {
	for id := range ancestors(id + "/child/name") {
		if found := byID[id]; found != nil {
			return found
		}
	}
	return nil
}

// Cycle returns a path along edges that ends where it began, or nil if there is none.
func Cycle[T comparable](nodes []T, edges func(T) []T) []T {
	var path []T
	finished := map[T]bool{}
	var visit func([]T) []T
	visit = func(nodes []T) []T {
		for _, n := range nodes {
			if done, seen := finished[n]; done {
				continue
			} else if seen {
				return append(path[slices.Index(path, n):], n)
			}
			finished[n] = false
			path = append(path, n)
			if cycle := visit(edges(n)); cycle != nil {
				return cycle
			}
			finished[n] = true
			path = path[:len(path)-1]
		}
		return nil
	}
	return visit(nodes)
}

func reaches[T comparable](from, to T, edges func(T) []T) bool {
	seen := map[T]bool{from: true}
	for queue := []T{from}; len(queue) > 0; queue = queue[1:] {
		for _, n := range edges(queue[0]) {
			if !seen[n] {
				seen[n] = true
				queue = append(queue, n)
			}
		}
	}
	return seen[to]
}
