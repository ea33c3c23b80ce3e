package step

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// A change is a plan, and how a step would apply it.
type change struct {
	*engine.Session
	options engine.ApplyOptions
	// idle means that the step has nothing to do, whatever the plan holds.
	idle bool
}

func (t *task) plan(ctx context.Context) (*change, error) {
	if err := t.resolve(ctx); err != nil {
		return nil, err
	}
	c, err := kinds()[t.step.Name].plan(t, ctx)
	if err != nil {
		return nil, err
	}
	c.options.DryRun = t.args.Get("dryRun").True()
	c.options.AllowDataLoss = c.options.AllowDataLoss || t.args.Get("allowDataLoss").True()
	c.options.ForceConflicts = t.args.Get("force").True() || t.args.Get("forceConflicts").True()
	return c, nil
}

func (t *task) apply(ctx context.Context, c *change) (value.Value, error) {
	if err := c.Reachable(); err != nil {
		return value.Value{}, err
	}
	if !t.covered(c) {
		return value.Value{}, errStale
	}
	if c.idle {
		return value.Record(), nil
	}
	t.say("working on %s", strings.Join(c.Plan.TargetNames(), " and "))
	result, err := c.Apply(ctx, c.options)
	if _, moved := errors.AsType[*engine.MovedError](err); moved && len(t.Approved) > 0 {
		return value.Value{}, errStale
	}
	if result == nil {
		return value.Value{}, err
	}
	t.show(t.Display.Result(result))
	if err = errors.Join(err, failureIn(result)); err != nil {
		return value.Value{}, err
	}
	data := t.Display.ResultData(result)
	data.Object().Set("outputs", c.Outputs())
	data.Object().Set("digest", value.String(c.ContentDigest()))
	return data, nil
}

// failureIn sums up what went wrong in an apply. One refusal makes the whole final.
func failureIn(result *plan.Result) error {
	const shown = 3
	var reasons []string
	final := false
	failures := 0
	for _, o := range result.Outcomes {
		if o.OK() {
			continue
		}
		failures++
		final = final || o.Refused || o.Reason == plan.NotPrunable || o.Reason == plan.NoBinding
		// What was only held back would repeat its cause.
		if o.Reason != plan.DependencyFailed && len(reasons) < shown {
			reasons = append(reasons, fmt.Sprintf("%s: %s", o.Ref, o.Detail))
		}
	}
	if failures == 0 {
		return nil
	}
	err := fmt.Errorf("%s not applied: %s", phrase.Count(failures, "resource"), strings.Join(reasons, "; "))
	if final {
		return lexicon.Final(err)
	}
	return err
}
