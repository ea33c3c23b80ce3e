package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/plan"
)

const outsideSelection = "it is outside --only"

// selectEntries filters the entries that the request's patterns do not name. A pattern that names nothing is an error.
func (s *Session) selectEntries() error {
	patterns := s.request.Select
	if len(patterns) == 0 {
		return nil
	}
	used := map[string]bool{}
	var known []string
	isBlind := false
	for _, t := range s.targets() {
		isBlind = isBlind || t.Unreachable
		var inside, outside []*plan.Entry
		for _, e := range t.entries {
			known = append(known, e.Name)
			naming := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return !t.names(pattern, e) })
			for _, pattern := range naming {
				used[pattern] = true
			}
			if len(naming) > 0 {
				inside = append(inside, e)
			} else {
				outside = append(outside, e)
			}
		}
		t.isLeftOut = len(inside) == 0
		if i := slices.IndexFunc(outside, func(e *plan.Entry) bool { return e.Changes(false) }); i >= 0 && t.Whole {
			for _, e := range inside {
				e.Blocked = fmt.Sprintf("%s changes as a whole, and --only leaves out the change to %s", t.Name, outside[i].Name)
			}
		}
		for _, e := range outside {
			e.LeaveOut(outsideSelection)
		}
	}
	for _, pattern := range patterns {
		// What an apply has pruned is no longer there to be named when the plan is made again.
		if !used[pattern] && !isBlind && s.Plan == nil {
			return source.Errorf(source.Span{}, "--only %s names no resource", pattern).WithHint(source.DidYouMean(pattern, slices.Values(known)))
		}
	}
	return nil
}

// names reports whether a pattern, which may hold * and ?, matches one of the ways to name e:
// its entity, its stack, composite or release, its ID, its live name, or Kind/name.
func (t *target) names(pattern string, e *plan.Entry) bool {
	names := []string{e.Name, e.ID, e.Ref.Name, e.Ref.Kind + "/" + e.Ref.Name, e.Ref.Kind + "/" + path.Base(e.Ref.Name)}
	if e.Stack != "" {
		names = append(names, e.Stack, e.Stack+"/"+e.Name)
	}
	for call := e.Call; call != nil; call = call.Parent {
		names = append(names, call.Instance)
	}
	if r := t.resources[e.Name]; r != nil && e.Declared {
		names = append(names, r.Release)
	} else {
		names = append(names, path.Base(e.Ref.Name)) // what is no longer declared has no entity to go by
	}
	return slices.ContainsFunc(names, func(name string) bool {
		matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing, and is reported so
		return name != "" && (matches || strings.EqualFold(pattern, name))
	})
}
