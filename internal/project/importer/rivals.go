package importer

import (
	"cmp"
	"slices"

	"github.com/cantor-iac/cantor/internal/lexicon/importing"
)

// withoutRivals keeps one of each set of files that lie side by side and declare mostly the same objects, as
// install.yaml and install-ha.yaml do. No build could hold both. The shortest name is taken for the plainest.
func (g *Gathering) withoutRivals(inputs []Input) []Input {
	byPlainness := slices.SortedStableFunc(slices.Values(inputs), func(a, b Input) int { return cmp.Compare(len(a.Name), len(b.Name)) })
	type place struct{ folder, id string }
	declaredBy := map[place]string{}
	isRival := map[string]bool{}
	for _, in := range byPlainness {
		// Templates are stacks of their own, whose resources may well have the same names.
		if _, isListOfObjects := in.Importer.(importing.Divider); !isListOfObjects {
			continue
		}
		parts := in.Parts(in.Document).Fields()
		repeated := 0
		first := ""
		for _, part := range parts {
			if other := declaredBy[place{in.Folder, part.Key}]; other != "" {
				repeated++
				first = cmp.Or(first, other)
			}
		}
		if repeated > len(parts)/2 {
			g.warn("%s is not imported: %d of its %d objects are also in %s; to take it instead, import it by its name", in.Name, repeated, len(parts), first)
			isRival[in.Name] = true
			continue
		}
		for _, part := range parts {
			declaredBy[place{in.Folder, part.Key}] = in.Name
		}
	}
	return slices.DeleteFunc(inputs, func(in Input) bool { return isRival[in.Name] })
}
