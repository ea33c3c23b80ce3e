package engine

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/project"
)

// Classes returns the classes of resources that source can construct, with what each takes.
// They are those of the lexicon that options name, else of those in use, else of all. With the name of a class or
// of its type, it returns those of that name, or an error.
func (e *Engine) Classes(options project.Options, name string) ([]typings.Class, error) {
	p, err := e.Open(options)
	if err != nil {
		return nil, err
	}
	wanted := strings.Fields(options.Only)
	if namesType := strings.ContainsAny(name, ":/"); options.Only == "" && !namesType {
		wanted, _ = usedLexicons(p) // outside a project there are none
	}
	var classes []typings.Class
	for _, lex := range p.Lexicons {
		typed, ok := lex.(typings.Lexicon)
		if !ok || (len(wanted) > 0 && !slices.Contains(wanted, lex.Name())) {
			continue
		}
		found, err := typings.Catalog(typed)
		if err != nil {
			return nil, err
		}
		classes = append(classes, found...)
	}
	var names []string
	classes = slices.DeleteFunc(classes, func(c typings.Class) bool {
		names = append(names, c.Name, c.Type)
		return name != "" && !strings.EqualFold(c.Name, name) && !strings.EqualFold(c.Type, name)
	})
	if name != "" && len(classes) == 0 {
		return nil, source.Errorf(source.Span{}, "there is no class %q", name).WithHint(source.DidYouMean(name, slices.Values(names)))
	}
	return classes, nil
}
