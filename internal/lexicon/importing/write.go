package importing

import (
	"maps"
	"sort"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Settings say how a document is written as source.
type Settings struct {
	// Live means that the document was read from a live system.
	Live bool
	// Exports and Parameters are the names that other files of the folder use.
	Exports, Parameters Names
	// Needs holds, by the key of each part, what earlier attempts found that it needs.
	Needs map[string]Needs
	// Files holds, by the key of each part, the file that it goes to. It is for [Source.Files].
	Files map[string]string
}

// Needs are the options that a resource must have to build as it was written.
type Needs struct {
	Unchecked bool // the schemas refuse it
	Literal   bool // a build would add to it
}

// A Source is a finished module.
type Source struct {
	Text       string
	Parameters []Parameter
	Warnings   []string
	// Exports are the names that Text exports.
	Exports []string
	// ParameterNames are those of [Settings], with those that Text added.
	ParameterNames Names

	module    *Module
	written   []*Declaration
	resources map[string]*Declaration // by name
}

// Write has an importer translate a document. It changes nothing in settings.
func Write(imp Importer, document value.Value, settings Settings) *Source {
	m := &Module{
		Live:          settings.Live,
		importer:      imp,
		names:         maps.Clone(settings.Exports),
		needs:         settings.Needs,
		files:         settings.Files,
		uses:          map[string][]string{},
		imports:       map[string]map[string]string{},
		classes:       map[string]string{},
		customClasses: map[string]string{},
		casts:         map[any]bool{},
		secrets: secrets{
			withheld:       map[*value.Origin]bool{},
			parameterNames: maps.Clone(settings.Parameters),
		},
	}
	if m.Live {
		// Whoever wrote a file chose what is in it. Nobody has looked at what is live.
		secret.Suspects(document, func(_ string, v value.Value) { m.Withhold(v) })
	}
	imp.Translate(m, document)

	s := &Source{module: m, resources: map[string]*Declaration{}}
	for _, d := range m.declarations {
		d.Use()
		s.Exports = append(s.Exports, d.Name)
	}
	s.Text = m.text()
	s.Parameters = m.parameters
	s.ParameterNames = m.parameterNames
	s.Warnings = m.warnings
	s.written = m.written
	for _, d := range m.written {
		if d.resource {
			s.resources[d.Name] = d
		}
	}
	return s
}

// text joins the imports and the declarations, and records where each of those starts.
func (m *Module) text() string {
	var b strings.Builder
	b.WriteString(strings.Join(m.importLines(func(string) bool { return true }), "\n"))
	for _, d := range m.preamble {
		b.WriteString("\n\n" + d.text)
	}
	b.WriteString("\n")
	for _, d := range m.written {
		b.WriteString("\n")
		d.start = b.Len()
		b.WriteString(d.text + "\n")
	}
	return b.String()
}

// ResourceNamed returns the key of the resource that is exported as name.
func (s *Source) ResourceNamed(name string) (key string, found bool) {
	d, found := s.resources[name]
	if !found {
		return "", false
	}
	return d.key, true
}

// ResourceAt returns the key of the resource whose declaration holds a byte of Text.
func (s *Source) ResourceAt(offset int) (key string, found bool) {
	i := sort.Search(len(s.written), func(i int) bool {
		return offset < s.written[i].start+len(s.written[i].text)
	})
	if i == len(s.written) {
		return "", false
	}
	d := s.written[i]
	return d.key, d.resource && d.start <= offset
}
