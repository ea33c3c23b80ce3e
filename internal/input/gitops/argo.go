package gitops

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/kustomize"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// What Argo CD does is described at https://argo-cd.readthedocs.io/en/stable/user-guide/application_sources/.

// The two names of the cluster that Argo CD runs in.
const (
	ownServer  = "https://kubernetes.default.svc"
	ownCluster = "in-cluster"
)

// An appSource is one source of an Application.
type appSource struct {
	*follower
	app  *holder
	path value.Path // within the Application
	// overrides are the files that have been laid over the source's settings, the weakest first.
	overrides []*holder
	value.Value
}

func (f *follower) application(ctx context.Context, h *holder) error {
	destination := h.spec().Get("destination")
	named := cmp.Or(strings.TrimSuffix(destination.Get("server").Str(), "/"), destination.Get("name").Str(), ownCluster)
	if named != ownCluster && !strings.HasPrefix(named, ownServer) {
		return unfollowed("it deploys to another cluster")
	}
	paths := []value.Path{value.Keys("spec", "source")}
	if several := h.spec().Get("sources"); !several.Empty() {
		// Of two sources that give one object the last wins, and here the first to be added does.
		paths = nil
		for i := range slices.Backward(several.Items()) {
			paths = append(paths, value.Keys("spec", "sources").Index(i))
		}
	}
	for _, at := range paths {
		s := &appSource{follower: f, app: h, path: at, Value: h.Props.At(at)}
		result, problems, err := s.build(ctx)
		f.report(h, err)
		if result != nil {
			placeIn(result, destination.Get("namespace"))
		}
		f.add(h, result, problems)
	}
	return nil
}

// build picks the tool as Argo CD does: by the source's settings, else by the files in its folder.
func (s *appSource) build(ctx context.Context) (*input.Result, source.Diagnostics, error) {
	switch {
	case s.Get("plugin").Defined():
		return nil, nil, unfollowed("it is built by a plugin")
	case s.Get("chart").Defined():
		return s.chart(ctx, "")
	case s.Get("ref").Defined() && !s.Get("path").Defined():
		return nil, nil, nil // it only lends files to another source
	}
	dir, err := s.locate(s.app, s.Get("repoURL").Str(), s.Get("path").Str())
	if err == nil {
		err = s.override(dir)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case s.Get("directory").Defined():
	case exists(filepath.Join(dir, "Chart.yaml")) && !s.Get("kustomize").Defined():
		return s.chart(ctx, dir)
	case kustomize.FileIn(dir) != "":
		result, problems := kustomize.Build(ctx, s.Context, s.app.request(), s.kustomizeRoot(dir))
		return result, problems, nil
	}
	return s.directory(ctx, dir)
}

// placeIn gives the destination's namespace to the objects that need one and name none.
func placeIn(result *input.Result, namespace value.Value) {
	for _, e := range result.Entities {
		isClusterWide := catalog.IsClusterWide(e.Props.Get("apiVersion").Str(), e.Props.Get("kind").Str())
		if namespace.Str() != "" && !isClusterWide && object.Meta(e.Props, "namespace") == "" {
			props := e.Props.Clone()
			props.Put(value.Keys("metadata", "namespace"), namespace)
			reshape(e, props)
		}
	}
}

func (s *appSource) directory(ctx context.Context, dir string) (*input.Result, source.Diagnostics, error) {
	options := s.Get("directory")
	hasJsonnet := false
	files, err := filesBelow(dir, options.Get("recurse").True(), func(relative string, isFolder bool) bool {
		isIncluded := matchesGlob(cmp.Or(options.Get("include").Str(), "*"), relative)
		if isFolder || !isIncluded || matchesGlob(options.Get("exclude").Str(), relative) {
			return false
		}
		hasJsonnet = hasJsonnet || path.Ext(relative) == ".jsonnet"
		isRead := manifests.IsFile(relative) || options.Get("disableExtensionFilter").True()
		return isRead && s.mayHoldObjects(filepath.Join(dir, relative))
	})
	if hasJsonnet {
		return nil, nil, unfollowed("it has Jsonnet files")
	}
	if err != nil || len(files) == 0 {
		return nil, nil, err
	}
	request := s.app.request()
	request.Dir = dir
	request.Args = value.Of(files)
	result, problems := manifests.Source{}.Read(ctx, s.Context, request)
	return result, problems, nil
}

// mayHoldObjects reports whether Argo CD takes a file for a manifest. It passes over other data, and what is marked.
func (s *appSource) mayHoldObjects(path string) bool {
	file, err := s.ReadArgument(s.app.request(), value.String(path))
	if err != nil {
		return true // the reader of manifests reports it
	}
	mentions := func(text string) bool { return strings.Contains(file.Text, text) }
	return mentions("apiVersion") && mentions("kind") && mentions("metadata") && !mentions("+argocd:skip-file-rendering")
}

