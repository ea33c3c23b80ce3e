package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// order makes each resource wait for its dependsOn, for what it reads, and for its parents.
func (s *session) order(ctx context.Context) error {
	var found source.Diagnostics
	mentions := map[*resource][]string{}
	for _, r := range s.resources {
		s.adopt(r)
		found.Add(s.dependsOn(ctx, r))
		if r.entry.Unobserved != "" {
			continue
		}
		scope := s.dryScope(ctx, func(target string) error {
			others := s.find(target)
			if r.needs = append(r.needs, others...); len(others) != 1 && !isID(target) {
				return fmt.Errorf("%d resources of the template are called %s: give a resource ID", len(others), target)
			}
			return nil
		})
		for _, leaf := range r.Body.Leaves() {
			result, err := scope.Evaluate(leaf.Str())
			if err != nil && !errors.Is(err, armexpr.ErrUnknown) {
				found.Add(errorAt(r.Resource, leaf, err))
			}
			mentions[r] = append(mentions[r], idsIn(result.Value)...)
		}
	}
	needs := func(r *resource) []*resource { return r.needs }
	if cycle := Cycle(s.resources, needs); cycle != nil {
		var names []string
		for _, r := range cycle {
			names = append(names, r.Name)
		}
		found.Errorf(cycle[0].Span, "dependency cycle: %s", strings.Join(names, " -> "))
	}
	// An ID in a body usually must exist first, but not always: two resources may name each other.
	for _, r := range s.resources {
		for _, id := range mentions[r] {
			if other := nearest(s.byID, id); other != nil && !reaches(other, r, needs) {
				r.needs = append(r.needs, other)
			}
		}
	}
	return found.Err()
}

// adopt ties r to its declared ancestors.
func (s *session) adopt(r *resource) {
	for id := range ancestors(r.id) {
		if ancestor := s.byID[id]; ancestor != nil {
			r.needs = append(r.needs, ancestor)
			if ancestor.kind.Taggable() && !ancestor.kind.Is(groupType) && !ancestor.Envelope.Get("existing").True() {
				r.holder = ancestor
			}
		}
	}
	if r.holder != nil {
		r.holder.children = append(r.holder.children, r)
	}
}

func (s *session) dependsOn(ctx context.Context, r *resource) error {
	list, err := s.static(ctx, "dependsOn", r.Envelope.Get("dependsOn"))
	for _, item := range list.Items() {
		var target value.Value
		if target, err = s.static(ctx, "dependsOn", item); err != nil {
			break
		}
		// What is not found is outside the template, or left out by its condition.
		r.needs = append(r.needs, slices.DeleteFunc(s.find(target.Str()), func(other *resource) bool { return other == r && !isID(target.Str()) })...)
	}
	if err != nil && !errors.Is(err, armexpr.ErrUnknown) {
		return errorAt(r.Resource, list, err)
	}
	return nil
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
