package step

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// buildFolder is where a build writes unless it is told otherwise.
const buildFolder = "dist"

// options returns how to open the step's project. Its path is a project, or a source folder of one.
func (t *task) options() project.Options {
	o := t.Options
	o.Env = cmp.Or(t.text("environment"), t.text("env"), t.args.Get("env", "CHANT_ENV").Str(), o.Env)
	o.Settings = lexicon.Settings{"k8s.namespace": t.text("namespace")}
	o.WorkDir = t.path(t.text("path"))
	if p, err := project.Open(o); err == nil && p.Root != p.WorkDir && t.text("path") != "" {
		o.Dir = o.WorkDir
	}
	return o
}

func (t *task) policyGate(ctx context.Context) (value.Value, error) {
	_, err := t.engine.BuildChecked(ctx, engine.Source{Options: t.options(), Live: true})
	return value.Of(map[string]any{"passed": true}), err
}

func (t *task) build(ctx context.Context) (value.Value, error) {
	options := t.options()
	if script := t.text("script"); script != "" {
		return t.execute(exec.CommandContext(ctx, "npm", "run", "--", script), options.WorkDir)
	}
	options.Only = t.text("lexicon")
	if variables := t.args.Get("env").Fields(); len(variables) > 0 {
		options.Variables = map[string]string{}
		for _, f := range variables {
			options.Variables[f.Key] = f.Value.Text()
		}
	}
	b, err := t.engine.BuildChecked(ctx, engine.Source{Options: options, Live: true})
	if err != nil {
		return value.Value{}, err
	}
	outputs := b.Printed()
	if len(outputs) == 0 {
		return value.Value{}, refuse("nothing to build: no resource is exported under %s", b.Name(b.Dir))
	}
	written := map[string]bool{}
	for _, o := range outputs {
		path := t.destination(b, o)
		if written[path] {
			return value.Value{}, refuse("several lexicons cannot share the file %s: name a folder as the output", b.Name(path))
		}
		if err := t.engine.Write(b, []*lexicon.Output{o}, path, ""); err != nil {
			return value.Value{}, err
		}
		written[path] = true
		t.say("wrote %s to %s", phrase.Count(len(o.Resources), "resource"), b.Name(path))
	}
	return value.Of(map[string]any{"resources": len(b.Resources())}), nil
}

// destination returns the file for one output: the step's own, else the one that the project's
// build script names, else the one in dist that a later step applies, else one in dist.
func (t *task) destination(b *project.Build, o *lexicon.Output) string {
	path := filepath.Join(b.Root, buildFolder)
	if output := t.text("output"); output != "" {
		path = t.path(output)
	} else if later := t.path(t.text(o.Lexicon)); strings.HasPrefix(later, path+string(filepath.Separator)) {
		path = later
	} else if output := scriptOutput(b.Root); output != "" && len(b.Printed()) == 1 {
		path = filepath.Join(b.Root, output)
	}
	switch {
	case filepath.Ext(path) != "":
		return path
	case o.Stream:
		return filepath.Join(path, "manifests.yaml")
	case len(b.Printed()) > 1:
		// Out of the way of a step that applies the folder to a cluster.
		return filepath.Join(path, o.Lexicon, "template.json")
	}
	return filepath.Join(path, "template.json")
}

// scriptOutput returns the -o of the build script in package.json, or "".
func scriptOutput(root string) string {
	data, _ := os.ReadFile(filepath.Join(root, "package.json")) // most projects have none
	manifest, _ := value.DecodeJSON(data)
	words := strings.Fields(manifest.Get("scripts", "build").Str())
	i := slices.IndexFunc(words, func(w string) bool { return w == "-o" || w == "--output" })
	if i >= 0 && i+1 < len(words) && filepath.IsLocal(words[i+1]) {
		return words[i+1]
	}
	return ""
}