// matchesGlob reads a pattern as Argo CD does: a star crosses folders, and braces hold alternatives.
func matchesGlob(pattern, name string) bool {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\{`, "(", `\}`, ")", ",", "|").Replace(regexp.QuoteMeta(pattern))
	matches, _ := regexp.MatchString("^(?:"+expression+")$", name) // unbalanced braces match nothing
	return matches
}

// kustomizeRoot lays the source's settings over the kustomization, as kustomize edit would.
func (s *appSource) kustomizeRoot(dir string) kustomize.Root {
	inApplication := s.app.lend(s.path.Key("kustomize"))
	given := inApplication
	for _, h := range s.overrides {
		if over := h.lend(value.Keys("kustomize")); over.Defined() {
			given = merged(given.Clone(), over)
		}
	}
	settings := value.Record()
	for _, key := range []string{"namespace", "namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "patches", "components", "replicas"} {
		if setting := given.Get(key); !setting.Empty() {
			settings.Object().Set(key, setting)
		}
	}
	if labels := given.Get("commonLabels"); labels.Defined() && given.Get("labelWithoutSelector").True() {
		settings.Object().Delete("commonLabels")
		entry := value.Record(value.F("pairs", labels), value.F("includeTemplates", value.Bool(given.Get("labelIncludeTemplates").True())))
		settings.Object().Set("labels", value.List(entry))
	}
	for _, entry := range given.Get("replicas").Items() {
		if count := entry.Get("count"); count.Kind() == value.KindString {
			number, _ := value.DecodeJSON(count.Str()) // what is no number is left out
			entry.Put(value.Keys("count"), number.From(count.Origin))
		}
	}
	var images []value.Value
	for _, text := range given.Get("images").Items() {
		images = append(images, kustomize.ImageEntry(text))
	}
	if len(images) > 0 {
		settings.Object().Set("images", value.List(images...))
	}
	root := kustomize.Root{Dir: dir, Settings: settings}
	// An image that Image Updater has pinned is edited where it did that.
	if s.setter("kustomize").holder.owns(given.Span()) {
		root.Home = given
	}
	return root
}

// chart renders a chart in a folder, or without one that of a chart repository.
func (s *appSource) chart(ctx context.Context, dir string) (*input.Result, source.Diagnostics, error) {
	options := s.Get("helm")
	r := &release{follower: s.follower, holder: s.app, args: value.Record()}
	r.set("name", cmp.Or(options.Get("releaseName").Str(), s.app.key().Name))
	r.set("namespace", cmp.Or(options.Get("namespace").Str(), s.app.spec().Get("destination", "namespace").Str()))
	r.args.Object().Set("skipCRDs", value.Bool(options.Get("skipCrds").True()))
	r.set("chart", cmp.Or(dir, s.Get("chart").Str()))
	if dir == "" {
		repository := s.Get("repoURL").Str()
		if !strings.Contains(repository, "://") {
			repository = "oci://" + repository
		}
		r.set("repo", repository)
		r.set("version", s.Get("targetRevision").Text())
	}
	if !options.Get("fileParameters").Empty() {
		return nil, nil, unfollowed("it has fileParameters")
	}
	for _, name := range options.Get("valueFiles").Strings() {
		files, err := s.valueFiles(dir, name)
		if isIgnored := isMissing(err) && options.Get("ignoreMissingValueFiles").True(); err != nil && !isIgnored {
			return nil, nil, err
		}
		for _, file := range files {
			r.layers = append(r.layers, layer{file: file})
		}
	}
	// With valuesObject, values is ignored. New keys go where the Application has its others.
	hasOwnFile := len(r.layers) > 0 && r.layers[len(r.layers)-1].file != filepath.Join(dir, "values.yaml")
	switch {
	case !options.Get("valuesObject").Defined() && options.Get("values").Str() != "":
		r.layers = append(r.layers, layer{datum: s.setter("helm", "values"), isText: true})
	case options.Get("valuesObject").Defined() || !hasOwnFile:
		r.layers = append(r.layers, layer{datum: datum{holder: s.app, path: s.path.Key("helm").Key("valuesObject")}})
	}
	r.target = len(r.layers) - 1
	for _, h := range s.overrides {
		r.layers = append(r.layers, layer{datum: datum{holder: h, path: value.Keys("helm", "valuesObject")}})
	}
	parameters := s.setter("helm", "parameters")
	for i, parameter := range parameters.text.Items() {
		given := datum{holder: parameters.holder, path: parameters.path.Index(i).Key("value"), text: parameter.Get("value")}
		expanded, err := s.expand(given.text.Text())
		if err != nil {
			return nil, nil, err
		}
		given.text.Data = expanded
		r.layers = append(r.layers, layer{datum: given, sets: parameter.Get("name").Str(), asString: parameter.Get("forceString").True()})
	}
	result, problems := r.render(ctx)
	return result, problems, nil
}

// valueFiles returns the paths that an entry of valueFiles stands for: beside the chart, from the repository's root, or in the source that $name refers to.
func (s *appSource) valueFiles(chartDir, name string) ([]string, error) {
	address := s.Get("repoURL").Str()
	ref, within, _ := strings.Cut(name, "/")
	switch referred := withField(s.app.spec().Get("sources"), "ref", strings.TrimPrefix(ref, "$")); {
	case strings.HasPrefix(ref, "$") && referred.Defined():
		address = referred.Get("repoURL").Str()
	case chartDir == "" || strings.Contains(name, "://"):
		return nil, unfollowed("its values file %s is not in this repository", path.Base(name))
	case ref != "":
		within = path.Join(s.Get("path").Str(), name)
	}
	pattern, err := s.expand(within)
	if err != nil {
		return nil, err
	}
	return s.locateAll(s.app, address, pattern)
}
