package stack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// uploadsAtOnce is low because each upload holds a whole file in memory.
const uploadsAtOnce = 8

// planArtifacts says which differences are those of packed content, and blocks what could not be packed.
func (s *session) planArtifacts() {
	for _, it := range s.items {
		if it.member == nil {
			continue
		}
		if it.member.Unpacked != "" && it.Blocked == "" {
			it.Blocked = it.member.Unpacked
		}
		for i := range it.Fields {
			f := &it.Fields[i]
			for _, a := range s.source.Artifacts {
				if f.Kind.Updates() && f.Cause == plan.CauseSource && strings.Contains(f.Declared.JSON(), a.Key) {
					f.Detail = "the content of " + a.Name + " has changed"
				}
			}
		}
	}
}

func (c *client) objects() *s3.Client {
	return s3.NewFromConfig(c.config, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	})
}

// uploadArtifacts stores those that the bucket lacks. A key is made from its content, so one that is there is right.
func (r *run) uploadArtifacts(ctx context.Context) error {
	objects := r.objects()
	failures := make([]error, len(r.source.Artifacts))
	bounded.Each(r.source.Artifacts, uploadsAtOnce, func(i int, a *template.Artifact) {
		if _, err := objects.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &r.binding.bucket, Key: &a.Key}); err == nil {
			return
		}
		data, err := a.Content()
		if err == nil {
			r.Progress("uploading %s to s3://%s/%s", a.Name, r.binding.bucket, a.Key)
			_, err = objects.PutObject(ctx, &s3.PutObjectInput{Bucket: &r.binding.bucket, Key: &a.Key, Body: bytes.NewReader(data)})
		}
		if err != nil {
			failures[i] = fmt.Errorf("upload %s to bucket %s: %s", a.Name, r.binding.bucket, describe(err))
		}
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(slices.Compact(failures)...)
}
