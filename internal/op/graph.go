package op

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/graph"
)

// AddTo gives each Op of the repository one node in the graph of b, and an edge to each Op that it depends on.
func AddTo(g *graph.Graph, b *project.Build) error {
	found, err := Discover(b.Project)
	if err != nil {
		return err
	}
	// The build has a node, without phases, for each name under which the source folder exports an Op.
	for _, f := range found {
		for _, e := range f.Instance.Entities {
			g.Nodes = slices.DeleteFunc(g.Nodes, func(n graph.Node) bool { return n.ID == e.Name })
		}
	}
	ids := map[string]string{}
	for _, f := range found {
		id := strings.TrimSuffix(filepath.Base(f.Path), suffix)
		if slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return n.ID == id }) {
			id = "op:" + f.Name
		}
		ids[f.Name] = id
		file, _ := filepath.Rel(b.Dir, f.Path) // both are absolute
		props := b.Secrets.Hide(f.Props)
		g.Nodes = append(g.Nodes, graph.Node{
			ID: id, Kind: Type, Lexicon: project.CoreLexicon, Attrs: props, Props: props, Span: f.Span,
			SourceLoc: &graph.Location{File: filepath.ToSlash(file)},
		})
		for _, earlier := range f.Depends {
			g.Edges = append(g.Edges, graph.Edge{From: id, To: ids[earlier], Kind: "ref", ViaAttr: "depends"})
		}
	}
	g.Sort()
	return nil
}
