package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A node is the part of JSON Schema that provider schemas use.
type node struct {
	Ref                  string `json:"$ref"`
	Type                 typeNames
	Properties           map[string]*node
	PatternProperties    map[string]*node
	AdditionalProperties json.RawMessage
	Items                *node
	Required             []string
	Enum                 []any
	Const                any
	Default              any
	OneOf, AnyOf, AllOf  []*node
	InsertionOrder       *bool
	Minimum, Maximum     *float64
	MinLength, MaxLength *float64
	MinItems, MaxItems   *float64
	Pattern              string
	UniqueItems          bool
	Dependencies         map[string]json.RawMessage
}

// typeNames is one name or several.
type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*t = make(typeNames, 1)
		return json.Unmarshal(data, &(*t)[0])
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// A document is one resource provider schema.
type document struct {
	node
	TypeName                        string
	Definitions                     map[string]*node
	PrimaryIdentifier               []string
	ReadOnlyProperties              []string
	WriteOnlyProperties             []string
	CreateOnlyProperties            []string
	ConditionalCreateOnlyProperties []string
	PropertyTransform               map[string]string
	Handlers                        map[string]json.RawMessage
	Tagging                         struct{ TagProperty string }

	converted map[*node]*schema.Type
}

// convert returns the type of the resource's properties.
func (d *document) convert() *schema.Type {
	d.converted = map[*node]*schema.Type{}
	root := d.typeOf(&node{
		Type:                 typeNames{"object"},
		Properties:           d.Properties,
		Required:             d.Required,
		AdditionalProperties: []byte("false"),
	})
	for _, group := range []struct {
		flag     schema.Flags
		pointers []string
	}{
		{schema.ReadOnly, d.ReadOnlyProperties},
		{schema.WriteOnly, d.WriteOnlyProperties},
		{schema.CreateOnly, d.CreateOnlyProperties},
	} {
		for _, pointer := range group.pointers {
			root = flagged(root, steps(pointer), group.flag)
		}
	}
	root.Name = d.TypeName
	root.Relations = relationsOf(&d.node)
	return root
}

func steps(pointer string) []string {
	return strings.Split(strings.TrimPrefix(strings.TrimPrefix(pointer, "#"), "/properties/"), "/")
}

// flagged returns t with flag set at path. Definitions are shared between
// paths and flags are not, so the types along the path are copied.
func flagged(t *schema.Type, path []string, flag schema.Flags) *schema.Type {
	if t == nil || len(path) == 0 {
		return t
	}
	c := *t
	switch {
	case t.Kind == schema.Union:
		c.Variants = slices.Clone(t.Variants)
		for i, variant := range c.Variants {
			c.Variants[i] = flagged(variant, path, flag)
		}
	case path[0] == "*":
		c.Elem = flagged(t.Elem, path[1:], flag)
	case t.Kind == schema.Array:
		c.Elem = flagged(t.Elem, path, flag)
	case t.Field(path[0]) == nil:
		return t
	default:
		c.Fields = slices.Clone(t.Fields)
		// A flag on every element of a list is one on the list.
		wholeList := len(path) == 2 && path[1] == "*"
		if f := c.Field(path[0]); len(path) == 1 || wholeList {
			f.Flags |= flag
		} else {
			f.Type = flagged(f.Type, path[1:], flag)
		}
	}
	return &c
}

// follow returns the node that n refers to, and the name of that definition.
func (d *document) follow(n *node) (*node, string) {
	name := ""
	for hops := 0; n != nil && n.Ref != ""; hops++ {
		if hops > len(d.Definitions)+len(d.Properties) {
			return nil, ""
		}
		section, rest, _ := strings.Cut(strings.TrimPrefix(n.Ref, "#/"), "/")
		name = rest
		n = d.Definitions[rest]
		if section == "properties" {
			n = d.Properties[rest]
		}
	}
	return n, name
}

func (d *document) typeOf(use *node) *schema.Type {
	n, name := d.follow(use)
	if n == nil {
		return nil
	}
	if n != use && use.InsertionOrder != nil && n.Items != nil {
		ordered := *n
		ordered.InsertionOrder = use.InsertionOrder
		if d.converted[use] == nil {
			d.converted[use] = &schema.Type{}
			d.fill(d.converted[use], &ordered)
		}
		return d.converted[use]
	}
	if d.converted[n] == nil {
		t := &schema.Type{}
		d.converted[n] = t
		d.fill(t, n)
		if t.Kind == schema.Object {
			t.Name = name
		}
	}
	return d.converted[n]
}

