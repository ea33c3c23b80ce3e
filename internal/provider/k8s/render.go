package k8s

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// Render builds one document for each resource: Namespaces first, otherwise in entity order.
func (l Lexicon) Render(entities []*entity.Entity, c *lexicon.Context) (*lexicon.Output, source.Diagnostics) {
	r := renderer{
		labels:      value.NewObject(c.Markers(object.MarkerKeys)),
		annotations: &value.Object{},
		kinds:       &kindSet{stored: l.stored},
	}
	var problems source.Diagnostics
	var declared []*entity.Entity
	for _, e := range entities {
		switch class := e.Instance.Class; {
		case class == defaultLabels:
			problems = append(problems, addDefaults(r.labels, e)...)
		case class == defaultAnnotations:
			problems = append(problems, addDefaults(r.annotations, e)...)
		case class.Role == entity.Resource:
			declared = append(declared, e)
		}
	}
	resources := make([]*lexicon.Resource, len(declared))
	verdicts := make([]verdict, len(declared))
	found := make([]source.Diagnostics, len(declared))
	bounded.OnCores(declared, func(i int, e *entity.Entity) {
		if e.Native {
			resources[i], found[i] = native(e, c)
		} else {
			resources[i], found[i] = r.resource(e)
		}
		if resources[i] == nil {
			return
		}
		// Judged now, it is still in the processor's cache. Any other kind may be defined by a CRD that comes later.
		body := resources[i].Body
		if kind := r.kinds.builtIn(body.Get("apiVersion").Str(), body.Get("kind").Str()); kind != nil {
			verdicts[i] = judge(resources[i], kind, c)
		}
	})
	problems = append(problems, slices.Concat(found...)...)
	problems = append(problems, resolveOrder(declared, resources)...)
	problems = append(problems, check(resources, verdicts, r.kinds, c)...)
	return output(slices.DeleteFunc(resources, func(r *lexicon.Resource) bool { return r == nil })), problems
}

func output(resources []*lexicon.Resource) *lexicon.Output {
	var namespaces, rest []*lexicon.Resource
	for _, r := range resources {
		if object.KindOf(r.Body) == object.Namespace {
			namespaces = append(namespaces, r)
		} else {
			rest = append(rest, r)
		}
	}
	resources = slices.Concat(namespaces, rest)
	documents := make([]value.Value, len(resources))
	for i, r := range resources {
		documents[i] = r.Body
		if r.Native {
			documents[i] = r.InitialBody() // what a chart generates is a part of its output
		}
	}
	return &lexicon.Output{Lexicon: Name, Document: value.List(documents...), Stream: true, Resources: resources}
}

var followsFromClass = value.AddedFor(source.Span{}, "follows from the class")

type renderer struct {
	labels, annotations *value.Object // what every object gets
	kinds               *kindSet
}

func addDefaults(to *value.Object, e *entity.Entity) source.Diagnostics {
	f := entity.Flattener{Reference: reference, Site: e.Instance.Site()}
	for _, field := range f.Flatten(e.Props).Fields() {
		to.Put(field)
	}
	return f.Diagnostics
}

func (r *renderer) resource(e *entity.Entity) (*lexicon.Resource, source.Diagnostics) {
	// Only the props, their metadata and their spec are changed here. Whoever changes more clones the body.
	f := entity.Flattener{Reference: reference, Site: e.Instance.Site(), CopyDepth: 2}
	props := f.Flatten(e.Props)
	if !props.Nullish() && props.Kind() != value.KindObject {
		f.Errorf(props, "%s: the props of a %s must be an object, not %s", e.Name, e.Instance.Class.Name, entity.Describe(props))
		return nil, f.Diagnostics
	}
	class, generated := e.Instance.Class.Info.(catalog.Class)
	if !generated {
		class = catalog.ClassOfType(e.Instance.Class.Type)
	}
	implied := followsFromClass.At(f.Site)
	given := func(key, fallback string) value.Field {
		if v := props.Get(key); !v.Nullish() {
			return value.F(key, v)
		}
		return value.F(key, value.String(fallback).From(implied))
	}
	apiVersion := given("apiVersion", class.APIVersion)
	kind := given("kind", class.Kind)
	if apiVersion.Value.Str() == "" || kind.Value.Str() == "" {
		f.Diagnostics.Errorf(f.Site, "%s: the apiVersion and kind of %s are not known", e.Name, class.Type).
			WithHint(`give them as props, such as apiVersion: "example.com/v1"`)
		return nil, f.Diagnostics
	}
	metadata := props.Get("metadata")
	if metadata.Nullish() {
		metadata = value.Record().From(implied)
	}
	if metadata.Kind() != value.KindObject {
		f.Errorf(metadata, "%s: metadata must be an object, not %s", e.Name, entity.Describe(metadata))
		metadata = value.Record().From(implied) // the rest is still checked, and its secrets masked
	}
	literal := lexicon.Off(e, lexicon.InferOption)
	leftToServer := literal && object.NamedByServer(metadata)
	if metadata.Get("name").Nullish() && !leftToServer {
		metadata.Object().Delete("name")
		metadata = value.Record(slices.Insert(metadata.Fields(), 0, value.F("name", derivedName(e)))...).From(metadata.Origin)
	}
	underlay(metadata, "labels", r.labels)
	underlay(metadata, "annotations", r.annotations)

	fields := append(make([]value.Field, 0, 4), apiVersion, kind, value.F("metadata", metadata))
	if literal {
		fields = append(fields, props.Without("apiVersion", "kind", "metadata").Fields()...)
	} else {
		fields = place(fields, props, class, r.kinds.lookup(apiVersion.Value.Str(), kind.Value.Str()), implied)
	}
	body := value.Record(fields...).From(props.Origin)
	if body.Origin == nil {
		body.Origin = implied
	}
	resource := lexicon.NewResource(e, body)
	if len(resource.Holds) > 0 {
		// Where a whole map is held, the markers and defaults are still ours.
		if !metadata.Get("labels").Defined() {
			underlay(metadata, "labels", r.labels)
		}
		if !metadata.Get("annotations").Defined() {
			underlay(metadata, "annotations", r.annotations)
		}
	}
	return resource, f.Diagnostics
}

// underlay puts defaults under a map in metadata. The object's own entries win.
func underlay(metadata value.Value, key string, defaults *value.Object) {
	own := metadata.Get(key)
	mergeable := own.Nullish() || own.Kind() == value.KindObject // not if it is held, or a mistake
	if len(defaults.Fields()) == 0 || !mergeable {
		return
	}
	merged := value.NewObject(append(make([]value.Field, 0, len(defaults.Fields())+len(own.Fields())), defaults.Fields()...))
	for _, field := range own.Fields() {
		merged.Put(field)
	}
	if own.Origin == nil {
		own.Origin = defaults.Fields()[0].Value.Origin
	}
	metadata.Object().Set(key, value.Value{Data: merged, Origin: own.Origin})
}

// derivedName turns riverDNSZone into river-dnszone.
func derivedName(e *entity.Entity) value.Value {
	var name strings.Builder
	afterLower := false
	for _, r := range e.Name {
		lower := strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789", r)
		switch {
		case 'A' <= r && r <= 'Z':
			if afterLower {
				name.WriteByte('-')
			}
			name.WriteRune(r - 'A' + 'a')
		case lower || r == '.':
			name.WriteRune(r)
		default:
			name.WriteByte('-')
		}
		afterLower = lower
	}
	return value.String(strings.Trim(name.String(), "-")).From(value.AddedFor(e.Instance.Site(), derivedNote))
}

const derivedNote = "derived from the name of the export"
