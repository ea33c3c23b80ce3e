package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/project/graph"
)

const (
	boxWidth, boxHeight = 220, 44
	stepX, stepY        = 280, 56
	margin              = 8
	looseColumns        = 4
	maxBoxes            = 300
	labelBytes          = 28
)

// A picture is the graph laid out: what refers stands left of what it refers
// to, and resources without references fill a grid below.
type picture struct {
	Width, Height, Omitted int
	Boxes                  []*box
	Lines                  []line
}

type box struct {
	Entry
	Index, X, Y  int
	Label, Below string

	group   string
	targets []*box
	linked  bool
	depth   int
	visited bool
}

type line struct{ Path, Title string }

func (b *box) measure() int {
	if !b.visited {
		b.visited = true
		for _, target := range b.targets {
			b.depth = max(b.depth, target.measure()+1)
		}
	}
	return b.depth
}

func draw(entries []Entry, g *graph.Graph) picture {
	p := picture{Omitted: max(0, len(entries)-maxBoxes)}
	byName := map[string]*box{}
	for i, e := range entries[:len(entries)-p.Omitted] {
		byName[e.Name] = &box{Entry: e, Index: i, Label: source.Shorten(e.Name, labelBytes), Below: source.Shorten(e.Type, labelBytes+6)}
		p.Boxes = append(p.Boxes, byName[e.Name])
	}
	for _, n := range g.Nodes {
		if b := byName[n.ID]; b != nil {
			b.group = n.CompositeInstance
		}
	}
	links := slices.DeleteFunc(g.Links(), func(e graph.Edge) bool { return byName[e.From] == nil || byName[e.To] == nil })
	for _, e := range links {
		from := byName[e.From]
		to := byName[e.To]
		from.targets = append(from.targets, to)
		from.linked = true
		to.linked = true
	}
	slices.SortStableFunc(p.Boxes, func(a, b *box) int { return cmp.Compare(cmp.Or(a.group, a.Name), cmp.Or(b.group, b.Name)) })
	p.place()
	for _, e := range links {
		from := byName[e.From]
		to := byName[e.To]
		x1 := from.X + boxWidth
		y1 := from.Y + boxHeight/2
		x2 := to.X
		y2 := to.Y + boxHeight/2
		p.Lines = append(p.Lines, line{fmt.Sprintf("M%d %d C%d %d %d %d %d %d", x1, y1, x1+40, y1, x2-40, y2, x2, y2), e.From + "." + e.ViaAttr + " → " + e.To})
	}
	return p
}

func (p *picture) place() {
	deepest := 0
	for _, b := range p.Boxes {
		deepest = max(deepest, b.measure())
	}
	put := func(b *box, column, row int) {
		b.X = margin + column*stepX
		b.Y = margin + row*stepY
		p.Width = max(p.Width, b.X+boxWidth+margin)
		p.Height = max(p.Height, b.Y+boxHeight+margin)
	}
	rows := make([]int, deepest+1)
	loose := 0
	for _, b := range p.Boxes {
		if b.linked {
			put(b, deepest-b.depth, rows[b.depth])
			rows[b.depth]++
		}
	}
	for _, b := range p.Boxes {
		if !b.linked {
			put(b, loose%looseColumns, slices.Max(rows)+loose/looseColumns)
			loose++
		}
	}
}
