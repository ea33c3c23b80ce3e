package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// entities returns an entity for each object, named by the ID that it gets in the release's namespace.
func (r *release) entities(c *input.Context) (entities []*entity.Entity) {
	if r.Args.Get("createNamespace").True() && !r.declaresNamespace() {
		entities = append(entities, r.namespaceEntity())
	}
	taken := map[string]*rendered{}
	for _, o := range r.objects {
		key := r.keyOf(o.body)
		key.Name = cmp.Or(o.stableName, key.Name, object.Meta(o.body, "generateName")+"*")
		name := key.ID()
		if first := taken[name]; first != nil && value.Equal(first.body, o.body) {
			continue // two subcharts may bring the same CRD
		}
		for n := 2; taken[name] != nil; n++ {
			name = fmt.Sprintf("%s#%d", key.ID(), n)
		}
		taken[name] = o

		site := o.body.Span()
		if o.fromTemplate() {
			site = lineOf(o.template.File, "kind: "+key.Kind)
		}
		namesNoNamespace := key.Namespace != "" && object.Meta(o.body, "namespace") == ""
		isForLiveRelease := c.Facts != nil && r.Args.Get("namespace").Str() != ""
		// Helm puts an object that names no namespace into the release's, but does not write that into its output.
		if namesNoNamespace && isForLiveRelease {
			o.props.Get("metadata").Object().Set("namespace", value.String(r.namespace).From(value.AddedFor(r.Span.Or(site), "the release's namespace")))
		}
		e := manifests.Entity(o.props, site)
		e.Name = name
		e.Instance.Call = r.call
		e.Generated = o.generated
		e.Release = r.name
		e.Transient = isHook(o.body) || o.stableName != ""
		switch {
		case isHook(o.body) && c.Owner.Stack == "":
			// Helm runs it, and what it leaves behind is no drift.
			e.Handling = entity.Handling{Stage: entity.Unplanned, Why: "it is a Helm hook"}
		case isHook(o.body) && name != key.ID():
			e.Handling = entity.Handling{Stage: entity.Unplanned, Why: "a plan has one entry for each object"}
		case o.stableName != "" && isHook(o.body) && key.GroupKind == object.Job:
			// The random part only makes each run a new Job, and a plan names such a one by its spec.
			if c.Facts != nil {
				leaveNameOpen(o.props.Get("metadata"), strings.TrimSuffix(o.stableName, "*"))
			}
		case o.stableName != "":
			e.Handling = entity.Handling{Stage: entity.Filtered, Why: "each render gives it another name, so it cannot be found again"}
		}
		o.entity = e
		entities = append(entities, e)
	}
	return entities
}

// longestPrefix leaves room in a Job's name for the version that a plan adds.
const longestPrefix = 55

func leaveNameOpen(metadata value.Value, prefix string) {
	prefix = cmp.Or(prefix[:min(len(prefix), longestPrefix)], "hook-")
	metadata.Object().Set("generateName", value.String(prefix).From(metadata.Get("name").Origin))
	metadata.Object().Delete("name")
}

func (r *release) keyOf(body value.Value) object.Key {
	key := object.KeyOf(body)
	if catalog.IsClusterWide(body.Get("apiVersion").Str(), key.Kind) {
		key.Namespace = ""
	} else {
		key.Namespace = cmp.Or(key.Namespace, r.namespace)
	}
	return key
}

func (r *release) declaresNamespace() bool {
	own := object.Key{GroupKind: object.Namespace, Name: r.namespace}
	return slices.ContainsFunc(r.objects, func(o *rendered) bool { return r.keyOf(o.body) == own && !isHook(o.body) })
}

func (r *release) namespaceEntity() *entity.Entity {
	at := r.Args.Get("createNamespace").Span().Or(r.Span)
	origin := value.AddedFor(at, "follows from createNamespace")
	body := value.Record(
		value.F("apiVersion", value.String("v1")),
		value.F("kind", value.String(object.Namespace.Kind)),
		value.F("metadata", value.Record(value.F("name", value.String(r.namespace)))),
	)
	return manifests.Entity(body.Rewrite(func(node value.Value) value.Value { return node.From(origin) }), at)
}

// bookkeeping returns the test for fields that only record other values: hashes, and the label that repeats an image's tag.
func (r *release) bookkeeping() func(path value.Path) bool {
	annotations := map[string]bool{}
	for _, o := range r.objects {
		if !o.fromTemplate() || len(r.hashes) == 0 {
			continue
		}
		for path, leaf := range o.body.Leaves() {
			if isMetadata(path, "annotations") && r.hashedInto(leaf.Str()) != "" {
				annotations[path.Last()] = true
			}
		}
	}
	return func(path value.Path) bool {
		switch key := path.Last(); {
		case isMetadata(path, "labels"):
			return key == "app.kubernetes.io/version" || key == "version"
		case isMetadata(path, "annotations"):
			return annotations[key] || strings.HasPrefix(key, "checksum/")
		}
		return false
	}
}

// isMetadata reports whether path leads to a label or an annotation, of an object or of a template in it.
func isMetadata(path value.Path, section string) bool {
	n := len(path)
	return n >= 3 && path[n-3].Key == "metadata" && path[n-2].Key == section
}

// hashedInto returns the hash that text is, or is the beginning of, or "".
func (r *release) hashedInto(text string) string {
	const shortest = 8
	if len(text) >= shortest {
		for hash := range r.hashes {
			if strings.HasPrefix(hash, text) {
				return hash
			}
		}
	}
	return ""
}
