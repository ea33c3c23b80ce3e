package stack

import (
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"

	"context"

	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
)

// removeUnclaimed turns what others have added into drift to revert. CloudFormation looks for drift only in
// the properties that a template declares, and leaves others' tags alone. Anything else blocks the entry.
func (it *item) removeUnclaimed() {
	var beyondReach []string
	for i := range it.Fields {
		f := &it.Fields[i]
		if f.Kind != plan.Unclaimed || !f.Live.Defined() {
			continue
		}
		property := f.Path[0].Key
		if !it.properties.Get(property).Defined() || strings.HasSuffix(property, "Tags") || it.isAdopted {
			beyondReach = append(beyondReach, f.Path.String())
			continue
		}
		f.Kind = plan.Removed
		f.Cause = plan.CauseLive
		f.Detail = "--remove-unclaimed"
		it.drifted = append(it.drifted, f.Path.String())
	}
	if len(beyondReach) > 0 {
		it.irremovable = fmt.Sprintf("--remove-unclaimed cannot remove %s: CloudFormation reverts only within declared properties, and no tags; "+
			"declare the value that you want, or remove it by hand", strings.Join(beyondReach, ", "))
	}
}

// Survey implements [lexicon.Surveyor]. It lists what the stack holds and source does not declare.
func (s *session) Survey(context.Context) (survey lexicon.Survey) {
	for _, it := range s.items {
		switch {
		case it.live != nil && it.Type == catalog.StackType && it.live.unread != nil:
			survey.Unread = append(survey.Unread, "nested stack "+it.Name+": "+it.live.unread.detail)
		case it.Declared || it.live == nil || it.live.gone || it.Action != plan.Delete:
		default:
			stray := lexicon.Stray{ID: it.ID, Type: it.Type, CreatedBy: "CloudFormation"}
			if marksOf(s.live.tags()).Managed {
				stray.Note = "it is in our stack and no longer declared; apply --prune deletes it"
			}
			survey.Strays = append(survey.Strays, stray)
		}
	}
	return survey
}
