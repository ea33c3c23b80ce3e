package stack

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// A rejection is a change set that CloudFormation could not work out.
type rejection struct {
	reason string
	// events are the validations that it failed. They go when the change set is deleted.
	events []types.OperationEvent
}

func (e *rejection) Error() string { return e.reason }

// rejectionOf reads why a change set has failed. Its own reason only points to these events.
func (r *run) rejectionOf(ctx context.Context, set changeSet, reason string) *rejection {
	found := &rejection{reason: reason}
	err := eachPage(func(token *string) (*string, error) {
		in := &cloudformation.DescribeEventsInput{ChangeSetName: &set.id, StackName: &set.stackID, NextToken: token}
		out, err := call(ctx, r.stackPace, r.stacks.DescribeEvents, in)
		if err != nil {
			return nil, err
		}
		for _, e := range out.OperationEvents {
			if e.ValidationStatusReason != nil && e.ValidationFailureMode != types.HookFailureModeWarn {
				found.events = append(found.events, e)
			}
		}
		return out.NextToken, nil
	})
	if err != nil && strings.Contains(reason, "DescribeEvents") {
		found.reason += " (" + describe(err) + ")"
	}
	return found
}

// explainRejection reports each failed validation at the source of its resource.
func (r *run) explainRejection(rejected *rejection) error {
	var first *source.Diagnostic
	blamed := false
	for _, e := range rejected.events {
		id := aws.ToString(e.LogicalResourceId)
		reason := aws.ToString(e.ValidationStatusReason)
		d := &source.Diagnostic{Message: fmt.Sprintf("%s: %s%s", cmp.Or(id, "stack "+r.binding.stack), reason, r.adviseOnClash(reason))}
		if it := r.item(id); it != nil && !it.reported {
			d.Span = it.blame(aws.ToString(e.ValidationPath) + " " + reason)
			it.reported = true
			blamed = true
			outcome := it.Fail(d)
			outcome.Refused = true
			r.Report(it.Entry, outcome)
			r.Progress("%s", strings.TrimSpace(d.Format()))
		}
		first = cmp.Or(first, d)
	}
	if !blamed {
		return r.fail(first)
	}
	r.leave(fmt.Sprintf("another resource failed validation, and stack %s is left as it is", r.binding.stack))
	return first
}

func (r *run) adviseOnClash(reason string) string {
	if strings.Contains(reason, "already exists") && !r.TakeOver {
		return "; if it is yours and in no stack, --take-over imports it"
	}
	return ""
}
