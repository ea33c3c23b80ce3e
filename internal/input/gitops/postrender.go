package gitops

import (
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/kustomize"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// postRender runs the postRenderers of a HelmRelease on its objects. Helm passes no hook through them.
func (f *follower) postRender(result *input.Result, h *holder) error {
	for _, renderer := range h.spec().Get("postRenderers").Items() {
		settings := renderer.Get("kustomize")
		origin := value.Derive(value.Computed, settings.Span(), resolved(settings))
		var kept []*entity.Entity
		for _, e := range result.Entities {
			now := e.Props
			if !e.Transient {
				var err error
				if now, err = kustomize.Transform(e.Props, settings.Get("patches"), settings.Get("images")); err != nil {
					return source.Errorf(settings.Span(), "this post-renderer fails on %s: %s", object.KeyOf(e.Props), f.Secrets.Redact(err.Error()))
				}
			}
			// A patch may delete an object.
			if now.Defined() {
				reshape(e, keepingOrigins(now, e.Props, origin))
				kept = append(kept, e)
			}
		}
		result.Entities = kept
	}
	return nil
}

// keepingOrigins returns now with each part that old has too taken from there. The rest gets origin.
func keepingOrigins(now, old value.Value, origin *value.Origin) value.Value {
	if value.Equal(now, old) {
		return old
	}
	for i, item := range now.Items() {
		before := old.At(value.Path{}.Index(i))
		// A merge moves the elements that it changes.
		if name := item.Get("name").Str(); name != "" {
			before = withField(old, "name", name)
		}
		now.Items()[i] = keepingOrigins(item, before, origin)
	}
	for i, f := range now.Fields() {
		now.Fields()[i].Value = keepingOrigins(f.Value, old.Get(f.Key), origin)
	}
	if now.Container() && old.Kind() == now.Kind() {
		return now.From(old.Origin)
	}
	return now.From(origin)
}
