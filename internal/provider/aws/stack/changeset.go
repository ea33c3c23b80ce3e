package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A changeSet is one that was asked for. Its id is "" if none was made.
type changeSet struct {
	id, stackID string
	empty       bool
}

func (r *run) request(ctx context.Context, sub *submission) (*cloudformation.CreateChangeSetInput, error) {
	in := &cloudformation.CreateChangeSetInput{
		StackName: &r.binding.stack, ChangeSetType: types.ChangeSetTypeCreate,
		Capabilities: capabilities(r.source), Parameters: slices.Clone(r.arguments.send),
	}
	if r.live.created() {
		in.ChangeSetType = types.ChangeSetTypeUpdate
	}
	in.Tags, _ = r.stackTags()
	if r.revertsDrift() {
		in.DeploymentMode = types.DeploymentModeRevertDrift
	}
	for _, it := range r.items {
		if it.Type == catalog.StackType && it.member != nil && r.binding.nestedChangeSets {
			in.IncludeNestedStacks = aws.Bool(true)
		}
	}
	if len(sub.nested) > 0 {
		folder, err := r.upload(ctx, sub.nested)
		if err != nil {
			return nil, err
		}
		in.Parameters = append(slices.DeleteFunc(in.Parameters, func(p types.Parameter) bool { return *p.ParameterKey == template.BasePath }),
			types.Parameter{ParameterKey: aws.String(template.BasePath), ParameterValue: &folder})
	}
	return in, r.attachTemplate(ctx, in, sub.body)
}

// attachTemplate gives a request its template, through the bucket if it is too large to send.
func (r *run) attachTemplate(ctx context.Context, in *cloudformation.CreateChangeSetInput, body string) error {
	if len(body) <= template.MaxInlineBytes {
		in.TemplateBody = &body
		return nil
	}
	folder, err := r.upload(ctx, map[string]string{"template.json": body})
	in.TemplateURL = aws.String(folder + "/template.json")
	return err
}

// createChangeSet makes the change set and waits until CloudFormation has worked it out.
func (r *run) createChangeSet(ctx context.Context, request func() (*cloudformation.CreateChangeSetInput, error)) (set changeSet, err error) {
	if err := r.stillAsPlanned(ctx); err != nil {
		return set, err
	}
	in, err := request()
	if err != nil {
		return set, err
	}
	in.ChangeSetName = new(r.token)
	in.ClientToken = new(r.token)
	r.Progress("stack %s: creating a change set", r.binding.stack)
	// Once sent, the request is seen through, so that an interrupt leaves no change set behind.
	out, err := call(context.WithoutCancel(ctx), r.stackPace, r.stacks.CreateChangeSet, in)
	if err != nil {
		if set.empty = saysEmpty(err.Error()); set.empty {
			return set, nil
		}
		return set, err
	}
	set.id = cmp.Or(aws.ToString(out.Id), r.token)
	set.stackID = cmp.Or(aws.ToString(out.StackId), r.binding.stack)
	for pause := (poller{}); ; {
		state, err := r.describeChangeSet(ctx, set.id, nil)
		if err != nil {
			return set, err
		}
		switch reason := aws.ToString(state.StatusReason); state.Status {
		case types.ChangeSetStatusCreateComplete:
			return set, nil
		case types.ChangeSetStatusCreatePending, types.ChangeSetStatusCreateInProgress:
		default:
			if set.empty = saysEmpty(reason); set.empty {
				return set, nil
			}
			return set, r.rejectionOf(ctx, set, fmt.Sprintf("the change set is %s: %s", state.Status, reason))
		}
		if err := pause.wait(ctx); err != nil {
			return set, err
		}
	}
}

// saysEmpty reports whether reason is how CloudFormation fails a change set with nothing in it.
func saysEmpty(reason string) bool {
	return strings.Contains(reason, "didn't contain changes") || strings.Contains(reason, "No updates are to be performed")
}

func (r *run) describeChangeSet(ctx context.Context, id string, page *string) (*cloudformation.DescribeChangeSetOutput, error) {
	in := &cloudformation.DescribeChangeSetInput{ChangeSetName: &id, NextToken: page}
	if !strings.HasPrefix(id, "arn:") {
		in.StackName = &r.binding.stack
	}
	return call(ctx, r.stackPace, r.stacks.DescribeChangeSet, in)
}

func (r *run) execute(ctx context.Context, set changeSet) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	once := func(ctx context.Context, in *cloudformation.ExecuteChangeSetInput, _ ...func(*cloudformation.Options)) (*cloudformation.ExecuteChangeSetOutput, error) {
		out, err := r.stacks.ExecuteChangeSet(ctx, in)
		// After an internal error the change set may be half done, and a second try could pass for success.
		if status(err) == http.StatusInternalServerError {
			err = errors.Join(err, errFinal)
		}
		return out, err
	}
	_, err := call(context.WithoutCancel(ctx), r.stackPace, once, &cloudformation.ExecuteChangeSetInput{
		ChangeSetName: &set.id, StackName: &r.binding.stack, ClientRequestToken: &r.token,
	})
	return err
}

// discard deletes a change set that is not executed, and the empty stack that it alone made.
func (r *run) discard(ctx context.Context, set changeSet) {
	if set.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	_, err := call(ctx, r.stackPace, r.stacks.DeleteChangeSet, &cloudformation.DeleteChangeSetInput{ChangeSetName: &set.id, StackName: &r.binding.stack})
	if r.live == nil {
		if s, _ := r.describeStack(ctx, set.stackID); s != nil && s.StackStatus == types.StackStatusReviewInProgress {
			_, err = call(ctx, r.stackPace, r.stacks.DeleteStack, &cloudformation.DeleteStackInput{StackName: &set.stackID})
		}
	}
	if err != nil {
		r.Warn("change set %s of stack %s is left behind: %s", r.token, r.binding.stack, describe(err))
	}
}
