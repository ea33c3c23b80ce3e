package stack

import (
	"context"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

func (r *resource) attachments() []drift.Attachment {
	if !drift.Attaches(r.kind.Name) {
		return nil
	}
	return drift.Attachments(r.kind.Name, r.physicalID, r.properties())
}

// couldBeNeighbours reports whether a resource holds something that another stack may have attached.
func (s *session) couldBeNeighbours() bool {
	return slices.ContainsFunc(s.items, func(it *item) bool {
		return slices.ContainsFunc(it.Fields, func(f plan.Field) bool {
			// An attachment shows as a new property, a longer list, or one element of a list.
			addition := !f.Declared.Defined() || f.Live.Kind() == value.KindArray || len(f.Path) == 2
			addedLive := f.Cause == plan.CauseLive && addition
			more := f.Kind == plan.Unclaimed || addedLive
			return more && f.Live.Defined() && drift.Attachable(it.Type, f.Path[0].Key)
		})
	})
}

// neighbours returns what the region's other stacks attach to resources. One
// that cannot be read explains nothing, so what it attached stays in the plan.
func (s *session) neighbours(ctx context.Context, imports func(string) value.Value) []drift.Attachment {
	ours := map[string]bool{aws.ToString(s.live.StackId): true}
	for r := range s.live.all() {
		ours[r.physicalID] = true
	}
	others, failure := s.allStacks(ctx)
	others = slices.DeleteFunc(others, func(other types.Stack) bool { return ours[aws.ToString(other.StackId)] })
	var mu sync.Mutex
	var found []drift.Attachment
	bounded.Each(others, parallelism, func(_ int, other types.Stack) {
		d, err := s.readMembers(ctx, other, imports)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			failure = err
		}
		for r := range d.all() {
			found = append(found, r.attachments()...)
		}
	})
	if failure != nil {
		s.Warn("what other stacks attach to these resources may show as drift or as unclaimed: %s", describe(failure))
	}
	return found
}
