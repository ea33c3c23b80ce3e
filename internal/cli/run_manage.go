package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/component"
	"github.com/cantor-iac/cantor/internal/report"
)

// loggedRuns is how many runs the log shows.
const loggedRuns = 20

func (a *app) runSubcommands() []*cobra.Command {
	one := needs("the name of an Op")
	list := &cobra.Command{Use: "list", Short: "List the Ops, and how their last runs stand", Example: "  cantor run list\n  cantor run list --components", Args: cobra.NoArgs}
	status := &cobra.Command{Use: "status op", Short: "Show the last run of an Op", Example: "  cantor run status deploy --json", Args: one}
	log := &cobra.Command{Use: "log op", Short: "Show the events of an Op's last runs", Example: "  cantor run log deploy", Args: one}
	cancel := &cobra.Command{Use: "cancel op", Short: "End the unfinished run of an Op, without its onFailure phases", Example: "  cantor run cancel deploy", Args: one}
	signal := &cobra.Command{
		Use: "signal op gate", Short: "Approve the gate at which a run waits", Args: needs("the name of an Op", "that of its gate"),
		Long: `Signal records who approved the plan that the gate showed. The approval serves
this run alone, and if the plan has changed by the time of the apply the gate asks again.`,
		Example: "  cantor run signal deploy approve-deploy\n  cantor run signal deploy approve-deploy --actor release-manager --temporal",
	}
	a.runStep(list, (*operation).list)
	a.runStep(status, (*operation).status)
	a.runStep(log, (*operation).log)
	a.runStep(cancel, (*operation).cancel)
	signal.Flags().StringVar(&a.runStep(signal, (*operation).signal).actor, "approver", "", "the same as --actor `name`")
	return []*cobra.Command{list, status, signal, cancel, log}
}

// runs returns the runs of the Op or component that a name means, and the name under which they are kept.
// It needs the source only if there are none. A component's last run may be a part of one of all.
func (o *operation) runs(ctx context.Context, name string, limit int) (string, []*op.Run, error) {
	candidates := []string{op.ComponentPrefix + name, op.ComponentPrefix + component.All}
	if !o.components {
		if runs, err := o.executor.Runs(ctx, name, limit); err != nil || len(runs) > 0 {
			return name, runs, err
		}
	}
	kept := ""
	var newest []*op.Run
	for i, candidate := range candidates {
		runs, err := o.executor.Runs(ctx, candidate, limit)
		if err != nil {
			return "", nil, err
		}
		if len(runs) == 0 {
			continue
		}
		hasDeployedIt := i == 0 || runs[0].Reached(name)
		isNewest := newest == nil || runs[0].Updated.After(newest[0].Updated)
		if hasDeployedIt && isNewest {
			kept = candidate
			newest = runs
		}
	}
	if newest != nil {
		return kept, newest, nil
	}
	if o.components {
		name = candidates[0]
	}
	_, err := definition(o.project, name)
	return name, nil, err
}

type listedOp struct {
	Name     string    `json:"name"`
	Overview string    `json:"overview,omitempty"`
	Depends  []string  `json:"depends,omitempty"`
	Schedule string    `json:"schedule,omitempty"`
	Status   op.Status `json:"status"`
	Gate     string    `json:"gate,omitempty"`
	Updated  time.Time `json:"updated,omitzero"`
}

const neverRun op.Status = "never-run"

func (o *operation) declared() (listed []listedOp, err error) {
	if o.components {
		components, err := component.Discover(o.project)
		for _, c := range components {
			listed = append(listed, listedOp{Name: c.Name, Depends: c.DependsOn})
		}
		return listed, err
	}
	ops, err := op.Discover(o.project)
	for _, found := range ops {
		listed = append(listed, listedOp{Name: found.Name, Overview: found.Overview, Depends: found.Depends, Schedule: found.Schedule})
	}
	return listed, err
}

func (o *operation) list(ctx context.Context, _ []string) error {
	declared, err := o.declared()
	if err != nil {
		return err
	}
	listed := []listedOp{}
	rows := [][]string{{"NAME", "LAST RUN", "DEPENDS ON", "OVERVIEW"}}
	for _, item := range declared {
		_, runs, err := o.runs(ctx, item.Name, 1)
		if err != nil {
			return err
		}
		item.Status = neverRun
		if len(runs) > 0 {
			item.Status = runs[0].Status
			item.Updated = runs[0].Updated
			if runs[0].Gate != nil {
				item.Gate = runs[0].Gate.Name
			}
		}
		state := strings.TrimSuffix(string(item.Status)+" at "+item.Gate, " at ")
		listed = append(listed, item)
		rows = append(rows, []string{item.Name, state, strings.Join(item.Depends, ", "), item.Overview})
	}
	if o.json {
		return report.WriteJSON(o.stdout, listed)
	}
	return o.print(report.Table(rows))
}

func (o *operation) status(ctx context.Context, args []string) error {
	name, runs, err := o.runs(ctx, args[0], 1)
	switch {
	case err != nil:
		return err
	case len(runs) == 0 && o.json:
		return report.WriteJSON(o.stdout, map[string]any{"run": op.NewRun().Version, "op": name, "status": neverRun})
	case len(runs) == 0:
		return o.print(name + " has not been run.\n")
	case o.json:
		return o.conclude(runs[0])
	}
	return o.print(runDetails(runs[0]) + o.summary(runs[0]))
}

func (o *operation) log(ctx context.Context, args []string) error {
	name, runs, err := o.runs(ctx, args[0], loggedRuns)
	if err != nil {
		return err
	}
	events := []op.Event{}
	rows := [][]string{}
	for _, run := range slices.Backward(runs) {
		for _, e := range run.Events {
			e.Run = run.ID
			events = append(events, e)
			rows = append(rows, []string{e.Time.Format(time.RFC3339), e.String()})
		}
	}
	if o.json {
		return report.WriteJSON(o.stdout, events)
	}
	if len(runs) == 0 {
		return o.print(name + " has not been run.\n")
	}
	return o.print(report.Table(rows))
}

func (o *operation) signal(ctx context.Context, args []string) error {
	return o.change(ctx, args[0], func(name string) (*op.Run, error) { return o.executor.Signal(ctx, name, args[1], o.actor) })
}

func (o *operation) cancel(ctx context.Context, args []string) error {
	return o.change(ctx, args[0], func(name string) (*op.Run, error) { return o.executor.Cancel(ctx, name, o.actor) })
}

func (o *operation) change(ctx context.Context, name string, do func(name string) (*op.Run, error)) error {
	name, runs, err := o.runs(ctx, name, 1)
	if err != nil {
		return err
	}
	run, err := do(name)
	mayBeOnTemporal := len(runs) == 0 && !o.temporal && o.project.Config.Get("temporal").Defined()
	if err != nil && mayBeOnTemporal {
		return fmt.Errorf("%w (a run on Temporal needs --temporal)", err)
	}
	if err != nil {
		return err
	}
	return o.conclude(run)
}
