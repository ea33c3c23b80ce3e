package kustomize

import (
	"context"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A build is the output of one root, and once somebody has asked, where it came from.
type build struct {
	*tree
	objects  []*built
	byEntity map[*entity.Entity]*built
	// declared holds the objects of the tree's files, by their kind.
	declared map[string][]value.Value
	// sharedBases searches the repository, the first time that it is called.
	sharedBases func() map[string]bool

	traceOnce sync.Once
	// scalars holds what gave each origin that is a scalar's.
	scalars map[*value.Origin]*scalar
}

// A built is one object of the output.
type built struct {
	value.Value
	digest string // the suffix of its name, if a generator gave it one
	site   source.Span

	// The trace fills these in.
	origins []*value.Origin // of each node, from the top down
	writers []*writer
}

func newBuild(t *tree) *build {
	b := &build{tree: t, byEntity: map[*entity.Entity]*built{}, declared: map[string][]value.Value{}}
	b.sharedBases = sync.OnceValue(b.findSharedBases)
	for _, parsed := range t.files {
		if !parsed.declares {
			continue
		}
		for _, o := range objectsIn(parsed.documents) {
			kind := o.Get("kind").Str()
			b.declared[kind] = append(b.declared[kind], o)
		}
	}
	return b
}

// add returns the entity of an object, whose origins are deferred.
func (b *build) add(o value.Value, digest string) *entity.Entity {
	out := &built{digest: digest, site: b.guessSite(o)}
	nodes := 0
	out.Value = o.Rewrite(func(node value.Value) value.Value {
		n := nodes
		nodes++
		return node.From(value.Defer(func() *value.Origin {
			b.trace()
			return out.origins[n]
		}))
	})
	e := manifests.Entity(out.Value, out.site)
	b.objects = append(b.objects, out)
	b.byEntity[e] = out
	return e
}

// guessSite returns where an object is declared, if that is plain without a trace, and otherwise the root.
func (b *build) guessSite(o value.Value) source.Span {
	var found []value.Value
	for _, declared := range b.declared[o.Get("kind").Str()] {
		if object.Meta(declared, "name") == object.Meta(o, "name") {
			found = append(found, declared)
		}
	}
	if len(found) != 1 {
		return b.site()
	}
	return found[0].Span()
}

// lastingName returns the object's name without a generator's suffix.
func (o *built) lastingName() string {
	return strings.TrimSuffix(object.Meta(o.Value, "name"), o.digest)
}

// lastingID is the same for an object in the real run and in the one with tokens.
func (o *built) lastingID() string {
	key := object.KeyOf(o.Value)
	key.Name = o.lastingName()
	return o.Get("apiVersion").Str() + " " + key.ID()
}

// trace works out the origins of all objects, once.
func (b *build) trace() {
	b.traceOnce.Do(func() {
		z := tokenize(b.tree)
		// The build's context may have ended long before an origin is asked for.
		resources, err := b.run(context.Background(), z.texts)
		r := &reading{tokenizer: z, gave: map[*value.Origin]*scalar{}, failed: err != nil}
		twins := map[string]value.Value{}
		for _, res := range resources {
			if o, err := decode(res); err == nil {
				twin := &built{Value: o, digest: digestOf(res)}
				twins[twin.lastingID()] = o
			}
		}
		r.readAll(b.objects, twins)
		b.scalars = r.gave
	})
}
