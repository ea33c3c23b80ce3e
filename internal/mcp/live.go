package mcp

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/reconcile"
	"github.com/cantor-iac/cantor/internal/report"
)

func (t *toolbox) addLiveTools(allowWrites bool) {
	const reconciles = "Follow each drifted field to the literal that wrote it, and prove an edit of source. "
	add(t, "plan", "Compare source with the live system: what an apply would do, and why. What could not be read is unobserved.", readsLive, (*call).plan)
	add(t, "unmanaged", "List the live resources that nothing declares.", readsLive, (*call).unmanaged)
	if !allowWrites {
		add(t, "reconcile", reconciles+"It returns a diff, and writes nothing.", readsLive, func(c *call, ctx context.Context, in reconcileArguments) (*reconcileAnswer, error) {
			return c.reconcile(ctx, writingArguments{reconcileArguments: in})
		})
		return
	}
	add(t, "reconcile", reconciles+"With write, it edits the files.", overwrites, (*call).reconcile)
	add(t, "save_plan", "Plan, and save the plan in a new file for apply.", addsFile, (*call).savePlan)
	add(t, "apply", "Carry out a saved plan on the live system: all of it, or nothing if it no longer holds.", overwrites, (*call).apply)
}

type planPaging struct {
	All bool `json:"all,omitempty" jsonschema:"also list the resources that are as declared"`
	Paging
}

type planArguments struct {
	Only []string `json:"only,omitempty" jsonschema:"work on these resources alone: entities, composites, releases or Kind/name, with * for any text"`
	planPaging
	Scope
}

type planAnswer struct {
	report.Plan
	Counts  map[plan.Action]int `json:"counts" jsonschema:"the number of resources for each action, on all pages"`
	Refusal string              `json:"refusal,omitempty" jsonschema:"why the project's policies would stop an apply"`
	Page
}

func viewPlan(p *plan.Plan, wanted planPaging) (out *planAnswer, err error) {
	out = &planAnswer{Plan: *report.View(p), Counts: map[plan.Action]int{}}
	for _, e := range out.Entries {
		out.Counts[e.Action]++
	}
	entries := slices.DeleteFunc(out.Entries, func(e report.Entry) bool { return !wanted.All && e.Action == plan.Noop && len(e.Fields) == 0 })
	out.Entries, out.Page, err = cut(entries, func(e report.Entry) string { return e.Target + e.ID }, wanted.Paging)
	return out, err
}

