package report

import (
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/graph"
)

// Listed is one row of list --json.
type Listed struct {
	Name      string `json:"name"`
	Lexicon   string `json:"lexicon"`
	Type      string `json:"entityType"`
	Composite string `json:"composite,omitempty"`
	source.Position

	span source.Span
}

// List returns the entities of a build.
func List(b *project.Build) []Listed {
	entities := []Listed{}
	for _, n := range graph.Of(b, 0).Nodes {
		entities = append(entities, Listed{Name: n.ID, Lexicon: n.Lexicon, Type: n.Kind, Composite: n.CompositeParent, Position: n.Span.Position(), span: n.Span})
	}
	return entities
}

// Entities returns a list as a table.
func Entities(entities []Listed) string {
	rows := [][]string{{"NAME", "LEXICON", "TYPE", "SOURCE"}}
	for _, e := range entities {
		rows = append(rows, []string{e.Name, e.Lexicon, e.Type, e.span.String()})
	}
	return Table(rows)
}

// A Document is one object of a stream, or one entry of a template's section.
type Document struct {
	Lexicon string      `json:"lexicon"`
	Section string      `json:"section,omitempty"`
	Name    string      `json:"name,omitempty"`
	Content value.Value `json:"content"`
}

// Label tells d from the others of its build.
func (d Document) Label() string {
	return fmt.Sprint(d.Lexicon, d.Section, d.Name, d.Content.Get("kind").Str(), d.Content.Get("metadata", "name").Str())
}

// Documents takes outputs apart, so that they can be shown a few at a time.
func Documents(outputs []*lexicon.Output) (documents []Document) {
	for _, o := range outputs {
		for _, item := range o.Document.Items() {
			documents = append(documents, Document{Lexicon: o.Lexicon, Content: item})
		}
		for _, section := range o.Document.Fields() {
			for _, f := range section.Value.Fields() {
				documents = append(documents, Document{Lexicon: o.Lexicon, Section: section.Key, Name: f.Key, Content: f.Value})
			}
			if section.Value.Object() != nil {
				continue
			}
			for _, item := range section.Value.AsList() {
				documents = append(documents, Document{Lexicon: o.Lexicon, Section: section.Key, Content: item})
			}
		}
	}
	return documents
}
