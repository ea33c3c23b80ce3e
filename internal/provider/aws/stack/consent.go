package stack

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// withhold finds the entries that the user's consent does not cover.
func (r *run) withhold() {
	for _, it := range r.items {
		r.check(it, it.Action, fate{dataLoss: it.DataLoss, blocked: it.Blocked})
	}
}

func (r *run) check(it *item, action plan.Action, f fate) {
	verb := "replaced"
	if action == plan.Delete {
		verb = "deleted"
	}
	var needs []string
	if action == plan.Delete && !r.Consent.Prune {
		needs = append(needs, "it is no longer declared and CloudFormation cannot leave it in the stack, so it needs --prune")
	}
	if f.dataLoss && !r.AllowsLossOf(it.Entry) {
		needs = append(needs, "it stores data, and --allow-data-loss lets it be "+verb)
	}
	if action == plan.Replace && r.NoReplace && f.blocked == "" {
		f.blocked = `it would be replaced, which the step's onReplace must allow`
	}
	switch {
	case f.blocked != "" && action != plan.Delete:
		r.refused[it] = plan.Outcome{Ref: it.Ref, Status: plan.Failed, Detail: f.blocked, Refused: true}
	case f.blocked != "":
		r.refused[it] = it.Skipped(plan.NotPrunable, f.blocked)
	case len(needs) > 0:
		r.refused[it] = it.Skipped(plan.NotPrunable, strings.Join(slices.Concat(needs, it.Notes), "; "))
	}
}

// refuse reports that nothing is changed, because of the refused items.
func (r *run) refuse() error {
	var reasons []string
	for it, outcome := range r.refused {
		if r.item(it.Ref.Name) == nil {
			// The plan has no entry for it, so the reason has no other place.
			reasons = append(reasons, it.Name+" ("+outcome.Detail+")")
			continue
		}
		it.reported = true
		reasons = append(reasons, it.Name)
		r.Report(it.Entry, outcome)
	}
	slices.Sort(reasons)
	err := fmt.Errorf("stack %s changes as a whole, and is left as it is because of %s", r.binding.stack, phrase.Few(reasons))
	r.Progress("%s", err)
	r.leave(err.Error())
	return err
}

func (r *run) refuseStack(why string) error {
	for _, it := range r.items {
		if it.Action == plan.Delete || it.Action == plan.Adopt {
			r.Report(it.Entry, it.Skipped(plan.NotPrunable, why))
		} else {
			r.Report(it.Entry, plan.Outcome{Ref: it.Ref, Status: plan.Failed, Detail: why, Refused: true})
		}
	}
	return errors.New(why)
}
