package azure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/deploy"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// A declaration is a resource on its way into a template.
type declaration struct {
	*entity.Entity
	kind   catalog.Type
	parent *declaration // the resource that it is written inside of

	identity map[string]*string // its name and scope as the template has them; nil while one is worked out
	id       string             // the expression of its ID
	resource *lexicon.Resource
	after    []*declaration
}

type renderer struct {
	*lexicon.Context
	diagnostics source.Diagnostics

	declarations []*declaration
	byEntity     map[*entity.Entity]*declaration
	sharing      map[string]int // how many resources have each name, in lower case
	scope        string
	defaultTags  []value.Field
	variables    value.Object
	settings     []value.Field // further top-level keys
	order        []value.Value // the resources that go first
}

// Render builds one template.
func (*Lexicon) Render(entities []*entity.Entity, c *lexicon.Context) (*lexicon.Output, source.Diagnostics) {
	r := &renderer{Context: c, byEntity: map[*entity.Entity]*declaration{}, sharing: map[string]int{}}
	for _, e := range entities {
		if e.Instance.Class.Role == entity.Resource {
			d := &declaration{Entity: e, kind: catalog.Find(e.Instance.Class.Type), identity: map[string]*string{}}
			r.declarations = append(r.declarations, d)
			r.byEntity[e] = d
		}
	}
	for _, d := range r.declarations {
		r.adopt(d)
	}
	for _, d := range r.declarations {
		r.sharing[strings.ToLower(r.nameOf(d))]++
	}
	parameters := value.Record()
	outputs := value.Record()
	for _, e := range entities {
		r.marker(e, parameters.Object(), outputs.Object())
	}
	r.scope = cmp.Or(r.scope, r.commonScope())

	out := &lexicon.Output{Lexicon: Name}
	for _, d := range r.declarations {
		r.render(d)
		out.Resources = append(out.Resources, d.resource)
	}
	r.link()
	out.Document = value.Record(
		value.F("$schema", value.String(catalog.TemplateSchema(r.scope))),
		value.F("contentVersion", value.String("1.0.0.0")),
		value.F("resources", r.resources()),
	)
	for _, section := range r.settings {
		addSection(out.Document, section)
	}
	for _, section := range []value.Field{
		value.F("parameters", parameters),
		value.F("variables", value.Value{Data: &r.variables}),
		value.F("outputs", outputs),
	} {
		if !section.Value.Empty() {
			addSection(out.Document, section)
		}
	}
	out.Inputs = value.Record(value.F("parameters", out.Document.Get("parameters")), value.F("variables", out.Document.Get("variables")),
		value.F("profile", c.Profile(Name).Get("parameters")))
	return out, append(r.diagnostics, check(out, c)...)
}

func (r *renderer) flatten(e *entity.Entity, v value.Value) value.Value {
	f := entity.Flattener{Reference: r.reference, Site: e.Instance.Site()}
	flat := f.Flatten(v)
	r.diagnostics = append(r.diagnostics, f.Diagnostics...)
	return flat
}

// identifier returns a prop that is part of d's ID, as the template has it.
func (r *renderer) identifier(d *declaration, prop string) string {
	text, asked := d.identity[prop]
	if !asked {
		d.identity[prop] = nil
		text = new(r.flatten(d.Entity, d.Props.Get(prop)).Text())
		d.identity[prop] = text
	} else if text == nil {
		r.diagnostics.Errorf(d.Instance.Site(), "%s: its %s depends on itself", d.Name, prop)
		return ""
	}
	return *text
}

func (r *renderer) nameOf(d *declaration) string {
	name := cmp.Or(r.identifier(d, "name"), d.Name)
	if d.relativeType() != "" {
		return template.ChildName(r.nameOf(d.parent), name)
	}
	return name
}

// scopeOf returns the resource that an extension, such as a lock, is attached to.
func (r *renderer) scopeOf(d *declaration) string {
	if !atTop(d.kind, "scope") {
		return ""
	}
	return r.identifier(d, "scope")
}

// commonScope returns the narrowest scope that every type allows.
func (r *renderer) commonScope() string {
	for _, scope := range catalog.Scopes() {
		if !slices.ContainsFunc(r.declarations, func(d *declaration) bool { return !slices.Contains(d.kind.Scopes(), scope) }) {
			return scope
		}
	}
	return catalog.ResourceGroup
}

