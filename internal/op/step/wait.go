package step

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

func (t *task) waitForStack(ctx context.Context) (value.Value, error) {
	return t.await(ctx, "apps", "Deployment", "StatefulSet")
}

func (t *task) waitForReady(ctx context.Context) (value.Value, error) {
	kind, group, _ := strings.Cut(t.text("kind"), ".")
	return t.await(ctx, cmp.Or(group, t.text("group")), kind)
}

func (t *task) await(ctx context.Context, group string, kinds ...string) (value.Value, error) {
	source := engine.Source{Options: t.options()}
	source.Settings["k8s.context"] = t.text("context")
	wait := lexicon.Wait{Kinds: kinds, Group: group, Name: t.text("name"), Rules: t.args.Get("spec"), LongestPause: t.interval(10 * time.Second)}
	if err := t.engine.Await(ctx, source, "k8s", wait); err != nil {
		return value.Value{}, err
	}
	return value.Of(map[string]any{"ready": true}), nil
}
