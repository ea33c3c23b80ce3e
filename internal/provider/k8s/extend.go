package k8s

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/crds"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

var _ lexicon.Extensible = Lexicon{}

// InProject returns the lexicon with the custom resources of the project at root.
func (Lexicon) InProject(root string) lexicon.Lexicon { return Lexicon{stored: crds.Open(root)} }

// Extend stores the CustomResourceDefinitions in files, and those of the cluster.
func (Lexicon) Extend(ctx context.Context, c *lexicon.Context, files []*source.File) ([]lexicon.Extension, error) {
	var definitions []value.Value
	if c.EnvNamed {
		client, err := cluster.Connect(c.Setting(Name, "context"))
		if err != nil {
			return nil, err
		}
		resource := &cluster.Resource{GroupKind: object.CRD, APIVersion: object.CRD.Group + "/v1", Plural: "customresourcedefinitions"}
		if definitions, err = client.List(ctx, resource, cluster.ListOptions{}); err != nil {
			return nil, fmt.Errorf("list the CustomResourceDefinitions of %s: %w", client, err)
		}
	}
	for _, file := range files {
		objects, err := object.ReadManifest(file)
		if err != nil {
			return nil, err
		}
		objects = slices.DeleteFunc(objects, func(o value.Value) bool { return object.KindOf(o) != object.CRD })
		if len(objects) == 0 {
			return nil, fmt.Errorf("%s holds no CustomResourceDefinition", file.Name)
		}
		definitions = append(definitions, objects...)
	}
	index, err := fs.ReadFile(lexicon.Library(Lexicon{}), "index.ts")
	if err != nil {
		return nil, err
	}
	composites := strings.Fields(strings.ReplaceAll(string(index), ",", " "))
	return crds.Add(c.Dir, definitions, func(name string) bool { return Lexicon{}.Export(name).Defined() || slices.Contains(composites, name) })
}
