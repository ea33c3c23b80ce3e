package kustomize

import (
	"context"
	"fmt"
	"os"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// engineLock lets one run go on at a time: the engine keeps its schema in a global.
var engineLock sync.Mutex

// takeEngine readies the engine for one run, and returns what gives it back.
func takeEngine() (giveBack func()) {
	engineLock.Lock()
	// Each copy of a JSON patch can double an object.
	jsonpatch.AccumulatedCopySizeLimit = source.MaxFileSize
	return engineLock.Unlock
}

// catchEnginePanic is deferred around a run: the engine panics on some malformed objects.
func catchEnginePanic(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("kustomize failed: %v", r)
	}
}

// run builds the root. replaced holds texts to read in place of files.
func (t *tree) run(ctx context.Context, replaced map[string][]byte) ([]*resource.Resource, error) {
	defer takeEngine()()

	d := &disk{tree: t, ctx: ctx, replaced: replaced}
	resources, err := d.build(t.root.Dir)
	d.restore()
	switch {
	case d.refusal != nil:
		// The engine takes some errors of its file system for a missing file, and goes on.
		return nil, d.refusal
	case err != nil:
		return nil, t.locate(err)
	}
	return resources, nil
}

// build runs the engine as kustomize build does by default: with no plugins, and no Helm.
func (d *disk) build(dir string) (resources []*resource.Resource, err error) {
	defer catchEnginePanic(&err)
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	if d.root.Unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	built, err := krusty.MakeKustomizer(options).Run(d.fileSystem(), dir)
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

// prepareFor gets the process ready for what the engine does on reading k, until [disk.restore].
func (d *disk) prepareFor(k *types.Kustomization) {
	d.hasOwnSchema = d.hasOwnSchema || len(k.OpenAPI) > 0
	// The engine writes a notice for each deprecated field straight to
	// standard error, and would do so again for every rebuild of a proof.
	if d.stderr != nil || len(*k.CheckDeprecatedFields()) == 0 {
		return
	}
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		d.stderr = os.Stderr
		os.Stderr = null
	}
}

func (d *disk) restore() {
	if d.stderr != nil {
		null := os.Stderr
		os.Stderr = d.stderr
		null.Close()
	}
	// A kustomization's own schema would otherwise hold for the next one too.
	if d.hasOwnSchema {
		openapi.ResetOpenAPI()
	}
}
