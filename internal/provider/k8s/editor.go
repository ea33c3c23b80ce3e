package k8s

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
)

var _ typings.Lexicon = Lexicon{}

// Declare describes the classes to an editor.
func (l Lexicon) Declare(c *typings.Classes) error {
	c.Attribute = "string"
	c.Options = `{ /** Holds this object back until those are ready. */ DependsOn?: string | object | false; Validate?: boolean; Infer?: boolean; [option: string]: unknown }`
	descriptions, err := l.stored.Descriptions()
	if err != nil {
		return err
	}
	kinds := &kindSet{stored: l.stored}
	definitions := map[string]*schema.Type{}
	var properties []catalog.Class
	for _, info := range slices.AppendSeq(l.added(), catalog.Classes()) {
		if info.Kind == "" {
			properties = append(properties, info)
			continue
		}
		shape := catalog.Generic()
		if kind := descriptions.Annotate(kinds.lookup(info.APIVersion, info.Kind)); kind != nil {
			shape = kind.Type
			typings.Definitions(shape, definitions)
		}
		c.Add(l.Class(info.Name), flatProps(shape))
	}
	for _, info := range properties {
		c.Add(l.Class(info.Name), definitions[info.Type[strings.LastIndex(info.Type, ":")+1:]])
	}
	return l.stored.Problems().Err()
}

// propsOf returns what a class takes.
func (s *kindSet) propsOf(class catalog.Class) *schema.Type {
	if known := s.lookup(class.APIVersion, class.Kind); known != nil {
		return flatProps(known.Type)
	}
	return flatProps(catalog.Generic())
}

// flatProps returns the fields of a kind, with those of its spec beside them.
func flatProps(kind *schema.Type) *schema.Type {
	spec := kind.Child("spec")
	props := &schema.Type{Kind: schema.Object, Fields: slices.Clone(kind.Fields), Open: kind.Open}
	if spec != nil {
		props.Open = props.Open || spec.Open || spec.Kind != schema.Object
		for _, f := range spec.Fields {
			if kind.Field(f.Name) == nil {
				f.Flags &^= schema.Required
				typings.Put(props, f)
			}
		}
	}
	typings.Optional(props, "apiVersion", "kind", "metadata", "spec")
	return props
}
