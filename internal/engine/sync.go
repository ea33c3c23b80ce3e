package engine

import (
	"context"
	"fmt"

	"github.com/cantor-iac/cantor/internal/lexicon"
)

// Sync copies a folder to a bucket of a lexicon's provider.
func (e *Engine) Sync(ctx context.Context, s Source, lexiconName string, request lexicon.Sync) (lexicon.Synced, error) {
	p, err := e.Open(s.Options)
	if err != nil {
		return lexicon.Synced{}, err
	}
	syncer, ok := p.Lexicon(lexiconName).(lexicon.Syncer)
	if !ok {
		return lexicon.Synced{}, lexicon.Final(fmt.Errorf("%s has no buckets to sync to", lexiconName))
	}
	if err := p.CheckSelected(); err != nil {
		return lexicon.Synced{}, lexicon.Final(err)
	}
	return syncer.Sync(ctx, p.NewContext(), request)
}
