package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/cantor-iac/cantor/internal/input/vendored"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// remotePattern matches all that the engine would fetch with HTTP or git: an address, or user@host, or GitHub's name.
var remotePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:])`)
})

func isRemote(reference string) bool { return remotePattern().MatchString(reference) }

// A role is what a kustomization wants of a file that it refers to.
type role uint8

const (
	asYAML     role = iota // a file of YAML, or the folder of a component
	asResource             // a file of objects, or the folder of another kustomization
	asData                 // any file, for a generator
	asPlugin               // YAML, or a folder that builds some, which configures a built-in plugin
)

// A vetting checks one kustomization before the engine sees it.
type vetting struct {
	*disk
	dir      string
	document value.Value // for the places of errors
	problems source.Diagnostics
	changed  bool
}

// vet returns the text of a kustomization in which every reference leads to a file on this machine.
// It reads the text with the engine's own parser, so that the two cannot see different things.
func (d *disk) vet(dir string, text []byte) ([]byte, error) {
	v := &vetting{disk: d, dir: dir, document: d.kustomization(dir)}
	d.hideGenerated(dir, v.document)
	var k types.Kustomization
	if err := k.Unmarshal(text); err != nil {
		return nil, v.malformed(err)
	}
	d.prepareFor(&k)
	if len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0 {
		v.problems.Errorf(field(v.document, "helmCharts").Span().Or(d.siteOf(dir)), "helmCharts would run the helm program, and a build runs none").
			WithHint("give the chart to cantor itself, with --chart or HelmRender")
	}
	v.references(&k)
	if err := v.problems.Err(); err != nil {
		return nil, err
	}
	if v.changed {
		return json.Marshal(k)
	}
	return text, nil
}

func (v *vetting) references(k *types.Kustomization) {
	each := func(references []string, r role) {
		for i := range references {
			references[i] = v.local(references[i], r)
		}
	}
	each(k.Resources, asResource)
	each(k.Bases, asResource) //nolint:staticcheck // kustomize still reads the deprecated fields
	for _, list := range [][]string{k.Components, k.Crds, k.Configurations} {
		each(list, asYAML)
	}
	for _, list := range [][]string{k.Generators, k.Transformers, k.Validators} {
		each(list, asPlugin)
	}
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} { //nolint:staticcheck // likewise
		for i := range patches {
			patches[i].Path = v.local(patches[i].Path, asYAML)
			v.checkInline(patches[i].Patch)
		}
	}
	merges := k.PatchesStrategicMerge //nolint:staticcheck // likewise
	for i, patch := range merges {
		if !v.checkInline(string(patch)) {
			merges[i] = types.PatchStrategicMerge(v.local(string(patch), asYAML))
		}
	}
	for i := range k.Replacements {
		k.Replacements[i].Path = v.local(k.Replacements[i].Path, asYAML)
	}
	for i := range k.ConfigMapGenerator {
		v.dataSources(&k.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range k.SecretGenerator {
		v.dataSources(&k.SecretGenerator[i].KvPairSources)
	}
	if path, given := k.OpenAPI["path"]; given {
		k.OpenAPI["path"] = v.local(path, asData)
	}
}

func (v *vetting) dataSources(sources *types.KvPairSources) {
	for i, entry := range sources.FileSources {
		key, path := splitFileSource(entry)
		if local := v.local(path, asData); local != path {
			sources.FileSources[i] = key + "=" + local
		}
	}
	for i, path := range sources.EnvSources {
		sources.EnvSources[i] = v.local(path, asData)
	}
	sources.EnvSource = v.local(sources.EnvSource, asData)
}

// splitFileSource reads an entry of a generator's files: key=path, or a path whose last part is the key.
func splitFileSource(entry string) (key, path string) {
	if key, path, named := strings.Cut(entry, "="); named {
		return key, path
	}
	return filepath.Base(entry), entry
}

// checkInline reports whether text is YAML that is written in place, and holds it to the limits of a file.
func (v *vetting) checkInline(text string) bool {
	isYAML := strings.Contains(text, "\n") || strings.HasPrefix(text, "{")
	if !isYAML || isRemote(text) {
		return false
	}
	_, err := parseInline(v.placed(text))
	v.problems.Add(err)
	return true
}

// local checks a reference, and returns it in a form that the engine reads from disk.
func (v *vetting) local(reference string, r role) string {
	if reference == "" {
		return ""
	}
	if r == asPlugin && v.checkInline(reference) {
		v.checkPlugins(reference, v.objectsOf([]byte(reference)))
		return reference
	}
	written := reference
	if isRemote(reference) {
		v.changed = true
		if reference = v.copyOf(reference); reference == "" {
			return ""
		}
	}
	path := v.pathOf(v.dir, written)
	at := v.placeOf(written)
	switch outside := v.Confine(v.request, path); {
	case outside != nil:
		v.problems.Errorf(at, "%v", outside)
	case !exists(path):
		v.problems.Errorf(at, "cannot read %s: no such file or folder", written)
	case isFolder(path) && FileIn(path) == "":
		v.problems.Errorf(at, "%s is a folder with no kustomization.yaml", written)
	case isFolder(path) && r == asPlugin:
		v.checkPluginFolder(written, path)
	case isFolder(path) || r == asData:
	default:
		_, err := v.parse(path)
		v.problems.Add(err)
		if err == nil && r == asResource {
			v.files[path].declares = true
		}
		if err == nil && r == asPlugin {
			v.checkPlugins(written, v.objectsOf([]byte(v.files[path].file.Text)))
		}
	}
	return reference
}

// copyOf returns the reference to the vendored copy of a remote resource, or "" if there is none.
func (v *vetting) copyOf(address string) string {
	// A local file may be named like an address.
	if !strings.Contains(address, ":") && exists(filepath.Join(v.dir, address)) {
		return "./" + address
	}
	path, err := v.findVendored(address)
	if err != nil {
		if _, isMissing := errors.AsType[*vendored.MissingError](err); isMissing {
			v.missing = append(v.missing, err)
		}
		at := v.placeOf(address)
		if vendored.Public(address) != address {
			at.Mask()
		}
		v.problems.Errorf(at, "%v", err)
		return ""
	}
	v.vendored[address] = path
	if isFolder(path) {
		relative, _ := filepath.Rel(v.dir, path) // both are absolute
		return "./" + filepath.ToSlash(relative)
	}
	// The engine reads a file only from the kustomization's own folder.
	if v.aliases == nil {
		v.aliases = map[string]string{}
	}
	name := fmt.Sprintf(".vendored-%d", len(v.aliases))
	v.aliases[filepath.Join(v.dir, name)] = path
	return name
}

func (v *vetting) findVendored(address string) (string, error) {
	store, err := vendored.Open(v.Dir, v.Repository)
	if err != nil {
		return "", err
	}
	return store.Find(vendored.Ref{Base: address})
}

func (v *vetting) objectsOf(text []byte) []*resource.Resource {
	// What the engine cannot read it does not run, and says so itself.
	objects, _ := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
	return objects
}

// maxNesting bounds the folders of plugins' configurations that have such folders of their own.
const maxNesting = 8

// checkPluginFolder builds a folder of plugins' configurations first, since its patches can say anything.
func (v *vetting) checkPluginFolder(reference, dir string) {
	if v.nesting >= maxNesting {
		v.problems.Errorf(v.placeOf(reference), "folders of transformers nest deeper than the limit of %d, or form a cycle", maxNesting)
		return
	}
	v.nesting++
	configs, err := v.build(dir)
	v.nesting--
	switch {
	case v.refusal != nil:
		v.problems.Add(v.refusal)
	case err != nil:
		v.problems.Add(v.locate(err))
	}
	v.checkPlugins(reference, configs)
}

// pathKeys are the fields, in lower case, through which built-in plugins read files.
var pathKeys = []string{"path", "paths", "files", "env", "envs", "targetfilepath"}

// checkPlugins refuses a plugin that is not built in, and a built-in one that would fetch a file.
func (v *vetting) checkPlugins(reference string, configs []*resource.Resource) {
	for _, res := range configs {
		config, err := decode(res)
		if err != nil {
			v.problems.Errorf(v.placeOf(reference), "%v", err)
			continue
		}
		if !isBuiltin(config) {
			v.problems.Errorf(v.placeOf(reference), "%s is a plugin, and a build runs none", res.GetKind())
		}
		for path, leaf := range config.Leaves() {
			_, afterKey, _ := strings.Cut(leaf.Str(), "=")
			namesFile := slices.Contains(pathKeys, strings.ToLower(path.Last()))
			if namesFile && (isRemote(leaf.Str()) || isRemote(afterKey)) {
				v.problems.Errorf(v.placeOf(reference), "this %s reads a remote file, and a build fetches nothing", res.GetKind()).
					WithHint("keep a copy of the file beside the kustomization")
			}
		}
	}
}

func isBuiltin(config value.Value) bool {
	return strings.TrimPrefix(config.Get("apiVersion").Str(), "/") == "builtin"
}

// placed returns a text of the kustomization with its origin.
func (v *vetting) placed(text string) value.Value {
	for _, leaf := range v.document.Leaves() {
		if leaf.Str() == text || strings.HasSuffix(leaf.Str(), "="+text) {
			return value.String(text).From(leaf.Origin)
		}
	}
	return value.String(text)
}

func (v *vetting) placeOf(text string) source.Span { return v.placed(text).Span().Or(v.siteOf(v.dir)) }
