package kustomize

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// The origins of the output are not known until they are asked for, so they cannot lead a
// mask to the source. Secrets are masked as their files are read, even those that an overlay replaces.

// hideSecrets records the data of the Secrets among documents, which may be patches.
func (t *tree) hideSecrets(documents []value.Value) {
	for _, o := range objectsIn(documents) {
		for _, part := range object.SecretParts(o) {
			t.Secrets.Add(part)
		}
	}
}

// hideGenerated records what a kustomization puts into Secrets, by generators and by patches.
func (t *tree) hideGenerated(dir string, k value.Value) {
	for _, generator := range entries(k, "secretGenerator") {
		for _, literal := range entries(generator, "literals") {
			literal.Span().Mask() // also one that is malformed
			t.Secrets.AddText(literal.Str())
		}
		t.unsealSources(dir, generator)
		for _, pair := range t.pairsOf(dir, generator) {
			t.Secrets.AddText(pair.text)
			pair.origin.Site().Mask()
		}
	}
	for _, entry := range entries(k, "patches", "patchesJson6902", "patchesStrategicMerge") {
		patches := t.patchOf(dir, entry)
		t.hideSecrets(patches)
		if field(field(entry, "target"), "kind").Str() != object.Secret.Kind {
			continue
		}
		for _, patch := range patches {
			t.Secrets.Add(value.List(patch.Get("data"), patch.Get("stringData")))
			for _, operation := range patch.Items() {
				if !strings.HasPrefix(operation.Get("path").Str(), "/metadata") {
					t.Secrets.Add(operation.Get("value"))
				}
			}
		}
	}
}

// unsealSources decrypts the files of a secretGenerator that SOPS has encrypted, as Flux does before it builds.
func (t *tree) unsealSources(dir string, generator value.Value) {
	for _, entry := range entries(generator, "envs", "env", "files") {
		_, path := splitFileSource(entry.Str())
		file := t.textFile(dir, path)
		if file == nil {
			continue
		}
		plain, ok := t.UnsealText(file)
		if !ok {
			t.ciphers = append(t.ciphers, file.Text)
		}
		if !ok || plain == file.Text {
			continue
		}
		t.unsealed[file.Path] = plain
		for _, pair := range envPairs(&source.File{Text: plain}) {
			t.Secrets.AddText(pair.text)
		}
	}
}

// holdsCipher reports whether o is a Secret that was generated from an encrypted file as it is.
func (t *tree) holdsCipher(o value.Value) bool {
	return len(t.ciphers) > 0 && object.KindOf(o) == object.Secret && slices.ContainsFunc(o.Get("data").Fields(), func(f value.Field) bool {
		text, _ := base64.StdEncoding.DecodeString(f.Value.Str()) // the engine has encoded it
		return f.Key == "sops_mac" || slices.Contains(t.ciphers, string(text))
	})
}

// maskUnparsed hides all of a file that does not parse and may hold a secret: there is no telling which text is one.
func maskUnparsed(file *source.File) {
	if strings.Contains(file.Text, "secretGenerator") || strings.Contains(file.Text, object.Secret.Kind) {
		file.Span(0, len(file.Text)).Mask()
	}
}
