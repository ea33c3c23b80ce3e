package component

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/step"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/support/bounded"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// Reconciliation says how a release record compares with the live system.
type Reconciliation string

// Reconciliations, in the order in which they are tried.
const (
	Unknown    Reconciliation = "unknown"
	Unrecorded Reconciliation = "unrecorded"
	Stale      Reconciliation = "stale"
	Drifted    Reconciliation = "drifted"
	Reconciled Reconciliation = "reconciled"
)

// concurrentReads is how many components are read at once.
const concurrentReads = 4

// A Row is one component in one environment.
type Row struct {
	Component string    `json:"component"`
	Env       string    `json:"env"`
	Recorded  *Recorded `json:"recorded"`
	// cantor builds no images, so these two keys of the format are null.
	Build          *struct{}      `json:"build"`
	BOM            *struct{}      `json:"componentBom"`
	Reconciliation Reconciliation `json:"reconciliation"`
	Detail         string         `json:"detail"`
	Live           *bool          `json:"live,omitempty"`
	Unobserved     *Unobserved    `json:"unobserved,omitempty"`
	Stack          *Stack         `json:"stack,omitempty"`
	Resources      *Tally         `json:"resources,omitempty"`
}

// Recorded is a component's current release.
type Recorded struct {
	Digest    string `json:"digest"`
	GitSHA    string `json:"gitSha"`
	RunID     string `json:"runId"`
	Timestamp string `json:"timestamp"`
	Actor     string `json:"actor"`
}

// Unobserved says why a component could not be read.
type Unobserved struct {
	Reason plan.Reason `json:"reason"`
	Detail string      `json:"detail,omitempty"`
}

// A Stack is the unit that a component deploys to.
type Stack struct {
	Name string `json:"name"`
}

// A Tally counts a component's resources.
type Tally struct {
	Total      int `json:"total"`
	Present    int `json:"present"`
	Absent     int `json:"absent"`
	Unobserved int `json:"unobserved"`
}

// recordedRows returns, by name, the components that are declared or recorded, as the ledger alone knows them.
func recordedRows(env string, components []*Component, releases map[string]ledger.Release) []*Row {
	names := slices.Collect(maps.Keys(releases))
	for _, c := range components {
		names = append(names, c.Name)
	}
	slices.SortFunc(names, value.Collate)
	rows := []*Row{}
	for _, name := range slices.Compact(names) {
		row := &Row{Component: name, Env: env, Reconciliation: Unrecorded, Detail: "no release is recorded"}
		if r, ok := releases[name]; ok {
			row.Recorded = &Recorded{r.Digest, r.GitSHA, r.RunID, r.Timestamp, r.Actor}
			row.Reconciliation = Unknown
			row.Detail = "recorded; --live compares it with the live system"
		}
		rows = append(rows, row)
	}
	return rows
}

// Status returns the rows of one environment or, with only, that of one component.
// Given a function that makes runners, it joins them with the live system.
func Status(ctx context.Context, h *engine.History, options project.Options, only string, runner func(*project.Project, project.Options) *step.Runner) ([]*Row, error) {
	current, err := h.Releases(ctx, options.Env)
	if err != nil {
		return nil, err
	}
	// The ledger may hold an environment that the config has dropped. Reading it fails, which makes it unknown.
	p := h.Project
	if known := p.Config.Environments(); len(known) == 0 || slices.Contains(known, options.Env) {
		if p, err = project.Open(options); err != nil {
			return nil, err
		}
	}
	components, err := Discover(p)
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(recordedRows(options.Env, components, current), func(row *Row) bool { return only != "" && row.Component != only })
	if runner != nil {
		observe(ctx, runner(p, options), rows, components)
	}
	return rows, ctx.Err()
}

// observe joins rows with the plan. What cannot be read is unknown, so it returns no error.
func observe(ctx context.Context, r *step.Runner, rows []*Row, components []*Component) {
	sourcePlan := sync.OnceValues(func() (*plan.Plan, error) { return r.ObserveSource(ctx) })
	bounded.Each(rows, concurrentReads, func(_ int, row *Row) {
		c := &Component{Name: row.Component, LiveNames: []string{row.Component}}
		if i := slices.IndexFunc(components, func(c *Component) bool { return c.Name == row.Component }); i >= 0 {
			c = components[i]
		}
		units := applies(c.phase(&op.Parser{}, false))
		if len(units) > 0 {
			row.Stack = &Stack{units[0].Args.Get("stack").Str()}
		}
		if entries, err := c.entries(ctx, r, units, sourcePlan); err != nil {
			row.unread(plan.ReadFailed, err.Error())
		} else {
			row.judge(entries)
		}
	})
}

