// Package graph is a build's entities and the references between them.
package graph

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// Full is the level of detail that has nested props, intrinsics, and the attribute at the far end of an edge.
const Full = 3

// A Graph is chant's IR.
type Graph struct {
	Nodes  []Node `json:"nodes"`
	Edges  []Edge `json:"edges"`
	Groups struct {
		ByLexicon   map[string][]string `json:"byLexicon"`
		ByComposite map[string][]string `json:"byComposite,omitempty"`
		ByStack     map[string][]string `json:"byStack"`
	} `json:"groups"`
	Exports []Export `json:"exports,omitempty"`
	Imports []Import `json:"imports,omitempty"`
}

// A Node is an entity.
type Node struct {
	ID                string      `json:"id"`
	Kind              string      `json:"kind"`
	Lexicon           string      `json:"lexicon"`
	Attrs             value.Value `json:"attrs"`
	CompositeParent   string      `json:"compositeParent,omitempty"`
	CompositeInstance string      `json:"compositeInstance,omitempty"`
	SourceLoc         *Location   `json:"sourceLoc,omitempty"`

	// Props are all that was declared, with secrets hidden.
	Props value.Value `json:"-"`
	Span  source.Span `json:"-"`
}

// A Location is a file, relative to the built folder.
type Location struct {
	File string `json:"file"`
}

// An Edge runs from a consumer to what it refers to.
type Edge struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Kind    string `json:"kind"`
	ViaAttr string `json:"viaAttr"`
	ToAttr  string `json:"toAttr,omitempty"`
}

// An Export is an output.
type Export struct {
	Name    string `json:"name"`
	Node    string `json:"node,omitempty"`
	Attr    string `json:"attr,omitempty"`
	Lexicon string `json:"-"`
}

// An Import is a deploy-time parameter.
type Import struct {
	Name string `json:"name"`
	Node string `json:"node"`
}

type builder struct {
	*Graph
	build  *project.Build
	detail int
	known  map[string]bool
}

// Of returns the graph of a build. Secrets are hidden.
func Of(b *project.Build, detail int) *Graph {
	g := &builder{Graph: &Graph{Nodes: []Node{}, Edges: []Edge{}}, build: b, detail: detail, known: map[string]bool{}}
	for _, e := range b.Entities {
		g.known[e.Name] = true
	}
	for _, e := range b.Entities {
		if e.Instance.Class == entity.Output {
			g.export(e)
		} else {
			g.entity(e)
		}
	}
	for _, output := range b.Outputs {
		for _, r := range output.Resources {
			if !g.known[r.Name] {
				g.add(Node{ID: r.Name, Kind: r.Type, Lexicon: output.Lexicon, Props: b.Secrets.Hide(r.Body), Span: r.Span}, nil)
			}
		}
	}
	g.order()
	g.Sort()
	return g.Graph
}

// edgeKinds tell the relations that are read from bodies from the references that source makes.
var edgeKinds = map[plan.RelationKind]string{plan.WaitsFor: "ref", plan.Selects: "selects", plan.RefersTo: "names"}

// order adds the relations that a lexicon finds beyond references.
func (g *builder) order() {
	linked := map[[2]string]bool{}
	for _, e := range g.Edges {
		linked[[2]string{e.From, e.To}] = true
	}
	for _, output := range g.build.Outputs {
		for _, r := range lexicon.Relations(g.build.Lexicon(output.Lexicon), output) {
			if pair := [2]string{r.From, r.To}; !linked[pair] {
				linked[pair] = true
				g.Edges = append(g.Edges, Edge{From: r.From, To: r.To, Kind: edgeKinds[r.Kind], ViaAttr: r.Via})
			}
		}
	}
}

// Sort puts nodes and edges in their order, and makes the groups. Whoever adds to a graph calls it again.
func (g *Graph) Sort() {
	slices.SortFunc(g.Nodes, func(a, b Node) int { return value.Collate(a.ID, b.ID) })
	slices.SortFunc(g.Edges, func(a, b Edge) int {
		return cmp.Or(
			value.Collate(a.From, b.From), value.Collate(a.To, b.To),
			cmp.Compare(a.ViaAttr, b.ViaAttr), cmp.Compare(a.ToAttr, b.ToAttr),
		)
	})
	g.Edges = slices.Compact(g.Edges)
	byLexicon := map[string][]string{}
	byComposite := map[string][]string{}
	for _, n := range g.Nodes {
		byLexicon[n.Lexicon] = append(byLexicon[n.Lexicon], n.ID)
		if n.CompositeParent != "" {
			byComposite[n.CompositeParent] = append(byComposite[n.CompositeParent], n.ID)
		}
	}
	g.Groups.ByLexicon = byLexicon
	g.Groups.ByStack = byLexicon
	g.Groups.ByComposite = byComposite
}

