package k8s

import (
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/crds"
)

type versionKind struct{ apiVersion, kind string }

// A kindSet holds the schemas of one build: the built-in ones, the project's stored ones, and those of its own CRDs.
type kindSet struct {
	known  sync.Map // versionKind to *catalog.Kind
	stored *crds.Store
	custom map[versionKind]*catalog.Kind
}

// lookup returns a kind that is known before the build, or nil.
func (s *kindSet) lookup(apiVersion, kind string) *catalog.Kind {
	if found := s.builtIn(apiVersion, kind); found != nil {
		return found
	}
	return s.stored.Lookup(apiVersion, kind)
}

func (s *kindSet) builtIn(apiVersion, kind string) *catalog.Kind {
	found, ok := s.known.Load(versionKind{apiVersion, kind})
	if !ok {
		found, _ = s.known.LoadOrStore(versionKind{apiVersion, kind}, catalog.Lookup(apiVersion, kind))
	}
	return found.(*catalog.Kind)
}

func (s *kindSet) define(crd value.Value) {
	if s.custom == nil {
		s.custom = map[versionKind]*catalog.Kind{}
	}
	for _, kind := range catalog.FromCRD(crd) {
		s.custom[versionKind{kind.APIVersion, kind.Kind}] = kind
	}
}

// of returns the kind of body. One that is not known has a generic type.
func (s *kindSet) of(body value.Value) *catalog.Kind {
	key := versionKind{body.Get("apiVersion").Str(), body.Get("kind").Str()}
	if kind := s.builtIn(key.apiVersion, key.kind); kind != nil {
		return kind
	}
	if kind := s.custom[key]; kind != nil {
		return kind
	}
	if kind := s.stored.Lookup(key.apiVersion, key.kind); kind != nil {
		return kind
	}
	return &catalog.Kind{Namespaced: true, Type: catalog.Generic()}
}
