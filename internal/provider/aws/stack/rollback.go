package stack

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// RollBack returns a stack whose update failed to its last stable state, and waits for that.
// CloudFormation usually does so by itself, and then there is nothing left to do.
func RollBack(ctx context.Context, c *lexicon.Context, progress func(format string, args ...any)) error {
	b, err := bind(c)
	if err != nil {
		return err
	}
	client, err := connect(ctx, b)
	if err != nil {
		return err
	}
	var pause poller
	for asked := false; ; {
		s, err := client.describeStack(ctx, b.stack)
		switch {
		case err != nil:
			return errors.New(describe(err))
		case s == nil:
			progress("there is no stack %s to roll back", b.stack)
			return nil
		case busy(s.StackStatus):
		case s.StackStatus == types.StackStatusUpdateFailed && !asked:
			if action, _ := c.Owner.Undeclared(marksOf((&deployed{Stack: *s}).tags()), true); action != plan.Delete {
				return fmt.Errorf("stack %s is not marked as ours, so it is not rolled back", b.stack)
			}
			input := &cloudformation.RollbackStackInput{StackName: s.StackId, ClientRequestToken: new(newToken())}
			if _, err := call(ctx, client.stackPace, client.stacks.RollbackStack, input); err != nil {
				return errors.New(describe(err))
			}
			asked = true
		case advise(s.StackStatus, b.stack, c.Env) != "":
			return fmt.Errorf("stack %s is %s: %s", b.stack, s.StackStatus, advise(s.StackStatus, b.stack, c.Env))
		default:
			progress("stack %s is stable (%s)", b.stack, s.StackStatus)
			return nil
		}
		if err := pause.wait(ctx); err != nil {
			return err
		}
	}
}
