package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
)

// A ref points at another definition of the same file.
type ref struct {
	Ref string `json:"$ref"`
}

type property struct {
	Type  ref
	Flags int
}

type definition struct {
	Kind                       string `json:"$type"`
	Name, Value, Discriminator string
	Pattern                    string
	Sensitive                  bool
	Body, ItemType             ref
	AdditionalProperties       *ref
	Properties, BaseProperties map[string]property
	Elements                   json.RawMessage // a list in a union, a map in a discriminated object
	MinLength, MaxLength       *float64
	MinValue, MaxValue         *float64
}

type converter struct {
	defs []definition
	done map[ref]*schema.Type
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func decode[T any](data []byte) (v T, err error) {
	err = json.Unmarshal(data, &v)
	return v, err
}

func (c *converter) def(r ref) *definition {
	return &c.defs[must(strconv.Atoi(strings.TrimPrefix(r.Ref, "#/")))]
}

func bound(n *float64) schema.Bound {
	if n == nil {
		return schema.Bound{}
	}
	return schema.Limit(*n)
}

func (c *converter) convert(r ref) *schema.Type {
	if t := c.done[r]; t != nil {
		return t
	}
	d := c.def(r)
	t := &schema.Type{}
	c.done[r] = t
	t.Min = bound(d.MinLength)
	t.Max = bound(d.MaxLength)
	switch d.Kind {
	case "StringType":
		t.Kind = schema.String
		t.Pattern = d.Pattern
	case "StringLiteralType":
		t.Kind = schema.String
		t.Enum = []string{d.Value}
	case "IntegerType": // the source has no other kind of number
		t.Kind = schema.Number
		t.Min = bound(d.MinValue)
		t.Max = bound(d.MaxValue)
	case "BooleanType":
		t.Kind = schema.Boolean
	case "ArrayType":
		t.Kind = schema.Array
		t.Elem = c.convert(d.ItemType)
	case "ObjectType":
		c.object(t, d, nil)
	case "UnionType":
		c.union(t, must(decode[[]ref](d.Elements)))
	case "DiscriminatedObjectType":
		t.Kind = schema.Union
		t.Name = d.Name
		t.Discriminator = d.Discriminator
		c.fields(t, d.BaseProperties)
		variants := must(decode[map[string]ref](d.Elements))
		for _, tag := range slices.Sorted(maps.Keys(variants)) {
			variant := &schema.Type{Tag: tag}
			c.object(variant, c.def(variants[tag]), d.BaseProperties)
			t.Variants = append(t.Variants, variant)
		}
	}
	return t
}

func (c *converter) object(t *schema.Type, d *definition, base map[string]property) {
	all := map[string]property{}
	maps.Copy(all, base)
	maps.Copy(all, d.Properties)
	t.Kind = schema.Object
	t.Name = d.Name
	t.Open = len(all) == 0
	if d.AdditionalProperties != nil {
		t.Open = true
		if len(all) == 0 {
			t.Kind = schema.Map
		}
		t.Elem = c.convert(*d.AdditionalProperties)
	}
	c.fields(t, all)
}

func (c *converter) fields(t *schema.Type, properties map[string]property) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		p := properties[name]
		f := schema.Field{Name: name, Type: c.convert(p.Type)}
		for bit, flag := range []schema.Flags{schema.Required, schema.ReadOnly, schema.WriteOnly} {
			if p.Flags&(1<<bit) != 0 {
				f.Flags |= flag
			}
		}
		if c.def(p.Type).Sensitive {
			f.Flags |= schema.Sensitive
		}
		t.Fields = append(t.Fields, f)
	}
}

// union makes an enum of string literals. With a plain string among them, the
// enum is open: the service may know more values.
func (c *converter) union(t *schema.Type, elements []ref) {
	t.Kind = schema.String
	for _, e := range elements {
		switch d := c.def(e); d.Kind {
		case "StringLiteralType":
			t.Enum = append(t.Enum, d.Value)
		case "StringType":
			t.Open = true
		default:
			*t = schema.Type{}
			return
		}
	}
	if t.Open {
		t.Enum = nil
		t.Format = "open-enum"
	}
}
