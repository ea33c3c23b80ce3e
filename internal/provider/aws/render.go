package aws

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A renderer builds one template. Those of nested stacks share its output and diagnostics.
type renderer struct {
	*lexicon.Context
	out   *lexicon.Output
	found *source.Diagnostics

	stack   *template.Stack
	doc     *value.Object
	prefix  string   // of the entity names in a nested stack
	paths   string   // of its logical IDs
	parents []string // the files of the stacks around this one

	ids     map[*entity.Entity]string
	renamed map[string]string        // entity names that are no logical IDs
	places  map[entryKey]source.Span // of each section's entries
	tags    []tag

	artifacts *[]*template.Artifact
}

// Render builds the template, and those of its nested stacks.
func (Lexicon) Render(entities []*entity.Entity, c *lexicon.Context) (*lexicon.Output, source.Diagnostics) {
	var found source.Diagnostics
	r := &renderer{Context: c, out: &lexicon.Output{Lexicon: name}, found: &found, artifacts: new([]*template.Artifact)}
	root := r.render(entities)
	root.Artifacts = *r.artifacts
	r.out.Document = root.Document
	r.out.Info = root
	r.out.Inputs = inputs(root)
	r.out.Inputs.Object().Set("profile", c.Profile(name).Get("parameters"))
	return r.out, found
}

func (r *renderer) render(entities []*entity.Entity) *template.Stack {
	r.doc = value.NewObject([]value.Field{
		value.F("AWSTemplateFormatVersion", value.String("2010-09-09")),
		value.F("Resources", value.Record()),
	})
	r.stack = &template.Stack{Document: value.Value{Data: r.doc}, Members: map[string]*template.Member{}}
	r.places = map[entryKey]source.Span{}
	r.assignIDs(entities)
	r.collectTags(entities)
	for _, e := range entities {
		f := r.flattener(e)
		switch class := e.Instance.Class; {
		case class == nestedClass:
			r.nested(f, e)
		case class.Role == entity.Resource:
			r.resource(f, e, f.Flatten(e.Props), e.Instance.Options)
		case class != tagsClass:
			r.marker(f, e)
		}
		*r.found = append(*r.found, f.Diagnostics...)
	}
	packer{Context: r.Context, out: r.out, found: r.found, artifacts: r.artifacts}.pack(r.stack)
	finish(r.stack, r.Context, r.places, r.found)
	return r.stack
}

func (r *renderer) flattener(e *entity.Entity) *entity.Flattener {
	return &entity.Flattener{Reference: r.reference, Site: e.Instance.Site()}
}

func alphanumeric(text string) string {
	return strings.Map(func(c rune) rune {
		letterOrDigit := unicode.IsLetter(c) || unicode.IsDigit(c)
		if letterOrDigit && c <= unicode.MaxASCII {
			return c
		}
		return -1
	}, text)
}

func (r *renderer) assignIDs(entities []*entity.Entity) {
	r.ids = make(map[*entity.Entity]string, len(entities))
	r.renamed = map[string]string{}
	for _, e := range entities {
		given := e.Instance.Options.Get(logicalID)
		switch class := e.Instance.Class; {
		case class == nestedClass:
			given = value.String(alphanumeric(e.Props.Get("name").Str()))
		case class == entity.Output:
			given = e.Props.Get("name")
		case class.Role == entity.Marker:
			given = e.Props.Get("options", logicalID)
		}
		id := alphanumeric(e.Name)
		if given.Defined() {
			id = given.Text()
		}
		if id == "" {
			r.found.Errorf(e.Instance.Site(), "%s gives no logical ID: one needs an ASCII letter or digit", e.Name)
		}
		r.ids[e] = id
		if id != e.Name && e.Name != alphanumeric(e.Name) {
			r.renamed[e.Name] = id
		}
	}
}

// declare adds an entry to a section of the template, and reports whether its name was free.
func (r *renderer) declare(section, id string, v value.Value, at source.Span) bool {
	if first, taken := r.places[keyOf(section, id)]; taken {
		r.found.Errorf(at, "two entries of the template have the logical ID %s", id).
			WithHint("rename one; a logical ID keeps only the letters and digits of a name").WithNote(first, "the other is here")
		return false
	}
	r.places[keyOf(section, id)] = at
	r.doc.Child(section, nil).Set(id, v)
	return true
}

// resource adds a resource whose properties are flattened, and whose options are not yet.
func (r *renderer) resource(f *entity.Flattener, e *entity.Entity, body, options value.Value) *template.Member {
	class := e.Instance.Class
	site := e.Instance.Site()
	function, _ := template.Intrinsic(body)
	isProperties := body.Kind() == value.KindObject && function != "Fn::GetAtt"
	if !isProperties && !body.Nullish() {
		f.Errorf(body, "%s: the properties must be an object, not %s", e.Name, entity.Describe(e.Props))
	}
	if body.Kind() != value.KindObject {
		body = value.Record().From(value.Written(e.Instance.Span))
	}
	r.stamp(class.Type, body)
	resource := lexicon.NewResource(e, body)
	resource.Name = r.prefix + e.Name

	envelope := []value.Field{value.F("Type", value.String(class.Type).From(value.Written(e.Instance.Span)))}
	for _, key := range template.ResourceAttributes() {
		if v := r.option(f, e, key, options.Origin.Through(value.Step{Key: key}, options.Get(key))); !v.Nullish() {
			envelope = append(envelope, value.F(key, v))
		}
	}
	for _, written := range plain(f, options.Get("Template")).Fields() {
		taken := slices.ContainsFunc(envelope, func(other value.Field) bool { return other.Key == written.Key })
		if taken || written.Key == "Properties" {
			f.Errorf(written.Value, "%s: Template cannot replace %s", e.Name, written.Key)
		} else {
			envelope = append(envelope, written)
		}
	}
	resource.Envelope = value.Record(slices.Clone(envelope)...)
	if !body.Empty() {
		envelope = append(envelope, value.F("Properties", body))
	}
	member := &template.Member{Resource: resource, ID: r.ids[e], Path: r.paths + r.ids[e], Custom: class.Custom}
	if r.declare("Resources", member.ID, value.Record(envelope...), site) {
		resource.Info = member
		r.stack.Members[member.ID] = member
		r.out.Resources = append(r.out.Resources, resource)
	}
	return member
}

func (r *renderer) option(f *entity.Flattener, e *entity.Entity, key string, v value.Value) value.Value {
	switch key {
	case "Condition":
		return r.target(f, v)
	case "DependsOn":
		var ids []value.Value
		for _, item := range v.AsList() {
			if of, ok := item.Data.(*entity.Instance); ok && !of.Exported() {
				r.found.Warningf(e.Instance.Site(), "%s depends on a %s that is not exported, so the dependency is dropped",
					e.Name, of.Class.Name)
			} else if id := r.target(f, item); id.Kind() == value.KindString {
				ids = append(ids, id)
			} else if !id.Nullish() {
				f.Errorf(item, "%s: DependsOn takes resources and names, not %s", e.Name, entity.Describe(item))
			}
		}
		switch len(ids) {
		case 0:
			return value.Value{}
		case 1:
			return ids[0]
		}
		return value.List(ids...).From(v.Origin)
	}
	return plain(f, v)
}

// plain flattens what lies outside a resource's properties, where no field can be held.
func plain(f *entity.Flattener, v value.Value) value.Value {
	return f.Flatten(v).Map(func(leaf value.Value) value.Value {
		if _, held := leaf.Data.(*entity.Held); held {
			f.Errorf(leaf, "heldElsewhere stands only for a property of a resource")
			return value.Value{}
		}
		return leaf
	})
}
