package gitops

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Beside an Application itself, two things have a say in its source: files of overrides in the source's
// folder, to which Argo CD Image Updater writes, and the variables of the build environment.
// See https://argo-cd.readthedocs.io/en/stable/user-guide/parameters/ and build-environment.

// toolSettings are the fields of a source that a file of overrides may set.
var toolSettings = []string{"helm", "kustomize", "directory", "plugin"}

// override lays the files of overrides in a folder over the source.
func (s *appSource) override(dir string) error {
	own := s.app.key()
	names := []string{".argocd-source.yaml", ".argocd-source-" + own.Name + ".yaml", ".argocd-source-" + own.Namespace + "_" + own.Name + ".yaml"}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if !exists(path) {
			continue
		}
		file, err := s.ReadArgument(s.app.request(), value.String(path))
		if err != nil {
			return err
		}
		settings, err := valuesIn(file)
		if err != nil {
			return err
		}
		s.overrides = append(s.overrides, &holder{Entity: manifests.Entity(settings, settings.Span()), result: &input.Result{Request: s.app.request()}})
		s.Value = s.Clone()
		for _, key := range toolSettings {
			if setting := settings.Get(key); setting.Defined() {
				s.Object().Set(key, merged(s.Get(key), setting.Clone()))
			}
		}
	}
	return nil
}

// setter returns the object that decides a setting of the source, and where in it that is written.
func (s *appSource) setter(keys ...string) datum {
	for _, h := range slices.Backward(s.overrides) {
		if setting := h.Props.Get(keys...); setting.Defined() {
			return datum{holder: h, path: value.Keys(keys...), text: setting}
		}
	}
	return datum{holder: s.app, path: slices.Concat(s.path, value.Keys(keys...)), text: s.Get(keys...)}
}

// expand fills in the variables of the build environment. Argo CD leaves an unknown one empty.
func (s *appSource) expand(text string) (expanded string, err error) {
	spec := s.app.spec()
	known := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.app.key().Name,
		"ARGOCD_APP_NAMESPACE":              spec.Get("destination", "namespace").Str(),
		"ARGOCD_APP_PROJECT_NAME":           cmp.Or(spec.Get("project").Str(), "default"),
		"ARGOCD_APP_SOURCE_PATH":            s.Get("path").Str(),
		"ARGOCD_APP_SOURCE_REPO_URL":        s.Get("repoURL").Str(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.Get("targetRevision").Text(),
	}
	expanded = os.Expand(text, func(name string) string {
		if strings.HasPrefix(name, "ARGOCD_APP_REVISION") || strings.HasPrefix(name, "KUBE_") {
			err = unfollowed("it uses $%s, which only Argo CD knows", name)
		}
		return known[name]
	})
	return expanded, err
}
