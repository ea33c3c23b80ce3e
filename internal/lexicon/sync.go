package lexicon

import "context"

// A Syncer is a lexicon whose provider has buckets that a folder can be copied to.
type Syncer interface {
	Sync(ctx context.Context, c *Context, request Sync) (Synced, error)
}

// A Sync asks for the objects below a prefix to match a folder.
type Sync struct {
	Folder, Bucket, Prefix string
	CacheControl           string
	// Prune deletes the objects that an earlier sync has written, and that the folder no longer has.
	Prune  bool
	DryRun bool
}

// Synced says what a sync has done, by the objects' keys.
type Synced struct {
	Uploaded, Deleted []string
	// Kept counts the objects that the folder lacks, and that are still there.
	Unchanged, Kept int
}
