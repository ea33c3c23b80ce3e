package helm

import (
	"context"
	"slices"
	"strings"
	"sync"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

const globalKey = "global"

// A tracing is a run of the templates that followed the values.
type tracing struct {
	// outputs holds those that equal what Helm's engine gave. Of any other, nothing is believed.
	outputs map[string]*trace.Output
	// complete means that all do.
	complete bool
	root     *trace.Key
	defaults []layer
}

// lazyTracing outlives ctx, since origins are asked for after the build.
func (r *release) lazyTracing(ctx context.Context) func() *tracing {
	return sync.OnceValue(func() *tracing { return r.trace(context.WithoutCancel(ctx)) })
}

func (r *release) trace(ctx context.Context) *tracing {
	t := &tracing{root: &trace.Key{}, outputs: map[string]*trace.Output{}, defaults: r.chart.defaults(r.configured.chart, nil)}
	run, _ := r.interpret(ctx, r.configured, trace.Options{Values: t.root}) // without outputs, origins are unknown
	for name, output := range run.outputs {
		if output.String() == r.outputs[name] {
			t.outputs[name] = output
		}
	}
	t.complete = len(t.outputs) == len(r.outputs)
	return t
}

// withOrigins returns a copy of a node of a document, in which every origin is worked out when it is asked for.
func (r *release) withOrigins(d document, node value.Value) value.Value {
	origin := value.Defer(func() *value.Origin { return r.originOf(d, node) })
	// This span tells the node from all others, which is how a set of secrets remembers it.
	origin.Span = node.Origin.Span
	switch node.Kind() {
	case value.KindArray:
		items := make([]value.Value, len(node.Items()))
		for i, item := range node.Items() {
			items[i] = r.withOrigins(d, item)
		}
		return value.List(items...).From(origin)
	case value.KindObject:
		fields := make([]value.Field, len(node.Fields()))
		for i, f := range node.Fields() {
			fields[i] = value.F(f.Key, r.withOrigins(d, f.Value))
		}
		return value.Record(fields...).From(origin)
	}
	return node.From(origin)
}

// find says where the text at a span of a document came from.
func (r *release) find(d document, span source.Span) trace.Finding {
	output := r.tracing().outputs[d.template.Name]
	if output == nil {
		return trace.Finding{Lost: true}
	}
	size := len(output.String())
	return output.Find(min(d.offset+int(span.Start), size), min(d.offset+int(span.End), size))
}

func (r *release) originOf(d document, node value.Value) *value.Origin {
	found := r.find(d, node.Origin.Span)
	at := found.At.Or(d.template.File.Span(0, 0))
	keys := r.decidingKeys(found)
	switch {
	case node.Container() && !node.Empty():
		// What holds several fields is a parameter only if all of them lie below one key.
		if key := r.keyOfAll(d, node); len(key) > 0 {
			return r.parameter(key, at)
		}
		return value.Written(at)
	case found.Lost:
		return value.Unknowable(at, "the template computes it in a way that cantor cannot follow")
	case len(keys) == 0:
		return value.Written(at)
	case len(keys) == 1 && r.isNameOf(keys[0], node):
		return r.parameterAt(keys[0][:len(keys[0])-1], keys[0], at)
	case len(keys) == 1:
		return r.parameter(keys[0], at)
	}
	// A field is shown at its first key, and of an image it is the tag that changes.
	if tag := slices.IndexFunc(keys, func(key value.Path) bool { return key.Last() == "tag" }); tag > 0 {
		keys = slices.Concat(keys[tag:tag+1], keys[:tag], keys[tag+1:])
	}
	inputs := make([]value.Value, len(keys))
	for i, key := range keys {
		inputs[i].Origin = r.parameter(key, at)
	}
	return value.Derive(value.Computed, inputs[0].Origin.Span, inputs...)
}

// decidingKeys returns the keys of the values that decide a field.
func (r *release) decidingKeys(found trace.Finding) (keys []value.Path) {
	seen := map[string]bool{"": true}
	for _, piece := range found.Pieces {
		for _, key := range piece.Mark.Deciders() {
			if path := r.asWritten(key.Path); !seen[path.String()] {
				seen[path.String()] = true
				keys = append(keys, path)
			}
		}
	}
	return keys
}

// keyOfAll returns the innermost key that holds what decides each leaf of a container. It is empty if there is none.
func (r *release) keyOfAll(d document, container value.Value) (shared value.Path) {
	for _, leaf := range container.Leaves() {
		keys := r.decidingKeys(r.find(d, leaf.Origin.Span))
		if len(keys) == 0 {
			return nil
		}
		for _, key := range keys {
			if shared == nil {
				shared = key
			}
			shared = shared[:sharedSteps(shared, key)]
		}
	}
	return shared
}

func sharedSteps(a, b value.Path) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// parameter returns the origin of a key: the user's value, else the chart's default, else the template that asks for it.
func (r *release) parameter(key value.Path, asked source.Span) *value.Origin {
	return r.parameterAt(key, key, asked)
}

// isNameOf reports whether a field is the name of an entry in a map of the values, and not its value. Its parameter is then the map.
func (r *release) isNameOf(key value.Path, field value.Value) bool {
	l := deciding(slices.Concat(r.given, r.tracing().defaults), key)
	return len(key) > 1 && l != nil && strings.EqualFold(key.Last(), field.Text()) && l.At(key).Text() != field.Text()
}

// parameterAt is [release.parameter] for one that is shown at a key within it.
func (r *release) parameterAt(name, key value.Path, asked source.Span) *value.Origin {
	var from *value.Origin
	if l := deciding(r.given, key); l != nil {
		from = l.At(key).Origin
	}
	if from == nil {
		if l := deciding(r.tracing().defaults, key); l != nil {
			asked = l.At(key).Span().Or(asked)
		}
		from = value.Wrap(value.Defaulted, asked, value.Detail{From: value.Written(asked), Inputs: make([]value.Value, 1)})
	}
	return value.Wrap(value.Parameter, from.Span, value.Detail{From: from, Call: r.call, Path: name})
}

// asWritten returns the key under which a user sets what a template read. They differ for the globals
// of a subchart: Helm copies those down from the charts above it, and the outermost wins.
func (r *release) asWritten(read value.Path) value.Path {
	depth := subchartDepth(r.configured.chart, read)
	if depth == 0 || depth == len(read) || read[depth].Key != globalKey {
		return read
	}
	for outer := range depth + 1 {
		key := slices.Concat(read[:outer], read[depth:])
		for _, l := range slices.Concat(r.given, r.tracing().defaults) {
			if l.At(key).Defined() {
				return key
			}
		}
	}
	return read[depth:]
}

// subchartDepth returns how many steps at the beginning of a key name subcharts.
func subchartDepth(c *chart.Chart, key value.Path) int {
	for _, subchart := range c.Dependencies() {
		if len(key) > 0 && key[0].Key == subchart.Name() {
			return 1 + subchartDepth(subchart, key[1:])
		}
	}
	return 0
}
