// Package catalog holds what cantor knows about Kubernetes without asking a
// cluster: the schemas of the built-in kinds, and the classes and constants
// that source imports.
package catalog

import (
	_ "embed"
	"iter"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

//go:generate go run ./gen

var (
	//go:embed schemas.bin
	schemaData string
	//go:embed kinds.tsv
	kindTable schema.Table // "apiVersion kind", plural, scope
	//go:embed classes.tsv
	classTable schema.Table // export, type, apiVersion, kind
	//go:embed constants.tsv
	constantTable schema.Table // export, JSON
	//go:embed groups.tsv
	groupTable schema.Table // the middle of a type's name, apiVersion
)

var archive = schema.Open(schemaData)

// A Kind is one version of a kind of object.
type Kind struct {
	APIVersion, Kind string
	Plural           string
	Namespaced       bool
	HasStatus        bool // known for custom kinds only
	Type             *schema.Type
}

// Lookup returns a built-in kind, or nil. Its schema is decoded on first use.
func Lookup(apiVersion, kind string) *Kind {
	row, ok := kindTable.Lookup(apiVersion + " " + kind)
	if !ok {
		return nil
	}
	return &Kind{
		APIVersion: apiVersion, Kind: kind, Plural: row.Column(1), Namespaced: row.Column(2) == "namespaced",
		Type: archive.Lookup(row.Key()).Type,
	}
}

// IsBuiltIn reports whether [Lookup] knows a kind, without decoding its schema.
func IsBuiltIn(apiVersion, kind string) bool {
	_, ok := kindTable.Lookup(apiVersion + " " + kind)
	return ok
}

// IsClusterWide reports whether a kind is built in and has no namespace, without decoding its schema.
func IsClusterWide(apiVersion, kind string) bool {
	row, ok := kindTable.Lookup(apiVersion + " " + kind)
	return ok && row.Column(2) != "namespaced"
}

// Generic returns the type of an object of which only the envelope is known.
var Generic = sync.OnceValue(func() *schema.Type {
	known := Lookup("v1", "ConfigMap").Type
	return &schema.Type{
		Kind:   schema.Object,
		Open:   true,
		Fields: []schema.Field{*known.Field("apiVersion"), *known.Field("kind"), *known.Field("metadata")},
	}
})

// A Class is a generated class. One without a Kind is a property class.
type Class struct {
	Name             string // as exported: Deployment
	Type             string // K8s::Apps::Deployment
	APIVersion, Kind string
}

func classOf(row schema.Row) Class {
	return Class{Name: row.Key(), Type: row.Column(1), APIVersion: row.Column(2), Kind: row.Column(3)}
}

// ClassNamed returns the class exported as name.
func ClassNamed(name string) (Class, bool) {
	row, ok := classTable.Lookup(name)
	return classOf(row), ok
}

// Classes yields every class, sorted by name.
func Classes() iter.Seq[Class] {
	return func(yield func(Class) bool) {
		for row := range classTable.Rows() {
			if !yield(classOf(row)) {
				return
			}
		}
	}
}

type classIndex struct {
	byType map[string]Class
	byKind map[object.GroupKind]Class
}

var resourceClasses = sync.OnceValue(func() classIndex {
	index := classIndex{map[string]Class{}, map[object.GroupKind]Class{}}
	for class := range Classes() {
		kind := object.GroupKind{Group: object.Group(class.APIVersion), Kind: class.Kind}
		// Of several classes for one kind, the one that is named after it wins.
		_, taken := index.byKind[kind]
		preferred := !taken || class.Name == class.Kind
		if class.Kind != "" && preferred {
			index.byType[class.Type] = class
			index.byKind[kind] = class
		}
	}
	return index
})

// ClassFor returns the class of a kind. Of several, it is the one named after the kind.
func ClassFor(kind object.GroupKind) (Class, bool) {
	class, ok := resourceClasses().byKind[kind]
	return class, ok
}

// ClassOfType returns what a type such as K8s::Apps::Deployment stands for. Its
// Name is empty if no class is generated for it, and its APIVersion if its group is unknown too.
func ClassOfType(name string) Class {
	if class, ok := resourceClasses().byType[name]; ok {
		return class
	}
	parts := strings.Split(name, "::")
	class := Class{Type: name, Kind: parts[len(parts)-1]}
	if len(parts) == 3 {
		row, _ := groupTable.Lookup(parts[1])
		class.APIVersion = row.Column(1)
	}
	return class
}

// TypeName returns the type under which a plan lists a kind.
func TypeName(kind object.GroupKind) string {
	if class, ok := ClassFor(kind); ok {
		return class.Type
	}
	group, _, _ := strings.Cut(kind.Group, ".")
	if group == "" {
		group = "core"
	}
	name := "K8s::"
	for word := range strings.FieldsFuncSeq(group, func(r rune) bool { return r == '-' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name + "::" + kind.Kind
}

// Constant returns an exported constant, or undefined.
func Constant(name string) value.Value {
	row, _ := constantTable.Lookup(name)
	constant, _ := value.DecodeJSON(row.Column(1)) // no row gives no JSON, and so undefined
	return constant
}

// ConstantNames yields the names of the exported constants.
func ConstantNames() iter.Seq[string] { return constantTable.Keys() }

// KeepSpelling gives an object from a file the text of each number, such as 1.30, that stands where text belongs.
func KeepSpelling(o value.Value) {
	for _, leaf := range o.Leaves() {
		if schema.AsWritten(leaf).Kind() == leaf.Kind() {
			continue
		}
		// Few objects have one, and only they pay for their schema.
		t := Generic()
		if kind := Lookup(o.Get("apiVersion").Str(), o.Get("kind").Str()); kind != nil {
			t = kind.Type
		}
		schema.KeepSpelling(o, t)
		return
	}
}
