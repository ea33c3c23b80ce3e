package k8s

import (
	"context"
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/export"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/translate"
)

var _ importing.Divider = Lexicon{}

// Parse returns the objects of a manifest, as a list.
func (Lexicon) Parse(file *source.File) (value.Value, error) {
	objects, err := object.ReadManifest(file)
	if err == nil && len(objects) == 0 {
		err = fmt.Errorf("%s holds no Kubernetes objects", file.Name)
	}
	for _, o := range objects {
		catalog.KeepSpelling(o)
		// It is kubectl's own record, and repeats the Secret's data.
		if annotations := o.Get("metadata", "annotations").Object(); annotations != nil && object.KindOf(o) == object.Secret {
			annotations.Delete(object.LastAppliedAnnotation)
		}
	}
	return value.List(objects...), err
}

// Warnings returns what is odd in a manifest that [Lexicon.Parse] reads all the same.
func (Lexicon) Warnings(file *source.File) source.Diagnostics {
	_, warnings := object.ReadAndWarn(file)
	return warnings
}

// Fetch returns the objects of a cluster that people wrote.
func (Lexicon) Fetch(ctx context.Context, r *importing.Request) (value.Value, error) {
	return export.Objects(ctx, r)
}

// Translate implements [importing.Importer].
func (l Lexicon) Translate(m *importing.Module, objects value.Value) {
	translate.Objects(m, objects, (&kindSet{stored: l.stored}).propsOf)
}

// Topics implements [importing.Divider].
func (Lexicon) Topics(objects []value.Value) []string { return translate.Topics(objects) }

// StaysNative is true of a CustomResourceDefinition, which is generated, is long, and is replaced whole at each upgrade.
func (Lexicon) StaysNative(o value.Value) bool { return object.KindOf(o) == object.CRD }

// NativeText implements [importing.Divider].
func (Lexicon) NativeText(objects []value.Value) string { return translate.YAML(objects) }

// Reader implements [importing.Divider].
func (Lexicon) Reader() string { return "Manifests" }

// ClassOf names the two kinds that people encrypt. Their classes take an object as it is written.
func (Lexicon) ClassOf(o value.Value) string {
	if kind := object.KindOf(o); kind == object.Secret || kind == object.ConfigMap {
		return kind.Kind
	}
	return ""
}

// Parts implements [importing.Importer].
func (Lexicon) Parts(objects value.Value) value.Value { return translate.Parts(objects) }
