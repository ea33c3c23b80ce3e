package report

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// Landings is [Explain] the other way round: it returns the literal at an offset of a file, and the fields that it lands in.
func Landings(b *project.Build, path string, offset int) (literal source.Span, fields []Explained) {
	for _, output := range b.Outputs {
		keyed, _ := b.Lexicon(output.Lexicon).(lexicon.PathNamer)
		for _, r := range output.Resources {
			for at, leaf := range emitted(r).Leaves() {
				found := literalAt(leaf.Origin.Resolved(), path, offset)
				// A literal goes before an object around it, which may land somewhere as a whole.
				if found.IsZero() || (!literal.IsZero() && !literal.Contains(found)) {
					continue
				}
				if found != literal {
					literal = found
					fields = nil
				}
				if keyed != nil {
					at = keyed.NamePath(r, at)
				}
				fields = append(fields, Explained{Entity: r.Name, Path: at.String(), Value: b.Secrets.Hide(leaf)})
			}
		}
	}
	return literal, fields
}

// literalAt returns the literal at an offset of a file, if a value was made of it.
func literalAt(origin *value.Origin, path string, offset int) (found source.Span) {
	origin.Walk(func(o *value.Origin) bool {
		switch at := o.Span; o.How {
		case value.Chosen, value.Defaulted: // a condition only picks a value
			found = literalAt(o.From, path, offset).Or(found)
			return false
		case value.Literal, value.TemplateText:
			if at.Own() && at.File.Path == path && int(at.Start) <= offset && offset < int(at.End) {
				found = at
			}
		}
		return true
	})
	return found
}
