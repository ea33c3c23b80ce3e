package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Links returns the edges with one for each pair of nodes.
func (g *Graph) Links() []Edge {
	return slices.CompactFunc(slices.Clone(g.Edges), func(a, b Edge) bool { return a.From == b.From && a.To == b.To })
}

// eachGroup visits the nodes of each lexicon.
func (g *Graph) eachGroup(visit func(lexicon string, nodes []Node)) {
	for _, lexicon := range slices.Sorted(maps.Keys(g.Groups.ByLexicon)) {
		visit(lexicon, slices.DeleteFunc(slices.Clone(g.Nodes), func(n Node) bool { return n.Lexicon != lexicon }))
	}
}

// Mermaid returns g as a flowchart. Nodes are numbered, so that no name can be read as syntax.
func (g *Graph) Mermaid() string {
	var b strings.Builder
	number := map[string]int{}
	b.WriteString("flowchart LR\n")
	g.eachGroup(func(lexicon string, nodes []Node) {
		fmt.Fprintf(&b, "  subgraph g%d[\"%s\"]\n", len(number), mermaidText(lexicon))
		for _, n := range nodes {
			number[n.ID] = len(number) + 1
			fmt.Fprintf(&b, "    n%d[\"%s<br/>%s\"]\n", number[n.ID], mermaidText(n.ID), mermaidText(n.Kind))
		}
		b.WriteString("  end\n")
	})
	for _, e := range g.Links() {
		fmt.Fprintf(&b, "  n%d -->|\"%s\"| n%d\n", number[e.From], mermaidText(e.ViaAttr), number[e.To])
	}
	return b.String()
}

func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" _-.:/", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// DOT returns g for Graphviz.
func (g *Graph) DOT() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace
	var b strings.Builder
	b.WriteString("digraph cantor {\n  rankdir=LR;\n  node [shape=box];\n")
	g.eachGroup(func(lexicon string, nodes []Node) {
		fmt.Fprintf(&b, "  subgraph \"cluster_%s\" {\n    label=\"%[1]s\";\n", escape(lexicon))
		for _, n := range nodes {
			fmt.Fprintf(&b, "    \"%s\" [label=\"%[1]s\\n%s\"];\n", escape(n.ID), escape(n.Kind))
		}
		b.WriteString("  }\n")
	})
	for _, e := range g.Links() {
		fmt.Fprintf(&b, "  \"%s\" -> \"%s\" [label=\"%s\"];\n", escape(e.From), escape(e.To), escape(e.ViaAttr))
	}
	return b.String() + "}\n"
}
