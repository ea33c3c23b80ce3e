package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/op"
	"github.com/cantor-iac/cantor/internal/op/component"
	"github.com/cantor-iac/cantor/internal/op/durable"
)

func (a *app) workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker [op...]",
		Short: "Run the steps of Ops for Temporal",
		Long: `Worker serves the task queues of the named Ops, or of all Ops and components, and
registers their schedules. It runs steps in this checkout with this machine's
credentials, until it is interrupted. Several workers may share a queue.`,
		Example: `  cantor worker
  cantor worker deploy --profile cloud`,
	}
	a.operation(cmd, (*operation).serve).temporal = true
	_ = cmd.Flags().MarkHidden("temporal") // the flag exists
	return cmd
}

func (o *operation) serve(ctx context.Context, names []string) error {
	o.expectGarbage()
	everything := len(names) == 0
	if everything {
		ops, err := op.Discover(o.project)
		if err != nil {
			return err
		}
		for _, found := range ops {
			names = append(names, found.Name)
		}
		components, err := component.Discover(o.project)
		if err != nil {
			o.warn("no component is served: %v", err)
		}
		for _, c := range components {
			if c.Enabled {
				names = append(names, op.ComponentPrefix+c.Name)
			}
		}
		if len(components) > 0 {
			names = append(names, op.ComponentPrefix+component.All)
		}
	}
	var ops []*op.Op
	for _, name := range names {
		if found, _, err := o.load(name, o.project.Environment); err == nil {
			ops = append(ops, found)
		} else if everything {
			o.warn("%s is not served: %v", name, err)
		} else {
			return err
		}
	}
	if len(ops) == 0 {
		return errors.New("there is nothing to serve: no Op or component can be run")
	}
	return o.executor.(*durable.Executor).Serve(ctx, ops)
}
