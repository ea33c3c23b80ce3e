package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

const firstPause = 100 * time.Millisecond

// Await polls until the named object, of one of some kinds, is ready. It may be yet to appear.
func Await(ctx context.Context, c *lexicon.Context, w lexicon.Wait) error {
	client, err := cluster.Connect(c.Setting(lexiconName, "context"))
	if err != nil {
		return lexicon.Final(err)
	}
	api, err := client.Discover(ctx)
	if err != nil {
		return err
	}
	kinds := strings.Join(w.Kinds, " or ")
	resources := filter(api.Kinds, func(r *cluster.Resource) bool {
		isNamed := func(name string) bool { return strings.EqualFold(r.Kind, name) || strings.EqualFold(r.Plural, name) }
		inGroup := w.Group == "" || r.Group == w.Group
		return inGroup && slices.ContainsFunc(w.Kinds, isNamed)
	})
	if len(resources) == 0 {
		return fmt.Errorf("%s serves no kind %s", client, kinds)
	}
	namespace := cmp.Or(c.Setting(lexiconName, "namespace"), client.Namespace)
	look := func() (ready bool, state string, err error) {
		for _, r := range resources {
			o, err := client.Get(ctx, r, namespace, w.Name)
			if err != nil {
				return false, "", err
			}
			if o.Defined() {
				return readinessBy(w.Rules, o)
			}
		}
		return false, "it does not exist", nil
	}

	what := kinds + " " + w.Name
	last := "it was not read"
	for pause := firstPause; ; pause = min(2*pause, w.LongestPause) {
		ready, state, err := look()
		switch {
		case ready:
			return nil
		case ctx.Err() != nil: // the last state says more than the read that was cut short
		case err != nil:
			return fmt.Errorf("%s: %w", what, err)
		case state != last:
			w.Progress("waiting for %s: %s", what, state)
			last = state
		}
		if bounded.Sleep(ctx, pause) != nil {
			return fmt.Errorf("%s is not ready: %s", what, last)
		}
	}
}

// readinessBy judges o by the user's own rules, else as apply --wait does.
func readinessBy(rules, o value.Value) (ready bool, state string, err error) {
	for _, rule := range rules.Get("terminal").Items() {
		if meets(o, rule) {
			return false, "", lexicon.Final(fmt.Errorf("it has failed: %s", rule.JSON()))
		}
	}
	if len(rules.Get("ready").Items()) == 0 {
		if ready, state, err = readiness(o); err != nil {
			err = lexicon.Final(fmt.Errorf("it has failed: %w", err))
		}
		return ready, state, err
	}
	if seen := o.Get("status", "observedGeneration"); seen.Defined() && seen.Num() < o.Get("metadata", "generation").Num() {
		return false, "its controller has not seen the last change", nil
	}
	for _, rule := range rules.Get("ready").Items() {
		if !meets(o, rule) {
			return false, "it does not meet " + rule.JSON(), nil
		}
	}
	return true, "", nil
}

// meets reports whether o meets {conditionType, status?} or {path, equals? | oneOf?}.
func meets(o, rule value.Value) bool {
	if condition := rule.Get("conditionType").Str(); condition != "" {
		return slices.ContainsFunc(o.Get("status", "conditions").Items(), func(c value.Value) bool {
			return c.Get("type").Str() == condition && c.Get("status").Str() == cmp.Or(rule.Get("status").Str(), "True")
		})
	}
	path := rule.Get("path").Str()
	found := o.Follow(path)
	if want := rule.Get("equals"); want.Defined() {
		return value.Equal(found, want)
	}
	if choices := rule.Get("oneOf"); choices.Defined() {
		return slices.ContainsFunc(choices.Items(), func(v value.Value) bool { return value.Equal(found, v) })
	}
	return path != "" && !found.Nullish()
}