func (c *call) review(ctx context.Context, in planArguments, saves bool) (*engine.Session, *planAnswer, error) {
	r, err := c.request(in.Scope)
	if err != nil {
		return nil, nil, err
	}
	r.Purpose = engine.ToReview
	r.Select = in.Only
	r.AllOrNothing = saves
	s, err := c.Plan(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	out, err := viewPlan(s.Plan, in.planPaging)
	if err == nil && s.Refusal != nil {
		out.Refusal = c.Redact(describe(s.Refusal))
	}
	c.failed = s.Plan.Unreachable()
	return s, out, err
}

func (c *call) plan(ctx context.Context, in planArguments) (*planAnswer, error) {
	_, out, err := c.review(ctx, in, false)
	return out, err
}

type saveArguments struct {
	Out string `json:"out" jsonschema:"the file to make, within the repository"`
	planArguments
}

func (c *call) savePlan(ctx context.Context, in saveArguments) (*planAnswer, error) {
	path, err := c.Confine(c.given.Options, in.Out)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(path); err == nil {
		return nil, errors.New(in.Out + " exists already")
	}
	s, out, err := c.review(ctx, in.planArguments, true)
	if err != nil {
		return nil, err
	}
	return out, s.Save(path)
}

type applyArguments struct {
	Plan           string            `json:"plan" jsonschema:"the file that save_plan or cantor plan --out has written"`
	Dir            string            `json:"dir,omitempty" jsonschema:"the folder of the project, if the plan was made with one"`
	Params         map[string]string `json:"params,omitempty" jsonschema:"the build parameters that are secrets, which a saved plan does not hold"`
	Prune          bool              `json:"prune,omitempty" jsonschema:"carry out the plan's deletions too"`
	AllowDataLoss  []string          `json:"allowDataLoss,omitempty" jsonschema:"the resources whose data may be lost"`
	ForceConflicts bool              `json:"forceConflicts,omitempty" jsonschema:"take fields over from other managers"`
	Wait           bool              `json:"wait,omitempty" jsonschema:"wait until the resources are ready"`
}

type applyAnswer struct {
	report.Result
	Unchanged int    `json:"unchanged" jsonschema:"how many resources needed no write; they are not listed"`
	Error     string `json:"error,omitempty"`
	Notices
}

func (c *call) apply(ctx context.Context, in applyArguments) (*applyAnswer, error) {
	r, err := c.request(Scope{Dir: in.Dir, Params: in.Params})
	if err != nil {
		return nil, err
	}
	saved, err := engine.ReadPlan(in.Plan)
	if err != nil {
		return nil, err
	}
	r.Prune = in.Prune
	r.LockTimeout = engine.DefaultLockTimeout
	var options engine.ApplyOptions
	options.Losable = in.AllowDataLoss
	options.ForceConflicts = in.ForceConflicts
	options.Wait = in.Wait
	var result *plan.Result
	s, err := c.Resume(ctx, saved, r)
	if _, moved := errors.AsType[*engine.MovedError](err); moved {
		result = s.Refuse(options)
	} else if err == nil {
		result, err = s.Apply(ctx, options)
	}
	if result == nil {
		return nil, err
	}
	c.failed = err != nil || !result.OK()
	total := len(result.Outcomes)
	result.Outcomes = slices.DeleteFunc(result.Outcomes, func(o plan.Outcome) bool { return o.Status == plan.Unchanged })
	out := &applyAnswer{Result: *report.ViewResult(result), Unchanged: total - len(result.Outcomes)}
	if err != nil {
		out.Error = c.Redact(describe(err))
	}
	return out, nil
}

type reconcileArguments struct {
	Only      []string `json:"only,omitempty" jsonschema:"resolve only these entities or entity.path fields, even if their cause is unknown"`
	Unclaimed bool     `json:"unclaimed,omitempty" jsonschema:"also declare the fields that somebody added"`
	Isolate   bool     `json:"isolate,omitempty" jsonschema:"refuse any edit that reaches another environment"`
	Arguments
}

type writingArguments struct {
	Write bool `json:"write,omitempty" jsonschema:"edit the source files"`
	reconcileArguments
}

type reconcileAnswer struct {
	report.Reconciliation
	Page
}

func (c *call) reconcile(ctx context.Context, in writingArguments) (*reconcileAnswer, error) {
	r, err := c.request(in.Scope)
	if err != nil {
		return nil, err
	}
	if in.Write && in.Cursor != "" {
		return nil, errors.New("a write covers all pages, so it takes no cursor")
	}
	options := reconcile.Options{Only: in.Only, Unclaimed: in.Unclaimed, Isolate: in.Isolate}
	done, err := c.Reconcile(ctx, r, engine.ReconcileOptions{Options: options, Write: in.Write})
	if err != nil {
		return nil, err
	}
	c.failed = done.Plan.Unreachable()
	out := &reconcileAnswer{Reconciliation: *report.ViewReconciliation(done.Proposal, done.Written)}
	out.Fields, out.Page, err = cut(out.Fields, func(f report.Resolved) string { return f.Entity + f.Path }, in.Paging)
	if in.Cursor != "" || len(out.Diff) > pageBytes {
		out.Diff = "" // each field's description says the same
	}
	if done.Written {
		out.NextCursor = "" // what is written is no longer there to be listed
	}
	return out, err
}

type unmanagedAnswer struct {
	report.Inventory
	Page
}

func (c *call) unmanaged(ctx context.Context, in Arguments) (*unmanagedAnswer, error) {
	r, err := c.request(in.Scope)
	if err != nil {
		return nil, err
	}
	inventory, err := c.Unmanaged(ctx, r)
	if err != nil {
		return nil, err
	}
	c.failed = inventory.Unreachable
	out := &unmanagedAnswer{Inventory: report.ViewInventory(inventory)}
	out.Resources, out.Page, err = cut(out.Resources, func(s report.Stray) string { return s.Target + s.ID }, in.Paging)
	return out, err
}
