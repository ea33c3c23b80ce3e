package k8s

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/crds"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

var _ lexicon.Extensible = Lexicon{}

// InProject returns the lexicon with the custom resources of the project at root.
func (Lexicon) InProject(root string) lexicon.Lexicon { return Lexicon{stored: crds.Open(root)} }

// Extend stores the CustomResourceDefinitions in files, and those of the cluster, with what they and the cluster say of each field.
func (Lexicon) Extend(ctx context.Context, c *lexicon.Context, files []*source.File) ([]lexicon.Extension, error) {
	var definitions []value.Value
	var described []*catalog.Kind
	if c.EnvNamed {
		client, err := cluster.Connect(c.Setting(Name, "context"))
		if err != nil {
			return nil, err
		}
		resource := &cluster.Resource{GroupKind: object.CRD, APIVersion: object.CRD.Group + "/v1", Plural: "customresourcedefinitions"}
		if definitions, err = client.List(ctx, resource, cluster.ListOptions{}); err != nil {
			return nil, fmt.Errorf("list the CustomResourceDefinitions of %s: %w", client, err)
		}
		if described, err = builtInKinds(ctx, client); err != nil {
			return nil, fmt.Errorf("read the schemas of %s: %w", client, err)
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
	for _, definition := range definitions {
		described = append(described, catalog.FromCRD(definition)...)
	}
	added, err := crds.Add(c.Dir, definitions, func(name string) bool { return Lexicon{}.Export(name).Defined() || slices.Contains(composites, name) })
	if err != nil {
		return nil, err
	}
	return added, crds.Open(c.Dir).Describe(described)
}

// builtInKinds returns the kinds that have a class, as the cluster describes them.
func builtInKinds(ctx context.Context, client *cluster.Client) (kinds []*catalog.Kind, err error) {
	converters := map[string]*catalog.Converter{}
	for class := range catalog.Classes() {
		if class.Kind == "" || !catalog.IsBuiltIn(class.APIVersion, class.Kind) {
			continue
		}
		if converters[class.APIVersion] == nil {
			document, err := client.OpenAPI(ctx, class.APIVersion)
			if isUnserved := cluster.Status(err).Code == http.StatusNotFound; err != nil && !isUnserved {
				return nil, err
			}
			converters[class.APIVersion] = catalog.NewConverter(document)
		}
		kinds = append(kinds, &catalog.Kind{APIVersion: class.APIVersion, Kind: class.Kind, Type: converters[class.APIVersion].Kind(class.APIVersion, class.Kind)})
	}
	return kinds, nil
}
