package aws

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
)

var _ typings.Lexicon = Lexicon{}

// Declare describes the classes to an editor.
func (l Lexicon) Declare(c *typings.Classes) error {
	c.Options = `import("../index").ResourceOptions`
	c.TextScalars = true
	definitions := map[string]map[string]*schema.Type{}
	for export := range catalog.Exports() {
		class := l.Class(export)
		owner, property, isProperty := strings.Cut(class.Type, ".")
		t := catalog.Lookup(owner)
		if !isProperty {
			c.Add(class, t.Schema, readOnlyMembers(t)...)
			continue
		}
		if definitions[owner] == nil {
			definitions[owner] = map[string]*schema.Type{}
			typings.Definitions(t.Schema, definitions[owner])
		}
		c.Add(class, definitions[owner][property])
	}
	return nil
}

// readOnlyMembers returns the attributes that the schema knows of, which a class may not list.
func readOnlyMembers(t *catalog.Type) (members []string) {
	for field := range t.Schema.FieldNames(0) {
		if t.HasAttribute(field) {
			members = append(members, field)
		}
		for inner := range t.Schema.Child(field).FieldNames(0) {
			if t.HasAttribute(field + "." + inner) {
				members = append(members, field+"_"+inner)
			}
		}
	}
	return members
}
