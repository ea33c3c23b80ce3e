package cli

import (
	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/reconcile"
	"github.com/cantor-iac/cantor/internal/report"
)

func (a *app) reconcileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reconcile [env]",
		Short: "Write live drift back to the literal that it came from",
		Long: `Reconcile plans, follows each drifted field to the literal that wrote it, and proves
an edit by rebuilding. It prints each field's resolution and a diff that git apply
accepts; with --write it edits the files. It never undoes an edit that has not been
applied, and never writes a secret.`,
		Example: `  cantor reconcile prod
  cantor reconcile prod --write
  cantor reconcile prod --write --only webDeployment.spec.replicas`,
	}
	f := addLiveFlags(cmd)
	write := cmd.Flags().Bool("write", false, "edit the source files")
	asJSON := cmd.Flags().Bool("json", false, "print the resolutions as JSON")
	only := cmd.Flags().StringArray("only", nil, "resolve only this `entity[.path]`, even if its cause is unknown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.observe(cmd.Context(), f, args)
		if err != nil {
			return err
		}
		a.warnOfGaps(s.Plan)
		// A target that is out of reach may hold other users of a shared literal.
		*write = *write && !s.Plan.Unreachable
		proposal, err := reconcile.Propose(s.Build, s.Plan, *only)
		if err == nil && *write {
			err = proposal.Write()
		}
		if err != nil {
			return err
		}
		for _, name := range *only {
			if _, unknown := report.Explain(s.Build, name); unknown != nil && !proposal.Covers(name) {
				a.warn("--only: %v", unknown)
			}
		}
		if _, applies := proposal.Diff(); !applies && !*write {
			a.warn("a secret beside an edit is masked in the diff, so git apply will not take it: use --write")
		}
		view := report.ViewReconciliation(proposal, *write)
		if *asJSON {
			err = report.WriteJSON(a.stdout, view)
		} else {
			err = a.print(a.outStyle.Reconciliation(view))
		}
		if err == nil && s.Plan.Unreachable {
			return exitFailed
		}
		return err
	}
	return cmd
}
