package deploy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// A resolution is a declared body with its expressions evaluated. What is known
// about a node is kept by its origin.
type resolution struct {
	want    value.Value
	stable  value.Value // want without what live resources gave, for the digest
	secret  map[*value.Origin]bool
	unknown map[*value.Origin]error
	runtime bool
	fault   error
}

func (s *session) resolve(ctx context.Context, t catalog.Type, body value.Value) *resolution {
	r := &resolution{secret: map[*value.Origin]bool{}, unknown: map[*value.Origin]error{}}
	scope := s.liveScope(ctx)
	written := map[*value.Origin]value.Value{}
	r.want = body.Map(func(leaf value.Value) value.Value {
		if leaf.Kind() != value.KindString {
			return leaf
		}
		if !armexpr.Is(leaf.Str()) {
			return value.String(armexpr.Unescape(leaf.Str())).From(leaf.Origin)
		}
		result, err := scope.Evaluate(leaf.Str())
		origin := value.Derive(value.Computed, leaf.Span(), leaf)
		if leaf.Origin != nil && slices.Contains([]value.How{value.Added, value.Unknown}, leaf.Origin.How) {
			origin = new(*leaf.Origin)
		}
		r.secret[origin] = result.Secret
		r.runtime = r.runtime || result.Runtime
		if result.Runtime {
			written[origin] = leaf
		}
		// A live resource may gain a property when it is updated.
		_, missing := errors.AsType[*armexpr.MissingError](err)
		mayAppear := missing && result.Runtime
		if mayAppear || errors.Is(err, armexpr.ErrUnknown) {
			r.unknown[origin] = err
		} else if err != nil {
			r.fault = err
		}
		if err != nil {
			return leaf.From(origin)
		}
		return result.Value.Clone().Rewrite(func(node value.Value) value.Value { return node.From(origin) })
	})
	t.Secrets(r.want, func(v value.Value) {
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
		return cmp.Or(written[v.Origin], v)
	})
	return r
}
