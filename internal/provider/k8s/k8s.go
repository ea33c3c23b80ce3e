// Package k8s is the Kubernetes lexicon. This package is its offline half:
// exports, rendering and validation. The online half is package live.
package k8s

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/crds"
	"github.com/cantor-iac/cantor/internal/provider/k8s/live"
	"github.com/cantor-iac/cantor/internal/provider/k8s/rules"
)

// Name is the lexicon's name.
const Name = "k8s"

// Lexicon implements [lexicon.Lexicon].
type Lexicon struct {
	stored *crds.Store // the project's custom resources; may be nil
}

var (
	_ lexicon.Lexicon   = Lexicon{}
	_ lexicon.PathNamer = Lexicon{}
)

// New returns the lexicon.
func New() Lexicon { return Lexicon{} }

var (
	defaultLabels      = &entity.Class{Name: "defaultLabels", Type: "K8s::DefaultLabels", Lexicon: Name, Role: entity.Marker}
	defaultAnnotations = &entity.Class{Name: "defaultAnnotations", Type: "K8s::DefaultAnnotations", Lexicon: Name, Role: entity.Marker}

	attributes = []entity.Attribute{{Member: "name", Name: "name"}, {Member: "namespace", Name: "namespace"}, {Member: "uid", Name: "uid"}}

	classes sync.Map // catalog.Class to *entity.Class
)

// Name returns [Name].
func (Lexicon) Name() string { return Name }

//go:embed lib editor
var embedded embed.FS

// Files returns the built-in composites, and what an editor needs.
func (Lexicon) Files() fs.FS { return embedded }

// Rules returns the lint rules.
func (Lexicon) Rules() []linting.Rule { return rules.All() }

// Class returns a generated class. Its Info is a [catalog.Class].
func (l Lexicon) Class(name string) *entity.Class {
	info, ok := catalog.ClassNamed(name)
	if !ok {
		if info, ok = l.stored.Class(name); !ok {
			return nil
		}
	}
	class, ok := classes.Load(info)
	if !ok {
		made := &entity.Class{Name: name, Type: info.Type, Lexicon: Name, Role: entity.Property, Info: info}
		if info.Kind != "" {
			made.Role = entity.Resource
			made.Attributes = attributes
		}
		class, _ = classes.LoadOrStore(info, made)
	}
	return class.(*entity.Class)
}

// added returns the classes that the project has beyond the generated ones.
func (l Lexicon) added() (added []catalog.Class) {
	for _, name := range l.stored.Names() {
		if _, generated := catalog.ClassNamed(name); !generated {
			class, _ := l.stored.Class(name)
			added = append(added, class)
		}
	}
	return added
}

// Export returns a class, function or constant.
func (l Lexicon) Export(name string) value.Value {
	switch name {
	case defaultLabels.Name:
		return markerFunc(defaultLabels)
	case defaultAnnotations.Name:
		return markerFunc(defaultAnnotations)
	case "microTime":
		return entity.NewFunc(microTime)
	}
	if class := l.Class(name); class != nil {
		return value.Value{Data: class}
	}
	return catalog.Constant(name)
}

// ExportNames yields all that Export knows.
func (l Lexicon) ExportNames() iter.Seq[string] {
	names := slices.AppendSeq([]string{defaultLabels.Name, defaultAnnotations.Name, "microTime"}, catalog.ConstantNames())
	for _, class := range slices.AppendSeq(l.added(), catalog.Classes()) {
		names = append(names, class.Name)
	}
	return slices.Values(names)
}

// Observe compares a build with its cluster.
func (Lexicon) Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	return live.Observe(ctx, r)
}

// Await implements [lexicon.Waiter].
func (Lexicon) Await(ctx context.Context, c *lexicon.Context, w lexicon.Wait) error {
	return live.Await(ctx, c, w)
}

// NamePath names the keyed elements on a path as a plan does.
func (Lexicon) NamePath(r *lexicon.Resource, path value.Path) value.Path {
	shape, _ := r.Info.(*schema.Type)
	return plan.Rules{List: live.List}.NamePath(r.Body, shape, path)
}

func markerFunc(class *entity.Class) value.Value {
	return entity.NewFunc(func(args entity.Args) (value.Value, error) {
		if args.At(0).Kind() != value.KindObject {
			return value.Value{}, source.Errorf(args.Span, "%s takes an object of strings, not %s", class.Name, entity.Describe(args.At(0)))
		}
		return args.New(class, args.At(0)), nil
	})
}

func microTime(args entity.Args) (value.Value, error) {
	date, ok := args.At(0).Data.(*entity.Date)
	if !ok {
		return value.Value{}, errors.New(`microTime needs a date, because a build has no clock: write microTime(new Date("2030-01-01T00:00:00Z"))`)
	}
	return value.String(time.UnixMilli(int64(date.Millis)).UTC().Format("2006-01-02T15:04:05.000000Z")), nil
}
