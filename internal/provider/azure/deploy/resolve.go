package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// A resolution is a declared body with its expressions evaluated. What is known
// about a node is kept by its origin.
type resolution struct {
	want    value.Value
	stable  value.Value // want without what live resources and the clock gave, for the digest
	secret  map[*value.Origin]bool
	unknown map[*value.Origin]error
	// generated holds the secrets that this run has made up, and that no other can have.
	generated map[*value.Origin]bool
	written   map[*value.Origin]value.Value // the expressions of what stable leaves out
	runtime   bool

	fault   error
	faultAt value.Value
}

// evaluate returns a resolution that has only want, and what expressions tell about it.
func evaluate(h host, scope *armexpr.Scope, body value.Value) *resolution {
	r := &resolution{
		secret: map[*value.Origin]bool{}, unknown: map[*value.Origin]error{},
		generated: map[*value.Origin]bool{}, written: map[*value.Origin]value.Value{},
	}
	r.want = r.node(h, scope, body)
	return r
}

func (r *resolution) node(h host, scope *armexpr.Scope, v value.Value) value.Value {
	switch v.Kind() {
	case value.KindString:
		evaluated, _ := r.leaf(h, scope, v)
		return evaluated
	case value.KindArray:
		items := make([]value.Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = r.node(h, scope, item)
		}
		return value.List(items...).From(v.Origin)
	case value.KindObject:
		return r.object(h, scope, v)
	}
	return v
}

func (r *resolution) object(h host, scope *armexpr.Scope, v value.Value) value.Value {
	out := value.Record().From(v.Origin)
	for _, f := range v.Fields() {
		if loops := armexpr.Loops(f); loops != nil {
			for _, loop := range loops {
				out.Object().Set(loop.Name, r.loop(h, scope, loop, f.Value))
			}
			continue
		}
		// A key may be an expression, as the ID of an assigned identity is.
		key, known := r.leaf(h, scope, value.String(f.Key).From(f.Value.Origin))
		if !known {
			return key
		}
		if r.secret[key.Origin] && armexpr.Is(f.Key) {
			h.Secrets.AddText(key.Str())
		}
		f.Key = key.Text()
		f.Value = r.node(h, scope, f.Value)
		out.Object().Put(f)
	}
	return out
}

func (r *resolution) loop(h host, scope *armexpr.Scope, loop armexpr.Loop, written value.Value) value.Value {
	count, known := r.leaf(h, scope, loop.Count)
	if !known {
		return count
	}
	n, err := armexpr.Count(count)
	r.fail(err, loop.Count)
	items := make([]value.Value, n)
	for i := range items {
		items[i] = r.node(h, scope.InProperty(loop.Name, i), loop.Input)
	}
	return value.List(items...).From(written.Origin)
}

func (r *resolution) fail(err error, at value.Value) {
	if err != nil && r.fault == nil {
		r.fault = err
		r.faultAt = at
	}
}

// leaf returns the value of a scalar. If that cannot be had, it returns the scalar as it is written.
func (r *resolution) leaf(h host, scope *armexpr.Scope, leaf value.Value) (v value.Value, known bool) {
	if leaf.Kind() != value.KindString {
		return leaf, true
	}
	if !armexpr.Is(leaf.Str()) {
		return value.String(armexpr.Unescape(leaf.Str())).From(leaf.Origin), true
	}
	result, err := scope.Evaluate(h, leaf)
	origin := value.Derive(value.Computed, leaf.Span(), leaf)
	if leaf.Origin != nil && slices.Contains([]value.How{value.Added, value.Unknown}, leaf.Origin.How) {
		origin = new(*leaf.Origin)
	}
	r.secret[origin] = result.Secret
	r.runtime = r.runtime || result.Runtime
	if result.Generated {
		r.generated[origin] = true
	}
	if result.Runtime || result.Volatile {
		r.written[origin] = leaf
	}
	if err == nil && h.namesLocalFile(result.Value) {
		err = errors.New("deployment().properties.templateLink is a local file, which Azure cannot fetch: " +
			"say in " + h.setting("templateUri") + " where the template is published, or give the parameter that uses it a value")
	}
	// A live resource may gain a property when it is updated.
	_, missing := errors.AsType[*armexpr.MissingError](err)
	mayAppear := missing && result.Runtime
	if mayAppear || errors.Is(err, armexpr.ErrUnknown) {
		r.unknown[origin] = err
	} else {
		r.fail(err, leaf)
	}
	if err != nil {
		return leaf.From(origin), false
	}
	return result.Value.Rewrite(func(node value.Value) value.Value { return node.From(origin) }), true
}

// resolve evaluates body, which is that of r or a part of it, against what is live.
func (s *session) resolve(ctx context.Context, of *resource, body value.Value) *resolution {
	r := evaluate(s.liveHost(ctx), of.scope, body)
	of.kind.Secrets(r.want, func(v value.Value) {
		walk(nil, v, func(_ value.Path, node value.Value) { r.secret[node.Origin] = node.Origin != nil })
	})
	for _, leaf := range r.want.Leaves() {
		if r.secret[leaf.Origin] && r.unknown[leaf.Origin] == nil {
			s.Secrets.AddText(leaf.Str())
		}
	}
	r.stable = s.Secrets.HideKnown(r.want).Rewrite(func(v value.Value) value.Value {
		if r.secret[v.Origin] {
			return value.String(source.Masked)
		}
		return cmp.Or(r.written[v.Origin], v)
	})
	return r
}
