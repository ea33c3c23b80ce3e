package step

import (
	"context"
	"errors"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// s3Sync copies a folder to a bucket, which is named outright or by an output.
func (t *task) s3Sync(ctx context.Context) (value.Value, error) {
	request := lexicon.Sync{
		Folder: t.path(t.text("folder")), Bucket: t.text("bucket"), Prefix: t.text("prefix"), CacheControl: t.text("cacheControl"),
		Prune: t.deletes(), DryRun: t.args.Get("dryRun").True(),
	}
	output := t.text("bucketOutput")
	if (output == "") == (request.Bucket == "") {
		return value.Value{}, lexicon.Final(errors.New("s3Sync needs either bucket or bucketOutput"))
	}
	if output != "" {
		outputs, err := t.engine.Output(ctx, engine.Request{Source: engine.Source{Options: t.options()}}, output)
		if err != nil {
			return value.Value{}, err
		}
		request.Bucket = outputs[output]
	}
	options := t.bound("region", "region", "profile", "profile", "endpoint", "endpoint")
	done, err := t.engine.Sync(ctx, engine.Source{Options: options}, "aws", request)
	for _, key := range done.Deleted {
		t.say("deleted %s", key)
	}
	if err != nil {
		return value.Value{}, err
	}
	t.say("bucket %s: %d uploaded, %d unchanged, %d deleted, %d others kept", request.Bucket, len(done.Uploaded), done.Unchanged, len(done.Deleted), done.Kept)
	return value.Of(map[string]any{"uploaded": len(done.Uploaded), "unchanged": done.Unchanged, "deleted": len(done.Deleted), "kept": done.Kept}), nil
}
