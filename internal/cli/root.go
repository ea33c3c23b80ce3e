// Package cli is the command line, one file a command. A command turns its flags
// into a request, calls the engine, and shows the answer; it guards nothing itself.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// An exitCode ends the command with a status, after it has said all that it has to.
type exitCode int

const (
	exitFailed     exitCode = 1
	exitChanges    exitCode = 2
	exitUnobserved exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Main runs the command in os.Args and returns its exit status. It calls
// expectGarbage before a command that builds again and again.
func Main(expectGarbage func()) int {
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	// The first interrupt lets a command report what it did. A second one ends it.
	context.AfterFunc(ctx, stop)

	a := newApp(expectGarbage)
	err := a.root().ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	} else if err != nil {
		a.fail(err)
		return int(exitFailed)
	}
	return 0
}

// endingSignals end a command in good order. A hang-up does not under nohup, which asks for it to be ignored.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cantor",
		Short: "Infrastructure as typed data, with no state file",
		Long: `cantor reads Helm charts, kustomizations and manifests as they are, and Kubernetes, AWS
and Azure resources from TypeScript without running it. It compares them with the live
system, writes live drift back to the line that it came from, applies them, and prunes
only what is provably its own.`,
		Example: `  cantor plan --chart ./cache --release cache --values prod.yaml -n shop
  cantor reconcile -k overlays/prod --write
  cantor plan prod
  cantor apply prod --prune
  cantor reconcile prod --write`,
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRunE: func(*cobra.Command, []string) error { return bounded.CheckVariable() },
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(
		a.initCommand(),
		a.updateCommand(),
		a.vendorCommand(),
		a.buildCommand(),
		a.planCommand(),
		a.diffCommand(),
		a.applyCommand(),
		a.destroyCommand(),
		a.reconcileCommand(),
		a.unmanagedCommand(),
		a.outputCommand(),
		a.explainCommand(),
		a.lifecycleCommand(),
		a.runCommand(),
		a.workerCommand(),
		a.componentsCommand(),
		a.lintCommand(),
		a.importCommand(),
		a.listCommand(),
		a.graphCommand(),
		a.workloadCommand(),
		a.serveCommand(),
		a.versionCommand(),
	)
	explainArgumentErrors(root)
	addCompletion(root)
	return root
}