func (g *builder) export(e *entity.Entity) {
	export := Export{Name: e.Props.Get("name").Str(), Lexicon: e.Lexicon}
	if attr, ok := e.Props.Get("value").Data.(*entity.Attr); ok && attr.Of.Exported() {
		export.Node = attr.Of.Entities[0].Name
		export.Attr = attr.Name
	}
	g.Exports = append(g.Exports, export)
}

func (g *builder) entity(e *entity.Entity) {
	class := e.Instance.Class
	n := Node{ID: e.Name, Kind: class.Type, Lexicon: e.Lexicon, Span: declaredAt(e), Props: g.flatten(e.Name, e.Props)}
	g.flatten(e.Name, e.Instance.Options)
	if dependsOn := e.Instance.Options.Get("DependsOn"); dependsOn.Defined() {
		for _, name := range append(dependsOn.Strings(), dependsOn.Str()) {
			if g.known[name] {
				g.Edges = append(g.Edges, Edge{From: e.Name, To: name, Kind: "ref", ViaAttr: "DependsOn"})
			}
		}
	}
	if call := e.Instance.Call.Outermost(); call != nil {
		n.CompositeParent = call.Composite
		n.CompositeInstance = call.Instance
		n.Span = call.Span
	}
	if class.Role == entity.Marker && strings.HasSuffix(class.Name, "Parameter") {
		g.Imports = append(g.Imports, Import{e.Name, e.Name})
	}
	g.add(n, class.Attributes)
}

func (g *builder) add(n Node, own []entity.Attribute) {
	attrs := &value.Object{}
	for _, a := range own {
		attrs.Set(a.Member, reference(n.ID+"."+a.Name))
	}
	for _, f := range n.Props.Fields() {
		if g.detail >= Full || !f.Value.Container() || f.Value.Get("$ref").Defined() {
			attrs.Put(f)
		}
	}
	n.Attrs = value.Value{Data: attrs}
	if !n.Span.IsZero() {
		if file, err := filepath.Rel(g.build.Dir, n.Span.File.Path); err == nil {
			n.SourceLoc = &Location{filepath.ToSlash(file)}
		}
	}
	g.Nodes = append(g.Nodes, n)
}

func reference(to string) value.Value { return value.Record(value.F("$ref", value.String(to))) }

// flatten returns props as plain data, and adds an edge for each reference in them.
func (g *builder) flatten(from string, props value.Value) value.Value {
	var via string
	link := func(to, attr string) {
		if g.detail < Full {
			attr = ""
		}
		if to != from {
			g.Edges = append(g.Edges, Edge{From: from, To: to, Kind: "ref", ViaAttr: via, ToAttr: attr})
		}
	}
	flattener := &entity.Flattener{Reference: func(f *entity.Flattener, v value.Value) value.Value {
		switch d := v.Data.(type) {
		case *entity.Attr:
			link(d.Of.Entities[0].Name, d.Name)
			return reference(d.Of.Entities[0].Name + "." + d.Name)
		case *entity.Instance:
			link(d.Entities[len(d.Entities)-1].Name, "")
			return reference(d.Entities[len(d.Entities)-1].Name)
		}
		intrinsic := v.Data.(*entity.Intrinsic)
		args := f.Flatten(value.List(intrinsic.Args...)).Items()
		// These two may name their target as text, which leaves no reference to follow.
		byName := intrinsic.Name == "Ref" || intrinsic.Name == "GetAtt"
		if byName && len(args) > 0 && g.known[args[0].Str()] {
			link(args[0].Str(), "")
		}
		if intrinsic.Name == "Ref" && len(args) == 1 && args[0].Get("$ref").Defined() {
			return args[0]
		}
		return value.Record(value.F("$intrinsic", value.Bool(true)))
	}}
	flat := &value.Object{}
	for _, f := range props.Fields() {
		via = f.Key
		if v := flattener.Flatten(props.Origin.Through(value.Step{Key: f.Key}, f.Value)); v.Defined() {
			flat.Set(f.Key, v)
		}
	}
	return g.build.Secrets.Hide(value.Value{Data: flat}).Map(func(leaf value.Value) value.Value {
		if held, ok := leaf.Data.(*entity.Held); ok {
			return value.Record(value.F("heldElsewhere", value.String(held.By)))
		}
		return leaf
	})
}

// declaredAt returns the place of e in the user's files. A built-in function, such as Op, makes its instance elsewhere.
func declaredAt(e *entity.Entity) source.Span {
	site := e.Instance.Site()
	if site.IsZero() || !site.File.Builtin {
		return site
	}
	for _, leaf := range e.Props.Leaves() {
		if span := leaf.Span(); span.Own() {
			return span
		}
	}
	return site
}
