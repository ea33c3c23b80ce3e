package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/source"
)

// A run is one apply or destroy. A stack changes as a whole, so one entry that
// may not be carried out refuses all the others.
type run struct {
	*session
	*lexicon.Apply
	// token names the change set, and makes each request safe to repeat.
	token string
	// refused holds the items that stop the run, with the reason.
	refused map[*item]plan.Outcome
	// modified holds the paths of the resources that the change set adds, or changes in a way that no plan can see.
	modified map[string]bool
}

func (s *session) apply(ctx context.Context, a *lexicon.Apply) error {
	r := &run{session: s, Apply: a, token: "cantor-" + rand.Text(), refused: map[*item]plan.Outcome{}, modified: map[string]bool{}}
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
	_, tagged := s.stackTags()
	if sub.unchanged && tagged && !s.arguments.differ && !slices.ContainsFunc(s.items, func(it *item) bool { return it.Changes(false) }) {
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

// withhold finds the entries that the user's consent does not cover.
func (r *run) withhold() {
	for _, it := range r.items {
		r.check(it, it.Action, fate{dataLoss: it.DataLoss, blocked: it.Blocked})
	}
}

func (r *run) check(it *item, action plan.Action, f fate) {
	verb := "replaced"
	if action == plan.Delete {
		verb = "deleted"
	}
	var needs []string
	if action == plan.Delete && !r.Consent.Prune {
		needs = append(needs, "it is no longer declared and CloudFormation cannot leave it in the stack, so it needs --prune")
	}
	if f.dataLoss && !r.AllowDataLoss {
		needs = append(needs, "it stores data, and --allow-data-loss lets it be "+verb)
	}
	if action == plan.Replace && r.NoReplace && f.blocked == "" {
		f.blocked = `it would be replaced, which the step's onReplace must allow`
	}
	switch {
	case f.blocked != "" && action != plan.Delete:
		r.refused[it] = plan.Outcome{Ref: it.Ref, Status: plan.Failed, Detail: f.blocked, Refused: true}
	case f.blocked != "":
		r.refused[it] = it.Skipped(plan.NotPrunable, f.blocked)
	case len(needs) > 0:
		r.refused[it] = it.Skipped(plan.NotPrunable, strings.Join(slices.Concat(needs, it.Notes), "; "))
	}
}

// refuse reports that nothing is changed, because of the refused items.
func (r *run) refuse() error {
	var reasons []string
	for it, outcome := range r.refused {
		if r.item(it.Ref.Name) == nil {
			// The plan has no entry for it, so the reason has no other place.
			reasons = append(reasons, it.Name+" ("+outcome.Detail+")")
			continue
		}
		it.reported, reasons = true, append(reasons, it.Name)
		r.Report(it.Entry, outcome)
	}
	err := fmt.Errorf("stack %s changes as a whole, and is left as it is because of %s", r.binding.stack, slices.Min(reasons))
	r.Progress("%s", err)
	r.leave(err.Error())
	return err
}

// leave reports, of each item that has no outcome yet, that it was not changed.
func (r *run) leave(why string) {
	for _, it := range r.items {
		switch {
		case it.reported:
		case it.Changes(false):
			r.Report(it.Entry, it.Skipped(plan.DependencyFailed, why))
		default:
			r.Report(it.Entry, it.Done(plan.Unchanged))
		}
	}
}

func (r *run) refuseStack(why string) error {
	for _, it := range r.items {
		if it.Action == plan.Delete || it.Action == plan.Adopt {
			r.Report(it.Entry, it.Skipped(plan.NotPrunable, why))
		} else {
			r.Report(it.Entry, plan.Outcome{Ref: it.Ref, Status: plan.Failed, Detail: why, Refused: true})
		}
	}
	return errors.New(why)
}

// fail reports an error that belongs to no one resource.
func (r *run) fail(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	err = errors.New(describe(err))
	changes := slices.ContainsFunc(r.items, func(it *item) bool { return it.Changes(false) })
	for _, it := range r.items {
		if it.Changes(false) || !changes {
			r.Report(it.Entry, it.Fail(err))
		} else {
			r.Report(it.Entry, it.Done(plan.Unchanged))
		}
	}
	return err
}

// succeed reports that every entry was carried out.
func (r *run) succeed() {
	unread := 0
	for _, it := range r.items {
		outcome := it.Done(plan.Unchanged)
		switch {
		case it.reported:
			continue
		case it.conditional && !r.DryRun && !r.modified[it.Ref.Name]:
		case it.Action == plan.Create || it.conditional:
			outcome.Status = plan.Created
		case it.Action == plan.Update || it.Action == plan.Replace || it.Action != plan.Delete && r.modified[it.Ref.Name]:
			outcome.Status = plan.Updated
		case it.Action == plan.Delete && it.retained:
			outcome.Status = plan.Retained
		case it.Action == plan.Delete && it.live != nil && it.live.gone:
			outcome.Status = plan.AlreadyGone
		case it.Action == plan.Delete:
			outcome.Status = plan.Deleted
		case it.Action == plan.Unobserved:
			unread++
			outcome.Detail = "its template is unchanged; its drift is not known"
		}
		r.Report(it.Entry, outcome)
	}
	if unread > 0 {
		r.Warn("%d of the unchanged AWS resources could not be read, so their drift is not known", unread)
	}
}

func (r *run) deploy(ctx context.Context, sub *submission) error {
	set, err := r.createChangeSet(ctx, sub)
	if err == nil && !set.empty {
		err = r.review(ctx, set.id, r.root, "")
	}
	if err != nil || set.empty || len(r.refused) > 0 {
		r.discard(ctx, set)
	}
	switch {
	case err != nil:
		return r.fail(err)
	case len(r.refused) > 0:
		return r.refuse()
	case set.empty:
		return r.nothingToDo(ctx)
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
		return r.fail(err)
	}
	stack, err := w.wait(ctx, set.id)
	if err != nil {
		return r.lose(err)
	}
	if r.observation.Outputs = outputsOf(*stack); stack.StackStatus != types.StackStatusCreateComplete && stack.StackStatus != types.StackStatusUpdateComplete {
		return r.explain(w, stack)
	}
	r.succeed()
	return errors.Join(r.reportOrphans(w), r.confirm(ctx, 3))
}

// nothingToDo reports an empty change set.
func (r *run) nothingToDo(ctx context.Context) error {
	for _, it := range r.items {
		switch {
		case len(it.drifted) > 0 || it.conditional:
		case it.Action == plan.Create || it.Action == plan.Delete:
			it.reported = true
			r.Report(it.Entry, it.Fail(errors.New("CloudFormation found nothing to change, so it was not "+string(it.Action)+"d")))
		default:
			// The two templates mean the same.
			it.reported = true
			r.Report(it.Entry, it.Done(plan.Unchanged))
		}
	}
	r.succeed()
	return r.confirm(ctx, 1)
}

// lose reports that the operation was started, and could not be followed to its end.
func (r *run) lose(err error) error {
	r.Warn("stack %s goes on changing in CloudFormation; plan shows how it ended", r.binding.stack)
	return r.fail(err)
}

// explain reports a failed operation by its first real cause.
func (r *run) explain(w *watcher, stack *types.Stack) error {
	state := fmt.Sprintf("stack %s is %s", r.binding.stack, stack.StackStatus)
	if advice := advise(stack.StackStatus, r.binding.stack, r.Env); advice != "" {
		state += ": " + advice
	}
	var cause *source.Diagnostic
	for _, e := range w.causes() {
		d := &source.Diagnostic{Message: fmt.Sprintf("%s: %s: %s", e.path, e.status, e.reason)}
		if it := r.item(e.path); it != nil && !it.reported {
			d.Span, it.reported = it.blame(e.reason), true
			r.Report(it.Entry, it.Fail(fmt.Errorf("%w (%s)", d, state)))
		}
		cause = cmp.Or(cause, d)
	}
	if !slices.ContainsFunc(r.items, func(it *item) bool { return it.reported }) {
		if cause != nil {
			return r.fail(fmt.Errorf("%w; %s", cause, state))
		}
		return r.fail(fmt.Errorf("%s; %s", cmp.Or(w.stackReason, aws.ToString(stack.StackStatusReason), "the operation failed"), state))
	}
	for _, it := range r.items {
		// A failed delete is not rolled back.
		if !it.reported && r.Destroy && w.last(it.Ref.Name).status == types.ResourceStatusDeleteComplete {
			it.reported = true
			r.Report(it.Entry, it.Done(plan.Deleted))
		}
	}
	r.Progress("%s", strings.TrimSpace(cause.WithHint(state).Format()))
	r.leave("another resource failed, and " + state)
	return cause
}

func (r *run) item(path string) *item {
	if i := slices.IndexFunc(r.items, func(it *item) bool { return it.Ref.Name == path }); i >= 0 {
		return r.items[i]
	}
	return nil
}

// blame returns the source of the property that a failure names, else of the resource.
func (it *item) blame(reason string) source.Span {
	if it.member == nil {
		return source.Span{}
	}
	words := strings.FieldsFunc(reason, func(c rune) bool { return c != '_' && (c < '0' || c > '9') && (c|' ' < 'a' || c|' ' > 'z') })
	for _, f := range it.member.Body.Fields() {
		if span := f.Span(); slices.Contains(words, f.Key) && !span.IsZero() && !span.File.Builtin {
			return span
		}
	}
	return it.member.Span
}

// reportOrphans finds what CloudFormation gave up deleting. It calls the update complete all the same.
func (r *run) reportOrphans(w *watcher) error {
	var orphans []error
	for _, e := range w.causes() {
		if e.status != types.ResourceStatusDeleteFailed || w.deletedLater(e) {
			continue
		}
		err := fmt.Errorf("%s (%s) could not be deleted, and is now an orphan outside the stack; delete it by hand: %s", e.path, e.physicalID, e.reason)
		if it := r.item(e.path); it != nil {
			if it.reported {
				continue
			}
			it.reported = true
			r.Report(it.Entry, it.Fail(err))
		}
		orphans = append(orphans, err)
	}
	return errors.Join(orphans...)
}

// confirm reads again what had drifted. A service may take a moment to show a change, so it looks up to so many times.
func (r *run) confirm(ctx context.Context, looks int) error {
	drifted := slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return len(it.drifted) == 0 || it.reported })
	remaining := map[*item]string{}
	for look := 1; len(drifted) > 0; look++ {
		again := &session{Request: r.Request, client: r.client, binding: r.binding, source: r.source, given: r.given}
		err := again.read(ctx)
		clear(remaining)
		for _, it := range drifted {
			if why := it.remainingDrift(again, err); why != "" {
				remaining[it] = why
			}
		}
		if len(remaining) == 0 || look == looks || sleep(ctx, time.Duration(look)*time.Second/2) != nil {
			break
		}
	}
	for it, why := range remaining {
		r.Report(it.Entry, it.Fail(errors.New(why)))
	}
	if len(remaining) > 0 {
		return fmt.Errorf("drift was not reverted on %d of the resources of stack %s", len(remaining), r.binding.stack)
	}
	return nil
}

