package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/plan"
)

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
		case it.Action == plan.Update, it.Action == plan.Replace:
			outcome.Status = plan.Updated
		case it.Action != plan.Delete && r.modified[it.Ref.Name]:
			// The change set found a change that the plan could not see.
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
		r.Warn("stack %s: %d of the unchanged resources could not be read, so their drift is not known", r.binding.stack, unread)
	}
}

// nothingToDo reports an empty change set.
func (r *run) nothingToDo(ctx context.Context) error {
	for _, it := range r.items {
		switch {
		case len(it.drifted) > 0 || it.conditional || it.isAdopted:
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
		d := &source.Diagnostic{Message: fmt.Sprintf("%s: %s: %s%s", e.path, e.status, e.reason, r.adviseOnClash(e.reason))}
		if it := r.item(e.path); it != nil && !it.reported {
			d.Span = it.blame(e.reason)
			it.reported = true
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

var word = regexp.MustCompile(`\w+`)

// blame returns the source of the property that a failure names, else of the resource.
func (it *item) blame(reason string) source.Span {
	if it.member == nil {
		return source.Span{}
	}
	words := word.FindAllString(reason, -1)
	for _, f := range it.member.Body.Fields() {
		if span := f.Span(); slices.Contains(words, f.Key) && span.Own() {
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