// atTop reports whether a prop belongs beside properties rather than within it.
func atTop(t catalog.Type, prop string) bool {
	inside := catalog.Writable(t.Schema.Child("properties"), prop)
	switch prop {
	case "name":
		return true
	case "location", "tags", "sku", "kind", "identity", "zones", "plan":
		return !inside || catalog.Writable(t.Schema, prop)
	case "scope":
		return !inside && t.Schema != nil
	case "properties":
		return false
	}
	return !inside && catalog.Writable(t.Schema, prop)
}

func (r *renderer) render(d *declaration) {
	site := d.Instance.Site()
	added := func(text, why string) value.Value {
		return value.String(text).From(value.AddedFor(d.Instance.Span, why))
	}
	props := r.flatten(d.Entity, d.Props)
	if !props.Nullish() && props.Kind() != value.KindObject {
		r.diagnostics.Errorf(site, "%s: the props must be an object, not %s", d.Name, entity.Describe(props))
	}
	origin := cmp.Or(props.Origin, value.Written(d.Instance.Span))
	body := value.Record(value.F("name", added(d.Name, "the entity's name"))).From(origin)
	var properties []value.Field
	for _, f := range props.Fields() {
		if atTop(d.kind, f.Key) {
			body.Object().Put(f)
		} else {
			properties = append(properties, f)
		}
	}
	lacksLocation := d.kind.Located() && !body.Get("location").Defined()
	if lacksLocation && r.scope == catalog.ResourceGroup && !lexicon.Off(d.Entity, lexicon.InferOption) {
		body.Object().Set("location", added("[resourceGroup().location]", "the resource group's location"))
	}
	if d.kind.Taggable() {
		r.tag(body)
	}
	if len(properties) > 0 {
		body.Object().Set("properties", value.Record(properties...).From(origin))
	}

	version := r.flatten(d.Entity, d.Instance.Options.Get("apiVersion"))
	if version.Nullish() {
		version = added(d.kind.DefaultVersion, "the type's default API version")
		if d.kind.DefaultVersion == "" {
			r.diagnostics.Errorf(site, "%s: no API version is known for %s", d.Name, d.kind.Name).
				WithHint(`give one in the second argument: { apiVersion: "2024-01-01" }`)
		}
	}
	envelope := value.Record(value.F("type", added(d.kind.Name, "the class's type")), value.F("apiVersion", version))
	if r.scopeOf(d) != "" {
		envelope.Object().Set("scope", body.Object().Delete("scope"))
	}
	if d.relativeType() != "" {
		body.Object().Set("name", value.String(r.nameOf(d)).From(value.Derive(value.Computed, d.Instance.Span, body.Get("name"))))
	}
	r.addWritten(d, envelope, body)
	d.id = bracket(r.resourceID(d))
	d.resource = lexicon.NewResource(d.Entity, body)
	d.resource.Type = d.kind.Name
	d.resource.Envelope = envelope
}

// tag puts the ownership markers and the default tags under the resource's own.
func (r *renderer) tag(body value.Value) {
	own := body.Get("tags")
	if !own.Nullish() && own.Kind() != value.KindObject {
		return // an expression or a held field: apply adds the markers
	}
	tags := value.Record().From(cmp.Or(own.Origin, body.Origin))
	for _, f := range slices.Concat(r.Markers(deploy.MarkerKeys), r.defaultTags, own.Fields()) {
		deploy.SetTag(tags, f)
	}
	if own.Defined() || !tags.Empty() {
		body.Object().Set("tags", tags)
	}
}

// addWritten gives a resource the keys of its Template option.
func (r *renderer) addWritten(d *declaration, envelope, body value.Value) {
	for _, f := range r.flatten(d.Entity, d.Instance.Options.Get("Template")).Fields() {
		switch strings.ToLower(f.Key) {
		case "type", "scope", "condition", "copy", "existing", "dependson", "comments", "metadata", "resources":
			envelope.Object().Put(f)
			if f.Key == "resources" && !f.Value.Empty() {
				r.diagnostics.Errorf(f.Span().Or(d.Instance.Site()), "%s: declare each child by itself, with the option Parent", d.Name)
			}
		case "properties":
			addSection(body, f)
		default:
			body.Object().Put(f)
		}
	}
}
