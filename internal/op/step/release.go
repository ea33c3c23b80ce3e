package step

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/engine/ledger"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func sum(text []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(text)) }

// content identifies what a change applies, without its secrets.
func (c *change) content() string {
	b := c.Build
	text := []byte(b.Secrets.Redact(value.Of(c.request.Parameters).JSON()))
	for _, o := range b.Outputs {
		text = value.AppendJSON(text, b.Secrets.Hide(o.Document), value.JSONStyle{Sort: strings.Compare})
	}
	return sum(text)
}

// recordRelease appends a deploy to the ledger. The deploy has happened, so what stops the record is only a warning.
func (t *task) recordRelease(ctx context.Context) (value.Value, error) {
	var digests []string
	for _, id := range t.args.Get("digests").Strings() {
		digests = append(digests, t.Values[id]["digest"])
	}
	release := ledger.Release{
		Component: t.text("component"), Env: t.Env, Digest: digests[0], RunID: t.Run,
		Timestamp: ledger.Timestamp(time.Now()), Actor: t.Actor, Approver: t.Approver,
	}
	if len(digests) > 1 {
		release.Digest = sum([]byte(strings.Join(digests, "\n")))
	}
	if err := t.record(ctx, release); err != nil {
		t.warn("the release is not recorded: %v", err)
	} else {
		t.say("recorded %s in %s", release.Digest, release.Env)
	}
	return value.Record(), nil
}

func (t *task) record(ctx context.Context, release ledger.Release) error {
	p, err := t.open(t.options())
	if err != nil {
		return err
	}
	l, err := t.ledger(ctx, p)
	if err != nil {
		return err
	}
	release.GitSHA = l.Head(ctx)
	return l.Release(ctx, release)
}
