package helm

import (
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

var namePath = value.Keys("metadata", "name")

// findGenerated runs the templates with other random results, and notes each field that comes out otherwise.
func (r *release) findGenerated(ctx context.Context, objects []*rendered, first interpretation) error {
	second, err := r.interpret(ctx, r.configured, trace.Options{Functions: r.chance.play(true)})
	if err := refusal(err); err != nil {
		return err
	}
	if second.outputs == nil || first.outputs == nil {
		// A template may parse what it generated, and so refuse an altered result. Then it is given new ones.
		first = interpretation{}
		fresh := (&release{configured: r.configured, chart: r.chart}).startEngine(ctx)
		fresh.admit(nil)
		if second.texts, err = fresh.wait(ctx); err != nil {
			return placeEngineError(err, second.templates)
		}
	}
	others := map[string][]*rendered{}
	for _, o := range objects {
		name := o.template.Name
		if first.outputs != nil && first.texts[name] == second.texts[name] {
			continue
		}
		if others[name] == nil {
			others[name], _, _ = readObjects(o.template, second.texts[name]) // what cannot be read has no fields to compare
		}
		if o.position < len(others[name]) {
			o.noteGenerated(others[name][o.position].body)
		}
	}
	return nil
}

func (o *rendered) noteGenerated(other value.Value) {
	for path, leaf := range o.body.Leaves() {
		if leaf.Container() || value.Equal(leaf, other.At(path)) {
			continue
		}
		if path.SamePlace(namePath) {
			// Two hashes or dates may begin alike by chance, so only whole words count.
			shared := commonPrefix(leaf.Str(), object.Meta(other, "name"))
			o.stableName = shared[:strings.LastIndexAny(shared, "-.")+1] + "*"
			continue
		}
		held := slices.Clone(holdable(path))
		if !slices.ContainsFunc(o.generated, held.SamePlace) {
			o.generated = append(o.generated, held)
		}
	}
}

// holdable returns the path to hold for a generated leaf. A scalar in a list, or the name that
// tells an element from the others, cannot be left out alone: so all of the list is held.
func holdable(path value.Path) value.Path {
	last := len(path) - 1
	switch {
	case path[last].Element:
		return path[:last]
	case last > 0 && path[last-1].Element && slices.Contains(elementKeys, path[last].Key):
		return path[:last-1]
	}
	return path
}

func commonPrefix(a, b string) string {
	for !strings.HasPrefix(b, a) {
		a = a[:len(a)-1]
	}
	return a
}
