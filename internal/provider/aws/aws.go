// Package aws is the lexicon for CloudFormation. This package is its offline
// half: what source imports, and the template that it builds. Package stack plans and applies.
package aws

import (
	"context"
	"embed"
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
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/rules"
	"github.com/cantor-iac/cantor/internal/provider/aws/stack"
)

const name = "aws"

// Lexicon is the aws lexicon.
type Lexicon struct{}

var _ lexicon.Lexicon = Lexicon{}

// Name returns "aws".
func (Lexicon) Name() string { return name }

//go:embed lib editor
var embedded embed.FS

// Files returns the built-in composites, and what an editor needs.
func (Lexicon) Files() fs.FS { return embedded }

// Rules returns the lint rules.
func (Lexicon) Rules() []linting.Rule { return rules.All() }

// written returns the exports that are not generated classes.
func written() map[string]value.Value {
	exports := intrinsics()
	maps.Copy(exports, markers())
	maps.Copy(exports, actions())
	exports["asset"] = entity.NewFunc(newAsset)
	return exports
}

// Export returns a function, a constant or a class.
func (l Lexicon) Export(export string) value.Value {
	if v, ok := handWritten()[export]; ok {
		return v.Clone()
	}
	if class := l.Class(export); class != nil {
		return value.Value{Data: class}
	}
	return value.Value{}
}

var (
	handWritten = sync.OnceValue(written)
	classes     sync.Map // export to *entity.Class
)

// Class returns the class of a resource or property type.
func (Lexicon) Class(export string) *entity.Class {
	if class, ok := classes.Load(export); ok {
		return class.(*entity.Class)
	}
	row, ok := catalog.ClassNamed(export)
	if !ok {
		return nil
	}
	class := &entity.Class{Name: export, Type: row.Type, Lexicon: name, Role: entity.Property}
	if row.Resource {
		class.Role = entity.Resource
		class.Member = otherAttribute
	}
	for _, member := range row.Members {
		class.Attributes = append(class.Attributes, entity.Attribute{Member: member, Name: catalog.AttributeName(member)})
	}
	stored, _ := classes.LoadOrStore(export, class)
	return stored.(*entity.Class)
}

// otherAttribute finds an attribute that CloudFormation has and the class does not list.
func otherAttribute(of *entity.Instance, member string, at source.Span) value.Value {
	attribute := catalog.AttributeName(member)
	if rest, ok := strings.CutPrefix(member, "Outputs_"); ok {
		attribute = "Outputs." + rest
	}
	if !catalog.Lookup(of.Class.Type).HasAttribute(attribute) {
		return value.Value{}
	}
	return value.Value{Data: &entity.Attr{Of: of, Name: attribute}, Origin: value.Written(at)}
}

// ExportNames yields every export, once.
func (Lexicon) ExportNames() iter.Seq[string] {
	names := slices.AppendSeq(slices.Collect(catalog.Exports()), maps.Keys(handWritten()))
	slices.Sort(names)
	return slices.Values(slices.Compact(names))
}

// NamePath names the keyed elements on a path as a plan does.
func (Lexicon) NamePath(r *lexicon.Resource, path value.Path) value.Path {
	return drift.NamePath(catalog.Lookup(r.Type), r.Body, path)
}

// RollBack implements [lexicon.RollBacker].
func (Lexicon) RollBack(ctx context.Context, c *lexicon.Context, progress func(format string, args ...any)) error {
	return stack.RollBack(ctx, c, progress)
}

// FindMerged implements [lexicon.MergeFinder].
func (Lexicon) FindMerged(ctx context.Context, whole *lexicon.Context, parts []*lexicon.Request) (string, error) {
	return stack.FindMerged(ctx, whole, parts)
}

// Sync implements [lexicon.Syncer].
func (Lexicon) Sync(ctx context.Context, c *lexicon.Context, request lexicon.Sync) (lexicon.Synced, error) {
	return stack.Sync(ctx, c, request)
}

// Observe compares the build with its CloudFormation stack.
func (Lexicon) Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	return stack.Observe(ctx, r)
}
