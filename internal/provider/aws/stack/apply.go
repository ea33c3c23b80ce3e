package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A run is one apply or destroy. A stack changes as a whole, so one entry that
// may not be carried out refuses all the others.
type run struct {
	*session
	*lexicon.ApplyOptions
	// token names the change set, and makes each request safe to repeat.
	token string
	// refused holds the items that stop the run, with the reason.
	refused map[*item]plan.Outcome
	// modified holds the paths of the resources that the change set adds, or changes in a way that no plan can see.
	modified map[string]bool
	// isTagged means that the stack has our markers already.
	isTagged bool
}

// Apply implements [lexicon.Session].
func (s *session) Apply(ctx context.Context, entries []*plan.Entry, a *lexicon.ApplyOptions) error {
	agreed := plan.IndexOf(entries)
	for _, it := range s.items {
		it.Entry = agreed.For(it.Entry)
	}
	r := &run{session: s, ApplyOptions: a, token: newToken(), refused: map[*item]plan.Outcome{}, modified: map[string]bool{}}
	switch {
	case s.refusal != "":
		return r.refuseStack(s.refusal)
	case s.Destroy:
		return r.destroy(ctx)
	case len(s.source.Members) == 0 && len(s.items) == 0:
		return nil
	case len(s.source.Members) == 0:
		return r.refuseStack("the build holds no AWS resource, and a stack cannot be empty; destroy deletes it")
	}
	sub := s.prepare()
	if r.withhold(); len(r.refused) > 0 {
		return r.refuse()
	}
	if err := s.arguments.complete(s.Env); err != nil {
		return r.fail(err)
	}
	_, r.isTagged = s.stackTags()
	if sub.unchanged && r.isTagged && !s.arguments.differ && !slices.ContainsFunc(s.items, func(it *item) bool { return it.Changes(false) }) {
		r.succeed()
		return nil
	}
	if why := sub.needsBucket(); why != "" && s.binding.bucket == "" {
		return r.fail(fmt.Errorf("%s: set aws.profiles.%s.templateBucket", why, s.Env))
	}
	if a.DryRun {
		r.succeed()
		return nil
	}
	return r.deploy(ctx, sub)
}

func newToken() string { return "cantor-" + rand.Text() }

func (r *run) deploy(ctx context.Context, sub *submission) error {
	if err := r.uploadArtifacts(ctx); err != nil {
		return r.fail(err)
	}
	if goOn, err := r.adopt(ctx); !goOn {
		return err
	}
	stack, w, err := r.carryOut(ctx,
		func() (*cloudformation.CreateChangeSetInput, error) { return r.request(ctx, sub) },
		func(set changeSet) error { return r.review(ctx, set.id, r.root, "") })
	switch {
	case err != nil:
		return err
	case stack == nil:
		return r.nothingToDo(ctx)
	}
	r.succeed()
	return errors.Join(r.reportOrphans(w), r.confirm(ctx, 3))
}

// carryOut makes a change set, has it reviewed, and executes it. It returns the stack as that has left it,
// or nil if the change set was empty. With an error, it has reported every item.
func (r *run) carryOut(ctx context.Context, request func() (*cloudformation.CreateChangeSetInput, error), review func(changeSet) error) (*types.Stack, *watcher, error) {
	set, err := r.createChangeSet(ctx, request)
	if err == nil && !set.empty {
		err = review(set)
	}
	if err != nil || set.empty || len(r.refused) > 0 {
		r.discard(ctx, set)
	}
	switch rejected, _ := errors.AsType[*rejection](err); {
	case rejected != nil && len(rejected.events) > 0:
		return nil, nil, r.explainRejection(rejected)
	case err != nil:
		return nil, nil, r.fail(err)
	case len(r.refused) > 0:
		return nil, nil, r.refuse()
	case set.empty:
		return nil, nil, nil
	}

	w, err := r.startWatching(ctx, set.stackID)
	if err == nil {
		err = r.stillTagged(ctx)
	}
	if err == nil {
		err = r.execute(ctx, set)
	}
	if err != nil {
		r.discard(ctx, set)
		return nil, nil, r.fail(err)
	}
	stack, err := w.wait(ctx, set.id)
	if err != nil {
		return nil, nil, r.lose(err)
	}
	if reported := outputsOf(*stack); len(reported) > 0 {
		r.outputs = reported
	}
	succeeded := []types.StackStatus{types.StackStatusCreateComplete, types.StackStatusUpdateComplete, types.StackStatusImportComplete}
	if !slices.Contains(succeeded, stack.StackStatus) {
		return nil, nil, r.explain(w, stack)
	}
	return stack, w, nil
}

func (r *run) item(path string) *item {
	if i := slices.IndexFunc(r.items, func(it *item) bool { return it.Ref.Name == path }); i >= 0 {
		return r.items[i]
	}
	return nil
}

func (r *run) destroy(ctx context.Context) error {
	if r.withhold(); len(r.refused) > 0 {
		return r.refuse()
	}
	if r.live == nil || r.DryRun {
		r.succeed()
		return nil
	}
	id := aws.ToString(cmp.Or(r.live.StackId, r.live.StackName))
	w, err := r.startWatching(ctx, id)
	if err == nil {
		// DeleteStack takes no precondition, so this is the last thing before it.
		err = r.stillAsPlanned(ctx)
	}
	if err == nil {
		_, err = call(ctx, r.stackPace, r.stacks.DeleteStack, &cloudformation.DeleteStackInput{StackName: &id, ClientRequestToken: &r.token})
	}
	if err != nil {
		return r.fail(err)
	}
	stack, err := w.wait(ctx, "")
	if err != nil {
		return r.lose(err)
	}
	if stack.StackStatus != types.StackStatusDeleteComplete {
		return r.explain(w, stack)
	}
	r.outputs = nil
	r.dropRecord(ctx)
	r.succeed()
	return nil
}

// stillAsPlanned checks that nobody deployed or took over the stack while the plan waited for an answer.
func (r *run) stillAsPlanned(ctx context.Context) error {
	now, err := r.describeStack(ctx, r.binding.stack)
	if err != nil {
		return err
	}
	absent := now == nil || now.StackStatus == types.StackStatusDeleteComplete
	same := r.live == nil && absent
	if now != nil && r.live != nil {
		same = aws.ToString(now.StackId) == aws.ToString(r.live.StackId) && r.refusalOf(&deployed{Stack: *now}) == "" &&
			aws.ToTime(now.LastUpdatedTime).Equal(aws.ToTime(r.live.LastUpdatedTime))
	}
	if !same {
		return r.outdated()
	}
	return nil
}

// stillTagged checks that the stack was not taken over or protected just before the change set
// was made, which would put the old tags back. After that, CloudFormation itself refuses the change set.
func (r *run) stillTagged(ctx context.Context) error {
	if !r.live.created() {
		return nil
	}
	now, err := r.describeStack(ctx, r.binding.stack)
	if err != nil {
		return err
	}
	if now == nil || !maps.Equal((&deployed{Stack: *now}).tags(), r.live.tags()) {
		return r.outdated()
	}
	return nil
}

func (r *run) outdated() error {
	return fmt.Errorf("stack %s has changed since the plan was made; run the command again", r.binding.stack)
}
