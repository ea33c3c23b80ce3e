package step

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
)

// This file turns the arguments of each step that applies a plan into a request to the engine.

const managerPrefix = "chant:"

// bound returns the step's options, with some of its arguments in place of the
// profile's settings. A pair is an argument's name, then the setting's.
func (t *task) bound(pairs ...string) project.Options {
	options := t.options()
	for pair := range slices.Chunk(pairs, 2) {
		if t.text(pair[0]) != "" {
			options.Profile = append(options.Profile, value.F(pair[1], t.args.Get(pair[0])))
		}
	}
	return options
}

func (t *task) change(ctx context.Context, request engine.Request) (*change, error) {
	request.Parameters = map[string]string{}
	for _, f := range slices.Concat(t.args.Get("parameters").Fields(), t.args.Get("inputs").Fields()) {
		request.Parameters[f.Key] = cmp.Or(strings.Join(f.Value.Strings(), ","), f.Value.Text())
	}
	if image := t.text("imageRef"); image != "" {
		request.Parameters["ImageRef"] = image
	}
	request.LockTimeout = engine.DefaultLockTimeout
	s, err := t.engine.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	return &change{Session: s}, nil
}

// planFile plans a native file, or a folder of them, which must be of one lexicon.
func (t *task) planFile(ctx context.Context, options project.Options, lexiconName, name string, request engine.Request) (*change, error) {
	// A gate tells a file that is yet to be built by this error.
	if _, err := os.Stat(t.path(name)); err != nil {
		return nil, lexicon.Final(err)
	}
	options.SourceFlags = manifests.Given(t.path(name))
	request.Source = engine.Source{Options: options}
	request.SkipPolicies = true
	request.Check = func(b *project.Build) error {
		for _, o := range b.Outputs {
			if o.Lexicon != lexiconName {
				return fmt.Errorf("%s holds %s resources, and this step applies only %s ones", name, o.Lexicon, lexiconName)
			}
		}
		return nil
	}
	return t.change(ctx, request)
}

func (t *task) deletes() bool {
	return cmp.Or(t.text("deleteMode"), t.text("delete"), "never") != "never"
}

// destroyNamed asks for the deletion of what a step's file names, and of nothing else.
func destroyNamed() engine.Request {
	return engine.Request{Purpose: engine.ToDestroy, Extent: engine.Whole, OnlyDeclared: true}
}

// planNative plans source itself after a build step, so that any worker can apply it and each field keeps its origin.
func (t *task) planNative(ctx context.Context) (*change, error) {
	options := t.options()
	options.Only = lexiconOf(t.text("target"))
	if t.text("path") == "" && t.text("output") != "" {
		return t.planFile(ctx, options, options.Only, t.text("output"), engine.Request{Prune: t.deletes(), Extent: engine.BesideSource})
	}
	needResources := func(b *project.Build) error {
		if len(b.Resources()) == 0 {
			return fmt.Errorf("the build has no %s resources, so nothing is applied or pruned", options.Only)
		}
		return nil
	}
	return t.change(ctx, engine.Request{Source: engine.Source{Options: options}, Prune: t.deletes(), Check: needResources})
}

func (t *task) planTeardown(ctx context.Context) (*change, error) {
	return t.change(ctx, engine.Request{Source: engine.Source{Options: t.options()}, Purpose: engine.ToDestroy})
}

func (t *task) planManifest(ctx context.Context, request engine.Request) (*change, error) {
	options := t.bound("context", "context")
	options.Stack = cmp.Or(t.text("stack"), strings.TrimPrefix(t.text("fieldManager"), managerPrefix))
	return t.planFile(ctx, options, "k8s", t.text("manifest"), request)
}

func (t *task) planKubectlApply(ctx context.Context) (*change, error) {
	return t.planManifest(ctx, engine.Request{Prune: t.deletes(), Extent: engine.BesideSource})
}

func (t *task) planKubectlDelete(ctx context.Context) (*change, error) {
	return t.planManifest(ctx, destroyNamed())
}

