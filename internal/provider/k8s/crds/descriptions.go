package crds

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/support/atomicfile"
)

// What a cluster or a definition says of each field is for editors alone. It is kept apart
// from the definitions, so that no build has to read it.
const (
	descriptionsFile    = ".chant/descriptions.json"
	descriptionsVersion = "v1"
)

// Descriptions hold the text about each field, by its name after that of its type. A type
// without a name goes by the field that holds it: Deployment.spec, example.com/v1/Widget.spec.size.
type Descriptions map[string]string

type storedDescriptions struct {
	Version string       `json:"descriptions"`
	Fields  Descriptions `json:"fields"`
}

// Descriptions returns those that the project has stored.
func (s *Store) Descriptions() (Descriptions, error) {
	stored := storedDescriptions{Version: descriptionsVersion, Fields: Descriptions{}}
	if s == nil {
		return stored.Fields, nil
	}
	text, err := os.ReadFile(filepath.Join(s.root, descriptionsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return stored.Fields, nil
	}
	if isReadable := json.Unmarshal(text, &stored) == nil && stored.Version == descriptionsVersion && stored.Fields != nil; err == nil && !isReadable {
		err = fmt.Errorf("%s is not in the format %s: delete it, and run cantor update --from or --crd again", descriptionsFile, descriptionsVersion)
	}
	return stored.Fields, err
}

// Describe stores what the types of some kinds say of their fields, beside what is stored already.
func (s *Store) Describe(kinds []*catalog.Kind) error {
	all, err := s.Descriptions()
	if err != nil {
		return err
	}
	learnt := Descriptions{}
	for _, kind := range kinds {
		mapFields(kind.Type, rootName(kind), map[*schema.Type]*schema.Type{}, func(key string, f *schema.Field) {
			// Two groups may have a type of one name.
			if f.Description != "" && learnt[key] == "" {
				learnt[key] = f.Description
			}
		})
	}
	if len(learnt) == 0 {
		return nil
	}
	maps.Copy(all, learnt)
	text, err := json.MarshalIndent(storedDescriptions{Version: descriptionsVersion, Fields: all}, "", "  ")
	path := filepath.Join(s.root, descriptionsFile)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return atomicfile.Write(path, append(text, '\n'))
}

// Annotate returns a copy of a kind whose fields have their descriptions.
func (d Descriptions) Annotate(kind *catalog.Kind) *catalog.Kind {
	if len(d) == 0 || kind == nil {
		return kind
	}
	annotated := *kind
	annotated.Type = mapFields(kind.Type, rootName(kind), map[*schema.Type]*schema.Type{}, func(key string, f *schema.Field) { f.Description = d[key] })
	return &annotated
}

func rootName(kind *catalog.Kind) string { return kind.APIVersion + "/" + kind.Kind }

// mapFields copies a type, and calls visit for each field of the copy, at any depth.
func mapFields(t *schema.Type, name string, copies map[*schema.Type]*schema.Type, visit func(key string, f *schema.Field)) *schema.Type {
	if t == nil || copies[t] != nil {
		return copies[t]
	}
	copied := new(*t)
	copies[t] = copied
	name = cmp.Or(t.Name, name)
	copied.Elem = mapFields(t.Elem, name, copies, visit)
	copied.Fields = slices.Clone(t.Fields)
	for i := range copied.Fields {
		f := &copied.Fields[i]
		key := name + "." + f.Name
		visit(key, f)
		f.Type = mapFields(f.Type, key, copies, visit)
	}
	return copied
}
