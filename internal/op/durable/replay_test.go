package durable

import (
	"log/slog"
	"path/filepath"
	"testing"

	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// A worker takes over a run by replaying its history, which an earlier release may have written.
func TestReplayOfTheFirstRelease(t *testing.T) {
	history := filepath.Join(testenv.Root(), "internal", "compat", "testdata", "099a853", "temporal-history.json")
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(runOp, workflow.RegisterOptions{Name: workflowType})
	quiet := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	if err := replayer.ReplayWorkflowHistoryFromJSONFile(quiet, history); err != nil {
		t.Fatal(err)
	}
}
