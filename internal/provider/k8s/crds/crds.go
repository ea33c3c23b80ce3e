// Package crds keeps the CustomResourceDefinitions that a project has added.
// They are files of the project, so a build needs no cluster to know them.
package crds

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Dir holds the definitions, within a project.
const Dir = ".chant/crds"

const indexName = "classes.json"

// An entry is a class in the index.
type entry struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

func (e entry) groupKind() object.GroupKind {
	return object.GroupKind{Group: object.Group(e.APIVersion), Kind: e.Kind}
}

func fileOf(kind object.GroupKind) string {
	return strings.ToLower(kind.Kind) + "." + kind.Group + ".json"
}

// A Store is the definitions of one project. Each is read when it is first needed. A nil Store has none.
type Store struct {
	root  string
	index func() map[string]entry

	mu       sync.Mutex
	versions map[object.GroupKind][]*catalog.Kind
	problems source.Diagnostics
}

// Open returns the store of the project at root.
func Open(root string) *Store {
	s := &Store{root: root, versions: map[object.GroupKind][]*catalog.Kind{}}
	s.index = sync.OnceValue(func() (index map[string]entry) {
		v, err := s.read(indexName)
		if err == nil && json.Unmarshal([]byte(v.JSON()), &index) != nil {
			err = fmt.Errorf("%s must map each class to its apiVersion and kind", path.Join(Dir, indexName))
		}
		if !errors.Is(err, fs.ErrNotExist) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.problems.Add(err)
		}
		return index
	})
	return s
}

func (s *Store) path(name string) string {
	return filepath.Join(s.root, filepath.FromSlash(Dir), filepath.Base(name))
}

func (s *Store) read(name string) (value.Value, error) {
	file, err := source.Read(s.path(name), path.Join(Dir, name))
	if err != nil {
		return value.Value{}, err
	}
	return codec.ParseJSON(file)
}

// Problems returns what was wrong with the files that have been read.
func (s *Store) Problems() source.Diagnostics {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.problems)
}

// Names returns the names of the classes, sorted.
func (s *Store) Names() []string {
	if s == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(s.index()))
}

// Class returns the class exported as name.
func (s *Store) Class(name string) (catalog.Class, bool) {
	if s == nil {
		return catalog.Class{}, false
	}
	e, ok := s.index()[name]
	if !ok {
		return catalog.Class{}, false
	}
	return catalog.Class{Name: name, Type: catalog.TypeName(e.groupKind()), APIVersion: e.APIVersion, Kind: e.Kind}, true
}

// Lookup returns one version of a stored kind, or nil.
func (s *Store) Lookup(apiVersion, kind string) *catalog.Kind {
	if s == nil {
		return nil
	}
	wanted := entry{apiVersion, kind}.groupKind()
	index := s.index()
	s.mu.Lock()
	defer s.mu.Unlock()
	versions, known := s.versions[wanted]
	if !known {
		if nameOf(index, wanted) != "" {
			definition, err := s.read(fileOf(wanted))
			s.problems.Add(err)
			versions = catalog.FromCRD(definition)
		}
		s.versions[wanted] = versions
	}
	if i := slices.IndexFunc(versions, func(k *catalog.Kind) bool { return k.APIVersion == apiVersion }); i >= 0 {
		return versions[i]
	}
	return nil
}

func nameOf(index map[string]entry, kind object.GroupKind) string {
	for name, e := range index {
		if e.groupKind() == kind {
			return name
		}
	}
	return ""
}
