// Package azure is the lexicon of Azure Resource Manager. This package turns
// source into templates; package deploy applies them.
package azure

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/deploy"
	"github.com/cantor-iac/cantor/internal/provider/azure/rules"
)

// Name is the lexicon's key in the config.
const Name = "azure"

// Types of the entities that are no resources.
const (
	ParameterType   = "Azure::ARM::Parameter"
	DefaultTagsType = "Azure::ARM::DefaultTags"
	ScopeType       = "Azure::ARM::DeploymentScope"
)

// A Lexicon implements [lexicon.Lexicon].
type Lexicon struct {
	classes sync.Map // by name, so that one name is always one class
}

// New returns the lexicon.
func New() *Lexicon { return &Lexicon{} }

// Name returns [Name].
func (*Lexicon) Name() string { return Name }

//go:embed lib editor
var embedded embed.FS

// Files returns the built-in composites, and what an editor needs.
func (*Lexicon) Files() fs.FS { return embedded }

// Rules returns the lint rules.
func (*Lexicon) Rules() []linting.Rule { return rules.All() }

// Observe compares a build with its resource group.
func (*Lexicon) Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	return deploy.Observe(ctx, r)
}

// NamePath implements [lexicon.PathNamer].
func (*Lexicon) NamePath(r *lexicon.Resource, path value.Path) value.Path {
	return plan.Rules{List: deploy.ListRule}.NamePath(r.Body, nil, path)
}

// Export returns a function, a constant or a class.
func (l *Lexicon) Export(name string) value.Value {
	if v, ok := builtins()[name]; ok {
		return v.Clone()
	}
	if class := l.Class(name); class != nil {
		return value.Value{Data: class}
	}
	return value.Value{}
}

// ExportNames yields all that Export knows.
func (*Lexicon) ExportNames() iter.Seq[string] {
	return slices.Values(slices.AppendSeq(slices.Sorted(maps.Keys(builtins())), catalog.ClassNames()))
}

// Class returns a generated class, or nil.
func (l *Lexicon) Class(name string) *entity.Class {
	found, ok := catalog.FindClass(name)
	if !ok {
		return nil
	}
	class := &entity.Class{Name: name, Type: found.Type, Lexicon: Name, Role: entity.Property}
	for _, attr := range found.Attributes {
		class.Role = entity.Resource
		class.Member = computedProperty
		class.Attributes = append(class.Attributes, entity.Attribute{Member: attr, Name: attr})
	}
	shared, _ := l.classes.LoadOrStore(name, class)
	return shared.(*entity.Class)
}

// computedProperty makes an attribute of any property that the service sets, such as an identity's principalId.
func computedProperty(of *entity.Instance, member string, at source.Span) value.Value {
	properties := catalog.Find(of.Class.Type).Schema.Child("properties")
	if properties.Field(member) == nil || catalog.Writable(properties, member) {
		return value.Value{}
	}
	return value.Value{Data: &entity.Attr{Of: of, Name: member}, Origin: value.Written(at)}
}

var builtins = sync.OnceValue(func() map[string]value.Value {
	all := expressionExports()
	maps.Copy(all, sectionExports())
	for _, f := range catalog.Constants().Fields() {
		all[f.Key] = f.Value
	}
	all["Parameter"] = value.Value{Data: &entity.Class{
		Name:      "Parameter",
		Type:      ParameterType,
		Lexicon:   Name,
		Role:      entity.Marker,
		Construct: parameterProps,
	}}
	all["defaultTags"] = marker("defaultTags", DefaultTagsType, "tags", func(v value.Value) error {
		if v.Kind() != value.KindArray {
			return fmt.Errorf("defaultTags takes a list of { key, value }, not %s", entity.Describe(v))
		}
		return nil
	})
	all["deploymentScope"] = marker("deploymentScope", ScopeType, "scope", func(v value.Value) error {
		if !slices.Contains(catalog.Scopes(), v.Str()) {
			return fmt.Errorf("deploymentScope takes one of %s", strings.Join(catalog.Scopes(), ", "))
		}
		return nil
	})
	return all
})

// marker returns a function that makes an entity whose one prop is its argument.
func marker(name, entityType, prop string, check func(value.Value) error) value.Value {
	class := &entity.Class{Name: name, Type: entityType, Lexicon: Name, Role: entity.Marker}
	return entity.NewFunc(func(a entity.Args) (value.Value, error) {
		return a.New(class, value.Record(value.F(prop, a.At(0)))), check(a.At(0))
	})
}

func parameterProps(a entity.Args) (value.Value, error) {
	if a.At(0).Kind() != value.KindString {
		return value.Value{}, errors.New(`a Parameter takes its type first, as in new Parameter("String")`)
	}
	return value.Record(value.F("type", a.At(0)), value.F("options", a.At(1))), nil
}
