package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/report"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

func (a *app) unmanagedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unmanaged [env]",
		Short: "List live resources that nothing declares",
		Long: `Unmanaged lists what lives in the project's namespaces, stacks and resource groups
and is declared by nothing, with who made it where the target says. It leaves out
what controllers and the platform make. It writes nothing.`,
		Example: `  cantor unmanaged prod
  cantor unmanaged prod --json`,
	}
	f := addLiveFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the list as JSON")
	detailed := cmd.Flags().Bool("detailed-exitcode", false, "exit 2 if there are any, 3 if some place could not be searched")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := f.request(args)
		if err != nil {
			return err
		}
		inventory, err := a.engine.Unmanaged(cmd.Context(), request)
		if err != nil {
			return err
		}
		for _, why := range inventory.Unread {
			a.warn("the list is incomplete: %s", why)
		}
		if err := a.answer(*asJSON, viewInventory(inventory), inventoryText(inventory)); err != nil {
			return err
		}
		switch {
		case *detailed && len(inventory.Unread) > 0:
			return exitUnobserved
		case *detailed && len(inventory.Strays) > 0:
			return exitChanges
		case inventory.Unreachable:
			return exitFailed
		}
		return nil
	}
	return cmd
}

type inventoryView struct {
	Version    string      `json:"unmanaged"`
	Resources  []strayView `json:"resources"`
	Unobserved []string    `json:"unobserved,omitempty"`
}

type strayView struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	CreatedBy string `json:"createdBy"`
	Lexicon   string `json:"lexicon"`
	Target    string `json:"target"`
	Note      string `json:"note,omitempty"`
}

func viewInventory(inventory *engine.Inventory) inventoryView {
	view := inventoryView{Version: "v1", Resources: []strayView{}, Unobserved: inventory.Unread}
	for _, s := range inventory.Strays {
		view.Resources = append(view.Resources, strayView{
			ID: s.ID, Type: s.Type, CreatedBy: s.CreatedBy, Lexicon: s.Target.Lexicon, Target: s.Target.Name, Note: s.Note,
		})
	}
	return view
}

func inventoryText(inventory *engine.Inventory) string {
	strays := inventory.Strays
	switch {
	case len(strays) == 0 && len(inventory.Unread) > 0:
		return "Nothing unmanaged in what could be read.\n"
	case len(strays) == 0:
		return "Nothing unmanaged.\n"
	}
	spansTargets := slices.ContainsFunc(strays, func(s engine.Stray) bool { return s.Target.Name != strays[0].Target.Name })
	row := func(id, kind, creator, target, note string) []string {
		cells := []string{id, kind, creator}
		if spansTargets {
			cells = append(cells, target)
		}
		if note != "" {
			cells[len(cells)-1] += " (" + note + ")"
		}
		return cells
	}
	rows := [][]string{row("ID", "TYPE", "CREATED BY", "TARGET", "")}
	for _, s := range strays {
		rows = append(rows, row(s.ID, s.Type, cmp.Or(s.CreatedBy, "unknown"), s.Target.Name, s.Note))
	}
	return report.Table(rows) + "\n" + phrase.Count(len(strays), "resource") + " that nothing declares.\n"
}
