package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// An Explanation is the JSON of explain --json.
type Explanation struct {
	Version string      `json:"explain"`
	Fields  []Explained `json:"fields"`
}

// Explained is one emitted leaf.
type Explained struct {
	Entity string            `json:"entity"`
	Path   string            `json:"path"`
	Value  value.Value       `json:"value"`
	Origin provenance.Origin `json:"origin"`
}

// Explain lists the emitted leaves of a build, or those at or below entity[.path].
func Explain(b *project.Build, subject string) (*Explanation, error) {
	x := &Explanation{Version: "v1", Fields: []Explained{}}
	var names, paths []string
	for _, output := range b.Outputs {
		keyed, _ := b.Lexicon(output.Lexicon).(lexicon.PathNamer)
		for i, r := range slices.Concat(output.Resources, otherSections(b, output)) {
			names = append(names, r.Name)
			if subject != "" && !value.Within(subject, r.Name) && !madeBy(r, subject) {
				continue
			}
			wanted := ""
			if value.Within(subject, r.Name) {
				wanted = strings.TrimPrefix(subject[len(r.Name):], ".")
			}
			body := emitted(r)
			for _, tree := range []value.Value{r.Envelope, body} {
				for path, leaf := range tree.Leaves() {
					if keyed != nil && tree.Data == body.Data && i < len(output.Resources) {
						path = keyed.NamePath(r, path)
					}
					if len(path) == 0 {
						continue
					}
					if !value.Within(path.String(), wanted) && !value.Within(path.Positional(), wanted) {
						paths = append(paths, path.String())
						continue
					}
					x.Fields = append(x.Fields, Explained{r.Name, path.String(), b.Secrets.Hide(leaf), provenance.Of(leaf.Origin, r.Span, r.Call)})
				}
			}
		}
	}
	name, path, _ := strings.Cut(subject, ".")
	switch {
	case subject == "" || len(x.Fields) > 0:
		return x, nil
	case paths == nil:
		return nil, source.Errorf(source.Span{}, "there is no entity %q", name).WithHint(suggestEntity(name, names))
	}
	return nil, source.Errorf(source.Span{}, "%s emits no field %s", name, path).WithHint(source.DidYouMean(path, slices.Values(paths)))
}

// suggestEntity also knows that the objects of a chart or a manifest go by their IDs, which end in their names.
func suggestEntity(name string, entities []string) string {
	namesakes := slices.DeleteFunc(slices.Clone(entities), func(id string) bool { return !strings.HasSuffix(id, "/"+name) })
	if len(namesakes) > 0 {
		return "give its whole ID: " + phrase.Few(namesakes)
	}
	return source.DidYouMean(name, slices.Values(entities))
}

// emitted returns the body as build prints it. That of a finished document has its generated fields, which are not shown.
func emitted(r *lexicon.Resource) value.Value {
	if !r.Native || len(r.Holds) == 0 {
		return r.Body
	}
	body := r.Body.Clone()
	for _, hold := range r.Holds {
		body.Put(hold.Path, hold.Initial.Map(func(leaf value.Value) value.Value { return value.String("(generated)").From(leaf.Origin) }))
	}
	return body
}

// otherSections returns a template's parameters, outputs and the like, each as if it were a resource.
func otherSections(b *project.Build, output *lexicon.Output) (entries []*lexicon.Resource) {
	for _, section := range output.Document.Fields() {
		for _, f := range section.Value.Fields() {
			if strings.EqualFold(section.Key, "resources") {
				break
			}
			r := &lexicon.Resource{Name: f.Key, Span: f.Span()}
			for _, e := range b.Entities {
				if e.Instance.Class.Role == entity.Marker && (e.Name == f.Key || e.Props.Get("name").Str() == f.Key) {
					r.Name = e.Name
					r.Span = e.Instance.Site()
					r.Call = e.Instance.Call
				}
			}
			r.Body = f.Value.Map(func(leaf value.Value) value.Value {
				return leaf.From(cmp.Or(leaf.Origin, value.AddedFor(r.Span, "follows from the declaration")))
			})
			entries = append(entries, r)
		}
	}
	return entries
}

// madeBy reports whether r is a member of the composite exported as instance.
func madeBy(r *lexicon.Resource, instance string) bool {
	for call := r.Call; call != nil; call = call.Parent {
		if call.Instance == instance {
			return true
		}
	}
	return false
}

// Explanation returns each field with its value, its origin and its line of source.
func (s Style) Explanation(x *Explanation) string {
	var b strings.Builder
	for i, f := range x.Fields {
		if i == 0 || f.Entity != x.Fields[i-1].Entity {
			fmt.Fprintf(&b, "%s%s\n", strings.Repeat("\n", min(i, 1)), s.paint(bold, f.Entity))
		}
		fmt.Fprintf(&b, "  %s  %s\n", s.paint(plain, f.Path+" = "+Show(f.Value)), s.paint(cyan, fmt.Sprintf("(%s: %s)", f.Origin.Kind, strings.TrimPrefix(f.Origin.String(), string(f.Origin.Kind)+": "))))
		if line := sourceLine(f.Origin.Span); line != "" {
			fmt.Fprintf(&b, "      %s\n", s.paint(faint, line))
		}
	}
	return b.String()
}
