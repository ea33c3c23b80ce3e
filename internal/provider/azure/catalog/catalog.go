// Package catalog holds what is known about Azure's resource types without
// asking Azure. Its tables are searched where they lie, and a schema is decoded
// when its type is first used.
package catalog

import (
	"cmp"
	_ "embed"
	"iter"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

//go:generate go run ./gen ../../../../../shared $TAG_SUPPORT_CSV

var (
	//go:embed data/classes.tsv
	classes schema.Table // export, chant's type, attributes (resources only)
	//go:embed data/defaults.tsv
	defaults schema.Table // folded type, ARM type, default API version, taggable
	//go:embed data/types.tsv
	types schema.Table // folded type, ARM type, API version of the schema
	//go:embed data/schemas.bin
	schemas string
	//go:embed data/constants.json
	constantsJSON string
)

var archive = schema.Open(schemas)

var constants = sync.OnceValue(func() value.Value {
	v, err := value.DecodeJSON(constantsJSON)
	if err != nil {
		panic(err)
	}
	return v
})

// A Class is a generated export. One without attributes is a property class.
type Class struct {
	Type       string // as chant writes it, with underscores before child types
	Attributes []string
}

// FindClass returns the class exported as name.
func FindClass(name string) (Class, bool) {
	row, ok := classes.Lookup(name)
	return Class{row.Column(1), strings.FieldsFunc(row.Column(2), func(r rune) bool { return r == ',' })}, ok
}

// ClassNames yields the name of every class.
func ClassNames() iter.Seq[string] { return classes.Keys() }

// Constants returns the exported constants by name. They are shared: clone one to change it.
func Constants() value.Value { return constants().Get("exports") }

// Deployment scopes.
const (
	ResourceGroup   = "resourceGroup"
	Subscription    = "subscription"
	ManagementGroup = "managementGroup"
	Tenant          = "tenant"
)

// Scopes lists the deployment scopes, narrowest first.
func Scopes() []string { return []string{ResourceGroup, Subscription, ManagementGroup, Tenant} }

// TemplateSchema returns the $schema of a template for scope.
func TemplateSchema(scope string) string { return constants().Get("schemas", scope).Str() }

// ScopeOf returns the scope that a template's $schema stands for, whatever its date.
func ScopeOf(templateSchema string) string {
	for _, scope := range Scopes() {
		if strings.Contains(strings.ToLower(templateSchema), strings.ToLower(scope+"DeploymentTemplate")) {
			return scope
		}
	}
	return ResourceGroup
}

// A Type is a type of resource.
type Type struct {
	Name           string // as ARM writes it
	DefaultVersion string // empty for an unknown type
	SchemaVersion  string
	Schema         *schema.Type // nil if none is embedded
	taggable       string
}

// Find returns the type called name, in any letter case and in chant's spelling too.
// An unknown type has only its Name.
func Find(name string) Type {
	known, _ := defaults.Lookup(strings.ToLower(name))
	t := Type{Name: cmp.Or(known.Column(1), name), DefaultVersion: known.Column(2), taggable: known.Column(3)}
	if row, ok := types.Lookup(strings.ToLower(t.Name)); ok {
		t.Name = cmp.Or(known.Column(1), row.Column(1))
		t.SchemaVersion = row.Column(2)
		t.DefaultVersion = cmp.Or(t.DefaultVersion, t.SchemaVersion)
		t.Schema = archive.Lookup(row.Key()).Type
	}
	if t.Is(diagnosticSettings) {
		return Type{Name: diagnosticSettings, DefaultVersion: diagnosticsVersion, SchemaVersion: diagnosticsVersion, Schema: diagnosticsSchema()}
	}
	return t
}

// IsPreview reports whether an API version has a suffix such as -preview.
func IsPreview(version string) bool { return strings.Count(version, "-") > 2 }

// Is reports whether t is the type called name.
func (t Type) Is(name string) bool { return strings.EqualFold(t.Name, name) }

// Segments returns how many parts a name of this type has: 2 for vnet/subnet.
func (t Type) Segments() int { return strings.Count(t.Name, "/") }

// Scopes returns the scopes at which t can be deployed.
func (t Type) Scopes() []string {
	if t.Is("Microsoft.Resources/resourceGroups") {
		return []string{Subscription}
	}
	if scopes := constants().Get("scopes", t.Name).Strings(); len(scopes) > 0 {
		return scopes
	}
	return []string{ResourceGroup}
}

// Taggable reports whether a build gives resources of this type tags. Of an unknown
// type, that is assumed unless it is a child. See also [Type.KeepsTags].
func (t Type) Taggable() bool {
	switch {
	case t.taggable != "":
		return t.taggable == "yes"
	case t.Schema != nil:
		return Writable(t.Schema, "tags")
	}
	return t.Segments() == 1
}

// Located reports whether resources of this type are given a location.
func (t Type) Located() bool {
	if t.Schema == nil {
		return t.Taggable()
	}
	return Writable(t.Schema, "location")
}

// Writable reports whether an object of type t has a field called name that can be set.
func Writable(t *schema.Type, name string) bool {
	f := t.Field(name)
	return f != nil && !f.Flags.Has(schema.ReadOnly)
}

// IsEnum reports whether t lists its values, whether or not it allows others too.
func IsEnum(t *schema.Type) bool {
	if t == nil {
		return false
	}
	return len(t.Enum) > 0 || t.Format == "open-enum"
}

// FindField returns the field of t that is called name in any letter case, or nil.
func FindField(t *schema.Type, name string) *schema.Field {
	if f := t.Field(name); f != nil || t == nil {
		return f
	}
	for i := range t.Fields {
		if strings.EqualFold(t.Fields[i].Name, name) {
			return &t.Fields[i]
		}
	}
	return nil
}
