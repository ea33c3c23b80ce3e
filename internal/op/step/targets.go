package step

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/provider/aws/stack"
)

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

func (t *task) change(ctx context.Context, b *project.Build, request lexicon.Request) (*change, error) {
	request.Prune = request.Prune || request.Destroy
	request.Parameters = map[string]string{}
	for _, f := range slices.Concat(t.args.Get("parameters").Fields(), t.args.Get("inputs").Fields()) {
		request.Parameters[f.Key] = cmp.Or(strings.Join(f.Value.Strings(), ","), f.Value.Text())
	}
	if image := t.text("imageRef"); image != "" {
		request.Parameters["ImageRef"] = image
	}
	s, err := t.observe(ctx, b, request)
	return &change{Session: s, request: request}, err
}

// planFile plans a native file, or a folder of them, which must be of one lexicon.
func (t *task) planFile(ctx context.Context, options project.Options, lexiconName, name string, request lexicon.Request) (*change, error) {
	p, err := t.open(options)
	if err != nil {
		return nil, err
	} else if _, err := os.Stat(t.path(name)); err != nil {
		return nil, refusal{err}
	}
	b, err := p.Manifests([]string{t.path(name)})
	if err != nil {
		return nil, t.diagnosed(err)
	}
	for _, o := range b.Outputs {
		if o.Lexicon != lexiconName {
			return nil, refuse("%s holds %s resources, and this step applies only %s ones", name, o.Lexicon, lexiconName)
		}
	}
	return t.change(ctx, b, request)
}

func (t *task) deletes() bool {
	return cmp.Or(t.text("deleteMode"), t.text("delete"), "never") != "never"
}

// planNative plans source itself after a build step, so that any worker can apply it and each field keeps its origin.
func (t *task) planNative(ctx context.Context) (*change, error) {
	options, request := t.options(), lexicon.Request{Prune: t.deletes()}
	options.Only = lexiconOf(t.text("target"))
	if t.text("path") == "" && t.text("output") != "" {
		c, err := t.planFile(ctx, options, options.Only, t.text("output"), request)
		if err != nil {
			return nil, err
		}
		return c, t.spareSource(ctx, c)
	}
	b, err := t.checked(ctx, options)
	if err != nil {
		return nil, err
	} else if len(b.Resources()) == 0 {
		return nil, refuse("the build has no %s resources, so nothing is applied or pruned", options.Only)
	}
	return t.change(ctx, b, request)
}

func (t *task) planTeardown(ctx context.Context) (*change, error) {
	b, err := t.load(ctx, t.options())
	if err != nil {
		return nil, err
	}
	return t.change(ctx, b, lexicon.Request{Destroy: true})
}

func (t *task) planManifest(ctx context.Context, request lexicon.Request) (*change, error) {
	options := t.bound("context", "context")
	options.Stack = cmp.Or(t.text("stack"), strings.TrimPrefix(t.text("fieldManager"), managerPrefix))
	return t.planFile(ctx, options, "k8s", t.text("manifest"), request)
}

func (t *task) planKubectlApply(ctx context.Context) (*change, error) {
	c, err := t.planManifest(ctx, lexicon.Request{Prune: t.deletes()})
	if err != nil {
		return nil, err
	}
	return c, t.spareSource(ctx, c)
}

// spareSource keeps a file that holds only a part of the project's stack from pruning the rest.
func (t *task) spareSource(ctx context.Context, c *change) error {
	doomed := func(e *plan.Entry) bool { return e.Action == plan.Delete }
	if !c.request.Prune || c.Build.Stack != "" || !slices.ContainsFunc(c.Plan.Entries, doomed) {
		return nil
	}
	options := c.Build.Options
	options.Dir, options.Only = "", c.Build.Outputs[0].Lexicon
	b, err := t.load(ctx, options)
	if err != nil {
		return err
	}
	whole, err := t.observe(ctx, b, lexicon.Request{})
	if err != nil {
		return err
	}
	declared := map[string]bool{}
	for _, e := range whole.Plan.Entries {
		declared[e.ID] = e.Declared
	}
	for _, e := range c.Plan.Entries {
		if doomed(e) && declared[e.ID] {
			e.Blocked = "the project's source still declares it; give this step a stack of its own"
		}
	}
	return reachable(whole.Plan)
}

func (t *task) planKubectlDelete(ctx context.Context) (*change, error) {
	return onlyDeclared(t.planManifest(ctx, lexicon.Request{Destroy: true}))
}

