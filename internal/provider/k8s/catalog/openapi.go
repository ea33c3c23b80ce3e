package catalog

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Converter turns the OpenAPI schemas of a cluster or of a CRD into types.
// A list is Atomic unless it is keyed or a set, as server-side apply has it.
type Converter struct {
	definitions value.Value
	// Types holds the definitions converted so far, by their full names.
	Types map[string]*schema.Type
}

// NewConverter returns a converter for an OpenAPI 3 document.
func NewConverter(document value.Value) *Converter {
	return &Converter{definitions: document.Get("components", "schemas"), Types: map[string]*schema.Type{}}
}

// Kind returns the type of a kind, or nil if the document lacks it.
func (c *Converter) Kind(apiVersion, kind string) *schema.Type {
	for _, definition := range c.definitions.Fields() {
		for _, gvk := range definition.Value.Get("x-kubernetes-group-version-kind").Items() {
			if gvk.Get("kind").Str() == kind && strings.TrimPrefix(gvk.Get("group").Str()+"/"+gvk.Get("version").Str(), "/") == apiVersion {
				return c.definition(definition.Key)
			}
		}
	}
	return nil
}

func (c *Converter) definition(name string) *schema.Type {
	t := c.Types[name]
	if t == nil {
		t = &schema.Type{Name: name[strings.LastIndexByte(name, '.')+1:]}
		c.Types[name] = t
		if name == "io.k8s.apimachinery.pkg.api.resource.Quantity" {
			t.Kind = schema.String
			t.Format = schema.FormatQuantity
		} else {
			c.fill(t, c.definitions.Get(name))
		}
	}
	return t
}

func (c *Converter) convert(s value.Value) *schema.Type {
	ref := s.Get("$ref").Str()
	if all := s.Get("allOf").Items(); len(all) == 1 && ref == "" {
		ref = all[0].Get("$ref").Str()
	}
	if ref == "" {
		t := &schema.Type{}
		c.fill(t, s)
		return t
	}
	t := c.definition(strings.TrimPrefix(ref, "#/components/schemas/"))
	if mapType := s.Get("x-kubernetes-map-type").Str(); mapType != "" && t.Atomic != (mapType == "atomic") {
		t = new(*t)
		t.Atomic = !t.Atomic
	}
	return t
}

func (c *Converter) fill(t *schema.Type, s value.Value) {
	switch s.Get("type").Str() {
	case "string":
		t.Kind = schema.String
	case "integer":
		t.Kind = schema.Integer
	case "number":
		t.Kind = schema.Number
	case "boolean":
		t.Kind = schema.Boolean
	case "array":
		listType := s.Get("x-kubernetes-list-type").Str()
		t.Kind = schema.Array
		t.Elem = c.convert(s.Get("items"))
		t.Keys = s.Get("x-kubernetes-list-map-keys").Strings()
		if key := s.Get("x-kubernetes-patch-merge-key").Str(); key != "" && listType == "" {
			t.Keys = []string{key}
		}
		t.Unordered = listType == "set"
		t.Atomic = len(t.Keys) == 0 && !t.Unordered
	case "object":
		c.fillObject(t, s)
	}
	if s.Get("x-kubernetes-int-or-string").True() || s.Get("format").Str() == "int-or-string" {
		t.Kind = schema.IntOrString
	}
	for _, choice := range s.Get("enum").Items() {
		if !choice.Container() && !choice.Nullish() {
			t.Enum = append(t.Enum, choice.Text())
		}
	}
}

func (c *Converter) fillObject(t *schema.Type, s value.Value) {
	t.Atomic = s.Get("x-kubernetes-map-type").Str() == "atomic"
	properties := s.Get("properties").Fields()
	additional := s.Get("additionalProperties")
	if len(properties) == 0 {
		t.Kind = schema.Map
		if additional.Object() != nil {
			t.Elem = c.convert(additional)
		}
		return
	}
	t.Kind = schema.Object
	t.Open = additional.True() || s.Get("x-kubernetes-preserve-unknown-fields").True() || s.Get("x-kubernetes-embedded-resource").True()
	required := s.Get("required").Strings()
	for _, p := range properties {
		field := schema.Field{Name: p.Key, Type: c.convert(p.Value), Description: p.Value.Get("description").Str()}
		// Built-in types give Go's zero value as the default of every field that is no pointer.
		given := p.Value.Get("default")
		goZero := c.definitions.Defined() && IsZero(given)
		if !given.Empty() && !goZero {
			field.Default = value.Of(given.Any())
		}
		if !field.Default.Defined() && slices.Contains(required, p.Key) {
			field.Flags = schema.Required
		}
		t.Fields = append(t.Fields, field)
	}
	t.SortFields()
}

// IsZero reports whether v is a scalar that the server may leave out when it stores an object.
func IsZero(v value.Value) bool { return v.Data == "" || v.Data == false || v.Data == 0.0 }

// FromCRD returns the kind that a CustomResourceDefinition defines, once for each served version.
func FromCRD(crd value.Value) (kinds []*Kind) {
	spec := crd.Get("spec")
	for _, version := range spec.Get("versions").Items() {
		if !version.Get("served").True() {
			continue
		}
		root := NewConverter(value.Value{}).convert(version.Get("schema", "openAPIV3Schema"))
		kinds = append(kinds, &Kind{
			APIVersion: spec.Get("group").Str() + "/" + version.Get("name").Str(),
			Kind:       spec.Get("names", "kind").Str(),
			Plural:     spec.Get("names", "plural").Str(),
			Namespaced: spec.Get("scope").Str() != "Cluster",
			HasStatus:  version.Get("subresources", "status").Defined(),
			Type:       withEnvelope(root),
		})
	}
	return kinds
}

// withEnvelope gives a custom kind the fields that every object has.
func withEnvelope(root *schema.Type) *schema.Type {
	if root.Kind != schema.Object {
		return Generic()
	}
	root.Fields = slices.DeleteFunc(root.Fields, func(f schema.Field) bool { return Generic().Field(f.Name) != nil })
	root.Fields = append(root.Fields, Generic().Fields...)
	root.SortFields()
	return root
}
