package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// confirm reads the stack again, for its outputs, for what the services have made of the write, and to see
// that drift is gone. A service may take a moment to show a change, so it looks up to so many times.
func (r *run) confirm(ctx context.Context, looks int) error {
	drifted := slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return len(it.drifted) == 0 || it.reported })
	remaining := map[*item]string{}
	for look := 1; ; look++ {
		again, err := r.again(ctx)
		clear(remaining)
		for _, it := range drifted {
			if why := it.remainingDrift(again, err); why != "" {
				remaining[it] = why
			}
		}
		if len(remaining) > 0 && look < looks && bounded.Sleep(ctx, time.Duration(look)*time.Second/2) == nil {
			continue
		}
		if err == nil {
			r.outputs = again.outputs
			r.settle(ctx, again)
		}
		break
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
		if f.Kind.Updates() && slices.ContainsFunc(it.drifted, func(path string) bool { return path != "" && value.Overlap(path, f.Path.String()) }) {
			paths = append(paths, f.Path.String())
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return "drift remains in " + strings.Join(paths, ", ") + ": CloudFormation did not revert it; change it back by hand, or adopt it with reconcile"
}
