package typings

import (
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
)

// A Class is one that source can construct, with what it takes. Props is nil if it takes anything.
type Class struct {
	*entity.Class
	Props *schema.Type
}

// Catalog returns the classes of a lexicon's resources.
func Catalog(lex Lexicon) ([]Class, error) {
	var found []Class
	classes := newClasses()
	classes.collect = func(class Class) {
		if class.Role == entity.Resource {
			found = append(found, class)
		}
	}
	return found, lex.Declare(classes)
}

// PackageOf returns the name under which source imports a lexicon.
func PackageOf(lexicon string) string { return lexiconPrefix + lexicon }
