package kustomize

import (
	"errors"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Transform returns one object after some patches and images of a kustomization, or undefined if they delete it.
// The result has no origins. The engine gets no file, so a patch must be written in place.
func Transform(o, patches, images value.Value) (transformed value.Value, err error) {
	var applicable []value.Value
	for _, entry := range patches.Items() {
		text := entry.Get("patch")
		if _, err := parseInline(text); err != nil {
			return value.Value{}, err
		}
		if target := entry.Get("target"); target.Defined() {
			applicable = append(applicable, value.Record(value.F("patch", text), value.F("target", target)))
			continue
		}
		// Without a target a patch names its object, and the engine refuses it beside any other.
		for _, patch := range inline(text) {
			if patch.Get("kind").Str() == o.Get("kind").Str() && patch.Get("metadata", "name").Str() == o.Get("metadata", "name").Str() {
				applicable = append(applicable, value.Record(value.F("patch", value.String(patch.JSON())), value.F("target", value.Record(value.F("kind", o.Get("kind"))))))
			}
		}
	}
	k := value.Record(
		value.F("resources", value.Of([]string{"object.yaml"})),
		value.F("patches", value.List(applicable...)),
		value.F("images", value.List(images.Items()...)),
	)
	files := filesys.MakeFsInMemory()
	if err := errors.Join(files.WriteFile("/kustomization.yaml", []byte(k.JSON())), files.WriteFile("/object.yaml", []byte(o.JSON()))); err != nil {
		return value.Value{}, err
	}

	defer takeEngine()()
	defer catchEnginePanic(&err)
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/")
	if err != nil || built.Size() == 0 {
		return value.Value{}, err
	}
	return decode(built.Resources()[0])
}
