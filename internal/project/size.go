package project

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// Limits on a whole build's output. Entities can share one large value, so each
// may be within its own limit while together they would fill any memory.
const (
	MaxOutputValues = 6_000_000
	MaxOutputBytes  = 256 << 20
)

type gauge struct{ values, bytes int }

func (g *gauge) full() bool { return g.values > MaxOutputValues || g.bytes > MaxOutputBytes }

func (g *gauge) measure(v value.Value, depth int) {
	g.values++
	if depth > value.MaxDepth || g.full() {
		return
	}
	g.bytes += 2 * depth // its indentation
	var children []value.Value
	switch d := v.Data.(type) {
	case string:
		g.bytes += len(d)
	case *value.Object:
		for _, f := range d.Fields() {
			g.bytes += len(f.Key)
			g.measure(f.Value, depth+1)
		}
	case *value.Array:
		children = d.Items
	case *entity.Intrinsic:
		children = d.Args
	case *entity.Instance:
		// One that is exported is written as a reference, and measured as itself.
		if !d.Exported() {
			g.measure(d.Props, depth+1)
		}
	}
	for _, child := range children {
		g.measure(child, depth+1)
	}
}

// fits measures on every core.
func fits(entities []*entity.Entity) bool {
	workers := runtime.GOMAXPROCS(0)
	shares := slices.Collect(slices.Chunk(entities, len(entities)/workers+1))
	var values, bytes atomic.Int64
	bounded.Each(shares, workers, func(_ int, share []*entity.Entity) {
		var g gauge
		for _, e := range share {
			g.add(e)
		}
		values.Add(int64(g.values))
		bytes.Add(int64(g.bytes))
	})
	return values.Load() <= MaxOutputValues && bytes.Load() <= MaxOutputBytes
}

func (g *gauge) add(e *entity.Entity) {
	g.measure(e.Props, 0)
	g.measure(e.Instance.Options, 0)
}

func checkSize(entities []*entity.Entity) error {
	if fits(entities) {
		return nil
	}
	var g gauge
	for _, e := range entities {
		g.add(e)
		if g.full() {
			return source.Errorf(e.Instance.Site(), "with %s the output passes the limit of %d values or %d MiB", e.Name, MaxOutputValues, MaxOutputBytes>>20).
				WithHint("look for a value that contains itself, or that doubles in size")
		}
	}
	return nil
}
