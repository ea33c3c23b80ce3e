package helm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An idleKey is a key in the user's values that no template reads.
type idleKey struct {
	path value.Path
	at   source.Span
}

// idleKeys warns of each key in the user's values that has no effect: no template reads it, and the output is the same without it.
func (r *release) idleKeys(ctx context.Context) (warnings source.Diagnostics) {
	t := r.tracing()
	if !t.complete {
		return nil
	}
	read := map[string]bool{}
	note := func(path value.Path) {
		for n := range path {
			read[path[:n+1].String()] = true
		}
	}
	for key := range t.root.All() {
		if key.Read {
			note(key.Path)
			note(r.asWritten(key.Path))
		}
	}
	for _, path := range switches(r.chart.root, nil) {
		note(path)
	}
	var suspects []idleKey
	for _, l := range r.given {
		suspects = append(suspects, unread(l.Value, nil, read)...)
	}
	for _, key := range r.confirmIdle(ctx, suspects) {
		warnings.Warningf(key.at.Or(r.Span), "%s has no effect on the chart %s", key.path, r.chart.root.Name()).WithHint(r.whyIdle(key.path))
	}
	return warnings
}

// switches returns the keys that turn subcharts on and off. It is Helm that reads these.
func switches(c *chart.Chart, prefix value.Path) (paths []value.Path) {
	for _, dependency := range c.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			paths = append(paths, slices.Concat(prefix, value.Keys(strings.Split(strings.TrimSpace(condition), ".")...)))
		}
		for _, tag := range dependency.Tags {
			paths = append(paths, value.Keys("tags", tag))
		}
		for _, subchart := range c.Dependencies() {
			if subchart.Name() == dependency.Name {
				paths = append(paths, switches(subchart, prefix.Key(cmp.Or(dependency.Alias, dependency.Name)))...)
			}
		}
	}
	return paths
}

// unread returns the outermost keys below a mapping of which nothing was read.
func unread(values value.Value, prefix value.Path, read map[string]bool) (keys []idleKey) {
	for _, f := range values.Fields() {
		path := prefix.Key(f.Key)
		switch {
		case read[path.String()]:
			keys = append(keys, unread(f.Value, path, read)...)
		case f.Value.Empty(), strings.HasPrefix(f.Value.Span().Text(), "&"):
			// It says nothing, or it is there for its anchor.
		default:
			keys = append(keys, idleKey{path, f.Span()})
		}
	}
	return keys
}

// confirmIdle returns the keys without which the templates give the same. One may count without being read: it may keep a map from being empty.
func (r *release) confirmIdle(ctx context.Context, suspects []idleKey) []idleKey {
	if len(suspects) == 0 || ctx.Err() != nil {
		return nil
	}
	values := value.Of(r.values)
	for _, key := range suspects {
		values.Put(key.path, value.Value{})
	}
	if c, err := r.configure(values.Any().(map[string]any)); err == nil {
		if run, err := r.interpret(ctx, c, trace.Options{}); err == nil && maps.Equal(run.texts, r.outputs) {
			return suspects
		}
	}
	half := len(suspects) / 2
	if half == 0 {
		return nil
	}
	return slices.Concat(r.confirmIdle(ctx, suspects[:half]), r.confirmIdle(ctx, suspects[half:]))
}

func (r *release) whyIdle(path value.Path) string {
	defaults := r.tracing().defaults
	if slices.ContainsFunc(defaults, func(l layer) bool { return l.At(path).Defined() }) {
		return "no template reads it with these values; is what it belongs to turned off?"
	}
	parent := path[:len(path)-1]
	known := map[string]bool{}
	for _, l := range defaults {
		for key := range l.At(parent).Object().Keys() {
			known[key] = true
		}
	}
	for key := range r.tracing().root.All() {
		if key.Read && len(key.Path) == len(path) && sharedSteps(key.Path, parent) == len(parent) {
			known[key.Path.Last()] = true
		}
	}
	return source.DidYouMean(path.Last(), slices.Values(slices.Sorted(maps.Keys(known))))
}
