package engine

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// planned returns output without the resources that are only built, such as a chart's tests.
func planned(output *lexicon.Output) *lexicon.Output {
	onlyBuilt := func(r *lexicon.Resource) bool { return r.Handling.Stage == entity.Unplanned }
	if !slices.ContainsFunc(output.Resources, onlyBuilt) {
		return output
	}
	rest := *output
	rest.Resources = slices.DeleteFunc(slices.Clone(output.Resources), onlyBuilt)
	return &rest
}

// leaveToOthers filters the entries that are not for cantor to write. The provider
// was told of them all the same, so that it takes none for a stray to prune.
func (s *Session) leaveToOthers(t *target) {
	writes := s.request.applies()
	reasons := map[string]string{}
	for _, r := range t.request.Output.Resources {
		deployedByOthers := r.Handling.Stage == entity.Compared
		if r.Handling.Stage == entity.Filtered || (deployedByOthers && writes) {
			reasons[r.Name] = r.Handling.Why
		}
	}
	for _, e := range t.entries {
		if why, filtered := reasons[e.Name]; filtered && e.Declared {
			e.LeaveOut(why)
		}
	}
}
