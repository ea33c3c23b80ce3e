package step

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// recordRelease appends a deploy to the ledger. The deploy has happened, so what stops the record is only a warning.
func (t *task) recordRelease(ctx context.Context) (value.Value, error) {
	var digests []string
	for _, id := range t.args.Get("digests").Strings() {
		digests = append(digests, t.Values[id]["digest"])
	}
	release := ledger.Release{Component: t.text("component"), Env: t.Env, Digest: digests[0], RunID: t.Run, Actor: t.Actor, Approver: t.Approver}
	if len(digests) > 1 {
		release.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(digests, "\n"))))
	}
	history, err := t.engine.History(ctx, t.sourceRequest())
	if err == nil {
		_, err = history.Release(ctx, release)
	}
	if err != nil {
		t.warn("the release is not recorded: %v", err)
	} else {
		t.say("recorded %s in %s", release.Digest, release.Env)
	}
	return value.Record(), nil
}
