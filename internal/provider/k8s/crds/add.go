package crds

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

// Add stores definitions, and gives each a class whose name is not taken. A class
// keeps its name and, while that is served, its version. If one is wrong, none is stored.
func Add(root string, definitions []value.Value, taken func(name string) bool) ([]lexicon.Extension, error) {
	s := Open(root)
	index := map[string]entry{}
	maps.Copy(index, s.index())
	problems := s.Problems()
	for _, d := range definitions {
		problems.Add(check(d))
	}
	if err := problems.Err(); err != nil || len(definitions) == 0 {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(s.path(indexName)), 0o755); err != nil {
		return nil, err
	}
	var added []lexicon.Extension
	for _, d := range definitions {
		versions := catalog.FromCRD(d)
		if len(versions) == 0 {
			continue
		}
		e := entry{preferred(d, versions), versions[0].Kind}
		name := nameOf(index, e.groupKind())
		if class, builtIn := catalog.ClassFor(e.groupKind()); builtIn {
			name = class.Name
			e.APIVersion = class.APIVersion
		} else if name == "" {
			name = newName(e.groupKind(), func(name string) bool { return index[name].Kind != "" || taken(name) })
		} else if slices.ContainsFunc(versions, func(k *catalog.Kind) bool { return k.APIVersion == index[name].APIVersion }) {
			e = index[name]
		}
		index[name] = e
		added = append(added, lexicon.Extension{Class: name, Type: e.APIVersion + " " + e.Kind})
		if err := s.write(fileOf(e.groupKind()), essentials(d)); err != nil {
			return nil, err
		}
	}
	return added, s.write(indexName, index)
}

func (s *Store) write(name string, content any) error {
	text, err := json.MarshalIndent(content, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path(name), append(text, '\n'))
}

func check(d value.Value) error {
	name := object.Meta(d, "name")
	group := d.Get("spec", "group")
	kind := d.Get("spec", "names", "kind")
	switch {
	case d.Get("apiVersion").Str() != object.CRD.Group+"/v1":
		return source.Errorf(d.Get("apiVersion").Span(), "%s: only definitions of %s/v1 are read", name, object.CRD.Group)
	case len(validation.IsDNS1123Subdomain(group.Str())) > 0:
		return source.Errorf(group.Span().Or(d.Span()), "%s: spec.group must be a domain name", name)
	case len(validation.IsDNS1035Label(strings.ToLower(kind.Str()))) > 0:
		return source.Errorf(kind.Span().Or(d.Span()), "%s: spec.names.kind must be a letter followed by letters and digits", name)
	case !slices.Contains([]string{"Namespaced", "Cluster"}, d.Get("spec", "scope").Str()):
		return source.Errorf(d.Get("spec", "scope").Span().Or(d.Span()), "%s: spec.scope must be Namespaced or Cluster", name)
	case len(d.Get("spec", "versions").Items()) == 0:
		return source.Errorf(d.Span(), "%s: spec.versions must list a version", name)
	}
	return nil
}

// preferred returns the apiVersion in which objects are stored, or else the first that is served.
func preferred(d value.Value, served []*catalog.Kind) string {
	for _, version := range d.Get("spec", "versions").Items() {
		if version.Get("storage").True() && version.Get("served").True() {
			return d.Get("spec", "group").Str() + "/" + version.Get("name").Str()
		}
	}
	return served[0].APIVersion
}

// newName returns the kind, after as many words of its group as make it free.
func newName(kind object.GroupKind, taken func(string) bool) string {
	name := pascal(kind.Kind)
	prefix := ""
	words := strings.Split(kind.Group, ".")
	for i := 0; taken(prefix + name); i++ {
		prefix += cmp.Or(pascal(words[min(i, len(words)-1)]), "Custom")
	}
	return prefix + name
}

func pascal(text string) (name string) {
	for word := range strings.FieldsFuncSeq(strings.TrimLeft(text, "0123456789-"), func(r rune) bool { return r == '-' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// essentials keeps what a build needs of a definition: no status, no webhook and no prose.
func essentials(d value.Value) value.Value {
	spec := value.Record()
	for _, key := range []string{"group", "names", "scope", "versions"} {
		spec.Put(value.Keys(key), d.Get("spec", key))
	}
	for _, version := range spec.Get("versions").Items() {
		dropDescriptions(version.Get("schema", "openAPIV3Schema"))
	}
	return value.Record(value.F("apiVersion", d.Get("apiVersion")), value.F("kind", d.Get("kind")),
		value.F("metadata", value.Record(value.F("name", d.Get("metadata", "name")))), value.F("spec", spec))
}

func dropDescriptions(schema value.Value) {
	if schema.Object() == nil {
		return
	}
	schema.Object().Delete("description")
	for _, property := range schema.Get("properties").Fields() {
		dropDescriptions(property.Value)
	}
	dropDescriptions(schema.Get("items"))
	dropDescriptions(schema.Get("additionalProperties"))
}
