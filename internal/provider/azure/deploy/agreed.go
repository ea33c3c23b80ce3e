package deploy

import (
	"cmp"
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// unplanned says what a write of r would now do that the plan did not show, or returns "".
// claim and c are about live, which has just been read.
func (a applier) unplanned(ctx context.Context, r *resource, live value.Value, claim *plan.Entry, c *comparison) string {
	wasAbsent := !r.live.Defined() && !r.changed()
	switch {
	case !live.Defined() && wasAbsent:
		return ""
	case !live.Defined():
		return "it has been deleted"
	case wasAbsent && r.kind.KeepsTags() && marksOf(live).Managed:
		// Only our own write, whose answer was lost, leaves it just as we would.
		if !stamped(live, a.markers(r, c)) || c.differs() {
			return "somebody else has made a resource of that name"
		}
		return ""
	case wasAbsent && !r.mayComeWithParent():
		return "somebody else has made a resource of that name"
	case wasAbsent:
		return ""
	case !r.changed() && (claim.Ownership != r.entry.Ownership || claim.MovesFrom != r.entry.MovesFrom):
		return "it has changed hands"
	}
	// What it takes from other resources may have moved, as the plan said. Its own live values must not have.
	agreed := &plan.Entry{Action: plan.Update, Fields: a.compare(ctx, r, cmp.Or(r.readBack, r.live)).fields}
	now := &plan.Entry{Action: plan.Update, Fields: c.fields}
	return now.Exceeds(agreed)
}

// mayComeWithParent reports whether a write of this apply may have made r, as a storage account brings its blob service.
func (r *resource) mayComeWithParent() bool {
	return slices.ContainsFunc(r.needs, func(other *resource) bool {
		return other.changed() && !other.kind.Is(groupType) && isBelow(r.id, other.id)
	})
}
