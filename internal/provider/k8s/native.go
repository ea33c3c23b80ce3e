package k8s

import (
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// IsFallback implements [lexicon.Fallback]: a manifest has no mark of its own by which to recognize it.
func (Lexicon) IsFallback() {}

// native returns the resource of a finished object. Only the ownership markers are added to it.
func native(e *entity.Entity, c *lexicon.Context) (*lexicon.Resource, source.Diagnostics) {
	body := e.Props.Clone()
	var problems source.Diagnostics
	// Markers on what another deployer applies would only show as drift.
	if e.Handling.Stage != entity.Compared {
		problems.Add(stamp(e.Name, body, c))
	}
	for _, path := range e.Generated {
		holdGenerated(body, path)
	}
	return lexicon.NewResource(e, body), problems
}

// stamp labels an object with the stack, if there is one. The markers replace its own labels of
// those names, such as a chart's managed-by, but an environment that it names stands.
func stamp(name string, body value.Value, c *lexicon.Context) error {
	metadata := body.Get("metadata")
	labels := metadata.Get("labels")
	if !labels.Nullish() && labels.Kind() != value.KindObject {
		return source.Errorf(labels.Span(), "%s: metadata.labels must be a mapping", name)
	}
	env := labels.Get(object.EnvLabel)
	namesEnv := env.Str() != ""
	for _, marker := range c.Markers(object.MarkerKeys) {
		if marker.Key != object.EnvLabel || !namesEnv {
			metadata.Object().Child("labels", c.Marker).Put(marker)
		}
	}
	if namesEnv && c.EnvNamed && env.Str() != c.Env {
		return source.Errorf(env.Span(), "%s is labelled for environment %q, but the command names %q", object.KeyOf(body), env.Str(), c.Env)
	}
	return nil
}

// holdGenerated marks the value at path as one that is sent on create, and then left alone.
func holdGenerated(body value.Value, path value.Path) {
	// Only a field can be held, so an element's list is.
	for len(path) > 0 && path[len(path)-1].Element {
		path = path[:len(path)-1]
	}
	v := body.At(path)
	if !v.Defined() || v.Kind() == value.KindOther {
		return // within a list that is held already
	}
	held := &entity.Held{By: "its first install", Reason: "it is generated anew by every render", Initial: v, Generated: true}
	body.Put(path, value.Value{Data: held, Origin: v.Origin})
}
