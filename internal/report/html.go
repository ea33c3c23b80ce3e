package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project/graph"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

//go:embed page.html
var pageTemplate string

type page struct {
	Title, Summary string
	Overview       []string // lines about the plan as a whole
	Gaps           []Gap
	Filters        []filter
	Entries        []Entry
	Picture        picture
}

type filter struct {
	Action plan.Action
	Count  int
}

// declared is the action shown for a resource on the page of a graph, where no live system was read.
const declared plan.Action = "declared"

// PlanHTML writes one self-contained page: the graph, filters, and each change beside its source line.
func PlanHTML(w io.Writer, p *Plan, g *graph.Graph) error {
	var overview []string
	if live := p.Live(); live != "" {
		overview = append(overview, live)
	}
	if order := p.Order(); len(order) > 0 {
		overview = append(overview, "Order: "+strings.Join(order, " "))
	}
	return writePage(w, page{Title: p.Title(), Summary: p.Summary(), Overview: overview, Gaps: p.Gaps(), Entries: slices.Clone(p.Entries)}, g)
}

// GraphHTML writes the same page for a build alone.
func GraphHTML(w io.Writer, g *graph.Graph) error {
	p := page{Title: "Resource graph", Summary: phrase.Count(len(g.Nodes), "node") + ", " + phrase.Count(len(g.Links()), "reference") + "."}
	for _, n := range g.Nodes {
		p.Entries = append(p.Entries, Entry{Name: n.ID, Lexicon: n.Lexicon, Type: n.Kind, ID: n.Kind, Action: declared, Span: n.Span})
	}
	return writePage(w, p, g)
}

func writePage(w io.Writer, p page, g *graph.Graph) error {
	gravestFirst := []plan.Action{plan.Delete, plan.Replace, plan.Update, plan.Create, plan.Unobserved, plan.Adopt, plan.Noop, declared}
	slices.SortStableFunc(p.Entries, func(a, b Entry) int {
		return slices.Index(gravestFirst, a.Action) - slices.Index(gravestFirst, b.Action)
	})
	for _, action := range gravestFirst {
		if n := (&Plan{Entries: p.Entries}).Tally(action); n > 0 {
			p.Filters = append(p.Filters, filter{action, n})
		}
	}
	p.Picture = draw(p.Entries, g)
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