func (d *document) fill(t *schema.Type, n *node) {
	alternatives := slices.Concat(n.OneOf, n.AnyOf, n.AllOf)
	switch {
	case len(n.Type) > 1:
		t.Kind = schema.Union
		for _, name := range n.Type {
			variant := *n
			variant.Type = typeNames{name}
			t.Variants = append(t.Variants, d.typeOf(&variant))
		}
	case slices.Contains(n.Type, "array"), len(n.Type) == 0 && n.Items != nil:
		t.Kind = schema.Array
		t.Elem = d.typeOf(n.Items)
		t.Unordered = n.InsertionOrder != nil && !*n.InsertionOrder
		t.Unique = n.UniqueItems
		t.Min = bound(n.MinItems)
		t.Max = bound(n.MaxItems)
	case slices.Contains(n.Type, "object"), len(n.Type) == 0 && d.objectLike(n):
		d.fillObject(t, n, alternatives)
	case len(n.Type) == 1:
		fillScalar(t, n)
	case len(alternatives) > 0:
		t.Kind = schema.Union
		for _, alternative := range alternatives {
			t.Variants = append(t.Variants, d.typeOf(alternative))
		}
	}
}

// objectLike reports whether n, which names no type, can only be an object.
func (d *document) objectLike(n *node) bool {
	if n.Properties != nil || n.PatternProperties != nil {
		return true
	}
	alternatives := slices.Concat(n.OneOf, n.AnyOf, n.AllOf)
	return len(alternatives) > 0 && !slices.ContainsFunc(alternatives, func(a *node) bool {
		a, _ = d.follow(a)
		return a == nil || a.Properties == nil
	})
}

// fillObject gives t the fields of n and, as optional ones, those of its alternatives.
func (d *document) fillObject(t *schema.Type, n *node, alternatives []*node) {
	properties := map[string]*node{}
	closed := string(n.AdditionalProperties) == "false"
	for _, alternative := range alternatives {
		if alternative, _ = d.follow(alternative); alternative != nil {
			closed = closed || string(alternative.AdditionalProperties) == "false"
			for name, p := range alternative.Properties {
				if properties[name] != nil && d.typeOf(properties[name]) != d.typeOf(p) {
					p = &node{}
				}
				properties[name] = p
			}
		}
	}
	maps.Copy(properties, n.Properties)
	if len(properties) == 0 {
		t.Kind = schema.Map
		if len(n.PatternProperties) == 1 {
			t.Elem = d.typeOf(slices.Collect(maps.Values(n.PatternProperties))[0])
		}
		return
	}
	t.Kind = schema.Object
	t.Open = !closed || len(n.PatternProperties) > 0
	t.Relations = relationsOf(n)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		p := properties[name]
		f := schema.Field{Name: name, Type: d.typeOf(p), Default: datum(p.Default)}
		if target, _ := d.follow(p); target != nil && p.Default == nil {
			f.Default = datum(target.Default)
		}
		if slices.Contains(n.Required, name) {
			f.Flags = schema.Required
		}
		t.Fields = append(t.Fields, f)
	}
}

// relationsOf returns the rules across n's fields that have a simple form: alternatives that each require one field, and dependencies.
func relationsOf(n *node) (relations []schema.Relation) {
	if fields := eachRequired(n.AnyOf); fields != nil {
		relations = append(relations, schema.Relation{Kind: schema.AtLeastOne, Fields: fields})
	}
	if fields := eachRequired(n.OneOf); fields != nil {
		relations = append(relations,
			schema.Relation{Kind: schema.AtLeastOne, Fields: fields}, schema.Relation{Kind: schema.AtMostOne, Fields: fields})
	}
	for _, name := range slices.Sorted(maps.Keys(n.Dependencies)) {
		var needed []string
		if json.Unmarshal(n.Dependencies[name], &needed) == nil && len(needed) > 0 {
			relations = append(relations, schema.Relation{Kind: schema.FirstNeedsRest, Fields: append([]string{name}, needed...)})
		}
	}
	return relations
}

func eachRequired(alternatives []*node) (fields []string) {
	for _, a := range alternatives {
		if len(a.Required) != 1 || slices.Contains(fields, a.Required[0]) {
			return nil
		}
		fields = append(fields, a.Required[0])
	}
	return fields
}

func fillScalar(t *schema.Type, n *node) {
	t.Kind = map[string]schema.Kind{
		"string":  schema.String,
		"integer": schema.Integer,
		"number":  schema.Number,
		"boolean": schema.Boolean,
	}[n.Type[0]]
	t.Min = bound(n.Minimum)
	t.Max = bound(n.Maximum)
	if t.Kind == schema.String {
		t.Pattern = n.Pattern
		t.Min = bound(n.MinLength)
		t.Max = bound(n.MaxLength)
	}
	for _, allowed := range n.Enum {
		t.Enum = append(t.Enum, datum(allowed).Text())
	}
	if n.Const != nil {
		t.Enum = []string{datum(n.Const).Text()}
	}
}

func bound(n *float64) schema.Bound {
	if n == nil {
		return schema.Bound{}
	}
	return schema.Limit(*n)
}

// datum converts decoded JSON, in which nil stands for a missing value.
func datum(data any) value.Value {
	switch d := data.(type) {
	case []any:
		items := make([]value.Value, len(d))
		for i, item := range d {
			items[i] = datum(item)
		}
		return value.List(items...)
	case map[string]any:
		var fields []value.Field
		for _, key := range slices.Sorted(maps.Keys(d)) {
			fields = append(fields, value.F(key, datum(d[key])))
		}
		return value.Record(fields...)
	}
	return value.Value{Data: data}
}
