package gitops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/kustomize"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// What Flux does is described at https://fluxcd.io/flux/components/.

// kustomizeSettings maps the fields of a Kustomization's spec to those of a kustomization that they set.
var kustomizeSettings = [][2]string{
	{"targetNamespace", "namespace"}, {"namePrefix", "namePrefix"}, {"nameSuffix", "nameSuffix"},
	{"patches", "patches"}, {"images", "images"}, {"components", "components"},
}

func (f *follower) kustomization(ctx context.Context, h *holder) error {
	spec := h.spec()
	if spec.Get("kubeConfig").Defined() {
		return unfollowed("it deploys to another cluster")
	}
	dir, err := f.fluxPath(h, spec.Get("sourceRef"), spec.Get("path").Str())
	if err != nil {
		return err
	}
	variables, err := f.variablesOf(h)
	if err != nil {
		return err
	}
	root := kustomize.Root{Dir: dir, Settings: value.Record(), Unrestricted: true}
	for _, names := range kustomizeSettings {
		if setting := h.lend(value.Keys("spec", names[0])); !setting.Empty() {
			root.Settings.Object().Set(names[1], setting)
		}
	}
	if components := root.Settings.Get("components"); components.Defined() && spec.Get("ignoreMissingComponents").True() {
		present := slices.DeleteFunc(components.Items(), func(c value.Value) bool { return !exists(filepath.Join(dir, c.Str())) })
		root.Settings.Object().Set("components", value.List(present...))
	}
	if kustomize.FileIn(dir) == "" {
		if root.Resources, err = generatedResources(dir); len(root.Resources) == 0 {
			return err
		}
	}
	if needsHome := !root.Settings.Empty() || len(root.Resources) > 0; needsHome && h.owns(spec.Span()) {
		root.Home = resolved(spec)
	}
	result, problems := kustomize.Build(ctx, f.Context, h.request(), root)
	problems.Add(variables.substitute(result))
	addCommonMetadata(result, h)
	f.add(h, result, problems)
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// generatedResources lists what Flux builds in a folder that has no kustomization: all YAML files below it, and the folders that have one.
func generatedResources(dir string) ([]string, error) {
	return filesBelow(dir, true, func(relative string, isFolder bool) bool {
		if isFolder {
			return kustomize.FileIn(filepath.Join(dir, relative)) != ""
		}
		return path.Ext(relative) == ".yaml" || path.Ext(relative) == ".yml"
	})
}

// addCommonMetadata puts h's labels and annotations on the objects themselves.
func addCommonMetadata(result *input.Result, h *holder) {
	common := h.spec().Get("commonMetadata")
	if common.Empty() {
		return
	}
	for _, e := range result.Entities {
		props := e.Props.Clone()
		for _, section := range []string{"labels", "annotations"} {
			for _, entry := range common.Get(section).Fields() {
				props.Put(value.Keys("metadata", section, entry.Key), entry.Value)
			}
		}
		reshape(e, props)
	}
}

// fluxPath returns the real path of something within the artifact of a Flux source.
func (f *follower) fluxPath(h *holder, reference value.Value, within string) (string, error) {
	key := h.keyOf(fluxSourceGroup, reference)
	if key.Kind == "ExternalArtifact" {
		return f.generatedPath(h, key, path.Clean("/"+within))
	}
	if key.Kind != "GitRepository" {
		return "", unfollowed("its source is the %s %s, and only this git repository can be read", key.Kind, key.Name)
	}
	repository, err := f.find(key)
	if err != nil {
		return "", err
	}
	// flux bootstrap keeps the repository's own GitRepository in a folder that the sources need not include.
	address := ""
	if repository != nil {
		address = repository.spec().Get("url").Str()
	}
	return f.locate(h, address, within)
}

var artifactGenerator = object.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}

// generatedPath follows a path within an artifact back to the folder that an ArtifactGenerator copies there.
func (f *follower) generatedPath(h *holder, artifact object.Key, within string) (string, error) {
	for key, generator := range f.known {
		if key.GroupKind != artifactGenerator || key.Namespace != artifact.Namespace {
			continue
		}
		spec := generator.spec()
		// A later copy overwrites an earlier one.
		for _, copying := range slices.Backward(withField(spec.Get("artifacts"), "name", artifact.Name).Get("copy").Items()) {
			from, copiesContents := strings.CutSuffix(copying.Get("from").Str(), "/**")
			to := strings.TrimSuffix(strings.TrimPrefix(copying.Get("to").Str(), "@artifact"), "/")
			if rest, isBelow := strings.CutPrefix(within+"/", to+"/"); copiesContents && isBelow {
				alias, folder, _ := strings.Cut(strings.TrimPrefix(from, "@"), "/")
				if origin := withField(spec.Get("sources"), "alias", alias); origin.Get("kind").Str() != artifact.Kind {
					return f.fluxPath(h, origin, path.Join(folder, rest))
				}
			}
		}
	}
	if f.patient {
		return "", errLater
	}
	return "", unfollowed("no ArtifactGenerator among the sources copies a whole folder to %s of the artifact %s", within, artifact.Name)
}