func (t *task) planStack(ctx context.Context, request engine.Request) (*change, error) {
	options := t.bound("stackName", "stack", "stack", "stack", "region", "region", "endpoint", "endpoint")
	request.Extent = engine.Whole
	return t.planFile(ctx, options, "aws", cmp.Or(t.text("templatePath"), t.text("template")), request)
}

// planAWSApply prunes unless told not to: CloudFormation cannot keep what a template has lost.
func (t *task) planAWSApply(ctx context.Context) (*change, error) {
	prune := t.args.Get("prune")
	return t.planStack(ctx, engine.Request{Prune: prune.True() || prune.Nullish()})
}

func (t *task) planAWSDelete(ctx context.Context) (*change, error) {
	return t.planStack(ctx, engine.Request{Purpose: engine.ToDestroy})
}

func (t *task) planCfnDeploy(ctx context.Context) (*change, error) {
	c, err := t.planAWSApply(ctx)
	if err != nil {
		return nil, err
	}
	c.options.NoReplace = t.text("onReplace") != "allow"
	// Allowing replacements does not allow deletions that lose data.
	deletesData := slices.ContainsFunc(c.Plan.Entries, func(e *plan.Entry) bool { return e.Action == plan.Delete && e.DataLoss })
	c.options.AllowDataLoss = !c.options.NoReplace && !deletesData
	return c, nil
}

func (t *task) compensate(ctx context.Context) (value.Value, error) {
	if command := t.text("command"); command != "" {
		return t.execute(shellCommand(ctx, command), t.Root)
	}
	if t.text("target") != "cloudformation" {
		t.warn("%s has no rollback of its own, so what was applied stays: give compensate a command", t.text("target"))
		return value.Record(), nil
	}
	return value.Record(), t.engine.RollBack(ctx, engine.Source{Options: t.options()}, "aws")
}

func (t *task) azure() project.Options {
	return t.bound("resourceGroup", "resourceGroup", "location", "location", "endpoint", "endpoint", "subscriptionId", "subscription")
}

func (t *task) planAzApply(ctx context.Context) (*change, error) {
	return t.planFile(ctx, t.azure(), "azure", t.text("templatePath"), engine.Request{Prune: t.args.Get("prune").True(), Extent: engine.Whole})
}

func (t *task) planAzDelete(ctx context.Context) (*change, error) {
	return t.planFile(ctx, t.azure(), "azure", t.text("templatePath"), destroyNamed())
}

// planGroup plans a template that holds the resource group alone.
func (t *task) planGroup(ctx context.Context, request engine.Request) (*change, error) {
	p, err := t.engine.Open(t.azure())
	if err != nil {
		return nil, err
	}
	template := value.Of(map[string]any{
		"$schema":        "https://schema.management.azure.com/schemas/2018-05-01/subscriptionDeploymentTemplate.json#",
		"contentVersion": "1.0.0.0",
		"resources": []any{map[string]any{
			"type": "Microsoft.Resources/resourceGroups", "apiVersion": "2021-04-01", "name": t.text("resourceGroup"),
			"location": cmp.Or(p.NewContext().Setting("azure", "location"), "eastus"),
		}},
	})
	request.Source = engine.Source{Options: t.azure()}
	request.Template = &project.Template{Name: t.step.Name + ".json", Text: template.JSON()}
	request.SkipPolicies = true
	return t.change(ctx, request)
}

// planGroupEnsure leaves a group that exists as it is: marking it would make it ours to delete.
func (t *task) planGroupEnsure(ctx context.Context) (*change, error) {
	c, err := t.planGroup(ctx, engine.Request{Extent: engine.Whole})
	if err == nil {
		c.idle = slices.ContainsFunc(c.Plan.Entries, func(e *plan.Entry) bool { return e.Declared && e.Exists })
	}
	return c, err
}

func (t *task) planGroupDelete(ctx context.Context) (*change, error) {
	return t.planGroup(ctx, destroyNamed())
}
