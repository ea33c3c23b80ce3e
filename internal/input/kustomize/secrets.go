package kustomize

import (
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

// maskUnparsed hides all of a file that does not parse and may hold a secret: there is no telling which text is one.
func maskUnparsed(file *source.File) {
	if strings.Contains(file.Text, "secretGenerator") || strings.Contains(file.Text, object.Secret.Kind) {
		file.Span(0, len(file.Text)).Mask()
	}
}
