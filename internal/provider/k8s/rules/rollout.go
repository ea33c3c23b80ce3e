package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
)

// Pods are replaced only when their template changes. A process reads its variables once,
// and most read their files once, so new config reaches them only with the next release.

// A configUse is a pod's reference to a ConfigMap or a Secret.
type configUse struct {
	kind string
	name value.Value
	keys []string // nil for all
}

func configUses(w pod) (uses []configUse) {
	add := func(kind string, ref value.Value, nameKey string) {
		if !ref.Get(nameKey).Defined() {
			return
		}
		use := configUse{kind: kind, name: ref.Get(nameKey)}
		for _, holder := range append(slices.Clip(ref.Get("items").Items()), ref) {
			if key := holder.Get("key").Str(); key != "" {
				use.keys = append(use.keys, key)
			}
		}
		uses = append(uses, use)
	}
	for _, c := range w.Containers() {
		for _, variable := range c.Get("env").Items() {
			add("ConfigMap", variable.Get("valueFrom", "configMapKeyRef"), "name")
			add("Secret", variable.Get("valueFrom", "secretKeyRef"), "name")
		}
		for _, from := range c.Get("envFrom").Items() {
			add("ConfigMap", from.Get("configMapRef"), "name")
			add("Secret", from.Get("secretRef"), "name")
		}
	}
	for _, volume := range w.Spec.Get("volumes").Items() {
		add("ConfigMap", volume.Get("configMap"), "name")
		add("Secret", volume.Get("secret"), "secretName")
		for _, projection := range volume.Get("projected", "sources").Items() {
			add("ConfigMap", projection.Get("configMap"), "name")
			add("Secret", projection.Get("secret"), "name")
		}
	}
	return uses
}

// rootsOf returns the places that a value was made from.
func rootsOf(v value.Value) (roots []source.Span) {
	v.Origin.Walk(func(o *value.Origin) bool {
		buildsOnOthers := o.Basis != nil && len(o.Inputs) > 0
		if o.Basis != nil && o.From != nil {
			buildsOnOthers = true
		}
		if !buildsOnOthers {
			roots = append(roots, o.Span)
		}
		return true
	})
	return roots
}

// summedPlaces returns the places whose values go into a checksum within w's template.
func summedPlaces(w pod) map[source.Span]bool {
	places := map[source.Span]bool{}
	for _, leaf := range w.Body.Get("spec", "template").Leaves() {
		if leaf.Origin.FromChecksum() {
			for _, root := range rootsOf(leaf) {
				places[root] = true
			}
		}
	}
	return places
}

// rollsOtherwise reports whether w has a controller that restarts it, or a hash whose inputs cannot be seen, as a chart's.
func rollsOtherwise(w pod) bool {
	for _, f := range slices.Concat(w.Body.Get("metadata", "annotations").Fields(), w.Body.Get("spec", "template", "metadata", "annotations").Fields()) {
		key := strings.ToLower(f.Key)
		isHash := strings.Contains(key, "checksum") || strings.Contains(key, "hash")
		isController := strings.Contains(key, "reloader") || strings.HasPrefix(key, "wave.pusher.com/")
		isOtherHash := isHash && !f.Value.Origin.FromChecksum()
		if isController || isOtherHash {
			return true
		}
	}
	return false
}

// generatedSuffix is the hash of its content that kustomize gives to a generated name.
var generatedSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-[bcdfghkmt245-9]{10}$`) })

// unsummedKey returns the first key in use whose value is in no checksum, or "".
func unsummedKey(config *lexicon.Resource, use configUse, summed map[source.Span]bool) string {
	for _, part := range []string{"data", "stringData", "binaryData"} {
		for _, f := range config.Body.Get(part).Fields() {
			inUse := use.keys == nil || slices.Contains(use.keys, f.Key)
			if inUse && !slices.ContainsFunc(rootsOf(f.Value), func(root source.Span) bool { return summed[root] }) {
				return f.Key
			}
		}
	}
	return ""
}

func unrolledConfig(p *linting.Pass) {
	d := directoryOf(p)
	for _, w := range podsOf(p) {
		uses := configUses(w)
		rolls := slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, w.Body.Get("kind").Str())
		if !rolls || len(uses) == 0 || rollsOtherwise(w) {
			continue
		}
		summed := summedPlaces(w)
		reported := map[*lexicon.Resource]bool{}
		for _, use := range uses {
			config := d.find(w.Resource, use.kind, use.name)
			if config == nil || reported[config] {
				continue
			}
			// A change to either of these makes an object with another name, and so another template.
			renamed := config.Body.Get("immutable").True() || generatedSuffix().MatchString(use.name.Str())
			if key := unsummedKey(config, use, summed); key != "" && !renamed {
				reported[config] = true
				p.Report(w.Resource, value.Value{}, "a change to %s of %s %s would roll no pod", key, use.kind, use.name).
					Fix(`give the pod template an annotation such as "checksum/config": checksum(config)`)
			}
		}
	}
}
