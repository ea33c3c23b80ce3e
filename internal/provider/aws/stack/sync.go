package stack

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5" //nolint:gosec // it is what S3 gives as an ETag
	"errors"
	"fmt"
	"maps"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/asset"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// ownerKey is the metadata by which an object is provably ours.
const ownerKey = "chant-owner"

// A syncer makes the objects below a prefix match a folder.
type syncer struct {
	lexicon.Sync
	objects *s3.Client
	owner   string
	// stored holds the ETag of each object by its key.
	stored map[string]string
}

// Sync implements [lexicon.Syncer].
func Sync(ctx context.Context, c *lexicon.Context, request lexicon.Sync) (result lexicon.Synced, err error) {
	files, err := asset.Read(request.Folder, c.Repository, asset.MaxSiteBytes)
	if err != nil {
		return result, lexicon.Final(err)
	}
	if request.Prune && c.Owner.Stack == "" {
		return result, lexicon.Final(errors.New("without ownership.stack, no object is provably ours to delete"))
	}
	b, err := bind(c)
	if err != nil {
		return result, lexicon.Final(err)
	}
	b.stack = cmp.Or(b.stack, request.Bucket) // a bucket needs no stack
	client, err := connect(ctx, b)
	if err != nil {
		return result, err
	}
	s := syncer{Sync: request, objects: client.objects()}
	if s.Prefix = strings.Trim(s.Prefix, "/"); s.Prefix != "" {
		s.Prefix += "/"
	}
	// The prefix is part of it, so that a site below this one is another's.
	s.owner = plan.Hash(c.Owner.Stack, c.Owner.Env, s.Prefix)
	if err := s.list(ctx); err != nil {
		return result, fmt.Errorf("bucket %s: %s", s.Bucket, describe(err))
	}
	var pages, others []asset.File
	for _, file := range files {
		key := s.Prefix + file.Name
		switch {
		case s.stored[key] == fmt.Sprintf(`"%x"`, md5.Sum(file.Data)): //nolint:gosec // likewise
			result.Unchanged++
		case path.Ext(file.Name) == ".html":
			pages = append(pages, file)
		default:
			others = append(others, file)
		}
		delete(s.stored, key)
	}
	// A page goes up after what it loads, and the old goes last.
	for _, wave := range [][]asset.File{others, pages} {
		uploaded, err := each(wave, func(file asset.File) (string, error) { return s.upload(ctx, file) })
		result.Uploaded = append(result.Uploaded, uploaded...)
		if err != nil {
			return result, err
		}
	}
	if s.Prune {
		result.Deleted, err = each(slices.Sorted(maps.Keys(s.stored)), func(key string) (string, error) { return s.deleteIfOurs(ctx, key) })
	}
	result.Kept = len(s.stored) - len(result.Deleted)
	return result, err
}

// each works on items at once, and returns the keys that were written and the first failure.
func each[T any](items []T, work func(T) (key string, err error)) (keys []string, err error) {
	keys = make([]string, len(items))
	failures := make([]error, len(items))
	bounded.Each(items, uploadsAtOnce, func(i int, item T) { keys[i], failures[i] = work(item) })
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" }), cmp.Or(failures...)
}

func (s *syncer) list(ctx context.Context) error {
	s.stored = map[string]string{}
	return eachPage(func(token *string) (*string, error) {
		out, err := s.objects.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &s.Bucket, Prefix: &s.Prefix, ContinuationToken: token})
		if err != nil {
			return nil, err
		}
		for _, object := range out.Contents {
			s.stored[aws.ToString(object.Key)] = aws.ToString(object.ETag)
		}
		return out.NextContinuationToken, nil
	})
}

func (s *syncer) upload(ctx context.Context, file asset.File) (string, error) {
	key := s.Prefix + file.Name
	if s.DryRun {
		return key, nil
	}
	in := &s3.PutObjectInput{
		Bucket: &s.Bucket, Key: &key, Body: bytes.NewReader(file.Data), Metadata: map[string]string{ownerKey: s.owner},
		ContentType: new(cmp.Or(mime.TypeByExtension(path.Ext(key)), "application/octet-stream")),
	}
	if s.CacheControl != "" {
		in.CacheControl = &s.CacheControl
	}
	if _, err := s.objects.PutObject(ctx, in); err != nil {
		return "", fmt.Errorf("upload %s: %s", key, describe(err))
	}
	return key, nil
}

func (s *syncer) deleteIfOurs(ctx context.Context, key string) (string, error) {
	found, err := s.objects.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.Bucket, Key: &key})
	if err == nil && found.Metadata[ownerKey] != s.owner {
		return "", nil
	}
	if err == nil && !s.DryRun {
		_, err = s.objects.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.Bucket, Key: &key, IfMatch: found.ETag})
	}
	if err != nil {
		return "", fmt.Errorf("delete %s: %s", key, describe(err))
	}
	return key, nil
}