// remainingDrift says what is still wrong with it in a later plan, or "".
func (it *item) remainingDrift(later *session, err error) string {
	i := slices.IndexFunc(later.items, func(other *item) bool { return other.Ref == it.Ref })
	switch {
	case err != nil:
		return "it could not be read again, so its drift may remain: " + describe(err)
	case i < 0 || later.items[i].Action == plan.Create:
		return "drift remains: it was deleted outside CloudFormation, which did not create it again"
	case later.items[i].Blind():
		return "it could not be read again, so its drift may remain: " + later.items[i].UnobservedDetail
	}
	var paths []string
	for _, f := range later.items[i].Fields {
		if f.Kind.Updates() && slices.ContainsFunc(it.drifted, func(path string) bool { return path != "" && overlap(path, f.Path.String()) }) {
			paths = append(paths, f.Path.String())
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return "drift remains in " + strings.Join(paths, ", ") + ": CloudFormation did not revert it; change it back by hand, or adopt it with reconcile"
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
	r.observation.Outputs = nil
	r.succeed()
	return nil
}

// stillAsPlanned checks that nobody deployed or took over the stack while the plan waited for an answer.
func (r *run) stillAsPlanned(ctx context.Context) error {
	now, err := r.describeStack(ctx, r.binding.stack)
	if err != nil {
		return err
	}
	same := now == nil && r.live == nil || r.live == nil && now.StackStatus == types.StackStatusDeleteComplete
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
	if err == nil && (now == nil || !maps.Equal((&deployed{Stack: *now}).tags(), r.live.tags())) {
		return r.outdated()
	}
	return err
}

func (r *run) outdated() error {
	return fmt.Errorf("stack %s has changed since the plan was made; run the command again", r.binding.stack)
}
