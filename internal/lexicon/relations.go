package lexicon

import "github.com/cantor-iac/cantor/internal/plan"

// A Relater is a lexicon that can tell from their bodies which of its resources rely on which.
type Relater interface {
	Relations(o *Output) []plan.Relation
}

// Relations returns all that the resources of o rely on: what l finds, and the order that they ask for.
func Relations(l Lexicon, o *Output) (relations []plan.Relation) {
	for _, r := range o.Resources {
		for _, names := range [][]string{r.After, r.Awaits} {
			for _, name := range names {
				relations = append(relations, plan.Relation{From: r.Name, To: name, Kind: plan.WaitsFor, Via: "DependsOn"})
			}
		}
	}
	if relater, ok := l.(Relater); ok {
		relations = append(relations, relater.Relations(o)...)
	}
	return relations
}
