package cli

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/op/step"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/reconcile"
	"github.com/cantor-iac/cantor/internal/report"
)

// A stepDisplay shows what the steps of a run find. Their text is also stored, so it has no colour.
type stepDisplay struct {
	app *app
}

var _ step.Display = stepDisplay{}

func (d stepDisplay) Say(text string) { d.app.say(text) }

func (stepDisplay) Diagnostics(problems source.Diagnostics) string {
	return report.Style{}.Diagnostics(problems)
}

func (stepDisplay) Plan(p *plan.Plan) string { return report.Style{}.Plan(report.View(p)) }

func (stepDisplay) Result(r *plan.Result) string { return report.Style{}.Result(r) }

func (stepDisplay) ResultData(r *plan.Result) value.Value { return value.Of(report.ViewResult(r)) }

func (stepDisplay) Proposal(p *reconcile.Proposal) string {
	return report.Style{}.Reconciliation(report.ViewReconciliation(p, false))
}
