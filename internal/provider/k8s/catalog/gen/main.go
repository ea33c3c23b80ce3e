// Gen writes the catalog's embedded files into the current folder. Schemas come
// from a throwaway API server with every API version on, and names from the
// project format's tables in ../shared. No description text is kept.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// defaults lists what the server fills in although its OpenAPI does not say so.
//
//go:embed defaults.txt
var defaults string

func main() {
	names := filepath.Join(testenv.Root(), "..", "shared", "chant")
	if err := errors.Join(writeNames(names), writeSchemas(context.Background())); err != nil {
		log.Fatal(err)
	}
}

func writeTable(name string, rows [][]string) error {
	return os.WriteFile(name, []byte(schema.NewTable(rows)), 0o644)
}

// addedClasses are those that the project format's tables lack.
var addedClasses = [][]string{
	{"ExternalSecret", "K8s::ExternalSecrets::ExternalSecret", "external-secrets.io/v1", "ExternalSecret"},
	{"SecretStore", "K8s::ExternalSecrets::SecretStore", "external-secrets.io/v1", "SecretStore"},
	{"ClusterSecretStore", "K8s::ExternalSecrets::ClusterSecretStore", "external-secrets.io/v1", "ClusterSecretStore"},
	{"SealedSecret", "K8s::Bitnami::SealedSecret", "bitnami.com/v1alpha1", "SealedSecret"},
}

func writeNames(dir string) error {
	names, err := os.ReadFile(filepath.Join(dir, "names-k8s.tsv"))
	if err != nil {
		return err
	}
	classes := slices.Clone(addedClasses)
	var constants, groups [][]string
	for _, line := range strings.Split(strings.TrimRight(string(names), "\n"), "\n")[1:] {
		row := schema.Row(line)
		class := []string{row.Key(), row.Column(2)}
		if row.Column(1) == "resource" {
			class = append(class, row.Column(3), row.Column(4))
		}
		classes = append(classes, class)
	}
	text, err := os.ReadFile(filepath.Join(dir, "constants.json"))
	if err != nil {
		return err
	}
	all, err := value.DecodeJSON(text)
	if err != nil {
		return err
	}
	for _, f := range all.Get("k8s").Fields() {
		constants = append(constants, []string{f.Key, f.Value.JSON()})
	}
	for _, f := range all.Get("tables", "k8sGroupApiVersions").Fields() {
		groups = append(groups, []string{f.Key, f.Value.Str()})
	}
	return errors.Join(writeTable("classes.tsv", classes), writeTable("constants.tsv", constants), writeTable("groups.tsv", groups))
}

func writeSchemas(ctx context.Context) error {
	server, err := kubetest.Launch("KUBE_CONTROLLERS=none",
		"KUBE_API_FLAGS=--runtime-config=api/all=true --feature-gates=AllAlpha=true,AllBeta=true")
	if err != nil {
		return err
	}
	defer server.Stop()
	api, err := server.Client.Discover(ctx)
	if err != nil {
		return err
	}
	var archive schema.Writer
	var kinds [][]string
	converters := map[string]*catalog.Converter{}
	for r := range api.All() {
		if converters[r.APIVersion] == nil {
			document, err := server.Client.OpenAPI(ctx, r.APIVersion)
			if err != nil {
				return fmt.Errorf("%s: %w", r.APIVersion, err)
			}
			converters[r.APIVersion] = catalog.NewConverter(document)
		}
		t, err := convert(converters[r.APIVersion], r)
		if err != nil {
			return err
		}
		name := r.APIVersion + " " + r.Kind
		scope := "cluster"
		if r.Namespaced {
			scope = "namespaced"
		}
		kinds = append(kinds, []string{name, r.Plural, scope})
		if err := archive.Add(name, t, nil); err != nil {
			return err
		}
	}
	return errors.Join(writeTable("kinds.tsv", kinds), os.WriteFile("schemas.bin", archive.Bytes(), 0o644))
}

func convert(converter *catalog.Converter, r *cluster.Resource) (*schema.Type, error) {
	root := converter.Kind(r.APIVersion, r.Kind)
	if root == nil {
		return nil, fmt.Errorf("the OpenAPI of %s lacks %s", r.APIVersion, r.Kind)
	}
	for line := range strings.Lines(defaults) {
		place, text, _ := strings.Cut(line, " ")
		name, key, _ := strings.Cut(place, ".")
		given, err := value.DecodeJSON(text)
		if err != nil {
			return nil, fmt.Errorf("default of %s: %w", place, err)
		}
		for _, t := range converter.Types {
			if field := t.Field(key); t.Name == name && field != nil {
				field.Default = given
				field.Flags = field.Flags &^ schema.Required
			}
		}
	}
	return root, nil
}
