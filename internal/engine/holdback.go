package engine

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// holdBack marks, in each root, what relies on an entry that will be refused.
func (s *Session) holdBack() {
	for _, root := range s.Roots {
		root.Plan.HoldBack(s.consent, root.relations, root.body)
	}
}

func (root *Root) relations() (relations []plan.Relation) {
	for _, t := range root.targets {
		relations = append(relations, lexicon.Relations(t.build.Lexicon(t.Lexicon), t.request.Output)...)
	}
	// Which hooks an object waits for is known only once the target has been read.
	for _, e := range root.Plan.Entries {
		for _, name := range e.WaitsFor {
			relations = append(relations, plan.Relation{From: e.Name, To: name, Kind: plan.WaitsFor})
		}
	}
	return relations
}

func (root *Root) body(e *plan.Entry) value.Value {
	for _, t := range root.targets {
		if r := t.resources[e.Name]; r != nil && t.Name == e.Target {
			return r.Body
		}
	}
	return value.Value{}
}
