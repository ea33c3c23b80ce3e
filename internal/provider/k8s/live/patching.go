package live

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
)

// There are two removals that server-side apply does not make. It turns an object of a custom
// resource whose last field goes into null, and it does not find what we set through another
// API version. For those the values are written by a merge patch, and the apply only claims them.

// emptiesObject reports whether one of fields is the last of an object that source still declares.
func (v *view) emptiesObject(fields []plan.Field) bool {
	isLast := func(f plan.Field) bool {
		return f.Kind == plan.Removed && isBlank(v.desired.At(f.Path[:len(f.Path)-1]))
	}
	return !catalog.IsBuiltIn(v.write.APIVersion, v.write.Kind) && slices.ContainsFunc(fields, isLast)
}

// changesVersion reports whether we last applied the object in another version, and all who did so were we.
// What nobody owns in this version may then be ours under another name.
func (v *view) changesVersion() bool {
	isOurs := false
	for _, m := range v.managers {
		if m.entry.Get("apiVersion").Str() == v.write.APIVersion || m.entry.Get("subresource").Str() == "status" {
			continue
		}
		if m.role == foreign {
			return false
		}
		isOurs = true
	}
	return isOurs && v.read == v.write
}

// findLeftovers adds to j what we set through another version, and source no longer does.
func (s *session) findLeftovers(ctx context.Context, j *verdict) {
	v := j.view
	unowned := plan.Rules{
		List: List,
		LiveOnly: func(n plan.Node) plan.Verdict {
			switch {
			case v.isBookkeeping(n.Path):
				return plan.Same
			case sharesMarkers(n.Path), n.Live.Object() != nil && !writtenWhole(n.Type, n.Live):
				return plan.Inspect
			case v.locate(n.Path).roles() == 0:
				return plan.WasOurs
			}
			return plan.Same
		},
	}
	listed := newPathSet(j.Fields)
	suspects := filter(unowned.Compare(v.desired, v.live, v.shape, v.holds), func(f plan.Field) bool {
		return f.Kind == plan.Removed && !listed.overlaps(f.Path)
	})
	if len(suspects) == 0 {
		return
	}
	// What the server puts back is its own.
	result, err := s.patch(ctx, v, slices.Concat(j.Fields, suspects), true)
	if err != nil {
		s.heedRefusal(v.target, j.Entry, err)
		return
	}
	without := view{target: v.target, live: result}
	for _, f := range suspects {
		if !value.Equal(without.locate(f.Path).live, f.Live) {
			f.Cause = plan.CauseSource
			f.Detail = "it was set through another API version"
			f.Secret = v.wasSecret(f.Path)
			j.Fields = append(j.Fields, f)
			j.needsPatch = true
		}
	}
	j.Settle()
}

// patch gives the live object the declared values and takes away the removed ones, provided that it is as it was read.
func (s *session) patch(ctx context.Context, v *view, fields []plan.Field, dryRun bool) (value.Value, error) {
	removed := filter(fields, func(f plan.Field) bool { return f.Kind == plan.Removed })
	patch := mergePatch(v.live, v.merged(v.body(fields, false), removed))
	if !dryRun {
		patch.Put(value.Keys("metadata", "resourceVersion"), v.live.Get("metadata", "resourceVersion"))
	}
	return s.client.Merge(ctx, v.write, v.live, patch, cluster.WriteOptions{Manager: s.manager, DryRun: dryRun})
}