// onlyDeclared narrows a destroy to what the step's file names.
func onlyDeclared(c *change, err error) (*change, error) {
	if err != nil {
		return nil, err
	}
	for _, e := range c.Plan.Entries {
		if !e.Declared && e.Action == plan.Delete {
			e.Action, e.Notes = plan.Adopt, []string{"the step's file does not name it"}
		}
	}
	return c, nil
}

func (t *task) planStack(ctx context.Context, request lexicon.Request) (*change, error) {
	options := t.bound("stackName", "stack", "stack", "stack", "region", "region", "endpoint", "endpoint")
	return t.planFile(ctx, options, "aws", cmp.Or(t.text("templatePath"), t.text("template")), request)
}

// planAWSApply prunes unless told not to: CloudFormation cannot keep what a template has lost.
func (t *task) planAWSApply(ctx context.Context) (*change, error) {
	prune := t.args.Get("prune")
	return t.planStack(ctx, lexicon.Request{Prune: prune.True() || prune.Nullish()})
}

func (t *task) planAWSDelete(ctx context.Context) (*change, error) {
	return t.planStack(ctx, lexicon.Request{Destroy: true})
}

func (t *task) planCfnDeploy(ctx context.Context) (*change, error) {
	c, err := t.planAWSApply(ctx)
	if err != nil {
		return nil, err
	}
	c.options.NoReplace = t.text("onReplace") != "allow"
	// Allowing replacements does not allow deletions that lose data.
	c.options.AllowDataLoss = !c.options.NoReplace && !slices.ContainsFunc(c.Plan.Entries, func(e *plan.Entry) bool { return e.Action == plan.Delete && e.DataLoss })
	return c, nil
}

func (t *task) compensate(ctx context.Context) (value.Value, error) {
	if command := t.text("command"); command != "" {
		return t.execute(shellCommand(ctx, command), t.Root)
	} else if t.text("target") != "cloudformation" {
		t.warn("%s has no rollback of its own, so what was applied stays: give compensate a command", t.text("target"))
		return value.Record(), nil
	}
	p, err := t.open(t.options())
	if err != nil {
		return value.Value{}, err
	}
	b, err := p.Manifests(nil)
	if err != nil {
		return value.Value{}, err
	}
	return value.Record(), stack.RollBack(ctx, b.Context, t.say)
}

func (t *task) azure() project.Options {
	return t.bound("resourceGroup", "resourceGroup", "location", "location", "endpoint", "endpoint", "subscriptionId", "subscription")
}

func (t *task) planAzApply(ctx context.Context) (*change, error) {
	return t.planFile(ctx, t.azure(), "azure", t.text("templatePath"), lexicon.Request{Prune: t.args.Get("prune").True()})
}

func (t *task) planAzDelete(ctx context.Context) (*change, error) {
	return onlyDeclared(t.planFile(ctx, t.azure(), "azure", t.text("templatePath"), lexicon.Request{Destroy: true}))
}

// planGroup plans a template that holds the resource group alone.
func (t *task) planGroup(ctx context.Context, request lexicon.Request) (*change, error) {
	p, err := t.open(t.azure())
	if err != nil {
		return nil, err
	}
	b, err := p.Manifests(nil)
	if err != nil {
		return nil, err
	}
	template := value.Of(map[string]any{
		"$schema":        "https://schema.management.azure.com/schemas/2018-05-01/subscriptionDeploymentTemplate.json#",
		"contentVersion": "1.0.0.0",
		"resources": []any{map[string]any{
			"type": "Microsoft.Resources/resourceGroups", "apiVersion": "2021-04-01", "name": t.text("resourceGroup"),
			"location": cmp.Or(b.Context.Profile("azure").Get("location").Str(), "eastus"),
		}},
	})
	output, problems := p.Lexicon("azure").Load([]*source.File{{Name: t.step.Name + ".json", Text: template.JSON()}}, b.Context)
	if err := problems.Err(); err != nil {
		return nil, refusal{err}
	}
	b.Outputs = []*lexicon.Output{output}
	return t.change(ctx, b, request)
}

// planGroupEnsure leaves a group that exists as it is: marking it would make it ours to delete.
func (t *task) planGroupEnsure(ctx context.Context) (*change, error) {
	c, err := t.planGroup(ctx, lexicon.Request{})
	if err == nil {
		c.idle = slices.ContainsFunc(c.Plan.Entries, func(e *plan.Entry) bool { return e.Declared && e.Exists })
	}
	return c, err
}

func (t *task) planGroupDelete(ctx context.Context) (*change, error) {
	return onlyDeclared(t.planGroup(ctx, lexicon.Request{Destroy: true}))
}

// installed returns the first of some programs that is on PATH, or "".
func installed(programs ...string) string {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			return program
		}
	}
	return ""
}
