package lexicon

import (
	"context"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// An Extensible lexicon has classes that a project adds for itself, such as those of a cluster's custom resources.
type Extensible interface {
	// InProject returns the lexicon with the classes of the project at root. It reads nothing yet.
	InProject(root string) Lexicon
	// Extend stores the definitions in files, and with c.EnvNamed those of the live system, in the project at c.Dir.
	Extend(ctx context.Context, c *Context, files []*source.File) ([]Extension, error)
}

// An Extension is a class that a project has added.
type Extension struct {
	Class string // as source imports it
	Type  string // as the provider names it
}
