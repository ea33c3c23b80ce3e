package stack

import (
	"cmp"
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// awaitTurn waits for an operation that is under way on the stack. CloudFormation runs one
// at a time, and that is the lock: a stack that is still busy afterwards refuses the apply.
func (s *session) awaitTurn(ctx context.Context) {
	deadline := time.Now().Add(s.Patience)
	announced := false
	for pause := (poller{}); time.Now().Before(deadline); {
		stack, err := s.describeStack(ctx, s.binding.stack)
		if err != nil || stack == nil || !busy(stack.StackStatus) {
			return // the reading that follows reports any error
		}
		if !announced {
			announced = true
			since := aws.ToTime(cmp.Or(stack.DeletionTime, stack.LastUpdatedTime, stack.CreationTime))
			s.Progress("waiting: stack %s has been %s since %s", s.binding.stack, stack.StackStatus, since.UTC().Format(time.RFC3339))
		}
		if pause.wait(ctx) != nil {
			return
		}
	}
}
