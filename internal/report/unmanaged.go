package report

import (
	"cmp"
	"slices"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// An Inventory is the JSON of unmanaged --json.
type Inventory struct {
	Version    string   `json:"unmanaged"`
	Resources  []Stray  `json:"resources"`
	Unobserved []string `json:"unobserved,omitempty"`
}

// A Stray is one of its rows.
type Stray struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	CreatedBy string `json:"createdBy"`
	Lexicon   string `json:"lexicon"`
	Target    string `json:"target"`
	Note      string `json:"note,omitempty"`
}

// ViewInventory returns an inventory as it is shown.
func ViewInventory(inventory *lexicon.Inventory) Inventory {
	view := Inventory{Version: "v1", Resources: []Stray{}, Unobserved: inventory.Unread}
	for _, s := range inventory.Strays {
		view.Resources = append(view.Resources, Stray{
			ID: s.ID, Type: s.Type, CreatedBy: s.CreatedBy, Lexicon: s.Target.Lexicon, Target: s.Target.Name, Note: s.Note,
		})
	}
	return view
}

// InventoryText returns an inventory as a table.
func InventoryText(inventory *lexicon.Inventory) string {
	strays := inventory.Strays
	switch {
	case len(strays) == 0 && len(inventory.Unread) > 0:
		return "Nothing unmanaged in what could be read.\n"
	case len(strays) == 0:
		return "Nothing unmanaged.\n"
	}
	spansTargets := slices.ContainsFunc(strays, func(s lexicon.LocatedStray) bool { return s.Target.Name != strays[0].Target.Name })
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
	return Table(rows) + "\n" + phrase.Count(len(strays), "resource") + " that nothing declares.\n"
}