// withField returns the first element of a list that has a text under a key.
func withField(list value.Value, key, text string) value.Value {
	i := slices.IndexFunc(list.Items(), func(v value.Value) bool { return v.Get(key).Str() == text })
	return list.At(value.Path{}.Index(i))
}

func (f *follower) helmRelease(ctx context.Context, h *holder) error {
	spec := h.spec()
	if spec.Get("kubeConfig").Defined() {
		return unfollowed("it deploys to another cluster")
	}
	r := &release{follower: f, holder: h, args: value.Record()}
	r.set("name", fluxReleaseName(h))
	r.set("namespace", cmp.Or(spec.Get("targetNamespace").Str(), h.key().Namespace))
	r.args.Object().Set("skipCRDs", value.Bool(spec.Get("install", "crds").Str() == "Skip"))
	if err := r.fluxChart(); err != nil {
		return err
	}
	var targeted []layer
	for _, reference := range spec.Get("valuesFrom").Items() {
		store, err := f.store(h, reference)
		if err != nil {
			return err
		}
		key := cmp.Or(reference.Get("valuesKey").Str(), "values.yaml")
		d, found := f.data(store)[key]
		switch target := reference.Get("targetPath").Str(); {
		case !found && reference.Get("optional").True():
		case !found:
			return unfollowed("%s has no key %s", store.key(), key)
		case target != "":
			targeted = append(targeted, layer{datum: d, sets: target})
		default:
			r.layers = append(r.layers, layer{datum: d, isText: true})
		}
	}
	r.layers = append(r.layers, layer{datum: datum{holder: h, path: value.Keys("spec", "values")}})
	r.target = len(r.layers) - 1
	// A value that is given for one path wins even over the inline ones.
	r.layers = append(r.layers, targeted...)

	result, problems := r.render(ctx)
	if result != nil {
		problems.Add(f.postRender(result, h))
		addCommonMetadata(result, h)
	}
	f.add(h, result, problems)
	return nil
}

// A release's name has a limit. Flux cuts a longer one, and ends it with a hash.
const (
	longestReleaseName = 53
	keptOfReleaseName  = 40
)

func fluxReleaseName(h *holder) string {
	name := h.key().Name
	if target := h.spec().Get("targetNamespace").Str(); target != "" {
		name = target + "-" + name
	}
	name = cmp.Or(h.spec().Get("releaseName").Str(), name)
	if len(name) <= longestReleaseName {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:keptOfReleaseName], sha256.Sum256([]byte(name)))[:longestReleaseName]
}

// fluxChart says where a HelmRelease's chart is.
func (r *release) fluxChart() error {
	h := r.holder
	chart := h.spec().Get("chart", "spec")
	if reference := h.spec().Get("chartRef"); reference.Defined() {
		referred, err := r.requiredSource(reference)
		if err != nil {
			return err
		}
		if referred.key().Kind == "OCIRepository" {
			ref := referred.spec().Get("ref")
			r.set("chart", referred.spec().Get("url").Str())
			r.set("version", cmp.Or(ref.Get("semver").Str(), ref.Get("tag").Str()))
			return nil
		}
		chart = referred.spec() // a HelmChart
	}
	reference := chart.Get("sourceRef")
	if reference.Get("kind").Str() == "HelmRepository" {
		repository, err := r.requiredSource(reference)
		if err != nil {
			return err
		}
		if !chart.Get("valuesFiles").Empty() {
			return unfollowed("it picks valuesFiles from within a packed chart")
		}
		r.set("chart", chart.Get("chart").Str())
		r.set("repo", repository.spec().Get("url").Str())
		r.set("version", chart.Get("version").Text())
		return nil
	}
	dir, err := r.fluxPath(h, reference, chart.Get("chart").Str())
	if err != nil {
		return err
	}
	r.set("chart", dir)
	for _, name := range chart.Get("valuesFiles").Strings() {
		file, err := r.fluxPath(h, reference, name)
		if err == nil {
			r.layers = append(r.layers, layer{file: file})
		} else if !isMissing(err) || !chart.Get("ignoreMissingValuesFiles").True() {
			return err
		}
	}
	// The files take the place of the chart's own values, unless those are among them.
	defaults := filepath.Join(dir, "values.yaml")
	if len(r.layers) > 0 && !slices.ContainsFunc(r.layers, func(l layer) bool { return l.file == defaults }) {
		r.blanked = defaults
	}
	return nil
}

func (r *release) requiredSource(reference value.Value) (*holder, error) {
	key := r.holder.keyOf(fluxSourceGroup, reference)
	found, err := r.find(key)
	if found == nil && err == nil {
		return nil, unfollowed("its %s is not among the sources", key)
	}
	return found, err
}
