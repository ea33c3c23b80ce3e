package cli

import (
	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/report"
)

func (a *app) reconcileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reconcile [env]",
		Short: "Write live drift back to the literal that it came from",
		Long: `Reconcile plans, follows each drifted field to the literal that wrote it, and proves
an edit by rebuilding. It prints each field's resolution and a diff that git apply
accepts; with --write it edits the files. It never undoes an edit that has not been
applied, and never writes a secret. It prefers the edit that changes no other
environment, and names those that an edit does change.`,
		Example: `  cantor reconcile prod
  cantor reconcile prod --write
  cantor reconcile prod --write --unclaimed --isolate
  cantor reconcile prod --write --only webDeployment.spec.replicas
  cantor reconcile --chart ./cache --release cache --values prod.yaml -n shop --write
  cantor reconcile -k overlays/prod --write`,
	}
	f := addLiveFlags(cmd)
	var options engine.ReconcileOptions
	cmd.Flags().BoolVar(&options.Write, "write", false, "edit the source files")
	cmd.Flags().BoolVar(&options.Unclaimed, "unclaimed", false, "also declare the fields that somebody added")
	cmd.Flags().BoolVar(&options.Isolate, "isolate", false, "refuse any edit that changes another environment or project")
	asJSON := cmd.Flags().Bool("json", false, "print the resolutions as JSON")
	cmd.Flags().StringArrayVar(&options.Only, "only", nil, "resolve only this `entity[.path]`, even if its cause is unknown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(args)
		if err != nil {
			return err
		}
		result, err := a.engine.Reconcile(cmd.Context(), request, options)
		if err != nil {
			return err
		}
		return a.showReconciliation(result, options, *asJSON)
	}
	return cmd
}

func (a *app) showReconciliation(r *engine.Reconciliation, options engine.ReconcileOptions, asJSON bool) error {
	a.warnOfGaps(r.Plan)
	proposal := r.Proposal
	for _, name := range options.Only {
		if _, unknown := report.Explain(r.Build(), name); unknown != nil && !proposal.Covers(name) && len(r.Roots) == 1 {
			a.warn("--only: %v", unknown)
		}
	}
	if _, applies := proposal.Diff(); !applies && !r.Written {
		a.warn("a secret beside an edit is masked in the diff, so git apply will not take it: use --write")
	}
	if proposal.FromTop() && !r.Written {
		a.warn("the diff reaches outside this folder: run git apply at the top of the repository, or it skips those files")
	}
	view := report.ViewReconciliation(proposal, r.Written)
	if err := a.answer(asJSON, view, a.outStyle.Reconciliation(view)); err != nil {
		return err
	}
	if !asJSON && !options.Unclaimed && view.LeavesAdditions() {
		a.progress("To declare what was added too, pass --unclaimed.")
	}
	if r.Plan.Unreachable() {
		return exitFailed
	}
	return nil
}