// entries returns the plans of the component's own steps, else the part of the source's plan that its live names select.
func (c *Component) entries(ctx context.Context, r *step.Runner, units []*op.Step, sourcePlan func() (*plan.Plan, error)) (entries []*plan.Entry, err error) {
	for _, unit := range units {
		own, err := r.Observe(ctx, unit)
		// Source can stand in for a manifest that has not been built, if both go to the same place.
		samePlace := unit.Name == step.KubectlApply && unit.Args.Get("context").Nullish() && unit.Args.Get("namespace").Nullish()
		if errors.Is(err, fs.ErrNotExist) && len(units) == 1 && samePlace {
			if named, _ := c.named(sourcePlan); len(named) > 0 {
				return named, nil
			}
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, own...)
	}
	if len(units) > 0 {
		return entries, nil
	}
	return c.named(sourcePlan)
}

func (c *Component) named(sourcePlan func() (*plan.Plan, error)) (entries []*plan.Entry, err error) {
	p, err := sourcePlan()
	if err != nil {
		return nil, err
	}
	for _, e := range p.Entries {
		inNamedComposite := e.Call != nil && slices.Contains(c.LiveNames, e.Call.Outermost().Instance)
		if slices.Contains(c.LiveNames, e.Name) || inNamedComposite {
			entries = append(entries, e)
		}
	}
	// A failed search for undeclared resources may have missed this one.
	isFailedSearch := func(e *plan.Entry) bool {
		couldHideIt := p.Unreachable() || !e.Declared
		return e.Blind() && couldHideIt
	}
	if i := slices.IndexFunc(p.Entries, isFailedSearch); i >= 0 && len(entries) == 0 {
		return p.Entries[i : i+1], nil
	}
	return entries, nil
}

func (row *Row) unread(reason plan.Reason, detail string) {
	row.Reconciliation = Unknown
	row.Unobserved = &Unobserved{reason, detail}
	row.Detail = fmt.Sprintf("it could not be read (%s): %s", reason, detail)
}

func (row *Row) judge(entries []*plan.Entry) {
	tally := &Tally{Total: len(entries)}
	row.Resources = tally
	var changed []string
	for _, e := range entries {
		switch {
		case e.Unobserved != "":
			if tally.Unobserved++; row.Unobserved == nil {
				row.unread(e.Unobserved, e.UnobservedDetail)
			}
		case e.Action == plan.Create:
			tally.Absent++
		default:
			tally.Present++
		}
		if differs(e) {
			changed = append(changed, e.Name)
		}
	}
	if tally.Unobserved > 0 {
		return
	}
	switch row.Live = new(tally.Present > 0); {
	case row.Recorded == nil && *row.Live:
		row.Detail = "it is live, and no release is recorded"
	case row.Recorded == nil:
		row.Detail = "it is not live, and no release is recorded"
	case !*row.Live:
		row.Reconciliation = Stale
		row.Detail = "a release is recorded, and nothing of it is live"
	case len(changed) > 0:
		row.Reconciliation = Drifted
		row.Detail = "an apply would change " + phrase.Count(len(changed), "resource") + ": " + strings.Join(changed[:min(len(changed), 3)], ", ")
	default:
		row.Reconciliation = Reconciled
		row.Detail = "it is recorded, live and as declared"
	}
}

// differs leaves out the markers that a build adds: a unit stamps its own stack in place of the project's.
func differs(e *plan.Entry) bool {
	updates := slices.DeleteFunc(slices.Clone(e.Fields), func(f plan.Field) bool { return !f.Kind.Updates() })
	declared := func(f plan.Field) bool {
		origin := f.Declared.Origin.Bare()
		return origin == nil || origin.How != value.Added
	}
	onlyMarkers := e.Action == plan.Update && len(updates) > 0 && !slices.ContainsFunc(updates, declared)
	return e.Changes(false) && !onlyMarkers
}

// A Comparison says whether two environments have the same release of a component.
type Comparison struct {
	Component string `json:"component"`
	EnvA      string `json:"envA"`
	EnvB      string `json:"envB"`
	DigestA   string `json:"digestA,omitempty"`
	DigestB   string `json:"digestB,omitempty"`
	Same      bool   `json:"same"`
}

// Compare sets the rows of two environments side by side.
func Compare(envA, envB string, a, b []*Row) []Comparison {
	digests := map[string][2]string{}
	for side, rows := range [][]*Row{a, b} {
		for _, row := range rows {
			pair := digests[row.Component]
			if row.Recorded != nil {
				pair[side] = row.Recorded.Digest
			}
			digests[row.Component] = pair
		}
	}
	comparisons := []Comparison{}
	for _, name := range slices.SortedFunc(maps.Keys(digests), value.Collate) {
		pair := digests[name]
		comparisons = append(comparisons, Comparison{name, envA, envB, pair[0], pair[1], pair[0] != "" && pair[0] == pair[1]})
	}
	return comparisons
}
